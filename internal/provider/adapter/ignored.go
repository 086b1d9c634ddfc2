package adapter

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-reconcile/internal/engine"
)

// Terraform does not tell a provider of ignore_changes. It puts the value from state in the configuration's place.
// So state must follow an object that is paused or refused, or the next write would bring an old value back.
// And what has come from state must not count as declared, since it may be anyone's.

// asWritten holds each configuration as it is before ignore_changes, from its validation until its plan.
type asWritten struct {
	mu      sync.Mutex
	configs map[string][]values
}

func (w *asWritten) add(key string, config values) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.configs == nil {
		w.configs = map[string][]values{}
	}
	w.configs[key] = append(w.configs[key], config)
}

// take returns the configuration that planned comes from, or nil if none matches. That is so if the object's name
// is ignored too, as it is under ignore_changes = all.
func (w *asWritten) take(key string, planned values) values {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.configs == nil {
		return planned
	}
	// Resources whose names are computed, or not known yet, share a key.
	candidates := w.configs[key]
	at := slices.IndexFunc(candidates, func(config values) bool {
		return len(candidates) == 1 || maps.EqualFunc(config, planned, tftypes.Value.Equal)
	})
	if at < 0 {
		return nil
	}
	found := candidates[at]
	w.configs[key] = slices.Delete(candidates, at, at+1)
	return found
}

// writtenKey matches a configuration's validation with its plan.
func (r *managed[M, S, L]) writtenKey(config values) string {
	key := []string{r.kind.Name}
	for _, name := range slices.Sorted(maps.Keys(config)) {
		if r.kind.names(name) {
			key = append(key, config[name].String())
		}
	}
	return strings.Join(key, " ")
}

// ignores reports whether ignore_changes has put another value in an attribute's place.
func (p *planner[M, S, L]) ignores(name string) bool {
	if members := p.kind.Members; members != nil && name == members.Attribute && p.ignores(members.Source) {
		return true
	}
	return p.written == nil || !p.written[name].Equal(p.config.own[name])
}

// derived reports whether an attribute only follows from the others.
func (p *planner[M, S, L]) derived(name string) bool { return p.output(name) && !p.kind.names(name) }

// noteIgnored keeps, for the update and for later refreshes, what this plan has learnt of ignore_changes.
func (p *planner[M, S, L]) noteIgnored(ctx context.Context, edited []string) {
	kept, before := &p.kept, p.kept.Edited
	kept.Ignored, kept.Ignoring, kept.Edited, kept.Copied = p.ignoredParts(ctx), nil, nil, false
	for _, name := range slices.Sorted(maps.Keys(p.plan.own)) {
		_, differs := kept.Configured[name]
		switch {
		case p.derived(name):
		case p.ignores(name):
			kept.Ignoring, kept.Copied = append(kept.Ignoring, name), kept.Copied || differs
		case p.plan.Paused.ValueBool() && (slices.Contains(before, name) || slices.Contains(edited, name) && !p.plan.own[name].Equal(p.configured[name])):
			kept.Edited = append(kept.Edited, name)
		}
	}
}

func (p *planner[M, S, L]) staysPaused() bool {
	return p.plan.Paused.ValueBool() && p.state.Paused.ValueBool()
}

// keepUnedited plans the object's value for what has drifted during a pause, as an empty plan does. The two must
// agree, since an update turns into no change if its unknown values come out as before.
func (p *planner[M, S, L]) keepUnedited() {
	p.kept.Unedited = nil
	for _, name := range slices.Sorted(maps.Keys(p.kept.Configured)) {
		if p.staysPaused() && !p.ignores(name) && p.plan.own[name].Equal(p.configured[name]) {
			p.plan.own[name], p.kept.Unedited = p.state.own[name], append(p.kept.Unedited, name)
		}
	}
}

// forgetEdited drops the configured values that an update's plan has replaced.
func (p *private) forgetEdited() {
	maps.DeleteFunc(p.Configured, func(name string, _ []byte) bool { return !slices.Contains(p.Unedited, name) })
	p.Unedited = nil
}

// follows reports whether an attribute shows the object's value although the difference is left alone. Otherwise it
// keeps the configured one, so that nothing which refers to it changes.
func (p *private) follows(name string, decision engine.Decision) bool {
	return decision.Action == engine.ActionRefuse || slices.Contains(p.Ignoring, name) ||
		decision.Reason == engine.ReasonPaused && decision.Ownership == engine.Held && !slices.Contains(p.Edited, name)
}

// ignoredParts lists the parts that the plan would newly declare, and that the configuration as written does not.
func (p *planner[M, S, L]) ignoredParts(ctx context.Context) []string {
	written, ignoring := maps.Clone(p.plan.own), false
	for name := range written {
		if p.ignores(name) {
			written[name], ignoring = p.written[name], true
		} else if p.derived(name) {
			written[name] = p.config.own[name]
		}
	}
	if !ignoring || !p.findable() {
		return nil
	}
	ours := map[string]bool{}
	if p.written != nil {
		var scratch diag.Diagnostics
		if spec := p.spec(ctx, p.kind.codec(ctx, &scratch), written); !scratch.HasError() {
			for _, part := range spec.Declares() {
				ours[part] = true
			}
		}
	}
	for _, part := range p.kept.Declared {
		ours[part] = true
	}
	return slices.DeleteFunc(slices.Clone(p.spec(ctx, p.codec, p.plan.own).Declares()), func(part string) bool { return ours[part] })
}

// configured returns state's attributes as the last apply had them.
func (p *private) configured(state values) values {
	if len(p.Configured) == 0 {
		return state
	}
	configured := maps.Clone(state)
	for name, packed := range p.Configured {
		if shown, ok := state[name]; ok {
			if value, err := (tfprotov6.DynamicValue{MsgPack: packed}).Unmarshal(shown.Type()); err == nil {
				configured[name] = value
			}
		}
	}
	return configured
}

// followObject returns the attributes of an object whose differences are left alone, and keeps the configured
// values that they no longer show.
func (c codec[M]) followObject(configured, live values, decision engine.Decision, kept *private) values {
	shown := maps.Clone(configured)
	for name, value := range live {
		_, attribute := c.attributes[name]
		switch was := configured[name]; {
		case c.output(name):
			shown[name] = value
		case kept.follows(name, decision) && !value.Equal(was) && canStandIn(value, was, !attribute):
			packed, err := tfprotov6.NewDynamicValue(was.Type(), was)
			if err != nil {
				c.diags.AddError("Could not write private state", err.Error())
				continue
			}
			if kept.Configured == nil {
				kept.Configured = map[string][]byte{}
			}
			shown[name], kept.Configured[name] = value, packed.MsgPack
		}
	}
	return shown
}

// canStandIn reports whether Terraform lets a plan keep a value from state where another is configured.
func canStandIn(value, configured tftypes.Value, block bool) bool {
	if value.IsNull() || configured.IsNull() {
		return false
	}
	var fields, configuredFields map[string]tftypes.Value
	return !block || value.As(&fields) == nil && configured.As(&configuredFields) == nil &&
		maps.EqualFunc(fields, configuredFields, func(a, b tftypes.Value) bool { return a.IsNull() == b.IsNull() })
}
