package dns

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/ledger"
	"terraform-provider-reconcile/internal/provider/adapter"
)

// unfinished is the status from a create that was cut short until an update has finished it. It is not in private
// state, since Terraform drops that of a tainted resource.
const unfinished = "its create has not finished"

// timeout returns how long an apply may take whose writes need at least so long. The default leaves them twice that.
func (m recordsModel) timeout(ctx context.Context, intent engine.Intent, diags *diag.Diagnostics) func(least time.Duration) time.Duration {
	read := m.Timeouts.Update
	switch intent {
	case engine.IntentCreate:
		read = m.Timeouts.Create
	case engine.IntentDestroy:
		read = m.Timeouts.Delete
	}
	given, found := read(ctx, -1)
	diags.Append(found...)
	return func(least time.Duration) time.Duration {
		if given < 0 {
			return timeout + 2*least
		}
		return given
	}
}

func (r *records) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	diags := &resp.Diagnostics
	defer adapter.Restore(ctx, nil, &req.State.Raw, nil, &resp.State.Raw, diags)()
	var state recordsModel
	diags.Append(req.State.Get(ctx, &state)...)
	kept := loadRecordsPrivate(ctx, req.Private, diags)
	r.SetIdentity(ctx, resp.Identity, state.ID, diags)
	// Without settings, a resource that has been read before can stand as it is until apply.
	unread := state.Status.IsNull()
	limit, found := state.Timeouts.Read(ctx, r.ReadTimeout())
	if diags.Append(found...); r.Engine() == nil && !unread || !r.Usable(diags) {
		return
	}
	request := r.request(engine.IntentKeep, state, kept, diags)
	if !kept.Imported {
		request.Want = maps.Clone(request.Applied)
		for _, key := range kept.Extra {
			delete(request.Want, key)
		}
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	seen, err := r.observe(limited, request)
	switch {
	case errors.Is(err, engine.ErrSettingsUnknown) && !unread:
		return
	case azure.NotFound(err):
		resp.State.RemoveResource(ctx)
		return
	case err != nil:
		r.Fail(diags, r.ReadFailure(request.ID.String(), err))
		return
	}
	r.DeclareWhole(state.ID.ValueString(), ledger.Refresh)
	kept = r.absorb(&state, seen)
	if state.Status.ValueString() == unfinished {
		// If it is tainted, its replacement is planned next.
		r.family.service.NoteLeft(request.ID, slices.Collect(maps.Keys(seen.Sets)))
	}
	r.save(ctx, state, kept, &resp.State, resp.Identity, resp.Private, diags)
}

// observe keeps an import's ID as it was given, since only the configuration can say which collection it means.
func (r *records) observe(ctx context.Context, request privatedns.CollectionRequest) (seen privatedns.CollectionState, _ error) {
	err := r.Engine().Retry(ctx, request.ID.String(), func(ctx context.Context) error {
		plan, err := r.family.service.PlanCollection(ctx, r.Engine(), request)
		if err == nil {
			seen = plan.State()
			seen.ID = request.ID
		}
		return err
	})
	return seen, err
}

// absorb brings a model up to date with what has been seen, so that the next plan shows what is left to do.
func (r *records) absorb(model *recordsModel, seen privatedns.CollectionState) recordsPrivate {
	configured, sets := model.RecordSets.Elements(), make(map[string]attr.Value, len(seen.Sets))
	for key, live := range seen.Sets {
		if sets[key] = configured[key]; live != nil {
			sets[key] = types.StringValue(fileForm(*live).Summary())
		}
	}
	model.RecordSets, model.Drift = types.MapValueMust(types.StringType, sets), r.Lines(seen.Drift)
	model.ID, model.Managed, model.Owner = types.StringValue(seen.ID.ImportID()), types.BoolValue(seen.Managed), types.StringValue(seen.Owner)
	model.Ready = types.BoolValue(seen.Ready)
	creating := model.Status.ValueString() == unfinished
	switch {
	case creating:
	case model.Paused.ValueBool():
		model.Status = types.StringValue("paused")
	case !seen.Ready:
		model.Status = types.StringValue("record sets are missing")
	default:
		model.Status = types.StringValue("ready")
	}
	return recordsPrivate{Holding: seen.Holding, Extra: seen.Extra, Pending: seen.Pending || creating}
}

// fulfil is absorb for an apply that reports no error, and so must give what its plan promised.
func (r *records) fulfil(plan *recordsModel, seen privatedns.CollectionState) recordsPrivate {
	promised := *plan
	kept := r.absorb(plan, seen)
	plan.RecordSets, kept.Extra = promised.RecordSets, nil
	if !promised.Drift.IsUnknown() {
		plan.Drift = promised.Drift
	}
	return kept
}

func (r *records) apply(ctx context.Context, model recordsModel, request privatedns.CollectionRequest, spent time.Duration,
	diags *diag.Diagnostics,
) (*privatedns.CollectionPlan, error) {
	r.BeginApply()
	allowed, lost := model.timeout(ctx, request.Intent, diags), r.LostTime(request.ID.Zone.ImportID())+spent
	done, err := r.family.service.ApplyCollection(ctx, r.Engine(), request, func(least time.Duration) time.Duration {
		// The lost time may be that of several resources in the zone.
		return max(allowed(least)-lost, allowed(least)/3)
	})
	if err == nil {
		r.Warn(diags, slices.Concat(done.TakeoverNotice(), done.DeferralNotice())...)
	}
	return done, err
}

func (r *records) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	diags := &resp.Diagnostics
	defer adapter.Restore(ctx, nil, nil, &req.Plan.Raw, &resp.State.Raw, diags)()
	var plan recordsModel
	if diags.Append(req.Plan.Get(ctx, &plan)...); !r.Usable(diags) {
		return
	}
	request := privatedns.CollectionRequest{Intent: engine.IntentCreate, Claim: privatedns.NewCollectionClaim()}
	if r.want(&request, plan, diags); diags.HasError() {
		return
	}
	done, err := r.apply(ctx, plan, request, 0, diags)
	if done == nil {
		r.Fail(diags, r.Failure(engine.IntentCreate, request.ID.String(), err))
		return
	}
	plan.Claim = types.StringValue(request.Claim)
	var kept recordsPrivate
	if err == nil {
		kept = r.fulfil(&plan, done.State())
	} else {
		plan.Status = types.StringValue(unfinished)
		if notice := r.Failure(engine.IntentCreate, request.ID.String(), err); errors.Is(err, context.Canceled) {
			// An error would taint the resource. Terraform is stopping, so nothing that depends on it will run.
			kept = r.fulfil(&plan, done.State())
			notice.Detail += "\nIt is in state. The next apply resumes it, and a destroy removes what it has written."
			r.Warn(diags, notice)
		} else {
			kept = r.absorb(&plan, done.State())
			notice.Detail += "\nIt is in state as tainted. The next apply shows a replacement, which keeps what has been written and goes on from there."
			r.Fail(diags, notice)
		}
	}
	r.save(ctx, plan, kept, &resp.State, resp.Identity, resp.Private, diags)
}

func (r *records) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	diags := &resp.Diagnostics
	defer adapter.Restore(ctx, nil, &req.State.Raw, &req.Plan.Raw, &resp.State.Raw, diags)()
	var plan, state recordsModel
	diags.Append(req.Plan.Get(ctx, &plan)...)
	diags.Append(req.State.Get(ctx, &state)...)
	kept := loadRecordsPrivate(ctx, req.Private, diags)
	if r.SetIdentity(ctx, resp.Identity, state.ID, diags); !r.Usable(diags) {
		return
	}
	request := r.updateRequest(ctx, state, kept, diags)
	if r.want(&request, plan, diags); diags.HasError() {
		return
	}
	began, lost := time.Now(), r.LostTime(request.ID.Zone.ImportID())
	if r.settled(plan, state, kept) && lost == 0 {
		// If the update fails, the edit may have written what state does not show.
		kept.Pending = true
		if kept.save(ctx, resp.Private, diags); r.edit(ctx, plan, state, request, resp) {
			return
		}
	}
	done, err := r.apply(ctx, plan, request, lost+time.Since(began), diags)
	switch {
	case err == nil:
		kept = r.fulfil(&plan, done.State())
		r.save(ctx, plan, kept, &resp.State, resp.Identity, resp.Private, diags)
		return
	case done != nil:
		kept = r.absorb(&plan, done.State())
		r.save(ctx, plan, kept, &resp.State, resp.Identity, resp.Private, diags)
	}
	r.Fail(diags, r.Failure(engine.IntentKeep, request.ID.String(), err))
}

// edit reports whether it has dealt with the update, which it tries without listing the zone.
func (r *records) edit(ctx context.Context, plan, state recordsModel, request privatedns.CollectionRequest, resp *resource.UpdateResponse) bool {
	r.BeginApply()
	diags := &resp.Diagnostics
	holding, err := r.family.service.ApplyEdits(ctx, r.Engine(), request, plan.timeout(ctx, request.Intent, diags)(0))
	switch {
	case err != nil:
		r.Fail(diags, r.Failure(request.Intent, request.ID.String(), err))
	case holding != nil:
		state.RecordSets = plan.RecordSets
		r.save(ctx, state, recordsPrivate{Holding: *holding}, &resp.State, resp.Identity, resp.Private, diags)
	}
	return err != nil || holding != nil
}

func (r *records) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	diags := &resp.Diagnostics
	defer adapter.Restore(ctx, nil, &req.State.Raw, nil, &resp.State.Raw, diags)()
	var state recordsModel
	diags.Append(req.State.Get(ctx, &state)...)
	kept := loadRecordsPrivate(ctx, req.Private, diags)
	if !r.Usable(diags) {
		return
	}
	request := r.request(engine.IntentDestroy, state, kept, diags)
	succeeded := kept.Successor != nil && (*kept.Successor == "" || strings.EqualFold(*kept.Successor, state.ZoneID.ValueString()))
	switch {
	case state.Paused.ValueBool():
		r.Fail(diags, r.Paused(request.ID.String(), "destroyed"))
	case succeeded && (state.Status.ValueString() == unfinished || len(kept.Held) == 0 && !kept.Imported):
		// It is tainted. To delete and write again what it got done could take hours, and what it adopted is forgotten.
		r.family.service.NoteLeft(request.ID, slices.Collect(maps.Keys(request.Applied)))
	default:
		if err := r.destroy(ctx, state, kept, diags); err != nil {
			r.Fail(diags, r.Failure(engine.IntentDestroy, request.ID.String(), err))
		}
	}
}

// destroy never deletes on the strength of an import's defaults.
func (r *records) destroy(ctx context.Context, state recordsModel, kept recordsPrivate, diags *diag.Diagnostics) error {
	request := r.request(engine.IntentDestroy, state, kept, diags)
	if kept.Imported || request.Policy.OnDestroy == engine.OnDestroyKeep {
		r.family.service.NoteLeft(request.ID, nil)
		return nil
	}
	if _, err := r.apply(ctx, state, request, 0, diags); !azure.NotFound(err) {
		return err
	}
	return nil
}
