package secgroup

import "regexp"

// Cluster API OpenStack marks its groups only by this description and name, in which the cluster is
// "<namespace>-<name>". It deletes every rule of theirs that it does not list.
const capoDescription = "Cluster API managed group"

var capoName = regexp.MustCompile(`^k8s-cluster-(.+)-secgroup-(?:controlplane|worker|bastion|all)$`)

// tools returns the other tools that own a group, by the names that previous_owners takes. A marker ends
// their ownership, since a takeover does not have to rename the group.
func (g wireGroup) tools() []string {
	found := capoName.FindStringSubmatch(g.Name)
	if found == nil || g.Description != capoDescription || len(markers(g.Tags, groupMark)) > 0 {
		return nil
	}
	return []string{"capo:" + found[1]}
}
