package engine

import (
	"errors"
	"fmt"
)

// ErrSettingsUnknown is what a connection returns while its settings wait on another resource.
var ErrSettingsUnknown = errors.New("the provider's settings are not known until apply")

// RefusedError is an action that the lifecycle forbids.
type RefusedError struct {
	Decision Decision
	// IDs holds the object's ID, or each candidate's when the name is ambiguous.
	IDs []string
}

func (e *RefusedError) Error() string {
	return "refused: " + string(e.Decision.Reason)
}

// ScopeError is an object that is missing, or not held, somewhere other than where state recorded it.
type ScopeError struct {
	Recorded, Connected string
}

func (e *ScopeError) Error() string {
	return fmt.Sprintf("state recorded it in %s, and the provider is connected to %s", e.Recorded, e.Connected)
}
