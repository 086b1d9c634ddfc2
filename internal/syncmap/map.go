// Package syncmap gives [sync.Map] types.
package syncmap

import "sync"

// Map is safe for concurrent use. Its zero value is empty.
type Map[K comparable, V any] struct{ entries sync.Map }

// Load returns a key's value, or the zero value.
func (m *Map[K, V]) Load(key K) V { return as[V](m.entries.Load(key)) }

// Store sets a key's value.
func (m *Map[K, V]) Store(key K, value V) { m.entries.Store(key, value) }

// LoadOrStore returns a key's value, which becomes the given one if it has none.
func (m *Map[K, V]) LoadOrStore(key K, value V) V { return as[V](m.entries.LoadOrStore(key, value)) }

// Take removes a key and returns its value, or the zero value.
func (m *Map[K, V]) Take(key K) V { return as[V](m.entries.LoadAndDelete(key)) }

func as[V any](entry any, _ bool) V {
	value, _ := entry.(V)
	return value
}
