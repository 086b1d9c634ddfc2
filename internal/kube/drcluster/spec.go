// Package drcluster drives Ramen's DRCluster, and its fence.
package drcluster

import (
	"fmt"
	"net/netip"
	"slices"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
)

// Spec is a wanted cluster.
type Spec struct {
	Name, S3Profile, Region string
	CIDRs                   []string
	// Fence is written at create and when it is edited.
	Fence ramen.Fence
	kube.Metadata
}

// orders is what only an edit writes.
type orders struct {
	Fence ramen.Fence `json:"fence,omitempty"`
}

func (s Spec) String() string { return s.Name }

// ImportID implements engine.Spec.
func (s Spec) ImportID() string { return s.Name }

// Declares implements engine.Spec.
func (s Spec) Declares() []string {
	return append(s.Metadata.Declares(), kube.DeclareApplied(orders{s.Fence}))
}

// fenceOver returns the fence that an apply leaves on a cluster.
func (s Spec) fenceOver(live Cluster, declared []string) ramen.Fence {
	if kube.Baseline(orders{s.Fence}, orders{live.Spec.Fence}, live.Object, declared).Fence == s.Fence {
		return live.Spec.Fence
	}
	return s.Fence
}

// CanonicalCIDRs spells prefixes so that two lists which mean the same are equal.
func CanonicalCIDRs(cidrs []string) []string {
	canonical := slices.Clone(cidrs)
	for i, cidr := range cidrs {
		if prefix, err := netip.ParsePrefix(cidr); err == nil {
			canonical[i] = prefix.Masked().String()
		}
	}
	slices.Sort(canonical)
	return slices.Compact(canonical)
}

// CheckCIDR reports why text is not a prefix. One with host bits is refused, since it would fence more than it seems to.
func CheckCIDR(text string) error {
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return fmt.Errorf(`%q is not a prefix such as "192.0.2.0/24" or "192.0.2.7/32"`, text)
	}
	if prefix != prefix.Masked() {
		return fmt.Errorf("%q has host bits set: write %q for the network, or \"%s/%d\" for the one address",
			text, prefix.Masked(), prefix.Addr(), prefix.Addr().BitLen())
	}
	return nil
}
