name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    # Its clang tools are version 14, which the formatting and the lint rules are set for.
    runs-on: ubuntu-22.04
    timeout-minutes: 45
    env:
      CXX: g++-12
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run
