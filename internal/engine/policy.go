package engine

// IfExists says what to do about an object that is there already and is not ours.
type IfExists string

// OnDestroy says what destroying the resource does to an object that it holds.
type OnDestroy string

// Intent is a column of the lifecycle table: what Terraform asks of a resource.
type Intent string

// Successor says what an apply makes in the place of an object that it deletes. It is empty for nothing.
type Successor string

// SameAddress is also for an address that the plan does not know. Unrelated is for a successor that was planned
// with no word of what it replaces, so that no check has compared the two.
const (
	SameAddress  Successor = "same address"
	OtherAddress Successor = "other address"
	Unrelated    Successor = "unrelated"
)

// The values of if_exists and on_destroy, and the intents.
const (
	IfExistsFail  IfExists = "fail"
	IfExistsUse   IfExists = "use"
	IfExistsAdopt IfExists = "adopt"

	OnDestroyDelete OnDestroy = "delete"
	OnDestroyDetach OnDestroy = "detach"
	OnDestroyKeep   OnDestroy = "keep"

	IntentCreate  Intent = "create"
	IntentKeep    Intent = "keep"
	IntentDestroy Intent = "destroy"
)

// Policy is what the user allows: the resource's lifecycle arguments, and the provider's settings.
type Policy struct {
	IfExists  IfExists
	OnDestroy OnDestroy
	Paused    bool
	// Resume is the user's word that the last run died.
	Resume bool
}
