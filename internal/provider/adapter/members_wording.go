package adapter

import (
	"fmt"
	"strings"

	"terraform-provider-reconcile/internal/engine"
)

const wayHandOver = "To hand a record set from a zone file that stays to another resource, first apply the one that takes it alone, with -target."

// memberGroup is the members that have one decision, with all their changes.
type memberGroup struct {
	words    wording
	decision engine.Decision
	keys     []string
}

// groups lets a collection's members be spoken of as single objects are.
func (w wording) groups(members []engine.MemberDecision) []*memberGroup {
	var groups []*memberGroup
	byDecision := map[string]*memberGroup{}
	for _, member := range members {
		d := member.Decision
		same := fmt.Sprint(d.Action, d.Reason, d.Ownership, d.Owner, d.Notice)
		group := byDecision[same]
		if group == nil {
			group = &memberGroup{words: w, decision: d}
			group.decision.Changes = nil
			byDecision[same], groups = group, append(groups, group)
		}
		group.keys, group.decision.Changes = append(group.keys, member.Key), append(group.decision.Changes, d.Changes...)
	}
	for _, group := range groups {
		named := min(len(group.keys), longestList)
		name := strings.Join(group.keys[:named], ", ") + andMore(len(group.keys)-named)
		if len(group.keys) > 1 {
			name = "Each of " + name
		}
		group.words.noun, group.words.name = w.memberNoun, name+" in "+w.parent[strings.LastIndex(w.parent, "/")+1:]
		// A name in the members' own ID would import only what is that collection's already.
		group.words.importID = w.parent
	}
	return groups[:min(len(groups), longestList)]
}

func andMore(count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf(" and %d more", count)
}

// memberRefusals words the refusal of each member in one notice.
func (w wording) memberRefusals(intent engine.Intent, members []engine.MemberDecision) (notice engine.Notice) {
	for _, group := range w.groups(members) {
		if group.decision.Action != engine.ActionRefuse {
			continue
		}
		if next := group.words.refusalNotice(intent, &engine.RefusedError{Decision: group.decision}); notice.Summary == "" {
			notice = next
		} else {
			notice = adding(notice, "\n"+next.Detail)
		}
	}
	return notice
}

func (w wording) overLimit(argument string, deletes int, limit int64) engine.Notice {
	return w.notice("would delete too much in its replacement", "Replacing %s deletes %d %ss before it creates any, and %s allows %d. "+
		"Plan without -replace, after `terraform untaint` if it is tainted, or set %[4]s = %[2]d.", w.name, deletes, w.memberNoun, argument, limit)
}
