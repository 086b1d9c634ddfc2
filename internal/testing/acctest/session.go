package acctest

import (
	"context"
	"fmt"
	"os"
	"testing"

	"terraform-provider-reconcile/internal/provider"
	"terraform-provider-reconcile/internal/provider/adapter"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Outcome is what one command reported.
type Outcome struct {
	// Action is what was planned.
	Action Action
	// Errors and Warnings hold each diagnostic's summary and detail.
	Errors, Warnings string
}

// Action is a plan's verdict on a resource.
type Action string

// The actions of a plan.
const (
	NoOp    Action = "no-op"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// session is one configured provider, as one Terraform command has.
type session struct {
	tfprotov6.ProviderServer
	Outcome
	t      testing.TB
	schema *tfprotov6.Schema
}

func (d *Direct) start(ctx context.Context) *session {
	t, settings, typeName := d.t, d.Settings, d.typeName
	t.Helper()
	s := &session{t: t, ProviderServer: must(provider.NewServer(Version, d.getenv))(t)}
	if d.Wrap != nil {
		s.ProviderServer = d.Wrap(s.ProviderServer)
	}
	schemas := must(s.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{}))(t)
	if s.schema = schemas.ResourceSchemas[typeName]; !s.ok(schemas.Diagnostics) || s.schema == nil {
		t.Fatalf("no schema for %s: %s", typeName, s.Errors)
	}
	config := s.encode(must(configValue(string(settings), schemas.Provider))(t))
	s.ok(must(s.ConfigureProvider(ctx, &tfprotov6.ConfigureProviderRequest{TerraformVersion: "test", Config: config}))(t).Diagnostics)
	return s
}

func (d *Direct) getenv(name string) string {
	if name == adapter.ResumeVariable && d.Resume {
		return "true"
	}
	return os.Getenv(name)
}

// ok collects diagnostics, and reports whether the session is still without an error.
func (s *session) ok(diagnostics []*tfprotov6.Diagnostic) bool {
	for _, d := range diagnostics {
		text := fmt.Sprintf("%s\n%s\n", d.Summary, d.Detail)
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			s.Errors += text
		} else {
			s.Warnings += text
		}
	}
	return s.Errors == ""
}

func (s *session) null() tftypes.Value { return tftypes.NewValue(s.schema.ValueType(), nil) }

// encode takes the zero Value for no resource.
func (s *session) encode(value tftypes.Value) *tfprotov6.DynamicValue {
	if value.Type() == nil {
		value = s.null()
	}
	return new(must(tfprotov6.NewDynamicValue(value.Type(), value))(s.t))
}

func (s *session) decode(wire *tfprotov6.DynamicValue) tftypes.Value {
	if wire == nil {
		return s.null()
	}
	return must(wire.Unmarshal(s.schema.ValueType()))(s.t)
}

// must turns a failure of the harness itself into a failed test.
func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}
