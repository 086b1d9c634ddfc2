package drplacement

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/retry"
	"terraform-provider-reconcile/internal/syncmap"
)

type (
	object = engine.Object[Control]
	reply  = engine.Reply[Control]
)

// Run is what one run of the provider remembers across its controls. Its zero value is empty.
type Run struct {
	deleted syncmap.Map[string, *predecessor]
	// waits counts the planned moves that hold one of Terraform's slots until they are done.
	waits atomic.Int64
}

type driver struct {
	kube.Scoper
	client *kube.Client
	run    *Run
}

var _ interface {
	engine.Scoper
	engine.Aliaser
	engine.Advisor[Spec, Control]
	engine.Watcher[Control]
	engine.Amender[Control]
} = driver{}

// Type returns the driver for a hub cluster.
func Type(client *kube.Client, run *Run) engine.ObjectType[Spec, Control] {
	return engine.ObjectType[Spec, Control]{Noun: ramen.ControlNoun, Driver: driver{client, client, run}}
}

// List returns the controls of one namespace, or of all.
func List(client *kube.Client, namespace string, repeat retry.Func) ([]*engine.Object[Control], error) {
	return kube.Survey(client, ramen.Controls.In(namespace), repeat, observe)
}

func (d driver) Observe(ctx context.Context, query engine.Query[Spec]) (*object, error) {
	found, err := kube.Find(ctx, d.client, query.Spec.ref(), query)
	if found == nil || err != nil {
		return nil, err
	}
	observed, err := d.observeFor(ctx, query.Spec, found, query.Shared)
	// Ramen makes the Placement the controller once it has seen it. A data source has no need to know.
	if err != nil || !observed.Live.OwnsPlacement() || kube.Terminating(found) || metav1.GetControllerOf(found) != nil || query.Ownership == nil {
		return observed, err
	}
	placement, err := d.client.Get(ctx, observed.Live.placementRef())
	observed.Live.LacksPlacement = placement == nil
	observed.Incomplete = observed.Incomplete || placement == nil
	return observed, err
}

func (d driver) Changed(ctx context.Context, found *object) <-chan struct{} {
	return d.client.Changed(ctx, ramen.Controls, found.Live.Object)
}

func (driver) Diff(want Spec, live Control, declared []string) []diff.Change {
	changes := slices.Concat(
		kube.Differs(diff.Fixed, "dr_policy", live.Spec.Policy.Name, want.Policy),
		kube.Differs(diff.Fixed, "pvc_selector", kube.CanonicalSelector(live.Spec.PVCSelector), kube.CanonicalSelector(want.PVCSelector)),
		want.Protection.over(live, declared).changesFrom(live.Spec.Protection),
		want.Diff(live.Object, declared),
	)
	switch {
	case want.Placement == "":
	case want.Placement != live.Spec.Placement.Name:
		changes = append(changes, diff.Fixed("placement", live.Spec.Placement.Name, want.Placement))
	case want.OwnsPlacement && !live.OwnsPlacement():
		changes = append(changes, diff.Added("finalizers", Finalizer))
	case !want.OwnsPlacement && live.OwnsPlacement():
		changes = append(changes, diff.Removed("finalizers", Finalizer))
	}
	if moves := want.over(live, declared).changesFrom(live.Spec.Move); len(moves) > 0 {
		return append(changes, moves...)
	}
	return append(changes, kube.RecordDiffers(orders{Move: want.Move}, orders{Move: live.Spec.Move}, live.Object)...)
}

// recent is how the checks before a write see the hub: each object as it is, and the other controls as a watch has them.
func (d driver) recent() kube.Reader {
	return kube.Reader{Get: d.client.Get, List: func(ctx context.Context, ref kube.Ref) ([]*kube.Object, error) {
		if ref.Kind == ramen.Controls {
			return d.client.Recent(ctx, ref)
		}
		return d.client.List(ctx, ref)
	}}
}

func (d driver) Create(ctx context.Context, want Spec, marker mark.Marker) (reply, error) {
	want = want.forCreate()
	saved, err := loadSaved(ctx, d.client.Now(), want)
	if err != nil {
		return reply{}, err
	}
	control, err := d.createControl(ctx, want, marker, saved)
	deleted := d.run.deleted.Load(want.ImportID())
	if err != nil {
		return reply{}, explainGap(err, want, deleted, saved)
	}
	if want.OwnsPlacement {
		err = d.ensurePlacement(ctx, want, want.Placement)
	}
	if err == nil && deleted != nil && deleted.OwnsPlacement() && deleted.Spec.Placement.Name != want.Placement {
		// The old control's delete could not tell that this one has no use for it.
		err = d.removePlacement(ctx, deleted.Control)
	}
	return d.answerFor(ctx, want)(control, err)
}

func (d driver) createControl(ctx context.Context, want Spec, marker mark.Marker, saved *predecessor) (*kube.Object, error) {
	read := d.recent()
	policy, err := checkPolicy(ctx, read, want)
	if err != nil {
		return nil, err
	}
	if err := checkRenamed(ctx, read, want, marker.Owner, nil); err != nil {
		return nil, err
	}
	kind, err := d.checkNew(ctx, read, want, *policy, marker.Owner)
	if err != nil {
		return nil, err
	}
	if err := checkOverlap(ctx, read, want, want.Protection, *policy, nil); err != nil {
		return nil, untilDeleted(err)
	}
	old := d.run.deleted.Load(want.ImportID())
	if saved != nil && (old == nil || saved.Object.GetUID() == old.Object.GetUID()) {
		old = saved
	}
	control, err := want.control(old, kind, marker)
	if err != nil {
		return nil, err
	}
	kube.SetFinalizer(control, fieldsFinalizer, saved != nil)
	return d.client.Create(ctx, ramen.Controls, control)
}

// control returns the object that a create sends. old is nil unless that replaces one.
func (s Spec) control(old *predecessor, kind kube.Kind, marker mark.Marker) (*kube.Object, error) {
	selector, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&s.PVCSelector)
	if err != nil {
		return nil, fmt.Errorf("encoding pvc_selector: %w", err)
	}
	control := old.successor(s)
	for field, value := range map[string]any{
		"drPolicyRef": map[string]any{"name": s.Policy}, "pvcSelector": selector,
		"placementRef": map[string]any{"kind": kind.Name, "namespace": s.Namespace, "name": s.Placement},
	} {
		_ = unstructured.SetNestedField(control.Object, value, "spec", field)
	}
	first := orders{Move: s.Move}
	if s.Action != "" || s.TestCluster != "" {
		first = orders{Move: Move{PreferredCluster: s.Target()}, Deploying: true}
	}
	if first.writeTo(control); s.promoted() != s.Move {
		// That drill is over, so it must not count as an edit.
		first.TestCluster = s.TestCluster
	}
	kube.SetLastApplied(control, first)
	kube.SetFinalizer(control, Finalizer, s.OwnsPlacement)
	kube.Claim(control, marker)
	return control, nil
}

// untilDeleted lets a refusal wait for this run's deletes, one of which may be of the control that is in the way.
func untilDeleted(err error) error {
	if _, refused := engine.FailedCheck(err); refused {
		return retry.Blocked(err)
	}
	return err
}

func (d driver) Update(ctx context.Context, write engine.Write[Spec, Control]) (reply, error) {
	want, live := write.Spec, write.Object.Live
	next, protection := want.over(live, write.Declared), want.Protection.over(live, write.Declared)
	if next != live.Spec.Move {
		policy, err := checkMove(ctx, d.client.Now(), want, live, next)
		if err := cmp.Or(checkAsPlanned(write.Seen, live, next.Target()), err); err != nil {
			return reply{}, err
		}
		if err := checkFences(ctx, fencesIn(d.client.Now()), *policy, live, next); err != nil {
			return reply{}, err
		}
	}
	if len(protection.changesFrom(live.Spec.Protection)) > 0 {
		if err := checkProtection(ctx, d.recent(), want, live, protection); err != nil {
			return reply{}, untilDeleted(err)
		}
	}
	owns := want.OwnsPlacement || want.Placement == "" && live.OwnsPlacement()
	if owns && (live.LacksPlacement || !live.OwnsPlacement()) {
		if err := d.ensurePlacement(ctx, want, live.Spec.Placement.Name); err != nil {
			return reply{}, err
		}
	}
	// Tidying up must not hold up a move.
	tidies := next == live.Spec.Move
	if tidies {
		if err := d.dropSaved(ctx, live); err != nil {
			return reply{}, err
		}
	}
	wait := live.delays(next)
	patched, err := d.client.Patch(ctx, ramen.Controls, live.Object, func(control *kube.Object) {
		want.Apply(control, write.Declared)
		protection.writeTo(control, live.Spec.Protection)
		kube.SetFinalizer(control, Finalizer, owns)
		kube.SetFinalizer(control, fieldsFinalizer, live.mayBeSaved() && !tidies)
		kube.Claim(control, write.Marker)
		if wait != "" {
			return
		}
		if live.endDrill(control, next); next != live.Spec.Move {
			// Where Ramen has not noted it, nothing else would say during a move or a drill.
			kube.SetAnnotation(control, clusterAnnotation, live.CurrentCluster())
			next.writeTo(control)
		}
		kube.SetLastApplied(control, orders{Move: want.Move})
	})
	switch {
	case patched != live.Object || wait == "":
		return d.answerFor(ctx, want)(patched, err)
	case live.Rejected():
		rejection := live.rejection()
		return reply{}, retry.Lagging(engine.Refuse(rejection.Summary, "%s", rejection.Detail), engine.RaceTime)
	default:
		return reply{}, engine.Wait(wait + ": it is " + live.Step())
	}
}

// Release leaves the Placement, which the application goes on needing.
func (d driver) Release(ctx context.Context, found *object, marker string) (reply, error) {
	if err := d.dropSaved(ctx, found.Live); err != nil {
		return reply{}, err
	}
	return answer(d.client.Patch(ctx, ramen.Controls, found.Live.Object, func(control *kube.Object) {
		kube.Disclaim(control, marker)
		kube.ClearLastApplied(control)
		removeFinalizers(control)
	}))
}

func removeFinalizers(control *kube.Object) {
	kube.SetFinalizer(control, Finalizer, false)
	kube.SetFinalizer(control, fieldsFinalizer, false)
}

func (d driver) Delete(ctx context.Context, write engine.Write[Spec, Control]) (reply, error) {
	live := write.Object.Live
	old := &predecessor{Control: live, declared: write.Declared}
	d.run.deleted.Store(live.ID(), old)
	saves := write.Successor != "" && len(old.undeclared()) > 0 && (!kube.Terminating(live.Object) || live.mayBeSaved())
	switch {
	case saves && write.Successor != engine.SameAddress:
		return reply{}, old.refuseOtherName()
	case write.Successor == engine.Unrelated && live.CurrentCluster() != "":
		return reply{}, live.refuse("cannot be renamed while it is tainted", "it runs on %s, and the plan could not check that a DRPlacementControl of "+
			"another name or namespace leaves it there. Run `terraform untaint`, and plan again with a refresh", live.CurrentCluster())
	}
	if !kube.Terminating(live.Object) {
		if err := cmp.Or(checkAtRest(ctx, d.client.Now(), live), checkAsPlanned(write.Seen, live, "")); err != nil {
			return reply{}, err
		}
		patched, err := d.client.Patch(ctx, ramen.Controls, live.Object, func(control *kube.Object) {
			kube.SetFinalizer(control, fieldsFinalizer, saves || live.mayBeSaved())
			// Without its marker, no run after a kill would take a finalizer off.
			if held := saves || live.OwnsPlacement(); held && !kube.Marked(control) {
				kube.Claim(control, write.Marker)
			}
		})
		if patched != live.Object {
			// The engine calls again for the delete itself.
			return answer(patched, err)
		}
		if err := d.syncSaved(ctx, *old, saves); err != nil {
			return reply{}, err
		}
	}
	anothers := func(finalizer string) bool { return !strings.HasPrefix(finalizer, kube.Prefix) }
	if !kube.Terminating(live.Object) || slices.ContainsFunc(live.Object.GetFinalizers(), anothers) {
		return answer(d.client.Delete(ctx, ramen.Controls, live.Object))
	}
	// The application goes on running by its Placement's decision, which also ties the next control to that cluster.
	if live.OwnsPlacement() && write.Successor != engine.SameAddress {
		if err := d.removePlacement(ctx, live); err != nil {
			return reply{}, err
		}
	}
	// It may have been edited while it was being deleted.
	if err := d.syncSaved(ctx, *old, saves); err != nil {
		return reply{}, err
	}
	_, err := d.client.Patch(ctx, ramen.Controls, live.Object, removeFinalizers)
	return reply{Gone: true}, err
}

var answer = kube.Answer(observe)

func (d driver) answerFor(ctx context.Context, want Spec) func(*kube.Object, error) (reply, error) {
	return kube.Answer(func(written *kube.Object) (*object, error) { return d.observeFor(ctx, want, written, false) })
}
