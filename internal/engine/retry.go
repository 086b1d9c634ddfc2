package engine

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	firstPause = 100 * time.Millisecond
	// Slower polling than this would leave a finished object waiting; faster would eat API budgets.
	longestPause = 10 * time.Second
)

// backoff yields pauses that double, with jitter so that rivals fall out of step.
type backoff struct{ next time.Duration }

func (b *backoff) reset() { b.next = 0 }

// sleep pauses for the next interval, or for as long as the server asked if that is longer.
func (b *backoff) sleep(ctx context.Context, asked time.Duration) error {
	b.next = min(max(2*b.next, firstPause), longestPause)
	timer := time.NewTimer(max(asked, b.next/2+rand.N(b.next/2)))
	defer timer.Stop()
	select {
	case <-timer.C:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// errAgain ends an attempt that got somewhere, so that the next one starts without a pause.
var errAgain = errors.New("again")

// waiting is the error of an attempt that found the object not yet as it should be.
func waiting(format string, args ...any) error {
	return Transient(fmt.Errorf(format, args...))
}

// retrier repeats an attempt. It is the only layer of the provider that does.
type retrier struct {
	engine *Engine
	// subject names the object in logs.
	subject string
	// deleting says that the engine counts this as a delete which others may wait for.
	deleting bool

	backoff        backoff
	last           error
	contendedSince time.Time
}

func (r *retrier) run(ctx context.Context, attempt func(context.Context) error) error {
	defer r.setContended(false)
	for {
		err := attempt(ctx)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return &UnfinishedError{Ended: ctx.Err(), Last: r.cause(err)}
		case errors.Is(err, errAgain):
			r.setContended(false)
			continue
		}
		class, asked := Classify(err)
		if r.setContended(class == ClassContended); class == ClassTerminal {
			return err
		}
		if class == ClassContended && !r.engine.mayClear(r.contendedSince) {
			return err
		}
		if r.pause(ctx, err, asked) != nil {
			return &UnfinishedError{Ended: ctx.Err(), Last: err}
		}
	}
}

// cause prefers what was being retried to the bare news that time ran out.
func (r *retrier) cause(err error) error {
	cutShort := errors.Is(err, context.DeadlineExceeded) || errors.Is(err, context.Canceled)
	if errors.Is(err, errAgain) || cutShort && r.last != nil {
		return r.last
	}
	return err
}

// setContended tracks a conflict. A delete that is in one does not count as under way, or two of
// them would wait for each other.
func (r *retrier) setContended(contended bool) {
	switch was := !r.contendedSince.IsZero(); {
	case contended && !was:
		r.contendedSince = time.Now()
		if r.deleting {
			r.engine.endDelete(false)
		}
	case !contended && was:
		r.contendedSince = time.Time{}
		if r.deleting {
			r.engine.beginDelete()
		}
	}
}

func (r *retrier) pause(ctx context.Context, cause error, asked time.Duration) error {
	r.last = cause
	r.engine.log(ctx, "Waiting", map[string]string{"object": r.subject, "cause": cause.Error()})
	return r.backoff.sleep(ctx, asked)
}

// await polls an operation to its end.
func (r *retrier) await(ctx context.Context, operation Operation) error {
	defer r.backoff.reset()
	underWay := errors.New("the backend's operation is still under way")
	cause, asked := underWay, operation.RetryAfter()
	for {
		if err := r.pause(ctx, cause, asked); err != nil {
			return err
		}
		done, err := operation.Poll(ctx)
		cause, asked = underWay, operation.RetryAfter()
		if err == nil && !done {
			continue
		}
		class, throttled := Classify(err)
		if done || class != ClassTransient {
			return err
		}
		cause, asked = err, max(asked, throttled)
	}
}

// Retry repeats a read that has no lifecycle, such as a listing, until it succeeds, fails for good
// or runs out of time. subject names what is read, for logs.
func (e *Engine) Retry(ctx context.Context, subject string, attempt func(context.Context) error) error {
	r := retrier{engine: e, subject: subject}
	return r.run(ctx, attempt)
}

// RetryFunc is [Engine.Retry], as it is lent to a driver for the pages of a listing.
type RetryFunc func(attempt func(context.Context) error) error
