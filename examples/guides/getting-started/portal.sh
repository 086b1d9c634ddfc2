#!/usr/bin/env bash
# Sets an A record of corp.internal in the sandbox, as a colleague would in the Azure portal.
set -euo pipefail
: "${SANDBOX_BACKENDS:?run this in the shell of bin/sandbox run}"
case ${1:-}/$# in
add/3) method=PUT properties='"ttl": 300,' ;;
edit/3) method=PATCH properties= ;;
*) echo "usage: $0 add|edit NAME ADDRESS" >&2 && exit 2 ;;
esac

arm=https://$ARM_METADATA_HOSTNAME
zone=$arm/subscriptions/$ARM_SUBSCRIPTION_ID/resourceGroups/sandbox/providers/Microsoft.Network/privateDnsZones/corp.internal
call() { curl --silent --show-error --fail --noproxy '*' --cacert "$SSL_CERT_FILE" "$@"; }

token=$(call "$arm/$ARM_TENANT_ID/oauth2/v2.0/token" --data "grant_type=client_credentials&client_id=$ARM_CLIENT_ID" \
	--data-urlencode "client_secret=$ARM_CLIENT_SECRET" --data-urlencode "scope=$arm/.default" | sed -E 's/.*"access_token": *"([^"]*)".*/\1/')
call "$zone/A/$2?api-version=2024-06-01" --request "$method" --output /dev/null --header "Authorization: Bearer $token" \
	--header 'Content-Type: application/json' --data "{\"properties\": {$properties \"aRecords\": [{\"ipv4Address\": \"$3\"}]}}"
echo "$2.corp.internal is now $3."
