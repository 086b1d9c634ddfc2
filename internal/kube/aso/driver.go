package aso

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/retry"
)

type (
	object = engine.Object[Live]
	reply  = engine.Reply[Live]
)

// Noun names the type, in messages and in the ledger.
const Noun = "ASO object"

type driver struct {
	kube.Scoper
	client *kube.Client
}

var _ interface {
	engine.Scoper
	engine.Aliaser
	engine.Watcher[Live]
	engine.Advisor[Spec, Live]
	engine.Amender[Live]
} = driver{}

// Type returns the driver for a cluster.
func Type(client *kube.Client) engine.ObjectType[Spec, Live] {
	return engine.ObjectType[Spec, Live]{Noun: Noun, Driver: driver{client, client}}
}

// List returns the objects of a kind, in one namespace or in all.
func List(client *kube.Client, groupKind schema.GroupKind, namespace string, repeat retry.Func) ([]*engine.Object[Live], error) {
	var kind kube.Kind
	if err := repeat(func(ctx context.Context) (err error) {
		kind, err = driver{client, client}.resolve(ctx, groupKind.WithVersion(""))
		return err
	}); err != nil {
		return nil, err
	}
	return kube.Survey(client, kind.In(namespace), repeat, observe)
}

// resolve finds a kind on the server. Without a version it takes the newest that is meant for users.
func (d driver) resolve(ctx context.Context, gvk schema.GroupVersionKind) (kube.Kind, error) {
	kind := kube.Kind{
		Resource: gvk.GroupVersion().WithResource(""), Name: gvk.Kind,
		ProvidedBy: "Azure Service Operator, whose crdPattern must include it",
	}
	if gvk.Version != "" {
		return d.client.Resolve(ctx, kind)
	}
	versions, err := d.client.Versions(ctx, kind)
	if err != nil {
		return kind, err
	}
	rank := func(version string) int {
		return 2*strings.Count(version, "storage") + strings.Count(version, "preview")
	}
	slices.SortFunc(versions, func(a, b string) int { return cmp.Or(rank(a)-rank(b), strings.Compare(b, a)) })
	for _, version := range versions {
		found, err := d.resolve(ctx, gvk.GroupKind().WithVersion(version))
		if _, missing := errors.AsType[*kube.MissingCRDError](err); !missing {
			return found, err
		}
	}
	return kind, &kube.MissingCRDError{Kind: kind}
}

func (d driver) Observe(ctx context.Context, query engine.Query[Spec]) (*object, error) {
	found, err := d.find(ctx, query)
	if found == nil || err != nil {
		return nil, err
	}
	return d.observe(ctx, found)
}

func (d driver) find(ctx context.Context, query engine.Query[Spec]) (*kube.Object, error) {
	want := query.Spec
	kind, err := d.resolve(ctx, want.Kind.WithVersion(want.Manifest.Version))
	if err != nil {
		return nil, err
	}
	return kube.Find(ctx, d.client, kind.Named(want.Namespace, want.Name), query)
}

// observe adds the policy that an object inherits.
func (d driver) observe(ctx context.Context, found *kube.Object) (*object, error) {
	observed, err := observe(found)
	if err != nil || observed.Live.ownPolicy() != "" {
		return observed, err
	}
	observed.Live.namespacePolicy, err = d.namespacePolicy(ctx, found.GetNamespace())
	return observed, err
}

func (d driver) namespacePolicy(ctx context.Context, name string) (string, error) {
	namespace, err := d.client.Namespace(ctx, name)
	if namespace == nil {
		return "", err
	}
	return namespace.GetAnnotations()[policyAnnotation], nil
}

func (d driver) Changed(ctx context.Context, found *object) <-chan struct{} {
	kind, err := d.resolve(ctx, found.Live.Object.GroupVersionKind())
	if err != nil {
		return nil
	}
	return d.client.Changed(ctx, kind, found.Live.Object)
}

func (driver) Diff(want Spec, live Live, declared []string) []diff.Change {
	merged, changes := want.over(live, declared)
	if live.claimed() && lockedPart(merged) != lockedPart(live.Object) {
		for i, change := range changes {
			changes[i].Immutable = slices.Contains(lockedFields, change.Field)
		}
	}
	if live.policyDrifted() {
		changes = append(changes, diff.Changed("reconcile_policy", cmp.Or(live.ownPolicy(), policyInherited), policySkip))
	}
	return changes
}

func (d driver) Create(ctx context.Context, want Spec, marker mark.Marker) (reply, error) {
	kind, err := d.resolve(ctx, want.Kind.WithVersion(want.Manifest.Version))
	if err != nil {
		return reply{}, err
	}
	made, _ := want.over(Live{Object: kind.Named(want.Namespace, want.Name).Blank()}, nil)
	kube.Claim(made, marker)
	kube.SetAnnotation(made, policyAnnotation, policySkip)
	kube.SetAnnotation(made, observeAnnotation, observeNew)
	kube.SetAnnotation(made, fieldsAnnotation, spell(want.Declares()))
	return answer(d.client.Create(ctx, kind, made))
}

func (d driver) Update(ctx context.Context, write engine.Write[Spec, Live]) (reply, error) {
	live := write.Object.Live
	if write.Reason == engine.ReasonPaused || write.Reason == reasonStop {
		return d.stopOperator(ctx, live)
	}
	if write.Reason == reasonConfirm {
		return d.patch(ctx, live, func(edited *kube.Object) { kube.SetAnnotation(edited, creatingAnnotation, "") })
	}
	managing := policyManage
	if write.Reason == reasonManage {
		// A namespace that keeps Azure resources from being deleted does so for ours too.
		if inherited, err := d.namespacePolicy(ctx, live.Object.GetNamespace()); err != nil {
			return reply{}, err
		} else if inherited == policyDetach {
			managing = policyDetach
		}
	}
	return d.patch(ctx, live, func(edited *kube.Object) {
		merged, _ := write.Spec.over(live, write.Declared)
		*edited = *merged.DeepCopy()
		kube.Claim(edited, write.Marker)
		if live.annotation(fieldsAnnotation) != "" {
			kube.SetAnnotation(edited, fieldsAnnotation, spell(write.Declares))
		}

		policy := live.unpausedPolicy()
		switch {
		case write.Reason == reasonManage:
			policy = managing
			keepTags(edited, live.status)
			kube.SetAnnotation(edited, creatingAnnotation, "")
			if live.azure.state == externalAbsent {
				kube.SetAnnotation(edited, creatingAnnotation, "true")
			}
		case write.Reason == reasonMarkObserved:
			kube.SetAnnotation(edited, observeAnnotation, observeUsed)
		case needsObserving(live, edited):
			// Nothing is known of the Azure resource that the object now stands for.
			policy = policySkip
			if live.neverProvisioned() || live.unconfirmed() {
				kube.SetAnnotation(edited, observeAnnotation, observeNew)
			}
		}
		kube.SetAnnotation(edited, policyAnnotation, policy)
		if policy != policySkip {
			kube.SetAnnotation(edited, observeAnnotation, "")
		}
		kube.SetAnnotation(edited, pausedAnnotation, "")
		kube.SetAnnotation(edited, capzPausedAnnotation, "")
	})
}

// needsObserving reports whether an edit would let the operator write to an Azure resource that may be
// someone else's. That includes any edit after a failed create, since which anyone may have made it.
func needsObserving(live Live, edited *kube.Object) bool {
	cured := live.troubled() && spell(edited.Object["spec"]) != spell(live.Object.Object["spec"])
	signsInAnew := edited.GetAnnotations()[credentialAnnotation] != live.Credential()
	triesAnew := live.neverProvisioned() && (cured || signsInAnew)
	return target(edited) != target(live.Object) || live.doubtful() || triesAnew
}

// keepTags copies into the spec the tags that only Azure has, which the operator's first write would
// otherwise remove. Azure ignores the letter case of keys.
func keepTags(edited *kube.Object, azure status) {
	kept := maps.Clone(azure.tags)
	wanted, _, _ := unstructured.NestedStringMap(edited.Object, "spec", azure.tagsField)
	for key := range wanted {
		maps.DeleteFunc(kept, func(other, _ string) bool { return strings.EqualFold(key, other) })
	}
	maps.DeleteFunc(kept, isMark)
	for key, value := range kept {
		_ = unstructured.SetNestedField(edited.Object, value, "spec", azure.tagsField, key) // It fails only where that is no object.
	}
}

func (d driver) stopOperator(ctx context.Context, live Live) (reply, error) {
	if live.observeOnly() || live.doubtful() {
		return d.makeObserveOnly(ctx, live)
	}
	return d.patch(ctx, live, func(edited *kube.Object) {
		kube.SetAnnotation(edited, pausedAnnotation, cmp.Or(live.unpausedPolicy(), policyInherited))
		kube.SetAnnotation(edited, policyAnnotation, policySkip)
		if !live.status.ready.True() {
			// Its return shows that the operator has tried again.
			kube.SetAnnotation(edited, triedAnnotation, "")
		}
	})
}

func (d driver) makeObserveOnly(ctx context.Context, live Live) (reply, error) {
	return d.patch(ctx, live, func(edited *kube.Object) {
		kube.SetAnnotation(edited, policyAnnotation, policySkip)
		kube.SetAnnotation(edited, observeAnnotation, cmp.Or(live.annotation(observeAnnotation), observeNew))
	})
}

// Release leaves the policy, so the operator goes on as before, unless it has nothing of its own to manage.
func (d driver) Release(ctx context.Context, found *object, marker string) (reply, error) {
	return d.patch(ctx, found.Live, func(edited *kube.Object) {
		kube.Disclaim(edited, marker)
		if found.Live.policyDrifted() || found.Live.doubtful() {
			kube.SetAnnotation(edited, policyAnnotation, policySkip)
		}
		for _, key := range []string{observeAnnotation, creatingAnnotation, fieldsAnnotation, pausedAnnotation} {
			kube.SetAnnotation(edited, key, "")
		}
	})
}

func (d driver) patch(ctx context.Context, live Live, edit func(*kube.Object)) (reply, error) {
	kind, err := d.resolve(ctx, live.Object.GroupVersionKind())
	if err != nil {
		return reply{}, err
	}
	return kube.Answer(func(written *kube.Object) (*object, error) { return d.observe(ctx, written) })(d.client.Patch(ctx, kind, live.Object, edit))
}

var answer = kube.Answer(observe)
