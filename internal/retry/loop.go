package retry

import (
	"context"
	"errors"
	"fmt"
	"time"
)

// ErrAgain ends an attempt that got somewhere, so that the next one starts without a pause.
var ErrAgain = errors.New("again")

// Func runs an attempt in a [Loop]. It is how a driver gets one for each page of a listing.
type Func func(attempt func(context.Context) error) error

// Loop repeats the attempts of one operation. Its zero value is ready for use.
type Loop struct {
	// Deletes, which is optional, are the run's deletes, which a blocked attempt waits for.
	Deletes *Deletes
	// Deleting says that this operation is one of them.
	Deleting bool
	// OnPause, which is optional, is told why the loop is about to pause.
	OnPause func(ctx context.Context, cause error)

	backoff backoff
	last    error
	// class is that of the last attempts, the first of which ended at since.
	class Class
	since time.Time
}

// Run repeats attempt until it succeeds, fails for good or ctx ends.
func (l *Loop) Run(ctx context.Context, attempt func(context.Context) error) error {
	if l.Deleting {
		l.Deletes.begin()
		defer l.Deletes.finish()
	}
	defer l.enter(ClassTerminal)
	for {
		err := attempt(ctx)
		classed := classOf(err)
		l.enter(classed.class)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return &UnfinishedError{Ended: ctx.Err(), Last: l.cause(err)}
		case errors.Is(err, ErrAgain):
			continue
		case classed.class == ClassTerminal,
			classed.class == ClassBlocked && !l.Deletes.mayClear(l.since),
			classed.class == ClassLagging && time.Since(l.since) >= classed.limit:
			return err
		}
		if l.Pause(ctx, err) != nil {
			return &UnfinishedError{Ended: ctx.Err(), Last: err}
		}
	}
}

// cause prefers what was being retried to the bare news that time ran out.
func (l *Loop) cause(err error) error {
	cutShort := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
	if errors.Is(err, ErrAgain) || cutShort && l.last != nil {
		return l.last
	}
	return err
}

// enter notes an attempt's class. A blocked delete does not count as under way, or two would wait for each other.
func (l *Loop) enter(class Class) {
	if class == l.class {
		return
	}
	if l.Deleting && class == ClassBlocked {
		l.Deletes.suspend()
	} else if l.Deleting && l.class == ClassBlocked {
		l.Deletes.begin()
	}
	l.class, l.since = class, time.Now()
}

// Pause backs off once, for the given cause.
func (l *Loop) Pause(ctx context.Context, cause error) error {
	l.last = cause
	if l.OnPause != nil {
		l.OnPause(ctx, cause)
	}
	var wake <-chan struct{}
	if waking, ok := errors.AsType[*wakingError](cause); ok {
		wake = waking.wake
	}
	return sleep(ctx, l.backoff.next(classOf(cause).after), wake)
}

// Reset makes the next pause short again, after progress.
func (l *Loop) Reset() { l.backoff = backoff{} }

type wakingError struct {
	error
	wake <-chan struct{}
}

func (e *wakingError) Unwrap() error { return e.error }

// Until marks a transient error that is retried when wake is closed, or after limit at the latest.
func Until(err error, wake <-chan struct{}, limit time.Duration) error {
	return TransientAfter(&wakingError{err, wake}, limit)
}

// Operation is a long-running write.
type Operation interface {
	// RetryAfter is how long the backend asked to be left alone before the next poll, or zero.
	RetryAfter() time.Duration
	// Poll asks once. An operation that failed is done, with its classed error. An error without
	// done is a failure to ask.
	Poll(ctx context.Context) (done bool, err error)
}

// Await polls an operation to its end.
func (l *Loop) Await(ctx context.Context, operation Operation) error {
	defer l.Reset()
	underWay := errors.New("the backend's operation is still under way")
	cause, throttled := underWay, time.Duration(0)
	for {
		if err := l.Pause(ctx, TransientAfter(cause, max(operation.RetryAfter(), throttled))); err != nil {
			return err
		}
		done, err := operation.Poll(ctx)
		switch class, after := Classify(err); {
		case err == nil && !done:
			cause, throttled = underWay, 0
		case done || class != ClassTransient:
			return err
		default:
			cause, throttled = err, after
		}
	}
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
