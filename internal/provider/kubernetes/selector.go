package kubernetes

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/objectdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/provider/adapter"
)

// These are the provider's own limits, since Kubernetes has none.
const (
	maxExpressions      = 50
	maxExpressionValues = 200
)

type selectorModel struct {
	Labels      types.Map
	Expressions types.List
}

type expressionModel struct {
	Key      types.String
	Operator types.String
	Values   types.List
}

var (
	expressionType = types.ObjectType{AttrTypes: map[string]attr.Type{
		"key": types.StringType, "operator": types.StringType, "values": types.ListType{ElemType: types.StringType},
	}}
	selectorTypes = map[string]attr.Type{
		"match_labels": types.MapType{ElemType: types.StringType}, "match_expressions": types.ListType{ElemType: expressionType},
	}
	// everything is the default selector. It is not null, since Terraform lets no value stand in for
	// null, and spelling it out would then replace the policy.
	everything = types.ObjectValueMust(selectorTypes, map[string]attr.Value{
		"match_labels": types.MapValueMust(types.StringType, nil), "match_expressions": types.ListNull(expressionType),
	})
)

func selectorAttribute(description string) schema.SingleNestedAttribute {
	return schema.SingleNestedAttribute{
		MarkdownDescription: description + " Selects all by default.",
		Optional:            true, Computed: true, Default: objectdefault.StaticValue(everything),
		Attributes: selectorFields("class"),
	}
}

func selectorFields(noun string) map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"match_labels": schema.MapAttribute{MarkdownDescription: "Labels that a " + noun + " must have.", ElementType: types.StringType, Optional: true},
		"match_expressions": schema.ListNestedAttribute{
			MarkdownDescription: fmt.Sprintf("Up to %d requirements that a %s's labels must all meet.", maxExpressions, noun),
			Optional:            true, Validators: adapter.Set{Max: maxExpressions}.Validators(),
			NestedObject: schema.NestedAttributeObject{Attributes: map[string]schema.Attribute{
				"key": schema.StringAttribute{
					MarkdownDescription: "The label's key.", Required: true,
					Validators: []validator.String{adapter.InSet{String: adapter.Check(func(key string) error { return kube.CheckLabelSyntax(key, "") })}},
				},
				"operator": schema.StringAttribute{
					MarkdownDescription: "`In`, `NotIn`, `Exists` or `DoesNotExist`.", Required: true,
					Validators: []validator.String{adapter.InSet{String: stringvalidator.OneOf("In", "NotIn", "Exists", "DoesNotExist")}},
				},
				"values": schema.ListAttribute{
					MarkdownDescription: fmt.Sprintf("Up to %d values, for `In` and `NotIn`.", maxExpressionValues),
					ElementType:         types.StringType, Optional: true,
					Validators: adapter.Set{
						Max: maxExpressionValues, Each: checked(func(value string) error { return kube.CheckLabelSyntax("key", value) }),
					}.Validators(),
				},
			}},
		},
	}
}

// selectorParts takes a selector apart. What is null or unknown comes out empty. The framework's own conversion
// compiles a regular expression for each field on every call.
func selectorParts(value types.Object) (model selectorModel, expressions []expressionModel) {
	model.Labels, _ = value.Attributes()["match_labels"].(types.Map)
	model.Expressions, _ = value.Attributes()["match_expressions"].(types.List)
	for _, element := range model.Expressions.Elements() {
		object, _ := element.(types.Object)
		var expression expressionModel
		expression.Key, _ = object.Attributes()["key"].(types.String)
		expression.Operator, _ = object.Attributes()["operator"].(types.String)
		expression.Values, _ = object.Attributes()["values"].(types.List)
		expressions = append(expressions, expression)
	}
	return model, expressions
}

func checkSelector(at path.Path, value types.Object) (diags diag.Diagnostics) {
	if value.IsNull() || value.IsUnknown() {
		return nil
	}
	model, expressions := selectorParts(value)
	if model.Labels.IsNull() && model.Expressions.IsNull() {
		diags.AddAttributeError(at, "Selector has neither match_labels nor match_expressions",
			"Terraform drops any other key without a word, so check the spelling. To select everything, write match_labels = {}.")
	}
	diags.Append(checkLabels(at.AtName("match_labels"), model.Labels, kube.CheckLabelSyntax)...)
	for _, expression := range expressions {
		operator := expression.Operator.ValueString()
		if operator == "" || expression.Values.IsUnknown() {
			continue
		}
		if takesValues := operator == "In" || operator == "NotIn"; takesValues != (len(expression.Values.Elements()) > 0) {
			diags.AddAttributeError(at.AtName("match_expressions"), "Invalid selector expression",
				fmt.Sprintf("The expression for %s has operator %s and %d values. In and NotIn need values, and Exists and DoesNotExist take none.",
					expression.Key, operator, len(expression.Values.Elements())))
		}
	}
	return diags
}

func selectorOf(value types.Object) metav1.LabelSelector {
	model, expressions := selectorParts(value)
	var selector metav1.LabelSelector
	if labels := adapter.StringMap(model.Labels); len(labels) > 0 {
		selector.MatchLabels = labels
	}
	for _, expression := range expressions {
		selector.MatchExpressions = append(selector.MatchExpressions, metav1.LabelSelectorRequirement{
			Key: expression.Key.ValueString(), Operator: metav1.LabelSelectorOperator(expression.Operator.ValueString()),
			Values: stringsOf(expression.Values.Elements()),
		})
	}
	return selector
}

// selectorValue returns prior if it is a spelling of live.
func selectorValue(prior types.Object, live metav1.LabelSelector) types.Object {
	switch meaning := kube.CanonicalSelector(live); {
	case !prior.IsNull() && kube.CanonicalSelector(selectorOf(prior)) == meaning:
		return prior
	case meaning == "":
		return everything
	}
	var expressions []attr.Value
	for _, expression := range live.MatchExpressions {
		values := types.ListNull(types.StringType)
		if len(expression.Values) > 0 {
			values = stringSet(expression.Values)
		}
		value := types.ObjectValueMust(expressionType.AttrTypes, map[string]attr.Value{
			"key": types.StringValue(expression.Key), "operator": types.StringValue(string(expression.Operator)), "values": values,
		})
		if !slices.ContainsFunc(expressions, value.Equal) {
			expressions = append(expressions, value)
		}
	}
	set := types.ListNull(expressionType)
	if len(expressions) > 0 {
		set = types.ListValueMust(expressionType, expressions)
	}
	return types.ObjectValueMust(selectorTypes, map[string]attr.Value{
		"match_labels": adapter.StringMapValue(types.MapNull(types.StringType), live.MatchLabels), "match_expressions": set,
	})
}

// planSelector plans the prior selector in place of another spelling of it.
func planSelector(ctx context.Context, planned, prior types.Object) types.Object {
	if prior.IsNull() || !adapter.FullyKnown(ctx, planned) ||
		kube.CanonicalSelector(selectorOf(planned)) != kube.CanonicalSelector(selectorOf(prior)) {
		return planned
	}
	return prior
}
