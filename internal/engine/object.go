package engine

// Phase is how far along an object is.
type Phase int

const (
	// Ready objects are in service.
	Ready Phase = iota
	// Pending objects are not in service yet, but take writes.
	Pending
	// Busy objects have an operation under way, which must end before the next write.
	Busy
	// Failed objects will not become ready without another write.
	Failed
	// Terminating objects are being deleted.
	Terminating
)

func (p Phase) String() string {
	return [...]string{"ready", "pending", "busy", "failed", "terminating"}[p]
}

// Observation is what the engine needs to know of an object of any kind.
type Observation struct {
	// ID is the import ID.
	ID string
	// Version is the etag, revision or resource version.
	Version string

	// Markers are the values under the marker's key, as found. Only Neutron can hold more than one.
	Markers []string
	// Tools are the other tools that have marked the object, by the names that previous_owners takes.
	Tools []string
	// PauseMark says that someone has put [PauseKey] on the object.
	PauseMark bool

	Phase Phase
	// Status is the reason for the phase, in words.
	Status string

	// Empty says that an unmarked object holds nothing that anyone made, so Create may treat it as absent.
	Empty bool
	// ParentMarkers are the markers on the object that this one is part of. Nothing within another
	// owner's object counts as empty.
	ParentMarkers []string
	// Incomplete says that the marker is still in the stand-in place where Create put it. Update
	// makes it final.
	Incomplete bool
	// Parts identifies the pieces that a Change may remove (see [Change.Part]).
	Parts []string
	// Backing is the resource that an operator keeps behind the object, if there is one.
	Backing Backing
}

// Object is one observation.
type Object[L any] struct {
	Observation
	Live L
	// Duplicates are the other objects that a query by name found, where names need not be unique.
	Duplicates []*Object[L]
}
