#!/usr/bin/env bash
# Runs tests, never from the cache. Under CI=true a skipped test is a failure.
# Usage: test.sh RUN_PATTERN PACKAGE...
set -euo pipefail
cd "$(dirname "$0")/.."
pattern=$1
shift
# Terraform and the provider are short-lived, and would spend much of their time collecting garbage.
export GOGC=${GOGC:-400}

# The race detector compiles every dependency a second time. So unless RACE=all, it leaves out the test binaries
# that link Terraform's libraries, but for the adapter's, and those of the sandbox's own that link envtest. The rest are built without envtest.
too_costly=' github\.com/hashicorp/terraform-plugin-go/|^[^ ]*/internal/testing/.* sigs\.k8s\.io/controller-runtime/'
race_tags=noenvtest
if [[ $(go env CGO_ENABLED) != 1 ]]; then
	echo "Testing without the race detector, which needs a C compiler."
	too_costly=.
elif [[ ${RACE:-} == all ]]; then
	too_costly='^$' race_tags=
fi
# The recordings of real Azure are not in the repository.
may_skip='/azuresim","Test":"TestReplayMatchesRecordingsOfAzure"'
# Only root can send packets. For root, a system that cannot is a failure.
((EUID == 0)) || may_skip+='\|/securitygroup","Test":"TestPackets[/"]'

# A line for each test binary: PACKAGE.test DEPENDENCY...
binaries=$(go list -test -f '{{.ImportPath}} {{join .Deps " "}}' "$@" | sed -n '/^[^ ]*\.test /p')
# The adapter's dependencies do not count against it.
binaries=$(sed -E 's|^([^ ]*/provider/adapter\.test) .*|\1 |' <<<"$binaries")
packages() { grep -E "$@" <<<"$binaries" | sed 's/\.test .*//' || true; }
gotestsum=$(go tool -C internal/testing/tools -n gotestsum)
events=$(mktemp -d)
trap 'rm -rf "$events"' EXIT
status=0
cores=$(getconf _NPROCESSORS_ONLN)

run() {
	local name=$1 packages=$2
	shift 2
	[[ -n $packages ]] || return 0
	echo "Running $name tests with ${TF:-terraform}."
	# Tests spend much of their time waiting, so more run at once than there are cores. `make lint` does the vetting.
	# shellcheck disable=SC2086 # one word for each package
	"$gotestsum" --format "${GOTESTSUM_FORMAT:-testname}" --jsonfile "$events/$name.json" -- \
		-count=1 -vet=off -timeout=35m -parallel=$((cores * 3)) -run "$pattern" "$@" $packages
}
run race-detector "$(packages -v "$too_costly")" -race -tags="$race_tags" &
racing=$!
# Neutron serves one request at a time, so the packages that wait for it go first, and those that can fill every core last.
acceptance=$(packages "$too_costly")
on_neutron='/internal/provider$|/sec(urity)?group$'
run acceptance "$(grep -E "$on_neutron" <<<"$acceptance" | sort -r || true; grep -vE "$on_neutron" <<<"$acceptance" || true)" || status=1
wait $racing || status=1

results() { find "$events" -name '*.json' -exec cat {} + | grep -E "\"Action\":\"$1\",.*\"Test\":" || true; }
passed=$(results pass | grep -c . || true)
echo "Total: $passed passed, $(results fail | grep -c . || true) failed, $(results skip | grep -c . || true) skipped."

if ((passed == 0 && status == 0)); then
	echo "No test ran." >&2
	status=1
fi
if [[ ${CI:-} == true ]]; then
	if results skip | grep -v "$may_skip" | sed -E 's/.*"Package":"([^"]*)","Test":"([^"]*)".*/Skipped: \1 \2/' | grep . >&2; then
		echo "A skipped test fails CI." >&2
		status=1
	fi
	# A parent passes even when the pattern matches none of its subtests.
	if [[ -n $pattern ]] && grep -rq 'no tests to run' "$events"; then
		echo "A package has no test that matches $pattern." >&2
		status=1
	fi
fi
exit $status
