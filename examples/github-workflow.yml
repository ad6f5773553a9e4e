# Checks a project's GPU code on GitHub, with no GPU, and shows the findings beside the source.
# It passes actionlint, but has not yet been run on GitHub.
#
# Copy it to .github/workflows/, set the repository variable TENURE_URL to the git URL of Tenure,
# and put your own commands in the steps "Build" and "Check".
name: Check GPU code

on: [push, pull_request]

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - name: Install Tenure, and the compiler that its package recommends
        working-directory: /tmp
        env:
          TENURE_URL: ${{ vars.TENURE_URL }}
        run: |
          apt-get update
          apt-get install --yes git make g++ cmake ninja-build pkg-config libblas-dev libelf-dev \
            libdw-dev libffi-dev libfmt-dev libexpected-dev libcli11-dev liblz4-dev \
            libmsgpack-cxx-dev libxxhash-dev libzstd-dev nlohmann-json3-dev
          git clone --depth 1 "$TENURE_URL" tenure
          cmake -S tenure -B build -G Ninja
          cmake --build build
          cpack --config build/CPackConfig.cmake
          apt-get install --yes --install-recommends ./tenure_*.deb

      - uses: actions/checkout@v5

      - name: Build
        run: make CC="tenure cc --check" CXX="tenure c++ --check"

      - name: Check
        run: tenure check --strict --sarif tenure.sarif -- make test

      # A finding fails the step before, and that is when the file matters most.
      - name: Upload the findings
        if: ${{ !cancelled() && hashFiles('tenure.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: tenure.sarif
          category: tenure
