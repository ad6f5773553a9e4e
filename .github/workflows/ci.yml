# This passes actionlint, but has not yet been run on GitHub.
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    container:
      image: debian:12
      # Some tests run gdb and strace.
      options: --init --cap-add SYS_PTRACE
    steps:
      - name: Install what the next steps need
        run: |
          apt-get update
          apt-get install --yes --no-install-recommends bzip2 ca-certificates git
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v5
      # scripts/toolchains takes CUDA's tools from conda-forge.
      - uses: mamba-org/setup-micromamba@v2
      - run: .ci/run
