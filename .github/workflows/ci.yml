name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  ci:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2 # .ci/run gets nvcc and actionlint with it
        with:
          micromamba-binary-path: ${{ runner.temp }}/micromamba/micromamba
          init-shell: none
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache/adit/kernels
            ~/.cache/adit/stand-in-metal
          key: kernels-${{ github.sha }}
          restore-keys: kernels-
      - run: PATH="$PATH:$RUNNER_TEMP/micromamba" .ci/run

  mac: # arm64, with a virtual GPU that runs Metal
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - id: build
        run: make need-build all
      - run: build/adit devices
      - run: build/adit check -d metal --memory-limit 256 --artifacts build/metal-check
      - if: ${{ !cancelled() && steps.build.outcome == 'success' }}
        run: make test
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: metal-check
          path: build/metal-check
