package adapter

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// setTree says where the sets of a schema, or of a part of one, are. The zero setTree has none.
type setTree struct {
	// set is nil unless the part is itself a set.
	set *Set
	// within has the fields, of the part or of its elements, that are sets or hold some.
	within map[string]setTree
}

func (t setTree) empty() bool { return t.set == nil && len(t.within) == 0 }

// setsIn takes the schema of a resource, a data source or the provider, whose attributes have the same methods.
func setsIn[A schema.Attribute, B schema.Block](attributes map[string]A, blocks map[string]B) setTree {
	within := map[string]setTree{}
	for name, attribute := range attributes {
		var part setTree
		if nested, ok := schema.Attribute(attribute).(schema.NestedAttribute); ok {
			part = setsIn(nested.GetNestedObject().GetAttributes(), map[string]schema.Block{})
		}
		part.set = setOf(attribute)
		within[name] = part
	}
	for name, block := range blocks {
		within[name] = setsIn(block.GetNestedObject().GetAttributes(), block.GetNestedObject().GetBlocks())
	}
	maps.DeleteFunc(within, func(_ string, part setTree) bool { return part.empty() })
	return setTree{within: within}
}

func setOf(attribute schema.Attribute) *Set {
	if list, ok := attribute.(interface{ ListValidators() []validator.List }); ok {
		for _, each := range list.ListValidators() {
			if set, ok := each.(Set); ok {
				return &set
			}
		}
	}
	return nil
}

// declare turns the lists that stand for sets into sets.
func (t setTree) declare(attributes []*tfprotov6.SchemaAttribute, blocks []*tfprotov6.SchemaNestedBlock) {
	for _, attribute := range attributes {
		part := t.within[attribute.Name]
		if list, ok := attribute.Type.(tftypes.List); ok && part.set != nil {
			attribute.Type = tftypes.Set{ElementType: list.ElementType}
		}
		if nested := attribute.NestedType; nested != nil {
			if part.set != nil {
				nested.Nesting = tfprotov6.SchemaObjectNestingModeSet
			}
			part.declare(nested.Attributes, nil)
		}
	}
	for _, block := range blocks {
		t.within[block.TypeName].declare(block.Block.Attributes, block.Block.BlockTypes)
	}
}

// tooLarge returns the error for the first set that is past its limit, or nil. Unknown elements do not count, since they
// may turn out alike. Terraform validates again during apply, when they are known.
func (t setTree) tooLarge(value tftypes.Value, at []string) *tfprotov6.Diagnostic {
	if t.empty() {
		return nil
	}
	elements, fields := partsOf(value)
	if t.set != nil {
		known := 0
		for _, element := range elements {
			if element.IsFullyKnown() {
				known++
			}
		}
		if known > t.set.Max {
			return t.set.refusal(at, known)
		}
	}
	for _, element := range elements {
		if refusal := (setTree{within: t.within}).tooLarge(element, at); refusal != nil {
			return refusal
		}
	}
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		if refusal := t.field(value, name).tooLarge(fields[name], append(slices.Clip(at), name)); refusal != nil {
			return refusal
		}
	}
	return nil
}

func (s Set) refusal(at []string, count int) *tfprotov6.Diagnostic {
	return &tfprotov6.Diagnostic{
		Severity: tfprotov6.DiagnosticSeverityError, Attribute: tftypes.NewAttributePath().WithAttributeName(at[0]),
		Summary: "Too many values in " + strings.Join(at, "."),
		Detail:  fmt.Sprintf(cmp.Or(s.TooMany, "There are %d values, and it takes up to %d."), count, s.Max),
	}
}

// sorted returns a value with each of its sets in one order, so that equal sets are equal lists.
func (t setTree) sorted(value tftypes.Value) tftypes.Value {
	if t.empty() {
		return value
	}
	elements, fields := partsOf(value)
	if len(fields) > 0 {
		for name, field := range fields {
			fields[name] = t.field(value, name).sorted(field)
		}
		return tftypes.NewValue(value.Type(), fields)
	}
	if len(elements) == 0 {
		return value
	}
	for i, element := range elements {
		elements[i] = setTree{within: t.within}.sorted(element)
	}
	if t.set != nil {
		sortElements(elements)
	}
	return tftypes.NewValue(value.Type(), elements)
}

// sortElements puts strings in Terraform's own order, which is that of the sets in stored private state.
func sortElements(elements []tftypes.Value) {
	type keyed struct {
		key   string
		value tftypes.Value
	}
	all := make([]keyed, len(elements))
	for i, element := range elements {
		if all[i].value = element; element.As(&all[i].key) != nil {
			all[i].key = element.String()
		}
	}
	slices.SortFunc(all, func(a, b keyed) int { return strings.Compare(a.key, b.key) })
	for i, element := range all {
		elements[i] = element.value
	}
}

// field returns the tree for one field of an object, or for one element of a map.
func (t setTree) field(of tftypes.Value, name string) setTree {
	if of.Type().Is(tftypes.Map{}) {
		return t
	}
	return t.within[name]
}

// partsOf returns a copy of a list's elements, or of an object's or a map's fields. Any other value has neither.
func partsOf(value tftypes.Value) (elements []tftypes.Value, fields map[string]tftypes.Value) {
	if value.As(&elements) == nil {
		return slices.Clone(elements), nil
	}
	if value.As(&fields) == nil {
		return nil, maps.Clone(fields)
	}
	return nil, nil
}
