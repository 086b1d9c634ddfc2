#!/usr/bin/env bash
# Runs the tests that need no server and no CLI, under the race detector unless RACE=none.
# The others skip themselves under -short. test.sh never passes that flag, so CI runs them all.
# Usage: unit.sh RUN_PATTERN PACKAGE...
set -euo pipefail
cd "$(dirname "$0")/.."
pattern=$1
shift

# These are test.sh's flags, so that the two share what is compiled.
race=(-race -tags=noenvtest)
if [[ ${RACE:-} == none || $(go env CGO_ENABLED) != 1 ]]; then
	echo "Testing without the race detector."
	race=(-race=false)
fi

# Every test of the sandbox command starts a sandbox.
packages=$(go list -f '{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}}{{end}}' "$@" | grep -v '/cmd/sandbox$' || true)
[[ -n $packages ]] || { echo "No package in $* has such tests." >&2; exit 1; }

# Each binary would sleep for a second before it exits.
export GORACE="atexit_sleep_ms=0 ${GORACE:-}"
# The tests mostly wait for retries and timeouts, so more run at once than there are cores. Debug information only slows the linker.
# shellcheck disable=SC2086 # one word for each package
go test -short -vet=off -ldflags=-w "${race[@]}" -p "$(($(getconf _NPROCESSORS_ONLN) * 2))" -parallel=16 -run "$pattern" $packages
