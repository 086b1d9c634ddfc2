package kube

import (
	"context"
	"sync"

	"golang.org/x/sync/semaphore"
)

// memo shares the answers to reads among the resources of a run. It keeps no failure.
type memo struct {
	mu      sync.Mutex
	entries map[string]*memoEntry
}

type memoEntry struct {
	// turn is held while the answer is read, so that parallel callers make one request between them.
	turn  *semaphore.Weighted
	value any
	known bool
}

// take waits for a key's turn.
func (m *memo) take(ctx context.Context, key string) (entry *memoEntry, done func(), err error) {
	m.mu.Lock()
	if m.entries == nil {
		m.entries = map[string]*memoEntry{}
	}
	entry = m.entries[key]
	if entry == nil {
		entry = &memoEntry{turn: semaphore.NewWeighted(1)}
		m.entries[key] = entry
	}
	m.mu.Unlock()

	if err := entry.turn.Acquire(ctx, 1); err != nil {
		return nil, nil, err
	}
	return entry, func() { entry.turn.Release(1) }, nil
}

func remember[T any](ctx context.Context, m *memo, key string, read func() (T, error)) (T, error) {
	var value T
	entry, done, err := m.take(ctx, key)
	if err != nil {
		return value, err
	}
	defer done()
	if entry.known {
		value, _ = entry.value.(T)
		return value, nil
	}
	value, err = read()
	entry.value, entry.known = value, err == nil
	return value, err
}

func (m *memo) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries = nil
}

// Once runs a check until it has passed once in this run.
func (c *Client) Once(ctx context.Context, key string, check func() error) error {
	_, err := remember(ctx, &c.fixed, "check of "+key, func() (struct{}, error) { return struct{}{}, check() })
	return err
}

// Queue makes this run's writers of one object take turns. It spares them lost races and guards
// nothing, since other processes know nothing of it.
func (c *Client) Queue(ctx context.Context, ref Ref) (done func(), err error) {
	_, done, err = c.fixed.take(ctx, "writers of "+ref.key())
	return done, err
}

// noteWrite voids the shared reads.
func (c *Client) noteWrite() {
	c.written.Store(true)
	c.recent.forget()
}
