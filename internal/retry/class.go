// Package retry says which errors are worth another try and when, and whether a host is there.
// Its [Loop] is the only layer of the provider that repeats anything.
package retry

import (
	"errors"
	"time"
)

// Class says what a [Loop] does about an error.
type Class int

const (
	// ClassTerminal errors end the operation at once. An error that nobody classed is terminal.
	ClassTerminal Class = iota
	// ClassTransient errors are retried until the timeout.
	ClassTransient
	// ClassConflict errors are writes that lost a race, and so had no effect. They are retried until the timeout.
	ClassConflict
	// ClassBlocked errors are retried for as long as this run may be deleting what is in the way.
	ClassBlocked
	// ClassLagging errors are retried for a set time, and then believed.
	ClassLagging
)

type classedError struct {
	error
	class Class
	// after is the pause that the server asked for, and limit how long a lagging error is doubted.
	after, limit time.Duration
}

func (e *classedError) Unwrap() error { return e.error }

// Transient marks an error that time may cure.
func Transient(err error) error { return TransientAfter(err, 0) }

// TransientAfter marks a transient error whose server asked for a pause.
func TransientAfter(err error, retryAfter time.Duration) error {
	return &classedError{error: err, class: ClassTransient, after: retryAfter}
}

// Conflict marks a write that was refused because the object is not as it was observed.
func Conflict(err error) error { return &classedError{error: err, class: ClassConflict} }

// Blocked marks an error that the delete of another object would end.
func Blocked(err error) error { return &classedError{error: err, class: ClassBlocked} }

// Lagging marks an answer that may trail a write made elsewhere by up to limit.
func Lagging(err error, limit time.Duration) error {
	return &classedError{error: err, class: ClassLagging, limit: limit}
}

// Classify returns an error's outermost class, and the pause that its server asked for.
func Classify(err error) (Class, time.Duration) {
	classed := classOf(err)
	return classed.class, classed.after
}

func classOf(err error) classedError {
	if classed, ok := errors.AsType[*classedError](err); ok {
		return *classed
	}
	return classedError{}
}
