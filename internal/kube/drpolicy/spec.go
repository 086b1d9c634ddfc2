// Package drpolicy drives Ramen's DRPolicy, and the cluster roles that policies share.
package drpolicy

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
)

const (
	// Finalizer keeps a policy until its clusters' roles have been released.
	Finalizer = kube.Prefix + "cluster-roles"
	// acquiringAnnotation goes on with the finalizer and comes off once both clusters' roles are acquired,
	// so that an acquire which was cut short shows even where the works exist.
	acquiringAnnotation = kube.Prefix + "acquiring-cluster-roles"
)

// Roles says who gives a policy's clusters their roles.
type Roles string

// The values of cluster_roles.
const (
	RolesByProvider Roles = "provider"
	RolesByOperator Roles = "operator"
)

// Spec is a wanted policy.
type Spec struct {
	Name string
	Content
	Labels map[string]string
	// Roles is empty where the policy's finalizer is to tell: after an import, and for one that may only
	// be used. A policy that is then created gets RolesByProvider.
	Roles Roles
}

// Content is a policy's spec as the API has it. A selector marshals without its empty maps and lists,
// which matters: the operator's next write would drop them, and be refused as a change.
type Content struct {
	Clusters                   []string             `json:"drClusters"`
	Interval                   string               `json:"schedulingInterval"`
	ReplicationClassSelector   metav1.LabelSelector `json:"replicationClassSelector"`
	SnapshotClassSelector      metav1.LabelSelector `json:"volumeSnapshotClassSelector"`
	GroupSnapshotClassSelector metav1.LabelSelector `json:"volumeGroupSnapshotClassSelector,omitzero"`
	NetworkMapping             ramen.Reference      `json:"networkMappingRef,omitzero"`
}

func (s Spec) String() string { return s.Name }

// ImportID implements engine.Spec.
func (s Spec) ImportID() string { return s.Name }

// Declares implements engine.Spec.
func (s Spec) Declares() []string { return kube.Labels.Declares(s.Labels) }

func (s Spec) ref() kube.Ref { return ramen.Policies.Named("", s.Name) }

// blank returns a new policy with nothing but its name and spec.
func (s Spec) blank() (*kube.Object, error) {
	s.Clusters = s.clusters()
	spec, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&s.Content)
	if err != nil {
		return nil, fmt.Errorf("encoding the policy: %w", err)
	}
	policy := s.ref().Blank()
	policy.Object["spec"] = spec
	return policy, nil
}

// clusters returns each cluster once, in order: the server accepts the same name twice.
func (c Content) clusters() []string { return slices.Compact(slices.Sorted(slices.Values(c.Clusters))) }

func (c Content) diff(live Content) []diff.Change {
	selectors := func(change func(field, from, to string) diff.Change, field string, from, to metav1.LabelSelector) []diff.Change {
		return kube.Differs(change, field, kube.CanonicalSelector(from), kube.CanonicalSelector(to))
	}
	return slices.Concat(
		kube.Differs(diff.Fixed, "dr_clusters", strings.Join(live.clusters(), ", "), strings.Join(c.clusters(), ", ")),
		kube.Differs(diff.Fixed, "scheduling_interval", strconv.Quote(live.Interval), strconv.Quote(c.Interval)),
		selectors(diff.Fixed, "replication_class_selector", live.ReplicationClassSelector, c.ReplicationClassSelector),
		selectors(diff.Fixed, "volume_snapshot_class_selector", live.SnapshotClassSelector, c.SnapshotClassSelector),
		selectors(diff.Changed, "volume_group_snapshot_class_selector", live.GroupSnapshotClassSelector, c.GroupSnapshotClassSelector),
		kube.Differs(diff.Changed, "network_mapping_ref", live.NetworkMapping.Name, c.NetworkMapping.Name),
	)
}

var intervalPattern = regexp.MustCompile(`^(\d+[mhd])?$`)

// CheckInterval reports why text is not a scheduling interval.
func CheckInterval(text string) error {
	if !intervalPattern.MatchString(text) {
		return fmt.Errorf(`%q is not an interval: use a whole number and m, h or d, as in "5m", or "" for synchronous replication`, text)
	}
	return nil
}
