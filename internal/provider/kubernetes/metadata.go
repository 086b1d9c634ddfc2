package kubernetes

import (
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	listschema "github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/drplacement"
	"terraform-provider-reconcile/internal/provider/adapter"
)

func checked(check func(string) error) []validator.String {
	return []validator.String{adapter.Check(check)}
}

func output(description string) schema.StringAttribute {
	return schema.StringAttribute{MarkdownDescription: description, Computed: true}
}

func parseNamespacedID(id string) (map[string]string, error) {
	namespace, name, err := kube.ParseNamespaced(id)
	if err != nil {
		return nil, fmt.Errorf("expected <namespace>/<name>, and %w", err)
	}
	return map[string]string{"namespace": namespace, "name": name}, nil
}

func annotationsAttribute() schema.MapAttribute {
	return schema.MapAttribute{
		MarkdownDescription: "Annotations to keep on the object. Those that others add are left alone.",
		ElementType:         types.StringType, Optional: true,
	}
}

// What a data source says of labels and annotations.
const (
	foundLabels      = "The object's labels, without ownership and pause marks."
	foundAnnotations = "The object's annotations, without the marks and records that tools keep there."
)

func metadataOf(labels, annotations types.Map) kube.Metadata {
	return kube.Metadata{Labels: adapter.StringMap(labels), Annotations: adapter.StringMap(annotations)}
}

func checkMetadata(labels, annotations types.Map) diag.Diagnostics {
	diags := checkLabels(path.Root("labels"), labels, kube.CheckLabel)
	for key := range annotations.Elements() {
		if err := checkAnnotation(key); err != nil {
			diags.AddAttributeError(path.Root("annotations").AtMapKey(key), "Invalid annotation", err.Error()+".")
		}
	}
	return diags
}

func checkAnnotation(key string) error {
	if slices.Contains(drplacement.RamensNotes(), key) || key == "kubectl.kubernetes.io/last-applied-configuration" {
		return fmt.Errorf("the annotation %s is another program's own record, so it cannot be declared", key)
	}
	return kube.CheckAnnotation(key)
}

func visibleAnnotations(prior types.Map, object *kube.Object, declared []string, imported bool) types.Map {
	live := object.GetAnnotations()
	maps.DeleteFunc(live, func(key, _ string) bool { return checkAnnotation(key) != nil })
	return adapter.StringMapValue(prior, kube.Annotations.Visible(adapter.StringMap(prior), live, declared, imported))
}

func labelsAttribute() schema.MapAttribute {
	return schema.MapAttribute{
		MarkdownDescription: "Labels to keep on the object. Those that others add are left alone.",
		ElementType:         types.StringType, Optional: true,
	}
}

// checkLabels checks the keys of a map, and the values that are known.
func checkLabels(at path.Path, labels types.Map, check func(key, value string) error) (diags diag.Diagnostics) {
	values := adapter.StringMap(labels)
	for key := range labels.Elements() {
		if err := check(key, values[key]); err != nil {
			diags.AddAttributeError(at.AtMapKey(key), "Invalid label", err.Error()+".")
		}
	}
	return diags
}

func visibleLabels(prior types.Map, object *kube.Object, declared []string, imported bool) types.Map {
	return adapter.StringMapValue(prior, kube.Labels.Visible(adapter.StringMap(prior), kube.Declarable(object.GetLabels()), declared, imported))
}

func namespaceFilter() listschema.StringAttribute {
	return listschema.StringAttribute{
		MarkdownDescription: "Lists only this namespace. All are listed by default.", Optional: true, Validators: checked(kube.CheckNamespace),
	}
}
