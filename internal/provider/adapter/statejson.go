package adapter

import (
	"bytes"
	"encoding/json"
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// decodeState reads a stored state in one pass, where the SDK starts a decoder for each part of it. It reports false
// for anything that Terraform would not have written for the type, which is then the framework's to judge.
func decodeState(data []byte, whole tftypes.Type) (tftypes.Value, bool) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	var wire any
	if decoder.Decode(&wire) != nil {
		return tftypes.Value{}, false
	}
	return fromWire(wire, whole)
}

func fromWire(wire any, typ tftypes.Type) (tftypes.Value, bool) {
	switch wire := wire.(type) {
	case nil:
		return tftypes.NewValue(typ, nil), true
	case string:
		return tftypes.NewValue(tftypes.String, wire), typ.Is(tftypes.String)
	case bool:
		return tftypes.NewValue(tftypes.Bool, wire), typ.Is(tftypes.Bool)
	case json.Number:
		const precision = 512 // Terraform's.
		number, _, err := big.ParseFloat(wire.String(), 10, precision, big.ToNearestEven)
		return tftypes.NewValue(tftypes.Number, number), err == nil && typ.Is(tftypes.Number)
	case []any:
		switch typ := typ.(type) {
		case tftypes.List:
			return fromArray(wire, typ, typ.ElementType)
		case tftypes.Set:
			return fromArray(wire, typ, typ.ElementType)
		}
	case map[string]any:
		switch typ := typ.(type) {
		case tftypes.Map:
			return fromObject(wire, typ, func(string) tftypes.Type { return typ.ElementType })
		case tftypes.Object:
			for name := range typ.AttributeTypes {
				if _, stored := wire[name]; !stored {
					// The attribute is newer than the state.
					wire[name] = nil
				}
			}
			if len(wire) == len(typ.AttributeTypes) {
				return fromObject(wire, typ, func(name string) tftypes.Type { return typ.AttributeTypes[name] })
			}
		}
	}
	return tftypes.Value{}, false
}

func fromArray(wire []any, typ, element tftypes.Type) (_ tftypes.Value, ok bool) {
	parts := make([]tftypes.Value, len(wire))
	for i, part := range wire {
		if parts[i], ok = fromWire(part, element); !ok {
			return tftypes.Value{}, false
		}
	}
	return tftypes.NewValue(typ, parts), true
}

func fromObject(wire map[string]any, typ tftypes.Type, typeOf func(string) tftypes.Type) (_ tftypes.Value, ok bool) {
	parts := make(map[string]tftypes.Value, len(wire))
	for name, part := range wire {
		if parts[name], ok = fromWire(part, typeOf(name)); !ok {
			return tftypes.Value{}, false
		}
	}
	return tftypes.NewValue(typ, parts), true
}
