package engine

import (
	"time"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/ledger"
	"terraform-provider-reconcile/internal/retry"
)

// Action is what the engine does next.
type Action string

// The verbs of the lifecycle table. Adopt is an update that also writes our marker, and release takes it off.
const (
	ActionNothing Action = "nothing"
	ActionCreate  Action = "create"
	ActionUpdate  Action = "update"
	ActionAdopt   Action = "adopt"
	ActionRelease Action = "release"
	ActionDelete  Action = "delete"
	ActionWait    Action = "wait"
	ActionRefuse  Action = "refuse"
)

// Reason says why an action is taken, where the action alone does not. An [Amender] may have its own.
type Reason string

// Why an object is left alone. A pause also refuses a create and a destroy.
const (
	ReasonPaused     Reason = "the resource is paused"
	ReasonPauseMark  Reason = "the object carries the pause mark"
	ReasonUsed       Reason = "the object is only used"
	ReasonNotOurs    Reason = "the object is not ours to delete"
	ReasonInUse      Reason = "a resource created in this run uses the object"
	ReasonOverridden Reason = "the backend overrides what differs"
	ReasonKept       Reason = "on_destroy keeps the object"
)

// Why an object is adopted, deleted or waited for.
const (
	ReasonLeftover    Reason = "an earlier run of our owner left the object"
	ReasonRestore     Reason = "the object has lost its marker"
	ReasonTerminating Reason = "it is still being deleted"
	ReasonBusy        Reason = "an operation on it is under way"
	ReasonNotReady    Reason = "it is not ready"
	ReasonNotShown    Reason = "it was created, but does not show yet"
	ReasonStillShown  Reason = "it was deleted, but still shows"
)

// Why an action is refused.
const (
	ReasonExists        Reason = "the object exists and is not ours"
	ReasonForeign       Reason = "the object is another owner's"
	ReasonOtherClaim    Reason = "another resource of our owner holds the object"
	ReasonMarkerLost    Reason = "the object has lost its marker and has changed"
	ReasonImmutable     Reason = "an immutable field differs"
	ReasonDuplicate     Reason = "two resources in this run create the object"
	ReasonAmbiguous     Reason = "several objects have the name"
	ReasonOwnerChanged  Reason = "the object has changed owner since the plan"
	ReasonUnplanned     Reason = "the object has changed since the plan"
	ReasonVanished      Reason = "the object has been deleted since the plan"
	ReasonMarkerDropped Reason = "it was created, but the backend did not keep its ownership marker"
	ReasonFailed        Reason = "it has failed"
)

// Decision is what to do about a situation. Plans, drift, logs and apply all read this one value.
type Decision struct {
	Action    Action
	Reason    Reason
	Ownership Ownership
	// Owner is whose the object is, or the text of a malformed marker.
	Owner   string
	Changes []diff.Change
	// Retry is blocked for a refusal that a delete of this run may end, and lagging for one that a race may.
	// It is lagging too where nothing seems left to do, if that is to be believed only after [RaceTime].
	Retry retry.Class
	// Anew says that a delete is an [Amender]'s way to start from a new object, which keeps the claim, in an update too.
	Anew bool
	Preview
	// Notice is how an [Amender] words a decision of its own.
	Notice *Notice
	// Members, for a collection, has each member about which there is something to do or to say.
	Members []MemberDecision
}

// Preview is what only a plan knows, for a driver's advice.
type Preview struct {
	Intent Intent
	// Resume is [Policy.Resume].
	Resume bool
	// CurrentOwner is the provider's owner.
	CurrentOwner string
	// Declared is [Record.Declared].
	Declared []string
	// ReplacedBy, for a destroy, is the import ID of the object that is to take this one's place, or of a collection's parent.
	ReplacedBy string
	// Successor is [Request.Successor].
	Successor Successor
	// Replaces, for a create, says that the plan first destroys the resource whose place it takes.
	Replaces bool
	// Timeout is how long the apply may take.
	Timeout time.Duration
	// Unknown names the arguments that are not known yet, which the spec has as unset.
	Unknown []string
	// Ledger is what the plan has come to so far. Terraform plans a resource after those that it refers to, and
	// destroys in the reverse order, so advice can allow for what the apply will have done by then.
	Ledger *ledger.Ledger
}

// With returns the decision with another action and reason.
func (d Decision) With(action Action, reason Reason) Decision {
	d.Action, d.Reason, d.Retry, d.Anew, d.Notice = action, reason, retry.ClassTerminal, false, nil
	return d
}

// Paused reports whether a pause of either kind has decided.
func (d Decision) Paused() bool { return d.Reason == ReasonPaused || d.Reason == ReasonPauseMark }

// LeavesAlone reports whether the next apply would leave the object's differences as they are. They then show in drift.
func (d Decision) LeavesAlone() bool {
	idle := d.Action == ActionNothing && d.Reason != ""
	refused := d.Action == ActionRefuse && d.Ownership != Held
	return idle || refused || d.Paused()
}

// Notice is a warning for the user.
type Notice struct {
	Summary, Detail string
	// Refusal says that the apply would be refused, which under strict is an error in the plan.
	Refusal bool
	// Fatal makes it an error in any mode, since the apply could not refuse in time.
	Fatal bool
}
