package aso

import (
	"context"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/ledger"
)

// The operator makes a parent the Kubernetes owner of its children, so the parent's delete takes their objects along,
// whatever their policy. Azure does the same with their resources.

// Parents returns the objects whose delete would take this one along. After a refresh it makes no request.
func Parents(ctx context.Context, client *kube.Client, want Spec) ([]Address, error) {
	found, err := driver{client, client}.find(ctx, engine.Query[Spec]{Spec: want, Shared: true, ID: want.ImportID()})
	if found == nil {
		return nil, err
	}
	var parents []Address
	for _, owner := range found.GetOwnerReferences() {
		if kind := schema.FromAPIVersionAndKind(owner.APIVersion, owner.Kind).GroupKind(); kindPattern.MatchString(kind.String()) {
			parents = append(parents, Address{Kind: kind, Namespace: want.Namespace, Name: owner.Name})
		}
	}
	return parents, nil
}

// children returns the objects in its namespace that a parent's delete would take along. It refuses if it cannot tell.
func (d driver) children(ctx context.Context, read kube.Reader, kind kube.Kind, parent Live) ([]Live, error) {
	if parent.neverReady() {
		// The operator ties no child to a parent until that is ready.
		return nil, nil
	}
	kinds, err := Kinds(d.client, func(attempt func(context.Context) error) error { return attempt(ctx) })
	if err != nil {
		return nil, err
	}
	var children []Live
	var forbidden []kube.Kind
	for _, candidate := range kinds {
		all, err := read.List(ctx, candidate.In(parent.address.Namespace))
		if apierrors.IsForbidden(err) {
			forbidden = append(forbidden, candidate)
		} else if kube.UnlessUnreadable(err) != nil {
			return nil, err
		}
		for _, other := range all {
			if !kube.Terminating(other) && parent.takesAlong(other) {
				children = append(children, Live{Object: other, address: addressOf(other)})
			}
		}
	}
	return children, d.checkGrants(kind, parent, forbidden)
}

func (l Live) takesAlong(other *kube.Object) bool {
	id, _, _ := unstructured.NestedString(other.Object, "spec", "owner", "armId")
	if l.deletesInAzure() && strings.HasPrefix(strings.ToLower(id)+"/", strings.ToLower(l.AzureID())+"/") {
		return true
	}
	return slices.ContainsFunc(other.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.UID == l.Object.GetUID() })
}

func (l Live) hasChildren(children []Live) error {
	var lines strings.Builder
	for _, child := range children {
		lines.WriteString("\n  - " + child.address.String())
		if child.paused() {
			lines.WriteString(", which is paused")
		}
	}
	return engine.Refuse(l.address.String()+" still has children", "these objects would be deleted with it:%s\n"+
		`Unpause and delete them first, or apply on_destroy = "detach" to leave it in place with them`, lines.String())
}

func (l Live) paused() bool {
	return l.annotation(pausedAnnotation) != "" || kube.Observation("", l.Object).PauseMark
}

// adviseOfChildren refuses for the children that no plan of our owner can destroy. Those that this plan keeps say so
// themselves, through [Parents].
func (d driver) adviseOfChildren(ctx context.Context, decision engine.Decision, kind kube.Kind, parent Live) ([]engine.Notice, error) {
	children, err := d.children(ctx, d.client.Shared(), kind, parent)
	if err != nil {
		return engine.Foresee(err)
	}
	if slices.ContainsFunc(children, func(child Live) bool { return child.paused() || !kube.MayBeOwnedBy(decision.Owner, child.Object) }) {
		return engine.Foresee(parent.hasChildren(children))
	}
	children = slices.DeleteFunc(children, func(child Live) bool {
		return decision.Ledger.Has(engine.Key(Noun, child.address.ImportID()), ledger.Delete)
	})
	if len(children) == 0 {
		return nil, nil
	}
	return kube.ForeseeUnless("destroys them first", parent.hasChildren(children))
}
