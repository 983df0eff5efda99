# Written by "npm run generate" from src/config/settings.ts.
name: cline-review
description: An AI code reviewer that says the few things worth saying. It comments, and never approves or merges.
branding:
  icon: eye
  color: purple
inputs:
  api-key:
    description: "The model provider's key. Default: the provider's usual variable."
  provider:
    description: "anthropic, openai, gemini, openrouter, bedrock, vertex, azure, ollama, openai-compatible or another provider of the Cline SDK. Default: from the key."
  model:
    description: "The model that reviews. Default: a strong model of the provider."
  base-url:
    description: The endpoint of Azure, a gateway or a local server.
  judge-model:
    description: "The model that checks findings. Default: model."
  light-model:
    description: "The model for low-risk files. Default: model."
  skills:
    description: "Extra skills: security, clean-code, test-review, details."
  instructions:
    description: A free request to the reviewer.
  language:
    description: "The language of the comments. Default: English."
  include:
    description: Review only files that match these globs.
  exclude:
    description: Leave out files that match these globs.
  max-comments:
    description: "How many findings get a comment. The summary lists the rest. Blockers are never cut. Default: 5."
  min-severity:
    description: "The least severe finding to report: blocker, warning or nit. Default: warning."
  fail-on:
    description: "Fail when a finding of this severity or worse is open: never, blocker, warning or nit. Default: never."
  max-cost:
    description: "A hard cap in dollars. With no known price the cap is a million tokens. Default: 2."
  price:
    description: "Dollars per million input and output tokens. Default: the SDK's catalog."
  timeout:
    description: "Seconds until the run ends, finished or not. Default: 600."
  max-turns:
    description: "The most model calls in one pass. Default: 8."
  concurrency:
    description: "How many partitions are reviewed at once. Default: 8."
  hygiene-only:
    description: "Run only the checks that need no model. Default: false."
  full-review:
    description: "Review everything again, even what has not changed. Default: false."
  dry-run:
    description: "Post nothing. Default: false."
  test-command:
    description: A command that runs the tests. Never run on a fork's code.
  reports:
    description: JUnit and SARIF files to read as evidence.
  shard:
    description: Review share K of N and post nothing.
  output-dir:
    description: Where report.json, summary.md, report.sarif and journal.jsonl go.
  github-token:
    description: "The token that reads and comments. Default: the job's token."
    default: ${{ github.token }}
  mode:
    description: "auto (by the event), review, audit or merge. Default: auto."
  name:
    description: "Keeps two reviewers on one pull request apart. Default: cline-review."
outputs:
  verdict:
    description: clean, needs_attention, has_blockers, incomplete or skipped.
  findings-count:
    description: How many findings are open, with or without a comment.
  blockers:
    description: How many of them are blockers.
  cost:
    description: What this run cost in dollars. Empty if the model's price is not known.
  review-url:
    description: The review, or an audit's tracking issue.
  report-path:
    description: The path of report.json.
  sarif-path:
    description: The path of report.sarif.
runs:
  using: node24
  main: dist/action.js
