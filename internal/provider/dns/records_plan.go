package dns

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/provider/adapter"
)

// ModifyPlan takes its values from configuration and state alone, so that Terraform gets the same plan when it
// asks again during apply.
func (r *records) ModifyPlan(ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	diags, inState := &resp.Diagnostics, !req.State.Raw.IsNull()
	defer adapter.Restore(ctx, &req.Config.Raw, &req.State.Raw, &req.Plan.Raw, &resp.Plan.Raw, diags)()
	var config, plan, state recordsModel
	kept := loadRecordsPrivate(ctx, req.Private, diags)
	if inState {
		diags.Append(req.State.Get(ctx, &state)...)
		r.declareWhole(state, req.Plan.Raw.IsNull(), diags)
	}
	if req.Plan.Raw.IsNull() {
		r.planDestroy(ctx, state, kept, diags)
		return
	}
	diags.Append(req.Config.Get(ctx, &config)...)
	if diags.Append(req.Plan.Get(ctx, &plan)...); diags.HasError() {
		return
	}
	if plan.RecordSets = r.configured(config, diags); plan.RecordSets.IsNull() {
		// ignore_changes has taken zone_file away.
		plan.RecordSets = without(state.RecordSets, kept.Extra)
	}
	switch {
	case diags.HasError():
		return
	case !config.ZoneFile.IsNull() && !config.RecordSets.IsNull() && inState && !config.RecordSets.IsUnknown():
		diags.AddAttributeError(path.Root("record_sets"), "ignore_changes cannot name record_sets beside zone_file",
			"To ignore the whole file, name zone_file. To leave one record set alone, add "+mark.PauseKey+" to its metadata, "+
				"or give record_sets in place of zone_file and name its key.")
	case !inState:
		r.planCreate(ctx, &plan, kept, diags)
		kept.Successor = new(plan.ZoneID.ValueString())
		kept.save(ctx, resp.Private, diags)
	case kept.Imported && plan.Paused.ValueBool():
		r.Fail(diags, r.Paused("its record sets", "adopted"))
	case plan.ZoneID.Equal(state.ZoneID), plan.ZoneID.IsUnknown() && (kept.Imported || !r.IsReplaced(r.zoneOf(state))):
		if state.Managed.ValueBool() && r.Engine() != nil {
			r.RestsOn(r.zoneOf(state), state.Paused.ValueBool() || plan.Paused.ValueBool(), diags)
		}
		r.planUpdate(ctx, &plan, state, kept, diags)
	case kept.Imported:
		diags.AddAttributeError(path.Root("zone_id"), "The imported zone is not the configured one", "Check the import ID, or correct zone_id.")
	case plan.ZoneID.IsUnknown() || r.WasRead(state.ID.ValueString()):
		resp.RequiresReplace = path.Paths{path.Root("zone_id")}
		r.checkNewZone(ctx, plan, diags)
		r.planDestroy(ctx, state, kept, diags)
		r.planCreate(ctx, &plan, recordsPrivate{}, diags)
		kept.Successor = new(plan.ZoneID.ValueString())
		kept.save(ctx, resp.Private, diags)
	default:
		// The first plan may not have known the zone, and so has promised an update.
		r.Fail(diags, r.ParentDiffers(r.request(engine.IntentKeep, state, kept, diags).ID.String(), "zone_id"))
	}
	diags.Append(resp.Plan.Set(ctx, &plan)...)
}

func (r *records) zoneOf(state recordsModel) adapter.Base {
	return adapter.Base{Noun: r.family.parent().Noun, ID: state.ZoneID.ValueString()}
}

func (r *records) checkNewZone(ctx context.Context, plan recordsModel, diags *diag.Diagnostics) {
	if plan.ZoneID.IsUnknown() {
		return
	}
	zone, _ := zoneOf(plan.ZoneID)
	limited, cancel, due := r.Preview(ctx, zone.ImportID(), plan.timeout(ctx, engine.IntentCreate, diags)(0))
	defer cancel()
	if due {
		notices, _ := r.family.service.CheckNewZone(limited, r.Engine().Ledger(), zone) // The look for its create reports a failure.
		r.Warn(diags, notices...)
	}
}

func without(sets types.Map, keys []string) types.Map {
	elements := sets.Elements()
	for _, key := range keys {
		delete(elements, key)
	}
	return types.MapValueMust(types.StringType, elements)
}

// planCreate is given private state only in the second half of a replacement, which would meet its old self in the
// zone. Unless the first half has named a successor, that is -replace, and the zone stays the same.
func (r *records) planCreate(ctx context.Context, plan *recordsModel, replaced recordsPrivate, diags *diag.Diagnostics) {
	policy, _ := r.Policy(&plan.Lifecycle)
	leftUnmarked := policy.OnDestroy == engine.OnDestroyDetach || policy.OnDestroy == engine.OnDestroyKeep && len(replaced.Adopted) > 0
	switch {
	case policy.Paused:
		r.Fail(diags, r.Paused("its record sets", "created or replaced"))
	case replaced.Format == 0:
		r.look(ctx, *plan, privatedns.CollectionRequest{Intent: engine.IntentCreate, Claim: privatedns.NewCollectionClaim()}, false, diags)
	case replaced.Successor == nil && leftUnmarked && policy.IfExists == engine.IfExistsFail:
		r.Fail(diags, engine.Notice{
			Summary: "Record sets would be in the way of their replacement",
			Detail:  `on_destroy leaves them in the zone, where the new resource would be refused. Set if_exists = "adopt", or first apply on_destroy = "delete".`,
		})
	}
}

// settled reports whether a plan can have nothing to do but what its record_sets show.
func (r *records) settled(plan, state recordsModel, kept recordsPrivate) bool {
	return plan.ZoneID.Equal(state.ZoneID) && !kept.Pending && plan.Unlisted.Equal(state.Unlisted) && plan.MaxDeletes.Equal(state.MaxDeletes) &&
		r.SameArguments(&plan.Lifecycle, &state.Lifecycle)
}

func (r *records) planUpdate(ctx context.Context, plan *recordsModel, state recordsModel, kept recordsPrivate, diags *diag.Diagnostics) {
	sameZone, settled := plan.ZoneID.Equal(state.ZoneID), r.settled(*plan, state, kept)
	if settled && plan.RecordSets.Equal(state.RecordSets) {
		*plan = state
		r.declare(state, kept.Held, diags)
		r.warnOfDrift(ctx, state, diags)
		return
	}
	if plan.RecordSets.IsUnknown() && !plan.Paused.ValueBool() {
		diags.AddAttributeError(path.Root("record_sets"), "The record sets are not known until apply",
			"The plan cannot show which record sets this would delete or overwrite. First apply what the text depends on, with -target. "+
				"Or give record_sets, whose values may be unknown as long as its keys are known.")
	}
	plan.ID, plan.Claim, plan.Managed, plan.Owner = state.ID, state.Claim, types.BoolUnknown(), types.StringUnknown()
	plan.Ready, plan.Status, plan.Drift = types.BoolUnknown(), types.StringUnknown(), types.ListUnknown(types.StringType)
	if kept.Imported {
		plan.ID = types.StringUnknown()
	}
	policy, known := r.Policy(&plan.Lifecycle)
	if known && sameZone && !policy.Paused && policy.IfExists != engine.IfExistsUse && r.Engine() != nil {
		plan.Managed, plan.Owner = types.BoolValue(true), types.StringValue(r.Engine().Owners().Current)
		// What is only reported stays out of the diff, where it would look like a delete.
		if drift := driftLines(ctx, state); plan.Unlisted.Equal(state.Unlisted) && !plan.RecordSets.IsUnknown() && !kept.Imported && !state.Paused.ValueBool() &&
			(len(drift) == 0 || state.Unlisted.ValueString() == string(privatedns.UnlistedReport)) {
			listed := plan.RecordSets.Elements()
			plan.Drift = r.Lines(slices.DeleteFunc(drift, func(line string) bool { return listed[privatedns.DriftKey(line)] != nil }))
		}
	}
	if sameZone {
		// Without a refresh, as in the plan that an apply repeats, there is no listing yet, and an edit needs none.
		r.look(ctx, *plan, r.updateRequest(ctx, state, kept, diags), settled && !r.WasRead(state.ID.ValueString()), diags)
	}
}

func driftLines(ctx context.Context, state recordsModel) (lines []string) {
	state.Drift.ElementsAs(ctx, &lines, false) // It is null until the first refresh.
	return lines
}

func (r *records) updateRequest(ctx context.Context, state recordsModel, kept recordsPrivate, diags *diag.Diagnostics) privatedns.CollectionRequest {
	request := r.request(engine.IntentKeep, state, kept, diags)
	request.Update, request.Drift = true, map[string]string{}
	for _, line := range driftLines(ctx, state) {
		request.Drift[privatedns.DriftKey(line)] = line
	}
	return request
}

// want gives a request what the plan wants.
func (r *records) want(request *privatedns.CollectionRequest, plan recordsModel, diags *diag.Diagnostics) {
	zone, found := zoneOf(plan.ZoneID)
	diags.Append(found...)
	request.ID.Zone, request.Want = zone, specsOf(plan.RecordSets, zone)
	r.steer(request, plan)
}

func (r *records) warnOfDrift(ctx context.Context, state recordsModel, diags *diag.Diagnostics) {
	drift := driftLines(ctx, state)
	if len(drift) == 0 {
		return
	}
	zone, _ := zoneOf(state.ZoneID)
	detail := fmt.Sprintf("In zone %s, these are left alone, and are all in drift:%s", zone, privatedns.Bullets(drift))
	if slices.ContainsFunc(drift, func(line string) bool { return strings.Contains(line, ": "+privatedns.NotListed) }) {
		detail += "\n" + `For what is not listed, add it to the file with if_exists = "adopt", or set unlisted to "keep" or "delete".`
	}
	r.Warn(diags, engine.Notice{Summary: "The zone differs from its zone file", Detail: detail})
}

// look warns of what a create or an update would meet.
func (r *records) look(ctx context.Context, plan recordsModel, request privatedns.CollectionRequest, mayEdit bool, diags *diag.Diagnostics) {
	policy, known := r.Policy(&plan.Lifecycle)
	allowed := plan.timeout(ctx, request.Intent, diags)
	allNew := func() {
		count := len(plan.RecordSets.Elements())
		r.Warn(diags, privatedns.TimeNotice(count, privatedns.LeastTime(count), allowed(privatedns.LeastTime(count)), false)...)
	}
	if !plan.ZoneID.IsUnknown() {
		r.declare(plan, request.Held, diags)
	}
	if !known || plan.ZoneID.IsUnknown() || plan.Unlisted.IsUnknown() || plan.MaxDeletes.IsUnknown() || !adapter.FullyKnown(ctx, plan.RecordSets) {
		if policy.IfExists == engine.IfExistsAdopt {
			r.Warn(diags, r.BlindAdoption())
		} else if request.Intent == engine.IntentCreate {
			allNew()
		}
		return
	}
	if r.want(&request, plan, diags); mayEdit && r.canEdit(ctx, request, allowed(0)) {
		return
	}
	if err := r.preview(ctx, request, allowed, diags); azure.NotFound(err) {
		allNew()
	}
}

func (r *records) canEdit(ctx context.Context, request privatedns.CollectionRequest, allowed time.Duration) bool {
	limited, cancel, due := r.Preview(ctx, request.ID.Zone.ImportID(), allowed)
	defer cancel()
	return due && r.family.service.CanEdit(limited, r.Engine(), request)
}

func (r *records) planDestroy(ctx context.Context, state recordsModel, kept recordsPrivate, diags *diag.Diagnostics) {
	request := r.request(engine.IntentDestroy, state, kept, diags)
	switch {
	case state.Paused.ValueBool():
		r.Fail(diags, r.Paused(request.ID.String(), "destroyed"))
	case kept.Imported:
		r.Warn(diags, engine.Notice{
			Summary: "Record sets are left in place",
			Detail:  "The import of " + request.ID.String() + " was never applied, so destroying this resource only drops it from state.",
		})
	case request.Policy.OnDestroy != engine.OnDestroyKeep:
		request.Applied = specsOf(without(state.RecordSets, kept.Extra), request.ID.Zone)
		_ = r.preview(ctx, request, state.timeout(ctx, engine.IntentDestroy, diags), diags) // A zone that is gone leaves nothing to say.
	}
}

// preview reports what the apply would do. It returns the error of a look that failed.
func (r *records) preview(ctx context.Context, request privatedns.CollectionRequest, allowed func(time.Duration) time.Duration, diags *diag.Diagnostics) error {
	limited, cancel, due := r.Preview(ctx, request.ID.Zone.ImportID(), allowed(0))
	defer cancel()
	if !due || diags.HasError() {
		return nil
	}
	plan, err := r.family.service.PlanCollection(limited, r.Engine(), request)
	if err == nil && r.replacesTainted(plan) {
		plan, err = r.family.service.PlanCollection(limited, r.Engine(), request)
	}
	if err != nil {
		if !azure.NotFound(err) && !errors.Is(err, engine.ErrSettingsUnknown) {
			r.Warn(diags, r.Unchecked(request.ID.String(), err))
		}
		return err
	}
	if r.declarePlan(request, plan, diags); diags.HasError() {
		return nil
	}
	if r.reportRefusal(plan, diags) {
		return nil
	}
	r.Warn(diags, plan.Advice()...)
	r.Warn(diags, privatedns.TimeNotice(plan.Writes(), plan.LeastTime(), allowed(plan.LeastTime()), request.Intent == engine.IntentDestroy)...)
	return nil
}

// reportRefusal reports whether the plan has nothing more to say.
func (r *records) reportRefusal(plan *privatedns.CollectionPlan, diags *diag.Diagnostics) bool {
	switch refusal := plan.Refusal(); {
	case refusal == nil:
		return false
	case refusal.Decision.Reason == privatedns.ReasonTooManyDeletes:
		r.FailPlan(diags, *refusal.Decision.Notice)
	case plan.Intent == engine.IntentDestroy:
		r.Warn(diags, r.Ahead(*refusal.Decision.Notice))
	default:
		r.Foresee(diags, r.Ahead(*refusal.Decision.Notice))
	}
	return true
}
