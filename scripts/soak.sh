#!/usr/bin/env bash
# Runs the sweeps that SOAK_FACTOR lengthens, and the tests under the soak build tag.
set -uo pipefail
cd "$(dirname "$0")/.." || exit
status=0
run() { go test -count=1 -vet=off -tags=soak -timeout=3h -parallel="$(($(getconf _NPROCESSORS_ONLN) * 2))" "$@" || status=1; }

for file in $(git grep -l '^//go:build soak' -- '*_test.go'); do
	run -run "^($(sed -nE 's/^func (Test[A-Za-z0-9_]*)\(t .*/\1/p' "$file" | paste -sd '|' -))\$" "./$(dirname "$file")"
done
run -run 'TestEveryCutPoint|TestFaults|TestRaces' ./internal/provider
exit $status
