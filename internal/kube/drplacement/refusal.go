package drplacement

import (
	"errors"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
)

// The causes that several refusals have, as the ends of their summaries.
const (
	clusterDown   = "needs a cluster that does not answer"
	clusterUnseen = "needs a cluster that is hidden from the provider"
	fenceInTheWay = "cannot move until a fence changes"
	stillMoving   = "is still moving"
	inDrill       = "is in a drill"
	unfitForDrill = "is not ready for a drill"
	drillWithMove = "cannot start a drill and move at once"
	unusable      = "cannot use its Placement"
	moved         = "cannot be replaced and moved at once"
	withoutData   = "would start without its data"
	lost          = "would lose its Placement"
)

// summary names the application, since Terraform shows only one of the warnings that share a summary.
func summary(application, predicate string) string {
	return "Application " + application + " " + predicate
}

func (s Spec) refuse(predicate, cause string, args ...any) error {
	return engine.Refuse(summary(s.ImportID(), predicate), cause, args...)
}

func (c Control) refuse(predicate, cause string, args ...any) error {
	return engine.Refuse(summary(c.ID(), predicate), cause, args...)
}

// absentError is the refusal of a control that names something which does not exist.
type absentError struct{ error }

func (e absentError) Unwrap() error { return e.error }

func isAbsent(err error) bool { return errors.As(err, new(absentError)) }

const needsMissing = "needs an object that is missing"

func (s Spec) absent(what, advice string) error {
	return kube.NotYet(absentError{s.refuse(needsMissing, "%s does not exist: %s", what, advice)})
}
