package kube

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/mark"
)

// Other tools' marks of ownership.
const (
	argoTrackingAnnotation = "argocd.argoproj.io/tracking-id"
	argoInstanceLabel      = "argocd.argoproj.io/instance"
	capzOwnedLabel         = "sigs.k8s.io_cluster-api-provider-azure_owned"

	capiClusterLabel = "cluster.x-k8s.io/cluster-name"
	capzGroup        = "infrastructure.cluster.x-k8s.io/"
)

const managedByLabel = "app.kubernetes.io/managed-by"

var toolLabels = []string{argoInstanceLabel, capzOwnedLabel}

// Observation returns what an object's metadata says. Its phase is Ready unless it is terminating.
func Observation(id string, object *Object) engine.Observation {
	observation := engine.Observation{ID: id, Version: object.GetResourceVersion(), Tools: tools(object)}
	labels := object.GetLabels()
	if marker, marked := labels[mark.OwnerKey]; marked {
		observation.Markers = []string{marker}
	}
	_, annotated := object.GetAnnotations()[mark.PauseKey]
	_, labelled := labels[mark.PauseKey]
	observation.PauseMark = annotated || labelled
	if Terminating(object) {
		observation.Phase = engine.Terminating
		observation.Status = "it waits for the finalizers " + strings.Join(object.GetFinalizers(), ", ")
	}
	return observation
}

func tools(object *Object) []string {
	var names []string
	labels := object.GetLabels()
	if controller := controllerOf(object); controller != nil {
		if strings.HasPrefix(controller.APIVersion, capzGroup) && strings.HasPrefix(controller.Kind, "Azure") {
			names = append(names, "capz:"+cmp.Or(labels[capzOwnedLabel], labels[capiClusterLabel], controller.Name))
		} else {
			names = append(names, strings.ToLower(controller.Kind)+":"+controller.Name)
		}
	}
	if cluster := labels[capzOwnedLabel]; cluster != "" {
		names = append(names, "capz:"+cluster)
	}
	if application := cmp.Or(argoApplication(object), labels[argoInstanceLabel]); application != "" {
		names = append(names, "argocd:"+application)
	}
	return slices.Compact(names)
}

// controllerOf returns the object that manages this one, if any. Ramen makes a Placement the controller of
// its DRPlacementControl only so that the two are deleted together.
func controllerOf(object *Object) *metav1.OwnerReference {
	controller := metav1.GetControllerOfNoCopy(object)
	if controller != nil && object.GetKind() == "DRPlacementControl" && (controller.Kind == "Placement" || controller.Kind == "PlacementRule") {
		return nil
	}
	return controller
}

// argoApplication reads "<application>:<group>/<kind>:<namespace>/<name>". Like Argo CD, it ignores a
// mark that was copied from another object.
func argoApplication(object *Object) string {
	application, target, _ := strings.Cut(object.GetAnnotations()[argoTrackingAnnotation], ":")
	if !strings.Contains(target, "/"+object.GetKind()+":") || !strings.HasSuffix(target, "/"+object.GetName()) {
		return ""
	}
	return application
}

// Claim makes marker the object's only mark of ownership.
func Claim(object *Object, marker mark.Marker) {
	SetLabel(object, mark.OwnerKey, marker.String())
	for _, label := range toolLabels {
		SetLabel(object, label, "")
	}
	if argoApplication(object) != "" {
		SetAnnotation(object, argoTrackingAnnotation, "")
	}
	if controllerOf(object) != nil {
		object.SetOwnerReferences(slices.DeleteFunc(object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
			return owner.Controller != nil && *owner.Controller
		}))
	}
}

// MarkMadeHere labels an object that the provider makes for a resource's sake, and that carries no marker of its own.
func MarkMadeHere(object *Object) { SetLabel(object, managedByLabel, Manager) }

// MadeHere reports whether an object has the label of MarkMadeHere.
func MadeHere(object *Object) bool { return object.GetLabels()[managedByLabel] == Manager }

// MayBeOwnedBy reports whether a resource of an owner may hold an object: it has that owner's marker, or has none
// and was written by this provider. An empty owner stands for any.
func MayBeOwnedBy(owner string, object metav1.Object) bool {
	if text, marked := object.GetLabels()[mark.OwnerKey]; marked {
		marker, _ := mark.Parse(text)
		return owner == "" || marker.Owner == owner
	}
	return slices.ContainsFunc(object.GetManagedFields(), func(fields metav1.ManagedFieldsEntry) bool { return fields.Manager == Manager })
}

// Marked reports whether an object has anyone's marker.
func Marked(object *Object) bool { return object.GetLabels()[mark.OwnerKey] != "" }

// Disclaim takes a marker off the object.
func Disclaim(object *Object, marker string) {
	if object.GetLabels()[mark.OwnerKey] == marker {
		SetLabel(object, mark.OwnerKey, "")
	}
}

// CheckAnnotation reports why an annotation cannot be declared.
func CheckAnnotation(key string) error {
	if mark.Reserved(key) || key == argoTrackingAnnotation || strings.HasPrefix(key, Prefix) {
		return fmt.Errorf("the annotation %s says who owns or has paused an object, so it cannot be declared", key)
	}
	if problems := validation.IsQualifiedName(strings.ToLower(key)); len(problems) > 0 {
		return fmt.Errorf("%q is not an annotation key: %s", key, strings.Join(problems, "; "))
	}
	return nil
}
