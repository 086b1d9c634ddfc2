package drplacement

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
)

// Between a replacement's delete and its create, neither state nor any control has the fields that the configuration
// lacks. So the old control is saved until the new one has them, on a Placement that places nothing: no credentials
// can make a control without reading Placements, so none can miss it.

const (
	// fieldsFinalizer is on a control that may have been saved.
	fieldsFinalizer = kube.Prefix + "fields"
	// savedKey is a label of such a Placement, and the annotation that holds a [saved].
	savedKey = kube.Prefix + "replaced"
)

// saved is a stored format.
type saved struct {
	Control  *kube.Object `json:"control"`
	Declared []string     `json:"declared"`
}

func savedRef(namespace, name string) kube.Ref {
	return placements.Named(namespace, "reconcile-replaced-"+name)
}

func (c Control) savedRef() kube.Ref { return savedRef(c.Object.GetNamespace(), c.Object.GetName()) }

func (c Control) mayBeSaved() bool { return slices.Contains(c.Object.GetFinalizers(), fieldsFinalizer) }

func holdsSaved(placement *kube.Object) bool {
	return placement != nil && placement.GetLabels()[savedKey] != ""
}

// readSaved returns nil if the Placement holds no control, or a damaged one.
func readSaved(placement *kube.Object) *predecessor {
	var old saved
	if holdsSaved(placement) && json.Unmarshal([]byte(placement.GetAnnotations()[savedKey]), &old) == nil && old.Control != nil {
		if control, err := Read(old.Control, nil); err == nil {
			return &predecessor{Control: control, declared: old.Declared}
		}
	}
	return nil
}

// loadSaved returns the control that a replacement has saved, or nil.
func loadSaved(ctx context.Context, read kube.Reader, want Spec) (*predecessor, error) {
	ref := savedRef(want.Namespace, want.Name)
	found, err := read.Get(ctx, ref)
	if !holdsSaved(found) {
		return nil, err
	}
	if old := readSaved(found); old != nil {
		return old, nil
	}
	return nil, want.refuse("has saved fields that cannot be read", "Placement %s should hold the control that a replacement has deleted, "+
		"and has been changed. Correct it or, to start without, run: %s", ref.Name, discard(ref))
}

func discard(ref kube.Ref) string {
	return fmt.Sprintf("kubectl delete placement %s --namespace %s", ref.Name, ref.Namespace)
}

// explainGap adds to the error of a create what is left of the control that it replaces: as this run has deleted it, or as it was saved.
func explainGap(err error, want Spec, deleted, saved *predecessor) error {
	old := cmp.Or(deleted, saved)
	if old == nil {
		return err
	}
	left := "The old control is gone, so nothing protects the application"
	if old.OwnsPlacement() {
		left += fmt.Sprintf(". If you give it up, remove its Placement with `%s`", discard(old.placementRef()))
	}
	if saved != nil {
		left += fmt.Sprintf(". The next apply under this name restores:%sTo give that up, run: %s",
			ramen.Bullets(saved.undeclared()), discard(savedRef(want.Namespace, want.Name)))
	}
	return fmt.Errorf("%w. %s", err, left)
}

// adviseOfSaved tells a new control's plan what it gets beside its arguments.
func adviseOfSaved(ctx context.Context, read kube.Reader, want Spec) ([]engine.Notice, error) {
	old, err := loadSaved(ctx, read, want)
	if old == nil {
		return nil, err
	}
	return []engine.Notice{old.notice("finishes a replacement",
		"An earlier apply deleted its DRPlacementControl and did not make the new one, which keeps what the configuration does not have:%s"+
			"To start without, run: %s", ramen.Bullets(old.undeclared()), discard(savedRef(want.Namespace, want.Name)))}, nil
}

// save passes the Placement that holds the control to create, which in a plan is a dry run.
func (d driver) save(ctx context.Context, read kube.Reader, p predecessor, create func(*kube.Object) error) error {
	control := p.Object.DeepCopy()
	control.SetManagedFields(nil)
	text, _ := json.Marshal(saved{control, p.declared}) // It came from JSON.
	placement := newPlacement(p.savedRef(), 0)
	kube.SetLabel(placement, savedKey, "true")
	kube.SetAnnotation(placement, savedKey, string(text))

	found, err := read.Get(ctx, p.savedRef())
	if found != nil && !holdsSaved(found) {
		return p.unsaved("one of that name exists for another purpose. Remove it")
	} else if err == nil {
		// The next run must be able to find it from any name.
		_, err = d.client.Earlier().List(ctx, placements.In(""))
	}
	if err == nil {
		err = create(placement)
	}
	if kube.Unreadable(err) || kube.Inadmissible(err) {
		return p.unsaved(fmt.Sprintf("the hub does not allow that: %v. Grant create and delete on placements here, and list on them across the hub", err))
	}
	return err
}

const wayToDeclare = "first declare and apply those that have an argument, and remove the others from the control"

func (p *predecessor) refuseOtherName() error {
	way := "Or, after `terraform untaint` if it is tainted, " + wayToDeclare
	if kube.Terminating(p.Object) {
		way = "Its replacement has begun, so finish that first"
	}
	return p.refuse("would lose settings with its name", "a DRPlacementControl of another name or namespace would not have:%s"+
		"Keep name and namespace, as values that the plan knows. %s", ramen.Bullets(p.undeclared()), way)
}

func (p *predecessor) unsaved(cause string) error {
	return p.refuse("could lose fields in its replacement", "the configuration does not have:%s"+
		"A replacement keeps those on the Placement %s meanwhile, and %s. Or %s", ramen.Bullets(p.undeclared()), p.savedRef().Name, cause, wayToDeclare)
}

// syncSaved has the saved copy show the control as it is, or removes it. The control outlasts the gap between two copies.
func (d driver) syncSaved(ctx context.Context, old predecessor, keep bool) error {
	if !old.mayBeSaved() {
		return nil
	}
	found, err := d.client.Get(ctx, old.savedRef())
	if holdsSaved(found) {
		if was := readSaved(found); keep && was != nil && was.Object.GetUID() == old.Object.GetUID() {
			// A run that only sees the end of a delete does not know what had been declared.
			old.declared = was.declared
			if slices.Equal(was.undeclared(), old.undeclared()) {
				return nil
			}
		}
		_, err = d.client.Delete(ctx, placements, found)
	}
	if err != nil || !keep {
		return err
	}
	return d.save(ctx, d.client.Now(), old, func(placement *kube.Object) error {
		_, err := d.client.Create(ctx, placements, placement)
		return err
	})
}

func (d driver) dropSaved(ctx context.Context, live Control) error {
	return d.syncSaved(ctx, predecessor{Control: live}, false)
}
