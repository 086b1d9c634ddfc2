package ramen

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
)

// Fence is a DRCluster's clusterFence, which is empty for one that has never been fenced.
type Fence string

// Ramen carries out the first two through a peer cluster. The others only say what someone has done.
const (
	Fenced           Fence = "Fenced"
	Unfenced         Fence = "Unfenced"
	ManuallyFenced   Fence = "ManuallyFenced"
	ManuallyUnfenced Fence = "ManuallyUnfenced"
)

// Fences reports whether the value cuts a cluster off from its storage.
func (f Fence) Fences() bool { return f == Fenced || f == ManuallyFenced }

// FenceKey stands for a cluster's fence in the ledger, where a plan creates or deletes it.
func FenceKey(cluster string) string { return engine.Key("fence of "+ClusterNoun, cluster) }

// Cluster is a DRCluster.
type Cluster struct {
	metav1.ObjectMeta `json:"metadata"`
	Spec              struct {
		S3Profile string   `json:"s3ProfileName"`
		Region    string   `json:"region"`
		CIDRs     []string `json:"cidrs"`
		Fence     Fence    `json:"clusterFence"`
	} `json:"spec"`
	Status struct {
		Phase      string          `json:"phase"`
		Conditions kube.Conditions `json:"conditions"`
	} `json:"status"`
}

// GetCluster returns nil if there is none.
func GetCluster(ctx context.Context, read kube.Reader, name string) (*Cluster, error) {
	return get[Cluster](ctx, read, Clusters.Named("", name))
}

// Condition returns nil until Ramen has reported on this generation.
func (c Cluster) Condition(conditionType string) *kube.Condition {
	return c.Status.Conditions.Current(conditionType, c.Generation)
}

// NeedsPeer reports whether Ramen has a fence in place or on order, which only a peer can lift.
func (c Cluster) NeedsPeer() bool {
	phase := c.Status.Phase
	return c.Spec.Fence == Fenced || c.Spec.Fence == Unfenced && (phase == "Fencing" || phase == "Fenced" || phase == "Unfencing")
}
