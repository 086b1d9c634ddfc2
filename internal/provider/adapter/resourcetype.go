package adapter

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// ResourceType is what the server needs to know of a resource before it calls the framework. The zero ResourceType
// leaves everything to the framework.
type ResourceType struct {
	bulk  []string
	whole func() tftypes.Type
}

func (s *Surface) addResource(typeName string, newResource func() resource.Resource, bulk []string) {
	if s.Types == nil {
		s.Types = map[string]ResourceType{}
	}
	s.Resources = append(s.Resources, newResource)
	s.Types[typeName] = ResourceType{bulk: bulk, whole: sync.OnceValue(func() tftypes.Type {
		var resp resource.SchemaResponse
		ctx := context.Background()
		newResource().Schema(ctx, resource.SchemaRequest{}, &resp)
		return resp.Schema.Type().TerraformType(ctx)
	})}
}

// Bulk returns the carrier of the resource's large maps.
func (t ResourceType) Bulk() Bulk {
	if len(t.bulk) == 0 {
		return Bulk{}
	}
	return Bulk{whole: t.whole(), names: t.bulk}
}
