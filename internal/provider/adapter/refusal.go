package adapter

import (
	"fmt"
	"slices"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/mark"
)

// refusal is the wording of an action that the lifecycle forbids.
type refusal engine.Notice

// ahead words the refusal for a plan.
func (r refusal) ahead() engine.Notice {
	return engine.Notice{Summary: r.Summary, Detail: "The apply will be refused. " + r.Detail, Refusal: true}
}

const (
	wayUse      = `set if_exists = "use" to use it without changing it`
	wayAdopt    = `set if_exists = "adopt" to take it over`
	wayUnpause  = "First apply with paused = false, without -replace and after `terraform untaint` if it is tainted"
	wayResume   = "If the last run died and left it, plan and apply again with " + ResumeVariable + "=true"
	wayMoveOver = "If the new resource takes the place of one of this state, add a moved block from the old address to the new, which makes it one replacement."
	wayRemove   = "drop it from state with a removed block that has destroy = false"
)

func (w wording) refusal(intent engine.Intent, err *engine.RefusedError) refusal {
	return refusal(w.refusalNotice(intent, err))
}

func (w wording) refusalNotice(intent engine.Intent, err *engine.RefusedError) engine.Notice {
	decision := err.Decision
	ways := func(ways ...string) string {
		if intent != engine.IntentCreate {
			ways = append(ways, wayRemove)
		}
		return "You can:\n" + bullets(ways)
	}
	if notice := decision.Notice; notice != nil {
		return *notice
	}
	if decision.Members != nil {
		return w.memberRefusals(intent, decision.Members)
	}
	switch decision.Reason {
	case engine.ReasonExists:
		return w.exists(intent, decision, ways)
	case engine.ReasonForeign:
		if decision.Ownership == engine.Malformed {
			return w.notice("has a malformed marker", "%s is %s, so its owner is unknown.\n%s", w.name, w.whose(decision),
				ways(wayUse, "correct or remove its "+mark.OwnerKey+" mark by hand"))
		}
		return w.notice("belongs to another owner", "%s is %s, and this provider's owner is %q.\n%s", w.name, w.whose(decision), w.owner,
			ways(wayUse, w.wayTakeOver(intent, decision.Owner)))
	case engine.ReasonOtherClaim:
		return w.notice("is held by another resource", "%s is %s. Another resource or state with the same owner has taken it.\n%s.\n%s",
			w.name, w.whose(decision), wayResume, ways(wayUse, wayAdopt))
	case engine.ReasonMarkerLost:
		changed := diff.Describe(decision.Changes)
		if len(changed) == 0 {
			changed = []string{"it has changed in what ignore_changes covers"}
		}
		return w.notice("has lost its marker and has changed", "%s may no longer be the object that this resource made:\n%s\n%s",
			w.name, bullets(changed), ways(wayUse, wayAdopt))
	case engine.ReasonImmutable:
		fixed := slices.DeleteFunc(slices.Clone(decision.Changes), func(c diff.Change) bool { return !c.Immutable })
		if decision.Ownership == engine.Held {
			return w.notice("differs in a field that cannot be updated", "%s was not changed:\n%s\nPlan again to see its replacement.",
				w.name, bullets(diff.Describe(fixed)))
		}
		if intent == engine.IntentCreate && decision.Ownership == engine.SameOwner {
			return w.notice("differs in a field that cannot be updated", "%s is there already, and is %s:\n%s\n%s, and with on_destroy = \"delete\", to replace it. "+
				"Or make the configuration match the object.", w.name, w.whose(decision), bullets(diff.Describe(fixed)), wayResume)
		}
		return w.notice("differs in a field that cannot be updated", "An adoption never replaces an object, so %s was not claimed:\n%s\n%s",
			w.name, bullets(diff.Describe(fixed)), ways("make the configuration match the object", wayUse))
	case engine.ReasonPaused, engine.ReasonPauseMark:
		fate := map[engine.Intent]string{engine.IntentCreate: "claimed", engine.IntentKeep: "changed", engine.IntentDestroy: "destroyed"}
		return w.paused(fate[intent], decision.Reason == engine.ReasonPauseMark)
	case engine.ReasonDuplicate:
		return w.notice("is declared twice", "Another resource of this run holds %s. Remove one of the two, or give it another name.", w.name)
	case engine.ReasonAmbiguous:
		return w.notice("name is ambiguous", "%d objects answer to %s:\n%s\nChoose one by its ID, or use another name.",
			len(err.IDs), w.name, bullets(err.IDs))
	case engine.ReasonOwnerChanged:
		return w.notice("has changed owner", "%s is now %s, which the plan did not show, so it was left alone. Plan again.", w.name, w.whose(decision))
	case engine.ReasonUnplanned:
		return w.notice("has changed since the plan", "The plan did not show these changes to %s, so nothing was written:\n%s\nPlan again.",
			w.name, bullets(diff.Describe(decision.Changes)))
	case engine.ReasonVanished:
		return w.notice("has been deleted", "%s was deleted after the plan was made. Plan again to create it.", w.name)
	default:
		return w.couldNot(map[engine.Intent]operation{engine.IntentCreate: creating, engine.IntentKeep: updating, engine.IntentDestroy: destroying}[intent], err)
	}
}

func (w wording) exists(intent engine.Intent, decision engine.Decision, offer func(...string) string) engine.Notice {
	detail := fmt.Sprintf("%s is there already, and is %s.", w.name, w.whose(decision))
	ours := decision.Ownership == engine.SameOwner
	if ours && len(decision.Changes) > 0 {
		detail += " Taking it would overwrite or add:\n" + bullets(diff.Describe(decision.Changes))
	}
	var ways []string
	if ours && intent == engine.IntentCreate {
		ways = []string{
			"if this resource was renamed, add a moved block from the old address to the new",
			"if the last run died and left the object, plan and apply again with " + ResumeVariable + "=true",
			"if this configuration is a copy of another, give it an owner and names of its own",
			"if this resource is being replaced, plan with a refresh, and remove create_before_destroy or give the new object another name",
		}
	}
	if ways = append(ways, wayUse, wayAdopt); intent == engine.IntentCreate {
		ways = append(ways, "import it as a new resource, and see the differences in the plan before anything is written:\n\n"+w.importBlock())
	}
	return w.notice("already exists", "%s\n%s", detail, offer(ways...))
}

func (w wording) wayTakeOver(intent engine.Intent, owner string) string {
	if intent == engine.IntentCreate {
		return fmt.Sprintf(`add %q to previous_owners, and import it or set if_exists = "adopt", to take it over`, owner)
	}
	return fmt.Sprintf("add %q to previous_owners to take it over", owner)
}

func (w wording) paused(fate string, byMark bool) engine.Notice {
	if byMark {
		return w.notice("is paused by a mark on it", "%s carries %s, so it cannot be %s. Remove that mark first.", w.name, mark.PauseKey, fate)
	}
	return w.notice("is paused", "%s cannot be %s while it is paused. %s. Or %s.", w.name, fate, wayUnpause, wayRemove)
}

func (w wording) detachedInTheWay() engine.Notice {
	return w.notice("would be in the way of its replacement",
		`With on_destroy = "detach", replacing this resource leaves %s in place, where a new object of that name cannot be made. `+
			`Apply on_destroy = "delete" first, or %s again.`, w.name, wayAdopt)
}

func (w wording) importMismatch(attribute string) engine.Notice {
	return w.notice("differs in a field that cannot be updated",
		"The configuration's %s is not that of %s, and an adoption never replaces an object. "+
			"Check the import ID, or make the configuration match the object and change it after the adoption.", attribute, w.name)
}
