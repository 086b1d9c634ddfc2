package drpolicy

import (
	"errors"
	"slices"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
)

// Policy is a live policy.
type Policy struct {
	Content Content
	Object  *kube.Object

	validated *kube.Condition
	// gaps is what the clusters' roles lack, where they were looked at.
	gaps []engine.Change
}

func decode(object *kube.Object) (Policy, error) {
	decoded, specErr := kube.Decode[struct {
		Spec Content `json:"spec"`
	}](object)
	validated, statusErr := kube.CurrentCondition(object, "Validated")
	return Policy{Content: decoded.Spec, Object: object, validated: validated}, errors.Join(specErr, statusErr)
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

// observed returns the policy as the engine sees it. Only where the roles are left to the operator does
// being ready depend on the operator.
func (p Policy) observed(roles Roles) *engine.Object[Policy] {
	observation := kube.Observation(p.Object.GetName(), p.Object)
	if observation.Phase != engine.Terminating {
		if p.validated != nil {
			observation.Status = p.validated.String()
		} else if roles == RolesByOperator {
			observation.Status = "the Ramen hub operator has not validated it yet"
		}
		if roles == RolesByOperator && !p.validated.True() {
			observation.Phase = engine.Pending
		}
	}
	return &engine.Object[Policy]{Observation: observation, Live: p}
}

func decodeAll(objects []*kube.Object, err error) ([]Policy, error) {
	all := make([]Policy, len(objects))
	for i := 0; i < len(objects) && err == nil; i++ {
		all[i], err = decode(objects[i])
	}
	return all, err
}
