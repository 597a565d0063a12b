name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    strategy:
      fail-fast: false
      matrix:
        node: [20, 24]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      # Fetches gh, glab, a Node for Windows, and a newer one for the agents that need it.
      - uses: mamba-org/setup-micromamba@v2
      # Codex's sandbox needs user namespaces, which this image restricts.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      # .ci/run installs these itself only as root.
      - run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends tmux wine wine64
      - run: .ci/run

  # The other tests find their processes through Linux's /proc.
  unit:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          cache: npm
      # This also builds.
      - run: npm ci --no-audit --no-fund
      - run: node dist/afterturn.js --version
      - run: npm run test:unit
