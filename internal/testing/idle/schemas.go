// Package idle is a provider that has another's schemas and does nothing. What a command costs with it is
// Terraform's own share, which no provider can save.
package idle

import (
	"encoding/gob"
	"errors"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// SchemasVariable names the file that [Save] wrote. Linking the real provider instead would add its start-up to the floor.
const SchemasVariable = "IDLE_SCHEMAS"

// schemas is the file's format. Each attribute's type is kept apart, in the order of a walk, since it has no exported fields.
type schemas struct {
	Provider               *tfprotov6.Schema
	Resources, DataSources []named
	Types                  [][]byte
}

type named struct {
	Name   string
	Schema *tfprotov6.Schema
}

// Save writes a provider's schemas to a file. It takes the types out of from.
func Save(path string, from *tfprotov6.GetProviderSchemaResponse) error {
	s := schemas{Provider: from.Provider}
	for name, schema := range from.ResourceSchemas {
		s.Resources = append(s.Resources, named{name, schema})
	}
	for name, schema := range from.DataSourceSchemas {
		s.DataSources = append(s.DataSources, named{name, schema})
	}
	var failed error
	s.walk(func(attribute *tfprotov6.SchemaAttribute) {
		text, err := attribute.Type.MarshalJSON() //nolint:staticcheck // It is the protocol's own form of a type.
		s.Types, attribute.Type, failed = append(s.Types, text), nil, errors.Join(failed, err)
	})
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(failed, gob.NewEncoder(file).Encode(s), file.Close())
}

// Load returns a provider with the schemas in a file.
func Load(path string) (tfprotov6.ProviderServer, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var s schemas
	if err := gob.NewDecoder(file).Decode(&s); err != nil {
		return nil, err
	}
	var failed error
	s.walk(func(attribute *tfprotov6.SchemaAttribute) {
		attribute.Type, err = tftypes.ParseJSONType(s.Types[0]) //nolint:staticcheck // As above.
		s.Types, failed = s.Types[1:], errors.Join(failed, err)
	})
	return server{schemas: &tfprotov6.GetProviderSchemaResponse{
		Provider: s.Provider, ResourceSchemas: byName(s.Resources), DataSourceSchemas: byName(s.DataSources),
		ServerCapabilities: &tfprotov6.ServerCapabilities{GetProviderSchemaOptional: true},
	}}, failed
}

func byName(all []named) map[string]*tfprotov6.Schema {
	found := map[string]*tfprotov6.Schema{}
	for _, one := range all {
		found[one.Name] = one.Schema
	}
	return found
}

// walk visits each attribute that has a type, as against attributes within it.
func (s *schemas) walk(visit func(*tfprotov6.SchemaAttribute)) {
	walkBlock(s.Provider.Block, visit)
	for _, all := range [][]named{s.Resources, s.DataSources} {
		for _, one := range all {
			walkBlock(one.Schema.Block, visit)
		}
	}
}

func walkBlock(block *tfprotov6.SchemaBlock, visit func(*tfprotov6.SchemaAttribute)) {
	for _, attribute := range block.Attributes {
		if attribute.NestedType != nil {
			walkBlock(&tfprotov6.SchemaBlock{Attributes: attribute.NestedType.Attributes}, visit)
		} else {
			visit(attribute)
		}
	}
	for _, nested := range block.BlockTypes {
		walkBlock(nested.Block, visit)
	}
}
