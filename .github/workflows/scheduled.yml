# The lab tests that take too long for a pull request.
name: Scheduled
on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
permissions:
  contents: read
jobs:
  lab:
    name: make ${{ matrix.target }}
    runs-on: ubuntu-24.04
    timeout-minutes: 240
    strategy:
      fail-fast: false
      matrix:
        target: [faults, test-lab, test-profiles]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
          fetch-depth: 0 # the test of an upgrade builds an earlier release
      - uses: ./.github/actions/prepare
      - run: make ${{ matrix.target }}
