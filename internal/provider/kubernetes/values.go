package kubernetes

import (
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// stringsOf returns the elements of a list or set of strings, with "" for one that is null or unknown.
func stringsOf(elements []attr.Value) []string {
	var texts []string
	for _, element := range elements {
		text, _ := element.(types.String)
		texts = append(texts, text.ValueString())
	}
	return texts
}

func stringValues(texts []string) []attr.Value {
	values := make([]attr.Value, len(texts))
	for i, text := range texts {
		values[i] = types.StringValue(text)
	}
	return values
}

func stringSet(texts []string) types.List {
	return types.ListValueMust(types.StringType, stringValues(slices.Compact(slices.Sorted(slices.Values(texts)))))
}

func optional(text string) types.String {
	if text == "" {
		return types.StringNull()
	}
	return types.StringValue(text)
}

func stringList(texts []string) types.List {
	return types.ListValueMust(types.StringType, stringValues(texts))
}
