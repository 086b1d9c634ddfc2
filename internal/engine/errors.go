package engine

import (
	"errors"
	"fmt"
	"slices"
)

// ErrSettingsUnknown is what a connection returns while its settings wait on another resource.
var ErrSettingsUnknown = errors.New("the provider's settings are not known until apply")

// RefusedError is an action that the lifecycle forbids.
type RefusedError struct {
	Decision Decision
	Object   *Observation
	// IDs are the candidates for a name that is ambiguous.
	IDs []string
}

func (e *RefusedError) Error() string { return explain(e.Decision.Reason, e.Object) }

func explain(reason Reason, object *Observation) string {
	if object == nil || object.Status == "" {
		return string(reason)
	}
	return string(reason) + ": " + object.Status
}

// Ambiguous is the error for a name that several objects have.
func Ambiguous(ids []string) error {
	return &RefusedError{Decision: Decision{Action: ActionRefuse, Reason: ReasonAmbiguous}, IDs: slices.Sorted(slices.Values(ids))}
}

// IsRefusal returns the refusal within an error, if there is one.
func IsRefusal(err error) (*RefusedError, bool) { return errors.AsType[*RefusedError](err) }

// ScopeError is an object that is missing, or not held, somewhere other than where state recorded it.
type ScopeError struct{ Recorded, Connected string }

func (e *ScopeError) Error() string {
	return fmt.Sprintf("state recorded it in %s, and the provider is connected to %s", e.Recorded, e.Connected)
}
