package adapter

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

func TestAStoredStateIsReadAsTheSDKReadsItOrLeftToIt(t *testing.T) {
	rule := tftypes.Object{AttributeTypes: map[string]tftypes.Type{"port": tftypes.Number, "open": tftypes.Bool}}
	whole := tftypes.Object{AttributeTypes: map[string]tftypes.Type{
		"id": tftypes.String, "rules": tftypes.Map{ElementType: rule},
		"drift": tftypes.List{ElementType: tftypes.String}, "records": tftypes.Set{ElementType: tftypes.String},
	}}
	for text, taken := range map[string]bool{
		`{"id":"\u003c\ud83d\ude00","rules":{"a":{"port":9007199254740993,"open":true},"":null},"drift":["b","a",null],"records":["x"]}`: true,
		`{"id":"","rules":{},"drift":[],"records":[]}`: true,
		`{"rules":{"a":{"port":0.1}}}`:                 true,
		`null`:                                         true,
		`{"gone":1}`:                                   false,
		`{"rules":{"a":{"port":"443"}}}`:               false,
		`{"id":1}`:                                     false,
		`{"id":true}`:                                  false,
		`{"id":[]}`:                                    false,
		`{"drift":{}}`:                                 false,
		`{"drift":[1]}`:                                false,
		`{"id":"a"`:                                    false,
		``:                                             false,
	} {
		got, ok := decodeState([]byte(text), whole)
		if ok != taken {
			t.Errorf("%s: taken is %v", text, ok)
		} else if want, err := (tfprotov6.RawState{JSON: []byte(text)}).Unmarshal(whole); ok && (err != nil || !got.Equal(want)) {
			t.Errorf("%s is read as %v, and by the SDK as %v, %v", text, got, want, err)
		}
	}
}
