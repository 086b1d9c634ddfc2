package adapter

import (
	"context"
	"fmt"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// layout maps a schema's top-level values to the tfsdk fields of a struct. It stands in for State.Get and
// State.Set, which compile a regular expression for every field on every call.
type layout[T any] []slot

type slot struct {
	name  string
	field []int
	typ   attr.Type
	null  tftypes.Value
	sets  setTree
}

// layoutOf panics if the struct lacks a field, which no configuration can cause.
func layoutOf[T any](ctx context.Context, of schema.Schema) layout[T] {
	fields := map[string][]int{}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		fields[field.Tag.Get("tfsdk")] = field.Index
	}
	var slots layout[T]
	sets := setsIn(of.Attributes, of.Blocks)
	add := func(name string, typ attr.Type) {
		if fields[name] == nil {
			panic(fmt.Sprintf("%s has no field for %s", reflect.TypeFor[T](), name))
		}
		slots = append(slots, slot{
			name: name, field: fields[name], typ: typ, null: tftypes.NewValue(typ.TerraformType(ctx), nil), sets: sets.within[name],
		})
	}
	for name, attribute := range of.Attributes {
		add(name, attribute.GetType())
	}
	for name, block := range of.Blocks {
		add(name, block.Type())
	}
	return slots
}

func (s slot) in(all values) tftypes.Value {
	if value, ok := all[s.name]; ok {
		return value
	}
	return s.null
}

// pick returns the values that the layout has, with null for any that are missing and each set sorted.
func (l layout[T]) pick(all values) values {
	picked := make(values, len(l))
	for _, s := range l {
		picked[s.name] = s.sets.sorted(s.in(all))
	}
	return picked
}

func (l layout[T]) decode(ctx context.Context, from values, diags *diag.Diagnostics) T {
	var model T
	for _, s := range l {
		value, err := s.typ.ValueFromTerraform(ctx, s.in(from))
		if err != nil {
			diags.AddError("Could not read "+s.name, err.Error())
			continue
		}
		if field := reflect.ValueOf(&model).Elem().FieldByIndex(s.field); field.Type() == reflect.TypeOf(value) {
			field.Set(reflect.ValueOf(value))
		} else {
			diags.Append(tfsdk.ValueAs(ctx, value, field.Addr().Interface())...)
		}
	}
	return model
}

func (l layout[T]) encode(ctx context.Context, model *T, diags *diag.Diagnostics) values {
	encoded := l.pick(nil)
	for _, s := range l {
		field := reflect.ValueOf(model).Elem().FieldByIndex(s.field).Interface()
		value, ok := field.(attr.Value)
		if !ok {
			if diags.Append(tfsdk.ValueFrom(ctx, field, s.typ, &value)...); value == nil {
				continue
			}
		}
		if value.IsNull() {
			continue
		}
		raw, err := value.ToTerraformValue(ctx)
		if err == nil && !raw.Type().Equal(s.null.Type()) {
			err = fmt.Errorf("it is of type %s, and the schema has %s", raw.Type(), s.null.Type())
		}
		if err != nil {
			diags.AddError("Could not write "+s.name, err.Error())
			continue
		}
		encoded[s.name] = s.sets.sorted(raw)
	}
	return encoded
}
