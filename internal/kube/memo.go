package kube

import (
	"context"
	"sync"
)

// memo shares the answers to reads among the resources of a run. It keeps no failure.
type memo struct {
	mu      sync.Mutex
	entries map[string]*memoEntry
}

type memoEntry struct {
	// turn is held while the answer is read, so that parallel callers make one request between them.
	turn  chan struct{}
	value any
	known bool
}

func remember[T any](ctx context.Context, m *memo, key string, read func() (T, error)) (T, error) {
	m.mu.Lock()
	if m.entries == nil {
		m.entries = map[string]*memoEntry{}
	}
	entry := m.entries[key]
	if entry == nil {
		entry = &memoEntry{turn: make(chan struct{}, 1)}
		m.entries[key] = entry
	}
	m.mu.Unlock()

	var value T
	select {
	case entry.turn <- struct{}{}:
		defer func() { <-entry.turn }()
	case <-ctx.Done():
		return value, ctx.Err()
	}
	if entry.known {
		value, _ = entry.value.(T)
		return value, nil
	}
	value, err := read()
	entry.value, entry.known = value, err == nil
	return value, err
}

func (m *memo) forget() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.entries = nil
}
