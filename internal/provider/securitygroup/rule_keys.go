package securitygroup

import (
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/openstack/secgroup"
)

// otherNames is what other tools call a rule's keys, in lower case and without separators.
var otherNames = map[string][]string{
	secgroup.Ethertype.String():          {"ipversion", "family"},
	secgroup.Protocol.String():           {"proto", "ipprotocol"},
	secgroup.PortMin.String():            {"port", "ports", "portrange", "portmin", "minport", "fromport", "icmptype"},
	secgroup.PortMax.String():            {"portmax", "maxport", "toport", "icmpcode"},
	secgroup.RemotePrefix.String():       {"cidr", "cidrs", "cidrblock", "cidrblocks", "prefix", "remote", "remoteip", "source", "destination"},
	secgroup.RemoteGroup.String():        {"remotegroup", "sourcesecuritygroupid", "self"},
	secgroup.RemoteAddressGroup.String(): {"addressgroup", "addressgroupid"},
	descriptionName:                      {"desc", "comment"},
}

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// strayKeyAdvice says what to do about a key that no rule has.
func strayKeyAdvice(key string) string {
	const stray = "a rule has no such key"
	bare := separators.Replace(strings.ToLower(key))
	if slices.Contains([]string{"action", "access", "deny", "allow"}, bare) {
		return stray + ". Neutron only allows, and drops whatever no rule matches: remove the key, or the whole rule if it is meant to deny"
	}
	// A typo is up to two letters in one place.
	meant, fewest := "", 3
	for _, known := range ruleKeys {
		if slices.Contains(otherNames[known], bare) {
			meant = known
			break
		}
		if letters := differing(bare, separators.Replace(known)); letters < fewest {
			meant, fewest = known, letters
		}
	}
	if meant != "" {
		return stray + ": you may mean " + meant
	}
	return stray + ". The keys are " + strings.Join(ruleKeys, ", ")
}

// differing counts the letters between the start and the end that two words have in common.
func differing(a, b string) int {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return max(len(a), len(b))
}
