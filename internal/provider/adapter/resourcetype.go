package adapter

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// ResourceType is what the server needs to know of a resource before it calls the framework. The zero ResourceType
// leaves everything to the framework.
type ResourceType struct {
	bulk   []string
	whole  func() tftypes.Type
	loaded func(*Session, tftypes.Value)
}

func (s *Surface) addResource(typeName string, newResource func() resource.Resource, bulk []string, loaded func(*Session, tftypes.Value)) {
	if s.Types == nil {
		s.Types = map[string]ResourceType{}
	}
	s.Resources = append(s.Resources, newResource)
	s.Types[typeName] = ResourceType{bulk: bulk, loaded: loaded, whole: sync.OnceValue(func() tftypes.Type {
		var resp resource.SchemaResponse
		ctx := context.Background()
		newResource().Schema(ctx, resource.SchemaRequest{}, &resp)
		return resp.Schema.Type().TerraformType(ctx)
	})}
}

func (k *Resource[M, S, L]) noteLoaded(session *Session, state tftypes.Value) {
	(&managed[M, S, L]{kind: k, session: session}).noteLoaded(state)
}

// Bulk returns the carrier of the resource's large maps.
func (t ResourceType) Bulk() Bulk {
	if len(t.bulk) == 0 {
		return Bulk{}
	}
	return Bulk{whole: t.whole(), names: t.bulk}
}

// NoteLoaded tells the session of a stored resource, of any schema version. The framework has no hook for that.
func (t ResourceType) NoteLoaded(session *Session, state *tfprotov6.RawState) {
	if t.loaded == nil || state == nil || session == nil || !session.ready() {
		return
	}
	var stored struct {
		ID    string `json:"id"`
		Claim string `json:"claim"`
	}
	if json.Unmarshal(state.JSON, &stored) != nil {
		return // The framework reports it.
	}
	t.loaded(session, tftypes.NewValue(
		tftypes.Object{AttributeTypes: map[string]tftypes.Type{"id": tftypes.String, "claim": tftypes.String}},
		map[string]tftypes.Value{"id": tftypes.NewValue(tftypes.String, stored.ID), "claim": tftypes.NewValue(tftypes.String, stored.Claim)}))
}
