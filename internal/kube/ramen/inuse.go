package ramen

import (
	"fmt"
	"slices"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/mark"
)

// InUse words the planned delete of an object that others, with the given labels, still name. The refusal is
// certain unless all are our owner's, which the rest of the plan may point at something else.
func InUse(noun, name string, decision engine.Decision, users []map[string]string, why error) engine.Notice {
	anothers := slices.ContainsFunc(users, func(labels map[string]string) bool {
		marker, _ := mark.Parse(labels[mark.OwnerKey])
		return marker.Owner != decision.Owner
	})
	if anothers || decision.ReplacedBy == name {
		return engine.Notice{Summary: fmt.Sprintf("%s %s is in use", noun, name), Detail: fmt.Sprintf("It cannot be deleted: %v.", why), Refusal: true}
	}
	return engine.Notice{
		Summary: fmt.Sprintf("%s %s may still be in use", noun, name),
		Detail:  fmt.Sprintf("Unless this plan also replaces or destroys what uses it, the apply will be refused: %v.", why),
	}
}
