package dns

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/ledger"
	"terraform-provider-reconcile/internal/provider/adapter"
)

// Terraform plans a state's resources in no set order, so each declares what it does, and the second reports a clash.

// declareWhole is for a resource in state.
func (r *records) declareWhole(state recordsModel, destroying bool, diags *diag.Diagnostics) {
	// An import of a zone has no collection yet.
	id, _ := privatedns.ParseCollectionID(state.ID.ValueString())
	if id.Name == "" {
		return
	}
	action := ledger.Keep
	if destroying {
		action = ledger.Leave
	}
	r.reportWhole(id, r.DeclareWhole(id.ImportID(), action), diags)
}

func (r *records) reportWhole(id privatedns.CollectionID, conflict ledger.Conflict, diags *diag.Diagnostics) {
	switch conflict {
	case ledger.None:
	case ledger.Renamed:
		r.Foresee(diags, renamed(id.Zone, "all that "+id.Name+" holds"))
	default:
		r.FailPlan(diags, takenWithinState(id))
	}
}

func takenWithinState(id privatedns.CollectionID) engine.Notice {
	return engine.Notice{
		Summary: "Two resources of this state would share all their record sets",
		Detail: fmt.Sprintf("One would take over all that another holds in zone %s, and that one stays: `terraform state list -id='%s'` names it. "+
			"Rename it with a moved block if its whole file moves. If only some lines do, import nothing, and run without %s.", id.Zone, id.ImportID(), adapter.ResumeVariable),
	}
}

const wayToHandOver = "If the resource was renamed, add a moved block. Otherwise, to hand them over without a gap, " +
	`set if_exists = "adopt" on the one that takes them, and drop the other with a removed block that has destroy = false. ` +
	"If the other is a zone file that stays, first apply the one that takes them alone, with -target."

func handOverWithGap(zone privatedns.ZoneID, keys string) engine.Notice {
	return engine.Notice{
		Summary: "Record sets may be deleted and created again",
		Detail: fmt.Sprintf("One resource of this plan deletes record sets that another takes, and Terraform runs the two in either order. "+
			"In zone %s, they include:%s\n%s", zone, keys, wayToHandOver),
	}
}

func renamed(zone privatedns.ZoneID, what string) engine.Notice {
	return engine.Notice{
		Summary: "Record sets are deleted by one resource and created by another", Refusal: true,
		Detail: fmt.Sprintf("Terraform runs the two in either order, so they could end up deleted. In zone %s: %s\n%s", zone, what, wayToHandOver),
	}
}

// declare fails the plan if another resource of the state has one of the record sets too.
func (r *records) declare(plan recordsModel, held []string, diags *diag.Diagnostics) {
	policy, _ := r.Policy(&plan.Lifecycle)
	isHeld := make(map[string]bool, len(held))
	for _, key := range held {
		isHeld[key] = true
	}
	byConflict := map[ledger.Conflict][]string{}
	for key := range plan.RecordSets.Elements() {
		if !isHeld[key] && policy.IfExists == engine.IfExistsUse {
			continue
		}
		name, kind, _ := strings.Cut(key, "/")
		action := ledger.Create
		if isHeld[key] {
			action = ledger.Keep
		} else if policy.IfExists == engine.IfExistsAdopt {
			action = ledger.Adopt
		}
		conflict := r.Declare(plan.ZoneID.ValueString()+"/"+kind+"/"+name, action)
		byConflict[conflict] = append(byConflict[conflict], key)
	}
	zone, _ := zoneOf(plan.ZoneID)
	r.reportHandOvers(zone, byConflict, diags)
	shared := slices.Concat(byConflict[ledger.Held], byConflict[ledger.HeldTwice], byConflict[ledger.CreatedTwice])
	lost := byConflict[ledger.DeletedWhileHeld]
	if slices.Sort(shared); len(shared) > 0 {
		r.FailPlan(diags, engine.Notice{
			Summary: "Record sets are in two resources of this state",
			Detail: fmt.Sprintf("Another resource has these too, in zone %s:%s\nList each record set once. To move one here from a resource of its own, "+
				"replace that with a removed block that has destroy = false.", zone, privatedns.Bullets(shared)),
		})
	}
	if slices.Sort(lost); len(lost) > 0 {
		r.FailPlan(diags, engine.Notice{
			Summary: "Record sets would be deleted while this resource keeps them",
			Detail: fmt.Sprintf("This plan destroys the resources that these came from, in zone %s:%s\nDrop those with removed blocks that have destroy = false.",
				zone, privatedns.Bullets(lost)),
		})
	}
}

func (r *records) reportHandOvers(zone privatedns.ZoneID, byConflict map[ledger.Conflict][]string, diags *diag.Diagnostics) {
	bullets := func(conflict ledger.Conflict) string {
		return privatedns.Bullets(slices.Sorted(slices.Values(byConflict[conflict])))
	}
	if len(byConflict[ledger.Readopted]) > 0 {
		r.Warn(diags, handOverWithGap(zone, bullets(ledger.Readopted)))
	}
	if len(byConflict[ledger.Renamed]) > 0 {
		r.Foresee(diags, renamed(zone, bullets(ledger.Renamed)))
	}
	if len(byConflict[ledger.InTheWay]) > 0 {
		r.FailPlan(diags, engine.Notice{
			Summary: "Record sets are in the way of another",
			Detail: fmt.Sprintf("A new resource cannot be created while these exist, in zone %s:%s\nDelete them in an earlier apply.",
				zone, bullets(ledger.InTheWay)),
		})
	}
}

// declarePlan declares what only a look at the zone can tell.
func (r *records) declarePlan(request privatedns.CollectionRequest, plan *privatedns.CollectionPlan, diags *diag.Diagnostics) {
	if request.ID.Name == "" && plan.TakesOver() {
		action := ledger.Create
		if request.Policy.IfExists == engine.IfExistsAdopt {
			action = ledger.Adopt
		}
		r.reportWhole(plan.ID, r.DeclareWhole(plan.ID.ImportID(), action), diags)
	}
	byConflict := map[ledger.Conflict][]string{}
	for action, ids := range map[ledger.Action][]privatedns.RecordSetID{ledger.Delete: plan.Deletes(), ledger.Detach: plan.Releases()} {
		for _, id := range ids {
			conflict := r.Declare(id.ImportID(), action)
			byConflict[conflict] = append(byConflict[conflict], id.Key())
		}
	}
	r.reportHandOvers(plan.ID.Zone, byConflict, diags)
	kept, used := byConflict[ledger.DeletedWhileHeld], byConflict[ledger.DeletedWhileUsed]
	if len(kept) > 0 {
		r.FailPlan(diags, engine.Notice{
			Summary: "Record sets would be deleted while another resource keeps them",
			Detail: fmt.Sprintf("Another resource of this state has these too, in zone %s:%s\nTo hand them over, first apply that one alone, with -target.",
				plan.ID.Zone, privatedns.Bullets(kept)),
		})
	}
	if len(used) > 0 {
		r.Warn(diags, engine.Notice{
			Summary: "Record sets will be deleted while another resource uses them",
			Detail: fmt.Sprintf("This plan deletes these, in zone %s:%s\n"+`To keep them, list them in the file, or set if_exists = "adopt" on the resource that uses them.`,
				plan.ID.Zone, privatedns.Bullets(used)),
		})
	}
}

// replacesTainted reports whether a create has met its old self, whose destroy Terraform does not ask about. The
// plan is then to be made again.
func (r *records) replacesTainted(plan *privatedns.CollectionPlan) (found bool) {
	if plan.Intent != engine.IntentCreate || plan.Refusal() == nil {
		return false
	}
	ids := plan.Neighbours()
	if plan.TakesOver() {
		ids = []privatedns.CollectionID{plan.ID}
	}
	for _, id := range ids {
		if r.MayBeTainted(id.ImportID()) {
			r.family.service.NoteLeft(id, slices.Collect(maps.Keys(plan.Want)))
			found = true
		}
	}
	return found
}
