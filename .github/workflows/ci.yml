name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  ci:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 90
    env:
      CCACHE_DIR: /ccache
    steps:
      - name: Install git, for a checkout with history
        run: apt-get -qq update && apt-get -qq install -y --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - uses: actions/cache@v4
        with:
          path: /ccache
          key: ccache-${{ github.sha }}
          restore-keys: ccache-
      - name: Run every stage, without CUDA
        run: |
          git config --global --add safe.directory '*'
          GRADUS_CUDA=OFF .ci/run

  # What a new user does, on a bare system. The job above has the newest compilers and libraries.
  bare:
    strategy:
      fail-fast: false
      matrix:
        system: ["debian:12", "debian:13", "debian:testing", "ubuntu:24.04"]
        compiler: [{ package: g++, command: g++ }, { package: clang, command: clang++ }]
    runs-on: ubuntu-latest
    container: ${{ matrix.system }}
    timeout-minutes: 60
    env:
      CXX: ${{ matrix.compiler.command }}
    steps:
      - name: Install the compiler
        run: apt-get -qq update && apt-get -qq install -y --no-install-recommends g++ ${{ matrix.compiler.package }}
      - uses: actions/checkout@v4
      - run: ./run
      - run: ./run test
