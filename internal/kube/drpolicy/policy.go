package drpolicy

import (
	"errors"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
)

// Policy is a live policy.
type Policy struct {
	Content Content
	Object  *kube.Object

	summary   ramen.Policy
	validated *kube.Condition
	// near is set for a policy that this run has made, and awaitsVerdict while Ramen's Validated may yet be taken back.
	near          *neighbours
	awaitsVerdict bool
	// gaps is what the clusters' roles lack, where they were looked at.
	gaps []diff.Change
}

func decode(object *kube.Object) (Policy, error) {
	decoded, specErr := kube.Decode[struct {
		Spec Content `json:"spec"`
	}](object)
	validated, statusErr := kube.CurrentCondition(object, "Validated")
	summary, summaryErr := kube.Decode[ramen.Policy](object)
	return Policy{Content: decoded.Spec, Object: object, summary: summary, validated: validated}, errors.Join(specErr, statusErr, summaryErr)
}

// Roles says who looks after the policy's cluster roles at present.
func (p Policy) Roles() Roles {
	if slices.Contains(p.Object.GetFinalizers(), Finalizer) {
		return RolesByProvider
	}
	return RolesByOperator
}

func (p Policy) acquiring() bool {
	_, found := p.Object.GetAnnotations()[acquiringAnnotation]
	return found
}

// observed returns the policy as the engine sees it. Where the provider keeps the roles, there need be no
// operator, so the policy is ready until one says otherwise.
func (p Policy) observed(roles Roles) *engine.Object[Policy] {
	found := &engine.Object[Policy]{Observation: kube.Observation(p.Object.GetName(), p.Object), Live: p}
	switch conflicts := p.near.certain(); {
	case found.Phase == engine.Terminating:
	case p.validated != nil && !p.validated.True():
		found.Phase, found.Status = engine.Pending, p.validated.String()
		found.Warnings = []engine.Notice{{
			Summary: "Ramen has not validated DR policy " + found.ID,
			Detail:  "No application can be protected or failed over under it. " + found.Status + ".",
		}}
	case len(conflicts) > 0:
		found.Phase, found.Status = engine.Pending, "it conflicts with "+strings.Join(conflicts, "; ")
	case p.awaitsVerdict:
		found.Phase, found.Status = engine.Pending, "Ramen has not compared it with the other policies on its clusters yet"
	case p.validated != nil:
		found.Status = p.validated.String()
	case roles == RolesByOperator:
		found.Phase, found.Status = engine.Pending, "the Ramen hub operator has not validated it yet"
	}
	return found
}

func decodeAll(objects []*kube.Object, err error) ([]Policy, error) {
	all := make([]Policy, len(objects))
	for i := 0; i < len(objects) && err == nil; i++ {
		all[i], err = decode(objects[i])
	}
	return all, err
}
