# Settings for cline-review. Flags and the workflow's inputs win over this file.
# Remove the "#" before a line to use it.

# skills: [security, test-review]
# exclude: ["docs/**"]
# instructions: Amounts are whole cents. Flag any use of floats for money.
# max-comments: 5
# fail-on: blocker
