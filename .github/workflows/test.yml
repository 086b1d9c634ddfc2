name: Test

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    name: ${{ matrix.command }}
    strategy:
      fail-fast: false
      matrix:
        # make unit compiles every dependency again for the race detector, so it runs beside the rest.
        command: [.ci/run, make unit]
    runs-on: ubuntu-latest
    container:
      # The sandbox gets Keystone and Neutron through Debian's apt.
      image: golang:1.26-bookworm
      # The packet test makes network namespaces, and loads iptables rules in them.
      options: --cap-add NET_ADMIN --cap-add SYS_ADMIN
    # A cold run takes up to 40 minutes on two cores.
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Trust the checkout, which belongs to another user
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/cache@v4
        with:
          path: |
            ~/.cache
            /go/pkg/mod
          key: ${{ runner.os }}-${{ matrix.command }}-${{ hashFiles('**/go.sum', 'internal/testing/sandbox/toolbox/catalog.go') }}
      - run: ${{ matrix.command }}
