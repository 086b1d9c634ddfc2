package adapter

import (
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

// StringMap returns the known, non-null entries of a map of strings.
func StringMap(value types.Map) map[string]string {
	entries := map[string]string{}
	for key, element := range value.Elements() {
		if text, ok := element.(types.String); ok && !text.IsNull() && !text.IsUnknown() {
			entries[key] = text.ValueString()
		}
	}
	return entries
}

// StringMapValue is the reverse of [StringMap]. It keeps what prior says in ways that a backend cannot:
// null as against empty, and entries that are null.
func StringMapValue(prior types.Map, entries map[string]string) types.Map {
	if len(entries) == 0 && prior.IsNull() {
		return types.MapNull(types.StringType)
	}
	elements := make(map[string]attr.Value, len(entries))
	for key, element := range prior.Elements() {
		if element.IsNull() {
			elements[key] = element
		}
	}
	for key, text := range entries {
		elements[key] = types.StringValue(text)
	}
	return types.MapValueMust(types.StringType, elements)
}
