package adapter

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/redact"
)

// Session is the configured provider, as resources receive it. The zero Session stands for a provider
// whose owner is not known yet.
type Session struct {
	engine  *engine.Engine
	secrets *redact.Secrets
	// refreshed holds the kind and ID of each resource that this run has read.
	refreshed sync.Map
}

// NewSession starts a run for the given owners.
func NewSession(owners engine.Owners, secrets *redact.Secrets) *Session {
	log := func(ctx context.Context, message string, fields map[string]string) {
		masked := make(map[string]any, len(fields))
		for key, value := range fields {
			masked[key] = secrets.Hide(value)
		}
		tflog.Info(ctx, message, masked)
	}
	return &Session{engine: engine.New(owners, log), secrets: secrets}
}

func sessionFrom(providerData any) *Session {
	if session, ok := providerData.(*Session); ok {
		return session
	}
	return &Session{}
}

func (s *Session) ready() bool { return s.engine != nil }

func (s *Session) warn(diags *diag.Diagnostics, notices ...engine.Notice) {
	for _, notice := range notices {
		diags.AddWarning(notice.Summary, s.secrets.Hide(notice.Detail))
	}
}

func (s *Session) fail(diags *diag.Diagnostics, notice engine.Notice) {
	diags.AddError(notice.Summary, s.secrets.Hide(notice.Detail))
}

func (s *Session) failUnknownOwner(diags *diag.Diagnostics) {
	diags.AddError("Provider settings are not known yet",
		"The provider's owner or previous_owners depends on a value that is not known until apply. "+
			"Give it a fixed value, or first apply what it depends on with -target.")
}
