# Gives the reviewer the test results as evidence. The job that runs the code has no key and cannot write.
name: Test and review
on:
  pull_request:
    types: [opened, synchronize, reopened, ready_for_review]

permissions: {}

concurrency:
  group: ${{ github.workflow }}-${{ github.event.number }}
  cancel-in-progress: true

jobs:
  test:
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      # Any command that writes JUnit XML or SARIF.
      - run: mkdir reports && node --test --test-reporter=junit --test-reporter-destination=reports/junit.xml
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: reports
          path: reports
          overwrite: true
          retention-days: 1

  review:
    needs: test
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    timeout-minutes: 15
    permissions:
      contents: read
      pull-requests: write
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        continue-on-error: true # review even if the tests left no report
        with:
          name: reports
          path: reports
      - uses: org/cline-review@v1
        with:
          api-key: ${{ secrets.REVIEW_API_KEY }}
          reports: reports/**/*.xml, reports/**/*.sarif
