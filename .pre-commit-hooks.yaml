# The bundle is committed, so the hooks install nothing. They need Node 26 or later on the PATH.
- id: cline-review-hygiene
  name: cline-review (checks without a model)
  description: Stops a commit that holds a secret, a conflict marker or another blocker. Needs no key.
  entry: dist/cli.js --staged --hygiene-only --fail-on blocker
  language: script
  pass_filenames: false
  always_run: true
  stages: [pre-commit]

- id: cline-review
  name: cline-review
  description: Has a model review what is staged, and stops the commit on a blocker. Needs a key.
  entry: dist/cli.js --staged --fail-on blocker
  language: script
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-commit]
