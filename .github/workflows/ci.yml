name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/ccache
            ~/.cache/aneprof-clang-tidy
          key: linux-${{ github.sha }}
          restore-keys: linux-
      - run: .ci/run
      - run: ./dev package
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: linux
          path: |
            build/logs
            build/aneprof-*.tar.gz

  macos:
    runs-on: macos-15
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v4
      - uses: actions/cache@v4
        with:
          path: ~/Library/Caches/ccache
          key: macos-${{ github.sha }}
          restore-keys: macos-
      - run: ./dev build
      - name: Run the doctor
        # A hosted runner is a virtual machine with no Neural Engine, so only the other checks must pass.
        run: |
          build/bin/aneprof doctor --json >doctor.json || test $? = 1
          jq '.checks' doctor.json
          jq -e '[.checks[] | select(.name == "core_ml" or .name == "model_runs") | .status] == ["ok", "ok"]' doctor.json
          pkill -x aneprofd
      - run: ./dev demo && ./dev demo stop
      # Here test_coreml_anywhere.py runs on the real Core ML.
      - run: ./dev test
      - run: ./dev package
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: macos
          path: |
            doctor.json
            build/logs
            build/demo/log
            build/demo/output
            build/aneprof-*.tar.gz
