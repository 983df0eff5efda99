# Audits the default branch each week. Findings go to code scanning and to one tracking issue.
name: Audit
on:
  schedule:
    - cron: "17 4 * * 1"
  workflow_dispatch:

permissions:
  contents: read
  issues: write
  security-events: write

concurrency:
  group: ${{ github.workflow }}

jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 35
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: org/cline-review@v1
        with:
          api-key: ${{ secrets.REVIEW_API_KEY }}
          skills: security
          max-cost: 10 # the next run goes on where this one stops
          timeout: 1800
