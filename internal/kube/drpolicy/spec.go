// Package drpolicy drives Ramen's DRPolicy, and the cluster roles that policies share.
package drpolicy

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
)

var (
	ramen      = schema.GroupVersion{Group: "ramendr.openshift.io", Version: "v1alpha1"}
	policies   = kube.Kind{Resource: ramen.WithResource("drpolicies"), Name: "DRPolicy", ProvidedBy: "the Ramen hub operator"}
	placements = kube.Kind{Resource: ramen.WithResource("drplacementcontrols"), Name: "DRPlacementControl", ProvidedBy: policies.ProvidedBy}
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
	// IntervalUnknown tells an interval that is not known yet from the empty one of a metro policy.
	IntervalUnknown bool
}

// Content is a policy's spec as the API has it. A selector marshals without its empty maps and lists,
// which matters: the operator's next write would drop them, and be refused as a change.
type Content struct {
	Clusters                   []string             `json:"drClusters"`
	Interval                   string               `json:"schedulingInterval"`
	ReplicationClassSelector   metav1.LabelSelector `json:"replicationClassSelector"`
	SnapshotClassSelector      metav1.LabelSelector `json:"volumeSnapshotClassSelector"`
	GroupSnapshotClassSelector metav1.LabelSelector `json:"volumeGroupSnapshotClassSelector,omitzero"`
	NetworkMapping             Reference            `json:"networkMappingRef,omitzero"`
}

// Reference names another object.
type Reference struct {
	Name string `json:"name"`
}

func (s Spec) String() string { return s.Name }

// ImportID implements engine.Spec.
func (s Spec) ImportID() string { return s.Name }

// Declares implements engine.Spec.
func (s Spec) Declares() []string { return kube.Labels.Declares(s.Labels) }

// metro reports whether the policy replicates synchronously.
func (c Content) metro() bool { return c.Interval == "" }

// clusters returns each cluster once, in order: the server accepts the same name twice.
func (c Content) clusters() []string { return slices.Compact(slices.Sorted(slices.Values(c.Clusters))) }

func (c Content) diff(live Content) []engine.Change {
	var changes []engine.Change
	compare := func(change func(field, from, to string) engine.Change, field, from, to string) {
		if from == to {
			return
		}
		found := change(field, from, to)
		found.Overwrites = found.Immutable || from != ""
		changes = append(changes, found)
	}
	compare(engine.Fixed, "dr_clusters", strings.Join(live.clusters(), ", "), strings.Join(c.clusters(), ", "))
	compare(engine.Fixed, "scheduling_interval", strconv.Quote(live.Interval), strconv.Quote(c.Interval))
	compare(engine.Fixed, "replication_class_selector", Canonical(live.ReplicationClassSelector), Canonical(c.ReplicationClassSelector))
	compare(engine.Fixed, "volume_snapshot_class_selector", Canonical(live.SnapshotClassSelector), Canonical(c.SnapshotClassSelector))
	compare(engine.Changed, "volume_group_snapshot_class_selector",
		Canonical(live.GroupSnapshotClassSelector), Canonical(c.GroupSnapshotClassSelector))
	compare(engine.Changed, "network_mapping_ref", live.NetworkMapping.Name, c.NetworkMapping.Name)
	return changes
}

// Canonical spells a selector so that two which mean the same are equal. An empty one gives "".
func Canonical(selector metav1.LabelSelector) string {
	var terms []string
	for key, value := range selector.MatchLabels {
		terms = append(terms, key+"="+value)
	}
	for _, expression := range selector.MatchExpressions {
		values := slices.Compact(slices.Sorted(slices.Values(expression.Values)))
		switch {
		case len(values) == 0:
			terms = append(terms, fmt.Sprintf("%s %s", expression.Key, expression.Operator))
		case len(values) == 1 && expression.Operator == metav1.LabelSelectorOpIn:
			terms = append(terms, expression.Key+"="+values[0])
		default:
			terms = append(terms, fmt.Sprintf("%s %s (%s)", expression.Key, expression.Operator, strings.Join(values, ", ")))
		}
	}
	slices.Sort(terms)
	return strings.Join(slices.Compact(terms), ", ")
}

var intervalPattern = regexp.MustCompile(`^(\d+[mhd])?$`)

// CheckInterval reports why text is not a scheduling interval.
func CheckInterval(text string) error {
	if !intervalPattern.MatchString(text) {
		return fmt.Errorf(`%q is not an interval: use a whole number and m, h or d, as in "5m", or "" for synchronous replication`, text)
	}
	return nil
}
