# Spreads a review or an audit over four jobs, and posts once. Each shard has a cost cap of its own.
name: Sharded review
on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]
  workflow_dispatch:

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: read
      issues: read # audits only
      security-events: read # audits only
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: org/cline-review@v1
        id: review
        with:
          api-key: ${{ secrets.REVIEW_API_KEY }}
          shard: ${{ matrix.shard }}/4
      # In a public repository, an audit's security findings are encrypted in this file.
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() && steps.review.outputs.report-path }}
        with:
          name: shard-${{ matrix.shard }}
          path: ${{ steps.review.outputs.report-path }}
          overwrite: true
          retention-days: 1

  merge:
    needs: shard
    # Also after a shard failed: the others' findings are posted, and the result is incomplete.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: write
      issues: write # audits only
      security-events: write # audits only
    steps:
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
          path: shards
      - uses: org/cline-review@v1
        with:
          api-key: ${{ secrets.REVIEW_API_KEY }} # decrypts the reports; no model is called
          mode: merge
          reports: shards/**/report.json
