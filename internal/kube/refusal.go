package kube

import (
	"errors"
	"fmt"
	"slices"

	"terraform-provider-reconcile/internal/engine"
)

// refusal is a write that a driver will not make. Its text says why, and what to do.
type refusal string

func (r refusal) Error() string { return string(r) }

// Refuse returns the error of a check that has found a reason not to write.
func Refuse(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

// Unsettled reports whether a plan does not know an argument yet, labels and annotations aside.
func Unsettled(decision engine.Decision) bool {
	return slices.ContainsFunc(decision.Unknown, func(name string) bool { return name != Labels.Field && name != Annotations.Field })
}

// Foresee turns what a check has returned during a plan into advice. Any other error is a failure to check.
func Foresee(summary string, err error) ([]engine.Notice, error) {
	if refused, ok := errors.AsType[refusal](err); ok {
		return []engine.Notice{{Summary: summary, Detail: "The apply will be refused: " + string(refused) + ".", Refusal: true}}, nil
	}
	return nil, err
}
