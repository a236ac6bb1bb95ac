name: Packages

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-24.04
    container: debian:12 # whose source packages the recipes are written for
    timeout-minutes: 90
    steps:
      - run: apt-get update && apt-get install -y bzip2 ca-certificates git make zstd
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - if: github.ref_type != 'tag' # what is published is built from nothing
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/adit/kernels
            ~/.cache/adit/linux
            ~/.cache/adit/windows
          key: bundled-${{ github.sha }}
          restore-keys: bundled-
      - run: make test-release test-windows
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: build/release

  windows:
    needs: build
    runs-on: windows-2022
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          name: release
      - run: Expand-Archive adit-*-windows-x86_64.zip unpacked
      - run: python tests/windows/smoke.py (Resolve-Path unpacked/*/adit.exe)
