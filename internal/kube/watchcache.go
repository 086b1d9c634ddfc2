package kube

import (
	"maps"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/resourceversion"
)

// watchCache is the objects of a kind as one watch has shown them, and those who wait for one to change.
type watchCache struct {
	kind Kind
	// listed is the version of the listing that the watch follows on from.
	listed string

	mu      sync.Mutex
	entries map[string]cacheEntry
	waiters map[string][]waiter
	stopped bool
}

type cacheEntry struct {
	// object is nil once it has been deleted.
	object  *Object
	version string
}

type waiter struct {
	version string
	wake    chan struct{}
}

func newWatchCache(kind Kind, objects []*Object, version string) *watchCache {
	cache := &watchCache{kind: kind, listed: version, entries: map[string]cacheEntry{}, waiters: map[string][]waiter{}}
	for _, object := range objects {
		cache.put(object, false)
	}
	return cache
}

// newer is false unless both are versions that can be put in order.
func newer(version, than string) bool {
	order, err := resourceversion.CompareResourceVersion(version, than)
	return err == nil && order > 0
}

func (c *watchCache) put(object *Object, gone bool) {
	key, entry := c.kind.of(object).key(), cacheEntry{object: object, version: object.GetResourceVersion()}
	if gone {
		entry.object = nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries[key] = entry
	c.waiters[key] = slices.DeleteFunc(c.waiters[key], func(w waiter) bool {
		if !newer(entry.version, w.version) {
			return false
		}
		close(w.wake)
		return true
	})
}

// get returns an object, or nil, and the version at which that held.
func (c *watchCache) get(ref Ref) (*Object, string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	entry := c.entry(ref)
	return entry.object, entry.version
}

func (c *watchCache) entry(ref Ref) cacheEntry {
	if entry, ok := c.entries[ref.key()]; ok {
		return entry
	}
	return cacheEntry{version: c.listed}
}

func (c *watchCache) all() []*Object {
	c.mu.Lock()
	defer c.mu.Unlock()
	var objects []*Object
	for _, key := range slices.Sorted(maps.Keys(c.entries)) {
		if object := c.entries[key].object; object != nil {
			objects = append(objects, object)
		}
	}
	return objects
}

// after returns a channel that is closed once an object is past the given version, or the watch has stopped.
func (c *watchCache) after(ref Ref, version string) <-chan struct{} {
	wake := make(chan struct{})
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.stopped || newer(c.entry(ref).version, version) {
		close(wake)
	} else {
		c.waiters[ref.key()] = append(c.waiters[ref.key()], waiter{version, wake})
	}
	return wake
}

func (c *watchCache) running() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.stopped
}

func (c *watchCache) stop() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, waiters := range c.waiters {
		for _, w := range waiters {
			close(w.wake)
		}
	}
	c.stopped, c.waiters = true, nil
}
