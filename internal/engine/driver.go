package engine

import (
	"context"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/retry"
)

// Spec is what is wanted of one object. Just after an import, only the fields that say which object
// it is are set.
type Spec interface {
	// String names the object for people, without its type: "corp.internal in resource group network".
	String() string
	// ImportID is the object's ID in canonical form, or empty where the server assigns it.
	ImportID() string
	// Declares lists the parts that this spec puts among other people's, such as tag keys and labels.
	// Only a part that an earlier apply declared is ever removed.
	Declares() []string
}

// Driver translates between the engine and one type of object. S is what is wanted, and L is what
// the backend holds.
//
// A method makes one attempt. It does not retry, sleep or decide on ownership, and it classes its errors
// (see [retry.Transient]). The engine may cut any method short and repeat it, after observing again.
// Writes are conditional on the observed object where the API allows, and a lost race is a [retry.Conflict].
type Driver[S Spec, L any] interface {
	// Observe returns nil only when the backend says that the object or its parent is not found.
	Observe(ctx context.Context, query Query[S]) (*Object[L], error)

	// Diff compares meaning, not spelling, and makes no request. It leaves out the marker and
	// whatever others added. declared is what earlier applies declared.
	Diff(want S, live L, declared []string) []diff.Change

	// Create makes the object with its marker on it from the first request. If the backend can tell
	// that the object exists, that is a conflict. Create may leave work for Update.
	Create(ctx context.Context, want S, marker mark.Marker) (Reply[L], error)

	// Update makes write.Marker the object's only mark of ownership and carries out write.Changes,
	// keeping what others added. It may do a part of that, and is then called again.
	Update(ctx context.Context, write Write[S, L]) (Reply[L], error)

	// Release takes one marker off the object, with whatever else would tie it to this provider.
	Release(ctx context.Context, object *Object[L], marker string) (Reply[L], error)

	// Delete removes the object, or refuses with a terminal error if that would harm something else.
	// On a terminating object it finishes this provider's part, if any is left.
	Delete(ctx context.Context, write Write[S, L]) (Reply[L], error)
}

// Scoper is a Driver whose IDs do not say where an object lives.
type Scoper interface {
	// Scope names the project or cluster that the driver is connected to, as in "project 1f2e".
	// It is kept in state, so it must be stable, and it is asked for often, so it must be cached.
	Scope(ctx context.Context) (string, error)
}

// Aliaser is a Scoper whose place an earlier run may have known by another name.
type Aliaser interface {
	// ScopeAlias returns that name. It is called only after Scope has succeeded.
	ScopeAlias() string
}

// Advisor is a Driver that can warn of what a planned action would meet.
type Advisor[S Spec, L any] interface {
	// Advise only reads. object is nil when it is absent.
	Advise(ctx context.Context, decision Decision, want S, object *Object[L]) ([]Notice, error)
}

// Amender is a Driver with rows of its own for the lifecycle table. It is where a backend's quirk goes.
type Amender[L any] interface {
	// Amend is pure, and returns the table's decision or another. object is nil when it is absent. A delete or
	// release that it orders within a create or an update undoes that, which starts again after a pause.
	Amend(situation Situation, decision Decision, object *Object[L]) Decision
}

// Watcher is a Driver that can say when an object changes, so that a wait need not poll.
type Watcher[L any] interface {
	// Changed returns a channel that is closed once the object differs from this observation, or nil if it cannot watch.
	Changed(ctx context.Context, object *Object[L]) <-chan struct{}
}

// ObjectType is a driver and what the engine must know of its API.
type ObjectType[S Spec, L any] struct {
	// Noun names the type within a sentence: "private DNS zone".
	Noun   string
	Driver Driver[S, L]
	// ConditionalCreate says that Create is a conflict for an object that exists, so no read need precede it.
	ConditionalCreate bool
	// ConditionalWrites says that Delete needs only an Object's ID and Version, and is a conflict if the version
	// has moved, so no read need precede it. So are the other writes, which may start from a shared read.
	ConditionalWrites bool
}

// Query says which object to observe.
type Query[S Spec] struct {
	Spec   S
	Policy Policy
	// ID is the object's ID once that is known. Without it, the object is found by its name.
	ID string
	// Version is the one at which the resource last saw the object held, if it did. A listing that shows it tells nothing new.
	Version string
	// Shared allows an answer from a read or a listing made earlier in this run. When ID is set, such a
	// listing must not decide alone that the object is absent.
	Shared bool
	// Ownership lets a driver choose among objects of one name. It is nil for a data source.
	Ownership func(*Observation) Ownership
	// IsNew, which only the plan of a create has, tells the markers that this apply has written. Terraform plans again
	// during apply and wants the same answer, so a driver whose objects overlap leaves out what their resources have done.
	IsNew func(marker string) bool
}

// Write is one update or delete.
type Write[S Spec, L any] struct {
	Spec   S
	Policy Policy
	// Declared is what earlier applies declared, and Declares what this one does.
	Declared, Declares []string
	Object             *Object[L]
	Marker             mark.Marker
	// Changes is the result of Diff, less the removals that the plan did not show.
	Changes []diff.Change
	Reason  Reason
	// Seen is the object as the plan saw it.
	Seen Seen
	// Successor is for a delete.
	Successor Successor
}

// Reply is what a write learned. When it is empty, the engine observes the object again.
type Reply[L any] struct {
	// Object is the object after the write, if the backend returned it.
	Object *Object[L]
	// Gone says that a delete is complete.
	Gone bool
	// Operation is set when the backend goes on working after its answer.
	Operation retry.Operation
}
