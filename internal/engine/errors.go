package engine

import (
	"errors"
	"fmt"
	"time"
)

// Class says what the engine does about an error.
type Class int

const (
	// ClassTerminal errors end the operation at once. An error that nobody classed is terminal.
	ClassTerminal Class = iota
	// ClassTransient errors are retried until the timeout.
	ClassTransient
	// ClassStale errors are lost races: the engine observes again and decides again.
	ClassStale
	// ClassContended errors are retried for a short while, and while this run may be deleting what is in the way.
	ClassContended
)

type classedError struct {
	error
	class Class
	after time.Duration
}

func (e *classedError) Unwrap() error { return e.error }

// Transient marks an error that time may cure.
func Transient(err error) error { return TransientAfter(err, 0) }

// TransientAfter marks a transient error whose server asked for a pause.
func TransientAfter(err error, retryAfter time.Duration) error {
	return &classedError{error: err, class: ClassTransient, after: retryAfter}
}

// Stale marks a write that was refused because the object is not as it was observed.
func Stale(err error) error { return &classedError{error: err, class: ClassStale} }

// Contended marks a conflict with another object that this run may be about to delete.
func Contended(err error) error { return &classedError{error: err, class: ClassContended} }

// Classify returns an error's outermost class, and the pause that its server asked for.
func Classify(err error) (Class, time.Duration) {
	if classed, ok := errors.AsType[*classedError](err); ok {
		return classed.class, classed.after
	}
	return ClassTerminal, 0
}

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

// UnfinishedError is an operation that ran out of time or was interrupted.
type UnfinishedError struct {
	// Ended is the context's error.
	Ended error
	// Last is what the operation was waiting for or retrying, or nil.
	Last error
}

func (e *UnfinishedError) Error() string {
	if e.Last == nil {
		return e.Ended.Error()
	}
	return fmt.Sprintf("%v: %v", e.Ended, e.Last)
}

func (e *UnfinishedError) Unwrap() error { return e.Ended }

// ScopeError is an object that is missing, or not held, somewhere other than where state recorded it.
type ScopeError struct {
	Recorded, Connected string
}

func (e *ScopeError) Error() string {
	return fmt.Sprintf("state recorded it in %s, and the provider is connected to %s", e.Recorded, e.Connected)
}
