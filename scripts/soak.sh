#!/usr/bin/env bash
# Runs the sweeps that SOAK_FACTOR lengthens, the tests under the soak build tag, and OpenStack's tests on Neutron 26.
set -uo pipefail
cd "$(dirname "$0")/.." || exit
status=0
jobs=()
run() { go test -count=1 -vet=off -tags=soak -timeout=3h -parallel="$(($(getconf _NPROCESSORS_ONLN) * 2))" "$@" || status=1; }
beside() {
	(
		status=0
		run "$@"
		exit $status
	) &
	jobs+=($!)
}

# This one spends most of its time in back-off.
faults=TestFaults/.*/one_request_in_five_fails
beside -run "$faults" ./internal/provider
run -v -run TestModel ./internal/provider

# Each of these two waits for a Neutron of its own, which serves one request at a time.
SANDBOX_NEUTRON=26 beside -p 1 ./internal/openstack/... ./internal/provider/securitygroup
run -run 'TestEveryCutPoint|TestFaults|TestRaces|TestScenarios' -skip "$faults" ./internal/provider

for file in $(git grep -l '^//go:build soak' -- '*_test.go'); do
	run -run "^($(sed -nE 's/^func (Test[A-Za-z0-9_]*)\(t .*/\1/p' "$file" | paste -sd '|' -))\$" "./$(dirname "$file")"
done
run -run 'TestFilesAreReadAsBINDReadsThem|TestRecordsReachAnyFileAfterAnyCut' ./internal/azure/zonefile ./internal/provider/dns
for job in "${jobs[@]}"; do
	wait "$job" || status=1
done
exit $status
