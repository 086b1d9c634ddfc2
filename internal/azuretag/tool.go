// Package azuretag reads the tags by which other tools mark Azure resources as theirs. The private DNS drivers
// meet them on Azure itself, and the ASO driver in an object's status.
package azuretag

import (
	"regexp"
	"strings"
)

// CAPZ starts the name of each owner that is a cluster of Cluster API Azure.
const CAPZ = "capz:"

const capzKey = "sigs.k8s.io_cluster-api-provider-azure_cluster_"

var endpointCreator = regexp.MustCompile(`(?i)^created by private endpoint (\S+)`)

// Tool returns the tool whose mark of ownership a tag is, by the name that previous_owners takes.
// Azure ignores the letter case of keys.
func Tool(key, value string) (string, bool) {
	key = strings.ToLower(key)
	if cluster, ok := strings.CutPrefix(key, capzKey); ok && value == "owned" {
		return CAPZ + cluster, true
	}
	if key != "creator" {
		return "", false
	}
	if found := endpointCreator.FindStringSubmatch(value); found != nil {
		return "private-endpoint:" + found[1], true
	}
	return "", false
}
