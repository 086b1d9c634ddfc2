#!/usr/bin/env bash
# Generates docs/ from templates/, examples/ and the provider's schema, or checks that it is current.
set -euo pipefail
cd "$(dirname "$0")/.."

# tfplugindocs takes Terraform from PATH, and an old one would leave out the list resources.
terraform=$(go run ./internal/testing/cmd/tool terraform)
generator=$(go tool -C internal/testing/tools -n tfplugindocs)
tfplugindocs() {
	local log
	log=$(PATH="$(dirname "$terraform"):$PATH" CHECKPOINT_DISABLE=1 "$generator" "$@" --provider-name reconcile 2>&1) ||
		{ echo "$log" >&2; return 1; }
}

case ${1:-} in
write)
	tfplugindocs generate
	;;
check)
	rm -rf bin/docs
	trap 'rm -rf bin/docs' EXIT
	tfplugindocs generate --rendered-website-dir bin/docs
	diff -ru docs bin/docs || { echo "docs/ is out of date: run make docs" >&2; exit 1; }
	tfplugindocs validate
	;;
*)
	echo "usage: $0 write|check" >&2
	exit 2
	;;
esac
