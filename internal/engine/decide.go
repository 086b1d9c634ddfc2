package engine

import "slices"

// IfExists says what to do about an object that is there already and is not ours.
type IfExists string

// The values of if_exists.
const (
	IfExistsFail  IfExists = "fail"
	IfExistsUse   IfExists = "use"
	IfExistsAdopt IfExists = "adopt"
)

// OnDestroy says what destroying the resource does to an object that it holds.
type OnDestroy string

// The values of on_destroy.
const (
	OnDestroyDelete OnDestroy = "delete"
	OnDestroyDetach OnDestroy = "detach"
)

// Policy is the lifecycle arguments that every resource has.
type Policy struct {
	IfExists  IfExists
	OnDestroy OnDestroy
	Paused    bool
}

// Intent is a column of the lifecycle table.
type Intent string

// The three things that can be asked of a resource.
const (
	IntentCreate  Intent = "create"
	IntentKeep    Intent = "keep"
	IntentDestroy Intent = "destroy"
)

// Action is what the engine does next.
type Action string

const (
	// ActionNone means that the object is as it should be.
	ActionNone Action = "none"
	// ActionCreate makes the object, or claims and fills an empty one.
	ActionCreate Action = "create"
	// ActionUpdate writes the changes to an object that is held.
	ActionUpdate Action = "update"
	// ActionAdopt writes a new claim and the changes.
	ActionAdopt Action = "adopt"
	// ActionResume takes the object that a dead run of our owner left.
	ActionResume Action = "resume"
	// ActionRestore writes back a marker that was lost.
	ActionRestore Action = "restore"
	// ActionRecreate sees a terminating object out, and then creates it.
	ActionRecreate Action = "recreate"
	// ActionTrack follows an object that is not ours, and writes nothing.
	ActionTrack Action = "track"
	// ActionHold writes nothing, because of a pause.
	ActionHold Action = "hold"
	// ActionDelete deletes the object and waits until it is gone.
	ActionDelete Action = "delete"
	// ActionAwait waits for a delete that is not ours to finish.
	ActionAwait Action = "await"
	// ActionDetach removes our marker and leaves the object.
	ActionDetach Action = "detach"
	// ActionLeave drops an object that is not ours from state.
	ActionLeave Action = "leave"
	// ActionEngage lets the operator manage the resource behind a probe.
	ActionEngage Action = "engage"
	// ActionSettle notes on a probe that a resource uses it, so that it is no longer a draft.
	ActionSettle Action = "settle"
	// ActionReprobe removes the probe that a dead run left, and then creates it.
	ActionReprobe Action = "reprobe"
	// ActionWithdraw removes our probe, and then fails for the decision's Reason.
	ActionWithdraw Action = "withdraw"
	// ActionSuspend stops an object's operator. It is the one write that a pause makes.
	ActionSuspend Action = "suspend"
	// ActionRefuse fails, for the decision's Reason.
	ActionRefuse Action = "refuse"
)

// Quiet reports whether the action leaves both the object and the resource as they are.
func (a Action) Quiet() bool {
	return a == ActionNone || a == ActionTrack || a == ActionHold
}

// Reason is why an action is refused or held, or an object left.
type Reason string

// The reasons for a refusal.
const (
	ReasonExists         Reason = "the object exists and is not ours"
	ReasonForeign        Reason = "the object is another owner's"
	ReasonOtherClaim     Reason = "another resource of our owner holds the object"
	ReasonMarkerLost     Reason = "the object has lost its marker and has changed"
	ReasonImmutable      Reason = "an immutable field differs"
	ReasonPaused         Reason = "the resource is paused"
	ReasonPauseMark      Reason = "the object carries the pause mark"
	ReasonDeclaredMore   Reason = "two resources in this run create the object"
	ReasonAmbiguous      Reason = "several objects have the name"
	ReasonOwnerChanged   Reason = "the object has changed owner since the plan"
	ReasonBackingExists  Reason = "the resource behind the object exists and is not ours"
	ReasonBackingForeign Reason = "the resource behind the object is another owner's"
	ReasonUsed           Reason = "a resource created in this run uses the object"
	ReasonVanished       Reason = "the object has been deleted since the plan"
)

// Situation is all that a decision depends on.
type Situation struct {
	Intent Intent
	Policy Policy
	Owners Owners
	Record Record
	// Object is nil when it is absent.
	Object *Observation
	// Changes is how the object differs from what is wanted.
	Changes []Change
	// AsApplied says that the object's content is still what the last apply left.
	AsApplied bool
	// Used says that a resource created in this run, such as this one's replacement, tracks the object.
	Used bool
}

// Decision is what to do about a situation. Plans, drift, logs and apply all read this one value.
type Decision struct {
	Action    Action
	Reason    Reason
	Ownership Ownership
	// Owner is whose the object is, or the text of a malformed marker.
	Owner   string
	Changes []Change
	// Backing names the resource that a probe has found, and BackingOwner is whose it is.
	Backing, BackingOwner string
}

// Decide is the lifecycle table.
func Decide(s Situation) Decision {
	var d Decision
	d.Ownership, d.Owner = s.Owners.OwnershipOf(s.Object, s.Record.Claim, s.Record.NextClaim)
	s.Changes = s.withUnpause(d.Ownership)
	d.Changes = s.Changes
	switch s.Intent {
	case IntentCreate:
		d.Action, d.Reason = s.create(d.Ownership)
	case IntentKeep:
		d.Action, d.Reason = s.keep(d.Ownership)
	case IntentDestroy:
		d.Action, d.Reason = s.destroy(d.Ownership)
	}
	return s.decideBacking(d)
}

func (s Situation) create(ownership Ownership) (Action, Reason) {
	switch {
	case s.Policy.Paused:
		return ActionRefuse, ReasonPaused
	case ownership == Absent:
		return ActionCreate, ""
	case s.Object.Phase == Terminating:
		return ActionRecreate, ""
	case s.Object.PauseMark && s.Policy.IfExists != IfExistsUse:
		return ActionRefuse, ReasonPauseMark
	case s.Object.PauseMark:
		return ActionTrack, ""
	case ownership == Held:
		return s.converge()
	case ownership == Unmarked && s.Object.Empty && !s.Owners.WithinAnothers(s.Object):
		return ActionCreate, ""
	case s.Policy.IfExists == IfExistsUse:
		return ActionTrack, ""
	case ownership >= Foreign:
		return ActionRefuse, ReasonForeign
	case ownership == SameOwner && !slices.ContainsFunc(s.Changes, overwrites):
		return ActionResume, ""
	case s.Policy.IfExists == IfExistsAdopt:
		return s.unlessImmutable(ActionAdopt)
	default:
		return ActionRefuse, ReasonExists
	}
}

func (s Situation) keep(ownership Ownership) (Action, Reason) {
	switch {
	case s.Policy.Paused:
		return ActionHold, ReasonPaused
	case ownership == Absent:
		return ActionCreate, ""
	case s.Object.PauseMark:
		return ActionHold, ReasonPauseMark
	case ownership != Held && s.Policy.IfExists == IfExistsUse:
		return ActionTrack, ""
	case s.Object.Phase == Terminating:
		return ActionRecreate, ""
	case ownership == Held:
		return s.converge()
	case ownership >= Foreign:
		return ActionRefuse, ReasonForeign
	case ownership == PreviousOwner || s.Record.Imported:
		return s.unlessImmutable(ActionAdopt)
	case ownership == Unmarked && s.Record.Claim != "" && (s.AsApplied || len(s.Changes) == 0):
		return s.unlessImmutable(ActionRestore)
	case s.Policy.IfExists == IfExistsAdopt:
		return s.unlessImmutable(ActionAdopt)
	case ownership == SameOwner:
		return ActionRefuse, ReasonOtherClaim
	case s.Record.Claim != "":
		return ActionRefuse, ReasonMarkerLost
	default:
		return ActionRefuse, ReasonExists
	}
}

func (s Situation) destroy(ownership Ownership) (Action, Reason) {
	switch {
	case ownership == Absent:
		return ActionNone, ""
	case s.Policy.Paused:
		return ActionRefuse, ReasonPaused
	case ownership == Held && s.Object.PauseMark:
		return ActionRefuse, ReasonPauseMark
	case ownership == Held && s.Policy.OnDestroy == OnDestroyDetach:
		return ActionDetach, ""
	case ownership == Held && s.Used:
		return ActionLeave, ReasonUsed
	case ownership == Held:
		return ActionDelete, ""
	case s.Object.Phase == Terminating && s.Policy.IfExists != IfExistsUse && s.Policy.OnDestroy != OnDestroyDetach:
		return ActionAwait, ""
	default:
		return ActionLeave, ""
	}
}

func (s Situation) converge() (Action, Reason) {
	// A busy object counts as an update, so that the apply after a time-out waits for it.
	if len(s.Changes) == 0 && !s.Object.Incomplete && s.Object.Phase != Failed && s.Object.Phase != Busy {
		return ActionNone, ""
	}
	return s.unlessImmutable(ActionUpdate)
}

func (s Situation) unlessImmutable(action Action) (Action, Reason) {
	if slices.ContainsFunc(s.Changes, func(c Change) bool { return c.Immutable }) {
		return ActionRefuse, ReasonImmutable
	}
	return action, ""
}

func overwrites(c Change) bool { return c.Overwrites }
