package adapter

import (
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-reconcile/internal/redact"
)

func TestALoadedResourceIsNotedWhateverElseItsStateHolds(t *testing.T) {
	var noted map[string]tftypes.Value
	resourceType := ResourceType{loaded: func(_ *Session, state tftypes.Value) { _, noted = partsOf(state) }}
	resourceType.NoteLoaded(NewSession(Options{}, &redact.Secrets{}),
		&tfprotov6.RawState{JSON: []byte(`{"id":"group","claim":"k3v7q2m4xa","of_an_older_schema":[{"port":22}]}`)})
	for name, want := range map[string]string{"id": "group", "claim": "k3v7q2m4xa"} {
		if !noted[name].Equal(tftypes.NewValue(tftypes.String, want)) {
			t.Errorf("%s is noted as %v, want %q", name, noted[name], want)
		}
	}
}
