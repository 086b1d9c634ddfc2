package adapter

import (
	"context"
	"fmt"

	"terraform-provider-reconcile/internal/engine"
)

// Base is an object that another rests on, as a record set does on its zone. Only the configuration knows of
// paused = true, so the base's own destroy cannot find out from the backend.
type Base struct{ Noun, ID string }

func (b Base) key() string { return engine.Key(b.Noun, b.ID) }

// declareBases tells the session what a paused resource rests on, and fails if the plan deletes any of that.
func (p *planner[M, S, L]) declareBases(ctx context.Context) {
	paused := p.state.Paused.ValueBool() || p.plan.Paused.ValueBool()
	if p.kind.RestsOn == nil || !paused || !p.state.Managed.ValueBool() || !p.session.ready() {
		return
	}
	spec := p.spec(ctx, p.codec, p.state.own)
	if p.diags.HasError() {
		return
	}
	limited, cancel := context.WithTimeout(ctx, p.previewTime(ctx, engine.IntentKeep))
	defer cancel()
	for _, base := range p.kind.RestsOn(limited, spec) {
		if p.session.holdings.add(base.key(), supports, 1)[deletes] > 0 {
			p.fail(base.takesPausedAlong())
		}
	}
}

func (b Base) takesPausedAlong() engine.Notice {
	return engine.Notice{
		Summary: "A paused object would be deleted with another",
		Detail: fmt.Sprintf("This plan deletes the %s %s, and with it some or all of what a paused resource of this state holds. "+
			"First apply paused = false on that resource, with no other change.", b.Noun, b.ID),
	}
}
