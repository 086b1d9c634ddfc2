package drplacement

import (
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"terraform-provider-reconcile/internal/kube"
)

// predecessor is a control that is replaced, with what its resource declared. The new one keeps what it had beside that.
type predecessor struct {
	Control
	declared []string
}

// successor returns a control with all of the old one's fields but its orders and its marks, and the wanted ones over them.
func (p *predecessor) successor(want Spec) *kube.Object {
	control := want.ref().Blank()
	if p == nil {
		want.Protection.writeTo(control, Protection{})
		want.Apply(control, nil)
		return control
	}
	spec, _, _ := unstructured.NestedMap(p.Object.Object, "spec")
	for _, field := range []string{"drPolicyRef", "placementRef", "pvcSelector", "action", "preferredCluster", "failoverCluster", "dryRun"} {
		delete(spec, field)
	}
	labels, annotations := kube.Declarable(p.Object.GetLabels()), p.Object.GetAnnotations()
	delete(labels, groupLabel)
	delete(labels, ocmGroup+"/backup")
	maps.DeleteFunc(annotations, func(key, _ string) bool {
		return kube.CheckAnnotation(key) != nil || slices.Contains(RamensNotes(), key) || key == "kubectl.kubernetes.io/last-applied-configuration"
	})
	control.Object["spec"] = spec
	control.SetLabels(labels)
	control.SetAnnotations(annotations)
	want.Protection.over(p.Control, p.declared).writeTo(control, p.Spec.Protection)
	want.Apply(control, p.declared)
	return control
}

// undeclared lists the fields that the configuration does not have, with their values.
func (p *predecessor) undeclared() (fields []string) {
	add := func(name string, value any) {
		encoded, _ := json.Marshal(value) // It came from JSON.
		fields = append(fields, name+" = "+string(encoded))
	}
	rest := p.successor(Spec{})
	spec, _, _ := unstructured.NestedMap(rest.Object, "spec")
	if slices.Contains(p.declared, NamespacesArgument) {
		delete(spec, "protectedNamespaces")
	}
	selector, has, _ := unstructured.NestedMap(p.Object.Object, "spec", "kubeObjectProtection", "kubeObjectSelector")
	if has && slices.Contains(p.declared, ObjectsArgument) {
		add("spec.kubeObjectProtection.kubeObjectSelector", selector)
	}
	for field, value := range spec {
		add("spec."+field, value)
	}
	for key, value := range rest.GetLabels() {
		add("the label "+key, value)
	}
	for key, value := range rest.GetAnnotations() {
		add("the annotation "+key, value)
	}
	slices.Sort(fields)
	return fields
}
