# shellcheck shell=bash
# What a colleague with a portal or a CLI might do to the demo's objects. run.sh sources it.

call() { curl --silent --show-error --fail --noproxy '*' --header 'Content-Type: application/json' "$@"; }

# field NAME prints the first string of that name in the JSON on standard input.
field() { grep -o "\"$1\": *\"[^\"]*\"" | sed -n '1s/.*"\(.*\)"/\1/p'; }

meddle_azure() {
	echo "Someone points api.corp.internal at another address."
	local arm="https://$ARM_METADATA_HOSTNAME" token
	token=$(curl --silent --show-error --fail --noproxy '*' --cacert "$SSL_CERT_FILE" "$arm/$ARM_TENANT_ID/oauth2/v2.0/token" \
		--data grant_type=client_credentials --data "client_id=$ARM_CLIENT_ID" \
		--data-urlencode "client_secret=$ARM_CLIENT_SECRET" --data-urlencode "scope=$arm/.default" | field access_token)
	call --cacert "$SSL_CERT_FILE" --request PATCH --header "Authorization: Bearer $token" --output /dev/null \
		--data '{"properties": {"aRecords": [{"ipv4Address": "10.9.9.9"}]}}' \
		"$arm$(id_of reconcile_private_dns_record_set.api)?api-version=2024-06-01"
}

meddle_openstack() {
	echo "Someone opens SSH to the world in the group web."
	local reply token neutron
	reply=$(call --include "$OS_AUTH_URL/auth/tokens" --data @- <<-JSON
		{"auth": {"identity": {"methods": ["password"], "password": {"user":
		  {"name": "$OS_USERNAME", "password": "$OS_PASSWORD", "domain": {"name": "$OS_USER_DOMAIN_NAME"}}}},
		  "scope": {"project": {"name": "$OS_PROJECT_NAME", "domain": {"name": "$OS_PROJECT_DOMAIN_NAME"}}}}}
	JSON
	)
	token=$(awk 'tolower($1) == "x-subject-token:" { sub(/\r/, ""); print $2 }' <<<"$reply")
	# The catalog lists two services, and the one without a version is Neutron.
	neutron=$(grep -v '/v3' < <(grep -o '"url": *"[^"]*"' <<<"$reply") | field url)
	call --header "X-Auth-Token: $token" --output /dev/null "${neutron%/}/v2.0/security-group-rules" --data @- <<-JSON
		{"security_group_rule": {"security_group_id": "$(id_of reconcile_security_group.web)",
		  "direction": "ingress", "protocol": "tcp", "port_range_min": 22, "port_range_max": 22}}
	JSON
}

meddle_kubernetes() {
	echo "Someone deletes the roles that the policy needs in the cluster east."
	kubectl delete manifestwork ramendr-roles --namespace east >/dev/null
}
