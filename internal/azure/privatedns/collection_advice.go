package privatedns

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/mark"
)

// conflict is a record set that keeps a plan from being carried out.
type conflict struct {
	line, way string
}

func (c conflict) String() string { return c.line }

func whose(ownership engine.Ownership, owner string) string {
	switch ownership {
	case engine.Unmarked:
		return "not marked as anyone's"
	case engine.SameOwner:
		return fmt.Sprintf("marked for %q, but not by this resource", owner)
	case engine.Held:
		return "this resource's"
	default:
		return fmt.Sprintf("owned by %q", owner)
	}
}

func (p *CollectionPlan) conflictOf(m *member) conflict {
	d := m.Decision
	c := conflict{line: m.Request.Spec.Key() + " is " + whose(d.Ownership, d.Owner)}
	const use = `if_exists = "use" to leave it as it is`
	switch {
	case d.Paused():
		c.line, c.way = m.Request.Spec.Key()+" carries "+mark.PauseKey, "For what is paused, remove that mark."
	case p.Imported && d.Ownership <= engine.SameOwner:
		c.way = `The import did not find these as they are now. If the plan is older than they are, plan again. To take them over, set if_exists = "adopt".`
	case d.Ownership == engine.Unmarked:
		c.way = `For what is nobody's, set if_exists = "adopt" to take it over, or ` + use + "."
		if p.Intent == engine.IntentCreate {
			c.way += " To see the differences in the plan first, import the zone as a new resource:\n\n" + importCollection(CollectionID{Zone: p.ID.Zone})
		} else {
			c.way += " If it was this resource's, someone has rewritten it without its marker: take it out of the file to leave it to them."
		}
	case d.Ownership == engine.SameOwner:
		c.way = `For what is this owner's, add a moved block if the resource was renamed, run with RECONCILE_RESUME=true if a run that died left it, ` +
			`or set if_exists = "adopt" to take it from another resource.`
	case d.Ownership == engine.PreviousOwner:
		c.way = `For what is a previous owner's, set if_exists = "adopt".`
	default:
		c.way = "For what is another owner's, take it out of the file, or set " + use + `. To take it over, add the owner to previous_owners and set if_exists = "adopt".`
	}
	return c
}

func importCollection(id CollectionID) string {
	return fmt.Sprintf("  import {\n    to = reconcile_private_dns_records.<name>\n    id = %q\n  }\n", id.ImportID())
}

func (p *CollectionPlan) conflicts() []conflict {
	var found []conflict
	leaving := map[string]bool{}
	for _, m := range p.removed {
		leaving[m.Request.Spec.Key()] = true
	}
	for _, m := range slices.Concat(p.wanted, p.removed) {
		if m.Decision.Action == engine.ActionRefuse {
			found = append(found, p.conflictOf(m))
		}
		if m.Decision.Action != engine.ActionCreate {
			continue
		}
		for _, key := range rivalKeys(m.Request.Spec.RecordSetID) {
			if rival := p.sets[key]; rival != nil && !leaving[key] {
				ownership, owner := p.owners().OwnershipOf(&rival.Observation, p.ID.Name)
				found = append(found, conflict{
					line: fmt.Sprintf("%s cannot share its name with %s, which is %s", m.Request.Spec.Key(), key, whose(ownership, owner)),
					way:  "A CNAME cannot share its name with another type: have what is in the way deleted, in an earlier apply if it is in this state, or use another name.",
				})
			}
		}
	}
	return found
}

// reasonConflict is for every refusal that has a notice of its own, but that of too many deletes.
const reasonConflict engine.Reason = "the zone holds what conflicts with the configuration"

// ReasonTooManyDeletes is the refusal of a plan that passes max_deletes.
const ReasonTooManyDeletes engine.Reason = "too many record sets would be deleted"

// Refusal returns why the plan cannot be carried out, or nil.
func (p *CollectionPlan) Refusal() *engine.RefusedError {
	refuse := func(reason engine.Reason, summary, format string, args ...any) *engine.RefusedError {
		return &engine.RefusedError{Decision: engine.Decision{
			Action: engine.ActionRefuse, Reason: reason, Notice: &engine.Notice{Summary: summary, Detail: strings.TrimSpace(fmt.Sprintf(format, args...))},
		}}
	}
	counts, conflicts, zone := p.tally(), p.conflicts(), p.ID.Zone
	switch limit, of := p.deleteLimit(); {
	case p.lost != nil && len(conflicts)+p.Writes() > 0:
		return refuse(reasonConflict, "Record sets are held by another resource",
			"What this resource held in zone %s is now marked for %s.\n"+`You can set if_exists = "use" to leave it as it is, or drop this resource `+
				`with a removed block that has destroy = false. To take it back, set if_exists = "adopt", with any other owner in previous_owners.`, zone, p.lost.holder)
	case counts[2] > limit && p.Intent != engine.IntentDestroy:
		return refuse(ReasonTooManyDeletes, "Too many record sets would be deleted",
			"This would delete %d of %d record sets in zone %s, and max_deletes allows %d. Check that the zone file is whole. If it is, set max_deletes = %d.",
			counts[2], of, zone, limit, counts[2])
	case len(conflicts) > 0:
		var ways []string
		for _, c := range conflicts {
			if !slices.Contains(ways, c.way) {
				ways = append(ways, c.way)
			}
		}
		return refuse(reasonConflict, "Record sets conflict with what is in the zone", "In zone %s:%s\n%s", zone, Bullets(conflicts), strings.Join(ways, "\n"))
	case p.Unlisted == UnlistedDelete && p.otherDeleter != "" && p.Intent != engine.IntentDestroy && !p.Policy.Paused:
		return refuse(reasonConflict, "Another resource deletes the zone's unlisted record sets",
			`Only one resource can have unlisted = "delete" in zone %s, and %s has. Set "report" or "keep" on one of them. `+
				"If this is the other under a new name, add a moved block. If the other is in no state any more, go on with it here:\n\n%s",
			zone, p.collections[p.otherDeleter].holder, importCollection(CollectionID{zone, p.otherDeleter}))
	case len(p.sets)+counts[0]-counts[2] >= MaxRecordSets:
		return refuse(reasonConflict, "The record sets do not fit in the zone",
			"Zone %s would have %d record sets with its SOA, and Azure allows %d. Move some to another zone.", zone, len(p.sets)+counts[0]-counts[2]+1, MaxRecordSets)
	}
	return nil
}

// deleteLimit returns how many record sets an update may delete, and how many the resource has before it.
func (p *CollectionPlan) deleteLimit() (limit, of int) {
	of = len(p.removed)
	for _, m := range p.wanted {
		if m.Object != nil {
			of++
		}
	}
	if p.MaxDeletes != nil {
		return int(*p.MaxDeletes), of
	}
	return max(of*30/100, 10), of
}

// Advice returns what the plan's diff does not say.
func (p *CollectionPlan) Advice() []engine.Notice {
	var notices []engine.Notice
	note := func(summary, detail string, items []string) {
		if len(items) > 0 {
			notices = append(notices, engine.Notice{Summary: summary, Detail: fmt.Sprintf("In zone %s, %s:%s", p.ID.Zone, detail, Bullets(items))})
		}
	}
	var adopted, inherited, overwritten, restored []string
	for _, m := range p.wanted {
		switch key, d := m.Request.Spec.Key(), m.Decision; {
		case d.Reason == engine.ReasonRestore:
			restored = append(restored, key)
		case len(d.Changes) > 0 && (d.Action == engine.ActionAdopt || d.Action == engine.ActionUpdate && p.takenOver != nil):
			overwritten = append(overwritten, changesLine(key, d.Changes))
		case d.Action == engine.ActionAdopt && d.Ownership == engine.Unmarked:
			adopted = append(adopted, key)
		case d.Action == engine.ActionAdopt:
			inherited = append(inherited, key)
		}
	}
	notices = append(notices, p.TakeoverNotice()...)
	note("Record sets will be adopted as they are", "these are right already, and a destroy will delete them once they are this resource's", adopted)
	note("Record sets will be taken from another resource", "these are right already. Whatever resource holds them now must let go without deleting them", inherited)
	note("Record sets will be adopted and overwritten", "the apply takes these over and fixes their differences", overwritten)
	note("Record sets have lost their marker", "the apply writes "+mark.OwnerKey+" back on", restored)
	if p.otherAdopter != "" {
		other := p.collections[p.otherAdopter].holder + " has adopted record sets without marking them"
		note("Unmarked record sets may be another resource's", other+", so the apply marks each of these, and takes any that its file lists too", adopted)
		if p.Unlisted == UnlistedDelete {
			note("Unlisted record sets are not deleted yet", other+". Its next apply marks them, and until then these stay", p.unlisted)
		}
		if len(adopted) > 0 || p.Unlisted == UnlistedDelete && len(p.unlisted) > 0 {
			notices[len(notices)-1].Detail += "\nIf that resource is in no state any more, go on with it:\n\n" + importCollection(CollectionID{p.ID.Zone, p.otherAdopter})
		}
	}
	left, why := p.leftInPlace(), "these stay, since they are not this resource's"
	if slices.ContainsFunc(left, p.isPreviousOwners) {
		why += ". To delete what a previous owner has marked, apply the change of owner first, with those lines still in the file"
	}
	note("Record sets leave the list and are not deleted", why, left)
	note("Unlisted record sets will be deleted", "the apply deletes these, which are not in record_sets", p.deletedBesideTheList())
	return append(notices, p.DeferralNotice()...)
}

// TakeoverNotice says that the resource goes on with another's collection.
func (p *CollectionPlan) TakeoverNotice() []engine.Notice {
	if p.takenOver == nil || p.Intent != engine.IntentCreate {
		return nil
	}
	return []engine.Notice{{
		Summary: "Record sets are taken over from an earlier run",
		Detail: fmt.Sprintf("Zone %s has record sets that %s holds, and this resource goes on with them. That is expected after an apply that did not finish. "+
			"If another state uses the same owner, give each its own.", p.ID.Zone, p.takenOver.holder),
	}}
}

// DeferralNotice says what is not deleted or overwritten because no plan has shown it.
func (p *CollectionPlan) DeferralNotice() (notices []engine.Notice) {
	if len(p.deferred) > 0 && !p.Policy.Paused {
		notices = append(notices, engine.Notice{
			Summary: "Unlisted record sets are left for the next apply",
			Detail:  fmt.Sprintf("An apply deletes only what its plan's diff shows. The next plan shows the delete of these, in zone %s:%s", p.ID.Zone, Bullets(p.deferred)),
		})
	}
	if len(p.postponed) > 0 {
		notices = append(notices, engine.Notice{
			Summary: "Changed record sets are left for the next apply",
			Detail:  fmt.Sprintf("Someone has changed these since the last refresh, in zone %s. The next plan shows their update:%s", p.ID.Zone, Bullets(p.postponed)),
		})
	}
	if len(p.spared) > 0 {
		notices = append(notices, engine.Notice{
			Summary: "Changed record sets are left in place",
			Detail:  fmt.Sprintf("These have no marker and have changed since the last refresh, so they may be someone else's, in zone %s:%s", p.ID.Zone, Bullets(p.spared)),
		})
	}
	return notices
}

// leftInPlace lists the record sets that leave state and stay in the zone.
func (p *CollectionPlan) leftInPlace() []string {
	decided := map[string]bool{}
	for _, m := range p.removed {
		decided[m.Request.Spec.Key()] = true
	}
	for _, key := range slices.Concat(p.deferred, p.spared) {
		decided[key] = true
	}
	var keys []string
	for key := range p.Applied {
		if _, wanted := p.Want[key]; !wanted && !decided[key] && p.sets[key] != nil && !p.Policy.Paused {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

func (p *CollectionPlan) isPreviousOwners(key string) bool {
	ownership, _ := p.owners().OwnershipOf(&p.sets[key].Observation)
	return ownership == engine.PreviousOwner
}

// deletedBesideTheList lists the deletes that the diff shows only in drift, and those of an earlier run's leftovers.
func (p *CollectionPlan) deletedBesideTheList() []string {
	var keys []string
	for _, m := range p.removed {
		key := m.Request.Spec.Key()
		if _, listed := p.Applied[key]; !listed && m.Decision.Action == engine.ActionDelete {
			keys = append(keys, key)
		}
	}
	return keys
}

// TimeNotice says how long many writes will take, and whether the timeout allows for it.
func TimeNotice(writes int, least, timeout time.Duration, destroying bool) []engine.Notice {
	if least == 0 {
		return nil
	}
	notice := engine.Notice{
		Summary: "Azure's write limit makes this apply slow",
		Detail: fmt.Sprintf("It makes %d writes. Private DNS allows a zone %d creates, updates or deletes a minute, so they take at least %s.",
			writes, azure.RecordWritesPerMinute, strings.TrimSuffix(least.String(), "0s")),
	}
	if destroying {
		notice.Detail += ` If the zone is destroyed too, first apply on_destroy = "keep" here and force_destroy = true on the zone, whose delete then takes them along at once.`
	}
	if timeout <= least {
		notice.Summary = "Azure's write limit makes this apply time out"
		notice.Detail += fmt.Sprintf(" The timeouts block allows %s, and the next apply goes on from there. Without it, the timeout allows for the limit.", timeout)
	}
	return []engine.Notice{notice}
}
