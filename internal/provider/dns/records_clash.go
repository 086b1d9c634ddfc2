package dns

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/provider/adapter"
)

// Terraform plans a state's resources in no set order, so each declares what it does, and the second reports a clash.

// declareWhole is for a resource in state.
func (r *records) declareWhole(state recordsModel, destroying bool, diags *diag.Diagnostics) {
	// An import of a zone has no collection yet.
	if id, _ := privatedns.ParseCollectionID(state.ID.ValueString()); id.Name != "" {
		if others := r.PlansWhole(id.ImportID(), destroying); !destroying && (others.Keep || others.Create) {
			r.FailPlan(diags, takenWithinState(id))
		}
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

func handOverWithGap(zone privatedns.ZoneID, keys []string) engine.Notice {
	return engine.Notice{
		Summary: "Record sets may be deleted and created again",
		Detail: fmt.Sprintf("One resource of this plan deletes record sets that another takes, and Terraform runs the two in either order. "+
			"In zone %s, they include:%s\n%s", zone, privatedns.Bullets(keys), wayToHandOver),
	}
}

// awaitsDelete foretells a refusal if the file lists what is in its way, since that can be taken over instead.
func awaitsDelete(plan *privatedns.CollectionPlan, inTheWay []privatedns.RecordSetID) engine.Notice {
	notice := engine.Notice{Summary: "Record sets wait for another resource's delete"}
	keys := make([]string, len(inTheWay))
	for i, id := range inTheWay {
		keys[i] = id.Key()
		_, listed := plan.Want[id.Key()]
		notice.Refusal = notice.Refusal || listed
	}
	notice.Detail = fmt.Sprintf("Another resource of this plan deletes these, in zone %s:%s\nUnless Terraform starts that in time, "+
		"this resource is refused, and the names are missing until the next apply.", plan.ID.Zone, privatedns.Bullets(keys))
	if notice.Refusal {
		notice.Detail += " " + wayToHandOver
	}
	return notice
}

// declare fails the plan if another resource of the state has one of the record sets too.
func (r *records) declare(plan recordsModel, held []string, diags *diag.Diagnostics) {
	policy, _ := r.Policy(&plan.Lifecycle)
	isHeld := make(map[string]bool, len(held))
	for _, key := range held {
		isHeld[key] = true
	}
	var shared, lost, moving []string
	for key := range plan.RecordSets.Elements() {
		if !isHeld[key] && policy.IfExists == engine.IfExistsUse {
			continue
		}
		name, kind, _ := strings.Cut(key, "/")
		switch others := r.Keeps(plan.ZoneID.ValueString()+"/"+kind+"/"+name, !isHeld[key]); {
		case others.Keep || others.Create:
			shared = append(shared, key)
		case others.Delete && isHeld[key]:
			lost = append(lost, key)
		case others.Delete:
			moving = append(moving, key)
		}
	}
	zone, _ := zoneOf(plan.ZoneID)
	if slices.Sort(moving); len(moving) > 0 {
		r.Warn(diags, handOverWithGap(zone, moving))
	}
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

// declarePlan declares what only a look at the zone can tell.
func (r *records) declarePlan(request privatedns.CollectionRequest, plan *privatedns.CollectionPlan, diags *diag.Diagnostics) {
	if request.ID.Name == "" && plan.TakesOver() && r.TakesWhole(plan.ID.ImportID()).Keep {
		r.FailPlan(diags, takenWithinState(plan.ID))
	}
	var kept, used, moving []string
	for _, id := range plan.Deletes() {
		switch others := r.Deletes(id.ImportID()); {
		case others.Keep:
			kept = append(kept, id.Key())
		case others.Use:
			used = append(used, id.Key())
		case others.Create:
			moving = append(moving, id.Key())
		}
	}
	if len(moving) > 0 {
		r.Warn(diags, handOverWithGap(plan.ID.Zone, moving))
	}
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
func (r *records) replacesTainted(ctx context.Context, plan *privatedns.CollectionPlan) (found bool) {
	if plan.Intent != engine.IntentCreate || plan.Refusal() == nil {
		return false
	}
	ids := plan.Neighbours()
	if plan.TakesOver() {
		ids = []privatedns.CollectionID{plan.ID}
	}
	for _, id := range ids {
		if r.IsTainted(ctx, id.ImportID()) {
			r.family.service.NoteLeft(id, slices.Collect(maps.Keys(plan.Want)))
			found = true
		}
	}
	return found
}
