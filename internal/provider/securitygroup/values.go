package securitygroup

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func stringMap[T ~string](texts map[string]T) types.Map {
	elements := make(map[string]attr.Value, len(texts))
	for key, text := range texts {
		elements[key] = types.StringValue(string(text))
	}
	return types.MapValueMust(types.StringType, elements)
}

func stringSet(texts []string) types.List {
	elements := make([]attr.Value, len(texts))
	for i, text := range texts {
		elements[i] = types.StringValue(text)
	}
	return types.ListValueMust(types.StringType, elements)
}

// knownStrings leaves out the elements that are null or unknown.
func knownStrings(value types.Map) map[string]string {
	elements := value.Elements()
	texts := make(map[string]string, len(elements))
	for key, element := range elements {
		if text, ok := knownString(element); ok {
			texts[key] = text
		}
	}
	return texts
}

func knownString(value attr.Value) (string, bool) {
	text, ok := value.(types.String)
	return text.ValueString(), ok && !text.IsNull() && !text.IsUnknown()
}
