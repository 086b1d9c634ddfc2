package kube

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/mark"
)

// Prefix starts the names of the provider's own finalizer and annotations.
const Prefix = "reconcile.terraform.local/"

// Labels is an object's labels, which it shares with other people.
var Labels = diff.Tags{Field: "labels", Reserved: mark.Reserved}

// Annotations is an object's annotations, likewise.
var Annotations = diff.Tags{Field: "annotations", Reserved: mark.Reserved}

// Metadata is the labels and annotations that are wanted on an object.
type Metadata struct{ Labels, Annotations map[string]string }

// Declares returns the entries for [engine.Spec.Declares].
func (m Metadata) Declares() []string {
	return append(Labels.Declares(m.Labels), Annotations.Declares(m.Annotations)...)
}

// Diff lists how an object differs.
func (m Metadata) Diff(object *Object, declared []string) []diff.Change {
	return append(Labels.Diff(m.Labels, object.GetLabels(), declared), Annotations.Diff(m.Annotations, object.GetAnnotations(), declared)...)
}

// Apply makes the changes of Diff.
func (m Metadata) Apply(object *Object, declared []string) {
	if len(m.Diff(object, declared)) > 0 {
		object.SetLabels(Labels.Merge(m.Labels, object.GetLabels(), declared))
		object.SetAnnotations(Annotations.Merge(m.Annotations, object.GetAnnotations(), declared))
	}
}

// Terminating reports whether an object has been deleted and waits for its finalizers.
func Terminating(object *Object) bool { return object.GetDeletionTimestamp() != nil }

// SetLabel sets a label, or removes it if the value is empty.
func SetLabel(object *Object, key, value string) {
	if labels, changed := with(object.GetLabels(), key, value); changed {
		object.SetLabels(labels)
	}
}

// SetAnnotation sets an annotation, or removes it if the value is empty.
func SetAnnotation(object *Object, key, value string) {
	if annotations, changed := with(object.GetAnnotations(), key, value); changed {
		object.SetAnnotations(annotations)
	}
}

func with(entries map[string]string, key, value string) (result map[string]string, changed bool) {
	old, had := entries[key]
	if value == "" {
		delete(entries, key)
		return entries, had
	}
	if entries == nil {
		entries = map[string]string{}
	}
	entries[key] = value
	return entries, old != value
}

// SetSpec sets a field of the spec, or removes it if the value is empty.
func SetSpec(object *Object, field, value string) {
	if value == "" {
		unstructured.RemoveNestedField(object.Object, "spec", field)
	} else {
		_ = unstructured.SetNestedField(object.Object, value, "spec", field) // It fails only where spec is no object.
	}
}

// SetFinalizer adds or removes a finalizer, and keeps the others in their order.
func SetFinalizer(object *Object, name string, present bool) {
	switch finalizers := object.GetFinalizers(); {
	case slices.Contains(finalizers, name) == present:
	case present:
		object.SetFinalizers(append(finalizers, name))
	default:
		object.SetFinalizers(slices.DeleteFunc(finalizers, func(other string) bool { return other == name }))
	}
}

// CheckLabel reports why a label cannot be declared.
func CheckLabel(key, value string) error {
	if mark.Reserved(key) || slices.Contains(toolLabels, key) {
		return fmt.Errorf("the label %s says who owns or has paused an object, so it cannot be declared", key)
	}
	return CheckLabelSyntax(key, value)
}

// CheckLabelSyntax reports why the API server would refuse a label.
func CheckLabelSyntax(key, value string) error {
	if problems := validation.IsQualifiedName(key); len(problems) > 0 {
		return fmt.Errorf("%q is not a label key: %s", key, strings.Join(problems, "; "))
	}
	if len(validation.IsValidLabelValue(value)) > 0 {
		return fmt.Errorf("%q is not a label value: use up to 63 letters, digits, and inner hyphens, underscores and dots", value)
	}
	return nil
}

// Declarable returns the labels that a configuration could declare.
func Declarable(labels map[string]string) map[string]string {
	labels = maps.Clone(labels)
	maps.DeleteFunc(labels, func(key, value string) bool { return CheckLabel(key, value) != nil })
	return labels
}
