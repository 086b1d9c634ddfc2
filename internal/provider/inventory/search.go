package inventory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/provider/adapter"
	"terraform-provider-reconcile/internal/retry"
)

// parallelReads is how many listings run at once on one backend.
const parallelReads = 8

var errAbsent = errors.New("there is nothing to list")

// Search is one backend's share of one read of the inventory.
type Search struct {
	// Listings are those of the types that were asked for.
	Listings []adapter.Listing
	// Subscriptions and Namespaces are empty unless the data source names some.
	Subscriptions, Namespaces []string

	backend Backend
	engine  *engine.Engine
	reads   *errgroup.Group
	found   *findings
}

// List adds what a listing holds to the inventory, in the background. where says what the filters narrow it
// to, as in "namespace shop".
func (s *Search) List(ctx context.Context, listing adapter.Listing, filters map[string]string, where string) {
	s.Go(ctx, listing.TypeName()+" in "+where, func(repeat retry.Func) error {
		return s.Collect(ctx, listing, filters, repeat)
	})
}

// Collect adds what a listing holds to the inventory, from within a read.
func (s *Search) Collect(ctx context.Context, listing adapter.Listing, filters map[string]string, repeat retry.Func) error {
	found, err := listing.Find(ctx, filters, repeat, func(object *engine.Observation) bool { return len(s.found.claimsOn(object)) > 0 })
	for _, object := range found {
		s.Add(listing.TypeName(), object)
	}
	return err
}

// Add puts an object in the inventory if it bears the owner's marker.
func (s *Search) Add(typeName string, object adapter.Found) { s.found.add(typeName, object) }

// Go is [Search.Try] in the background.
func (s *Search) Go(ctx context.Context, what string, read func(retry.Func) error) {
	s.reads.Go(func() error { return s.Try(ctx, what, read) })
}

// Try runs a read. It is no error that what is absent, or that the credentials may not list it.
func (s *Search) Try(ctx context.Context, what string, read func(retry.Func) error) error {
	err := read(func(attempt func(context.Context) error) error {
		return s.engine.Retry(ctx, what, func(ctx context.Context) error {
			err := attempt(ctx)
			if s.backend.Absent(err) {
				// Unclassed, since the engine would wait for a missing CRD to appear.
				return errAbsent
			}
			return err
		})
	})
	switch {
	case err == nil, errors.Is(err, errAbsent), s.backend.Absent(err):
		return nil
	case s.backend.Forbidden(err):
		s.found.forbid(what)
		return nil
	default:
		return fmt.Errorf("listing %s: %w", what, err)
	}
}

// findings is what all the searches of one read have found.
type findings struct {
	owner string

	mu        sync.Mutex
	objects   []object
	forbidden []string
}

// claimsOn returns the claim of each of the owner's markers on an object. Only Neutron can hold several.
func (f *findings) claimsOn(found *engine.Observation) []string {
	var claims []string
	for _, text := range found.Markers {
		if marker, ok := mark.Parse(text); ok && marker.Owner == f.owner && !slices.Contains(claims, marker.Claim) {
			claims = append(claims, marker.Claim)
		}
	}
	return claims
}

func (f *findings) add(typeName string, found adapter.Found) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, claim := range f.claimsOn(found.Observation) {
		f.objects = append(f.objects, object{typeName: typeName, id: found.ID, name: found.Name, claim: claim})
	}
}

func (f *findings) forbid(what string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.forbidden = append(f.forbidden, what)
}
