#!/usr/bin/env bash
# Runs the shell blocks of the getting-started guide. Each must print the lines of the text block that follows it,
# and must fail if those hold an error, and only then.
set -euo pipefail
self=$(cd "$(dirname "$0")" && pwd)/$(basename "$0")

# The guide's first block starts the sandbox, which starts this script again as the reader's shell.
if [[ -z ${GUIDE_STEPS:-} ]]; then
	cd "$(dirname "$self")/.."
	GUIDE_STEPS=$(mktemp -d)
	trap 'rm -rf "$GUIDE_STEPS"' EXIT
	awk -v dir="$GUIDE_STEPS" '
		/^```shell$/ { file = sprintf("%s/%02d.sh", dir, ++step); next }
		/^```text$/ { file = sprintf("%s/%02d.txt", dir, step); next }
		/^```$/ { file = "" }
		file { print > file }' templates/guides/getting-started.md.tmpl
	GUIDE_STEPS=$GUIDE_STEPS PLUGIN_DIR=$GUIDE_STEPS/home/.terraform.d/plugins SHELL=$self bash -e "$GUIDE_STEPS/01.sh"
	exit
fi

# Without the sandbox's mirror, init can find only what make install put in place.
unset TF_CLI_CONFIG_FILE
export HOME=$GUIDE_STEPS/home TMPDIR=$GUIDE_STEPS TF_CLI_ARGS=-no-color
terraform() { command "${TF:-terraform}" "$@"; }
fail() {
	cat "$step" "$GUIDE_STEPS/output" >&2
	echo "That step of the guide $1." >&2
	exit 1
}

rm "$GUIDE_STEPS/01.sh"
for step in "$GUIDE_STEPS"/*.sh; do
	expected=${step%.sh}.txt failed=false
	# shellcheck source=/dev/null # one shell, so that a step's folder and variables last
	source "$step" >"$GUIDE_STEPS/output" 2>&1 || failed=true
	if grep -q '^Error:' "$expected"; then
		$failed || fail "succeeded"
	elif $failed; then
		fail "failed"
	fi
	printed=$(tr -s ' ' <"$GUIDE_STEPS/output")
	while read -r line; do
		[[ $printed == *"$line"* ]] || fail "did not print: $line"
	done <"$expected"
	tail -n 1 "$expected"
done
