# shellcheck shell=bash
# The steps of the disaster recovery runbook, on its own files and in a state of their own. run.sh sources it.

runs_on() {
	local decided
	decided=$(kubectl get placementdecision --namespace shop --output 'jsonpath={.items[*].status.decisions[0].clusterName}')
	echo "The hub places shop on $decided."
	[[ $decided == "$1" ]]
}

recover_from_disaster() {
	local runbook=$1 warning='^Warning:|last sync|ago\.|is lost\.'
	kubectl wait --for=condition=Validated drcluster/east --timeout=20s >/dev/null ||
		{ echo "Nothing answers for Ramen. Start the sandbox with -operators." >&2; exit 1; }
	mkdir recovery
	cp -R .terraform .terraform.lock.hcl "$runbook/site.tf" "$runbook/protect/shop.tf" recovery
	cd recovery || exit

	step "Protect an application" "One apply enrols the clusters paris and dublin, pairs them, and waits until shop is replicated."
	expect 0 "$progress" apply -auto-approve
	runs_on paris

	step "Fail over" "paris goes down. An edit moves shop to dublin, and the plan says what that costs."
	kubectl label managedcluster paris sandbox/down=true >/dev/null
	cp "$runbook/fail-over/shop.tf" .
	expect 0 "~ current_cluster|$warning|$progress" apply -auto-approve
	runs_on dublin

	step "Fail back" "paris is up again. A relocation brings shop back with all its data, and one destroy removes everything."
	kubectl label managedcluster paris sandbox/down- >/dev/null
	cp "$runbook/fail-back/shop.tf" .
	expect 0 "^Warning:|$progress" apply -auto-approve
	runs_on paris
	expect 0 "^Warning:|$progress" destroy -auto-approve
}
