package drplacement

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
)

// Between a replacement's delete and its create, neither state nor any control has the fields that the configuration
// lacks. So the old control is saved in a ConfigMap until the new one has them.

// fieldsFinalizer is on a control that may have such a ConfigMap beside it.
const fieldsFinalizer = kube.Prefix + "fields"

const savedKey = "control.json"

var configMaps = kube.Kind{Resource: schema.GroupVersionResource{Version: "v1", Resource: "configmaps"}, Name: "ConfigMap"}

// saved is the value of savedKey. It is a stored format.
type saved struct {
	Control  *kube.Object `json:"control"`
	Declared []string     `json:"declared"`
}

func savedRef(namespace, name string) kube.Ref {
	return configMaps.Named(namespace, "reconcile-replaced-"+name)
}

func (c Control) savedRef() kube.Ref { return savedRef(c.Object.GetNamespace(), c.Object.GetName()) }

func (c Control) mayBeSaved() bool { return slices.Contains(c.Object.GetFinalizers(), fieldsFinalizer) }

// findSaved returns the ConfigMap, or nil. Credentials that may not read one have never saved one.
func findSaved(ctx context.Context, read kube.Reader, ref kube.Ref) (*kube.Object, error) {
	found, err := read.Get(ctx, ref)
	if kube.Unreadable(err) || found != nil && !kube.MadeHere(found) {
		return nil, nil
	}
	return found, err
}

// loadSaved returns the control that a replacement has saved, or nil.
func loadSaved(ctx context.Context, read kube.Reader, want Spec) (*predecessor, error) {
	ref := savedRef(want.Namespace, want.Name)
	found, err := findSaved(ctx, read, ref)
	if found == nil {
		return nil, err
	}
	var old saved
	text, _, _ := unstructured.NestedString(found.Object, "data", savedKey)
	if json.Unmarshal([]byte(text), &old) == nil && old.Control != nil {
		if control, err := Read(old.Control, nil); err == nil {
			return &predecessor{Control: control, declared: old.Declared}, nil
		}
	}
	return nil, want.refuse("has saved fields that cannot be read", "the ConfigMap %s should hold the control that a replacement has deleted, "+
		"and has been changed. Correct it or, to start without, run: %s", ref.Name, discard(ref))
}

func discard(ref kube.Ref) string {
	return fmt.Sprintf("kubectl delete configmap %s --namespace %s", ref.Name, ref.Namespace)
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

// explainSaved adds to the error of a create what becomes of the control that it replaces, if that was saved.
func explainSaved(err error, want Spec, old *predecessor) error {
	if err == nil || old == nil {
		return err
	}
	return fmt.Errorf("%w. The old control is gone. The next apply under this name restores:%sTo give that up, run: %s",
		err, ramen.Bullets(old.undeclared()), discard(savedRef(want.Namespace, want.Name)))
}

// save passes the control's ConfigMap to create, which in a plan is a dry run.
func (p *predecessor) save(ctx context.Context, read kube.Reader, create func(*kube.Object) error) error {
	control := p.Object.DeepCopy()
	control.SetManagedFields(nil)
	text, _ := json.Marshal(saved{control, p.declared}) // It came from JSON.
	configMap := p.savedRef().Blank()
	configMap.Object["data"] = map[string]any{savedKey: string(text)}
	kube.MarkMadeHere(configMap)

	found, err := read.Get(ctx, p.savedRef())
	if found != nil && !kube.MadeHere(found) {
		return p.unsaved("one of that name exists, which this provider did not make. Remove it")
	} else if err == nil {
		err = create(configMap)
	}
	if kube.Unreadable(err) || kube.Inadmissible(err) {
		return p.unsaved(fmt.Sprintf("the hub does not allow that: %v. Grant get, create and delete on configmaps", err))
	}
	return err
}

const wayToDeclare = "first apply those that have an argument, and remove the others from the control"

func (p *predecessor) refuseOtherName() error {
	return p.refuse("would lose settings with its name", "a DRPlacementControl of another name or namespace would not have:%s"+
		"Keep both, as values that the plan knows. Or, after `terraform untaint` if it is tainted, %s", ramen.Bullets(p.undeclared()), wayToDeclare)
}

func (p *predecessor) unsaved(cause string) error {
	return p.refuse("could lose fields in its replacement", "the configuration does not have:%s"+
		"A replacement keeps those in the ConfigMap %s meanwhile, and %s. Or %s", ramen.Bullets(p.undeclared()), p.savedRef().Name, cause, wayToDeclare)
}

func (d driver) dropSaved(ctx context.Context, live Control) error {
	if !live.mayBeSaved() {
		return nil
	}
	found, err := findSaved(ctx, d.client.Now(), live.savedRef())
	if found != nil {
		_, err = d.client.Delete(ctx, configMaps, found)
	}
	return err
}
