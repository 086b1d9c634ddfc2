#!/usr/bin/env bash
# Walks this folder's configuration through its life. `make demo` runs it in the sandbox.
# It stops with an error if a step does not do what it says.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# shellcheck source=meddle.sh
source "$here/meddle.sh"
# shellcheck source=failover.sh
source "$here/failover.sh"

: "${SANDBOX_BACKENDS:?run this with make demo}"
command -v curl >/dev/null || { echo "The demo needs curl, to change objects behind Terraform's back." >&2; exit 1; }
IFS=, read -ra backends <<<"$SANDBOX_BACKENDS"
cli=${TF:-terraform}
export TF_IN_AUTOMATION=1 TF_INPUT=0
export TF_VAR_virtual_network_id="/subscriptions/${ARM_SUBSCRIPTION_ID:-}/resourceGroups/sandbox/providers/Microsoft.Network/virtualNetworks/hub"
[[ -t 1 ]] || export TF_CLI_ARGS=-no-color

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp "$here/main.tf" .
for backend in azure openstack kubernetes; do
	if [[ ,$SANDBOX_BACKENDS, == *,$backend,* ]]; then
		cp "$here/$backend.tf" .
	else
		echo "The demo leaves out $backend, which the sandbox could not start."
	fi
done

steps=0
step() {
	printf '\n==== %d. %s\n' $((++steps)) "$1"
	printf '     %s\n' "${@:2}"
	echo
}

# expect STATUS FILTER ARGS... runs the CLI, and prints the lines that match the filter.
expect() {
	local want=$1 filter=$2 status
	shift 2
	echo "\$ $cli $*"
	set +e
	"$cli" "$@" 2>&1 | tee last.log | grep --line-buffered -vE 'Refreshing state|Preparing import' | grep --line-buffered -E "$filter"
	status=${PIPESTATUS[0]}
	set -e
	if ((status != want)); then
		cat last.log >&2
		echo "That ended with status $status, and the demo expected $want." >&2
		exit 1
	fi
}
everything='^'
progress='(Creation|Modifications|Destruction|Import) complete|complete!'

id_of() { "$cli" console <<<"$1.id" | tr -d '"'; }

step "Apply" "Creates the objects in examples/demo, and writes this state's owner on each."
expect 0 'successfully initialized' init
expect 0 "will be created|Plan:|$progress" apply -auto-approve

step "Meaning, not spelling" "The same objects in other words: 6 for tcp, a netmask for /8, other letter case, a final dot." \
	"The plan is empty."
expect 0 'No changes' plan -detailed-exitcode -var respelt=true

step "Drift and repair" "The plan shows what was changed, added or removed by hand, and the apply writes only that."
for backend in "${backends[@]}"; do "meddle_$backend"; done
expect 2 "$everything" plan -detailed-exitcode -out=repair.tfplan
logged=$(wc -l <"$SANDBOX_REQUEST_LOG")
expect 0 "$progress" apply repair.tfplan
echo "The writes that it took:"
tail -n "+$((logged + 1))" "$SANDBOX_REQUEST_LOG" | grep -v '"method":"GET"'
expect 0 'No changes' plan -detailed-exitcode

step "Another team" "A second state, with another owner, declares the same objects. It is refused, and told the ways out."
mkdir team-b
cp -R ./*.tf .terraform .terraform.lock.hcl team-b
(cd team-b && expect 1 'Plan:' apply -auto-approve -var owner=team-b && sed -n '/Error:/,$p' last.log)

step "Detach" "With on_destroy = \"detach\", a destroy removes the markers and leaves the objects, as if a portal had made them."
for address in $("$cli" state list); do
	printf 'import {\n  to = %s\n  id = "%s"\n}\n' "$address" "$(id_of "$address")"
done >imports.txt
expect 0 'complete!' apply -auto-approve -var on_destroy=detach
expect 0 'complete!' destroy -auto-approve -var on_destroy=detach

step "Import and adoption" "Import only reads. The update managed = false -> true is the adoption, which writes the marker."
mv imports.txt imports.tf
expect 2 'will be updated|managed +=|Plan:' plan -detailed-exitcode -out=adopt.tfplan
expect 0 "$progress" apply adopt.tfplan
rm imports.tf
expect 0 'No changes' plan -detailed-exitcode

step "Destroy" "Deletes what this state holds, and waits until it is gone."
expect 0 "$progress" destroy -auto-approve

if [[ -f kubernetes.tf ]]; then
	recover_from_disaster "$here/../guides/disaster-recovery"
fi

printf '\nThat is all. To try things yourself: bin/sandbox run -operators -- bash\n'
