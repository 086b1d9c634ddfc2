package adapter

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// Set is the validator that makes a list attribute a set. The framework and tftypes find a set's element by comparing
// it with every other, so each of their walks takes quadratic time. A list is encoded just as a set is, so they
// are given a list, and Terraform is told of a set (see [ProviderSets]). A resource's sets are kept sorted.
type Set struct {
	// Max is the most elements that a configuration may have. An output needs none.
	Max int
	// TooMany, which is optional, is the format of the refusal, given the count and Max.
	TooMany string
	// Each checks the elements of a set of strings.
	Each []validator.String
}

// Validators returns the validators of an attribute that has no others.
func (s Set) Validators() []validator.List { return []validator.List{s} }

// ValidateList implements validator.List. The server has checked Max by now.
func (s Set) ValidateList(ctx context.Context, req validator.ListRequest, resp *validator.ListResponse) {
	at := withoutIndexes(req.Path)
	for _, element := range req.ConfigValue.Elements() {
		if element.IsNull() {
			resp.Diagnostics.AddAttributeError(at, "Invalid value for "+at.String(), "The set has a null element. Remove it.")
			continue
		}
		text, ok := element.(types.String)
		if !ok {
			continue
		}
		for _, each := range s.Each {
			var checked validator.StringResponse
			each.ValidateString(ctx, validator.StringRequest{Path: at.AtSetValue(text), Config: req.Config, ConfigValue: text}, &checked)
			resp.Diagnostics.Append(checked.Diagnostics...)
		}
	}
}

// Description implements validator.List.
func (s Set) Description(context.Context) string {
	return fmt.Sprintf("The value must be a set of up to %d elements.", s.Max)
}

// MarkdownDescription implements validator.List.
func (s Set) MarkdownDescription(ctx context.Context) string { return s.Description(ctx) }

// InSet is a validator for a field of the objects in a [Set].
type InSet struct{ validator.String }

// ValidateString implements validator.String.
func (in InSet) ValidateString(ctx context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	req.Path = withoutIndexes(req.Path)
	in.String.ValidateString(ctx, req, resp)
}

// withoutIndexes keeps an element's place out of messages, since Terraform does not send a set in the written order.
func withoutIndexes(at path.Path) path.Path {
	names := path.Empty()
	for _, step := range at.Steps() {
		if name, ok := step.(path.PathStepAttributeName); ok {
			names = names.AtName(string(name))
		}
	}
	return names
}
