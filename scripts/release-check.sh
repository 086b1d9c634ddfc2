#!/usr/bin/env bash
# Checks the release in dist/, and both ways of installing, from outside the checkout. It runs in the sandbox.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cd "$checkout/dist"
sums=$(echo terraform-provider-reconcile_*_SHA256SUMS)
release=${sums%_SHA256SUMS}
for file in {linux,darwin,windows}_{amd64,arm64}.zip manifest.json; do
	grep -q " ${release}_$file\$" "$sums" || { echo "$sums lacks ${release}_$file" >&2; exit 1; }
done
shasum -a 256 --check --ignore-missing "$sums"

# use HOME runs the demo's DNS objects on both CLIs, as a user with that home folder.
use() {
	local home=$1 cli work
	for cli in terraform tofu; do
		work=$(mktemp -d "$scratch/work.XXXXXX")
		cp "$checkout"/examples/demo/{main,azure}.tf "$work"
		for command in init "apply -auto-approve" "destroy -auto-approve"; do
			# shellcheck disable=SC2086 # a command and its flag
			env -u TF_CLI_CONFIG_FILE HOME="$home" TF_VAR_virtual_network_id="$network" "$cli" -chdir="$work" $command -no-color |
				grep -E 'Installed|complete!'
		done
	done
}
network=/subscriptions/$ARM_SUBSCRIPTION_ID/resourceGroups/sandbox/providers/Microsoft.Network/virtualNetworks/hub

echo "From the zip, in a filesystem mirror:"
mkdir -p "$scratch/zip/mirror/terraform.local/local/reconcile"
cp "${release}_$(go env GOOS)_$(go env GOARCH).zip" "$scratch/zip/mirror/terraform.local/local/reconcile"
printf 'provider_installation {\n  filesystem_mirror { path = "%s" }\n}\n' "$scratch/zip/mirror" >"$scratch/zip/.terraformrc"
use "$scratch/zip"

echo "From git clone and make install:"
git clone --quiet "file://$checkout" "$scratch/clone"
make -C "$scratch/clone" install PLUGIN_DIR="$scratch/installed/.terraform.d/plugins"
use "$scratch/installed"
