# NOT YET RUN: this has been checked with actionlint, but has never run on GitHub. `.ci/run` is the check that has.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [22, 24]
        include:
          - os: ubuntu-latest
            node: "20.19"
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # Only Node 20 has to compile SQLite.
      - run: npm ci --ignore-scripts=${{ matrix.node != '20.19' }}
      - run: npm run lint
      - run: npm run typecheck
      - run: npm test
      - if: runner.os != 'Windows'
        run: npm run check-package
