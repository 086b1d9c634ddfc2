package kubernetes

import (
	"github.com/hashicorp/terraform-plugin-framework/diag"
	listschema "github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/provider/adapter"
)

func checked(check func(string) error) []validator.String {
	return []validator.String{adapter.Check(check)}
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
