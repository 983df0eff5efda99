- id: cline-review-hygiene
  name: cline-review (checks without a model)
  description: Stops a commit that holds a secret, a conflict marker or another blocker. Needs no key.
  entry: cline-review --staged --hygiene-only --fail-on blocker
  language: node
  pass_filenames: false
  always_run: true
  stages: [pre-commit]

- id: cline-review
  name: cline-review
  description: Has a model review what is staged, and stops the commit on a blocker. Needs a key.
  entry: cline-review --staged --fail-on blocker
  language: node
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
