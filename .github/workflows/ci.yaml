name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    # The tests install Debian packages, and start kubelets. containerd cannot keep its files on the container's own overlay.
    container:
      image: debian:12
      options: --privileged --init --volume /tmp
    steps:
      - run: apt-get update -qq && apt-get install -qq ca-certificates git make
      - uses: actions/checkout@fbc6f3992d24b796d5a048ff273f7fcc4a7b6c09 # v5.1.0
        with:
          fetch-depth: 0 # the upgrade test builds the last release
          persist-credentials: false
      - run: git config --global --add safe.directory '*' && .ci/run
      - if: failure()
        uses: actions/upload-artifact@b7c566a772e6b6bfb58ed0dc250532a479d7789f # v6.0.0
        with:
          name: logs
          path: |
            e2e/target/logs
            */target/*-reports
