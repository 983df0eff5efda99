name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  all-checks:
    name: Lint, types, bundle check and tests
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - run: bash .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
      # The Action as users get it, before anything is installed.
      - uses: ./
        if: github.event_name == 'pull_request'
        with:
          hygiene-only: true
          dry-run: true
      - uses: actions/setup-node@v6
        with:
          node-version: 26
      - run: npm ci
      - run: npm test
