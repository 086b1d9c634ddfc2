// Package acctest is what the acceptance tests share: the provider under a real CLI, and for each
// resource an object that tests can plant and inspect behind the provider's back.
package acctest

// Content is one of the two ways in which a test object can be filled. They differ in fields that can
// be updated, and either one overwrites the other.
type Content string

// The contents that an object can be found with.
const (
	First  Content = "first"
	Second Content = "second"
)

// Object is one object on a backend. It does not exist at first, though its parent does. Its methods go
// straight to the backend, never through the provider or the request log, and fail the test on an error.
type Object interface {
	// Arguments returns the resource's own arguments as HCL that holds only literals.
	Arguments(content Content) string
	// ImportID may be called only while the object exists.
	ImportID() string

	// Plant makes the object, complete and ready, as someone else would. An empty marker leaves it unmarked.
	Plant(content Content, marker string)
	// Fill changes the content and leaves the marks.
	Fill(content Content)
	// SetMarker replaces the marker, or removes it when given none.
	SetMarker(marker string)
	// SetPauseMark adds or removes the pause mark.
	SetPauseMark(on bool)
	// Remove deletes the object for good. If that takes its parent, Arguments names a new one afterwards.
	Remove()

	// Inspect reads the object.
	Inspect() Snapshot
	// PlantBystander makes another object of the same kind next to this one, and returns it.
	PlantBystander(marker string) Object
}

// Snapshot is an object as the backend holds it. It is the zero value when there is no trace of it.
type Snapshot struct {
	// Copies is how many objects answer to the name: 1 when all is well.
	Copies int
	// Marker is every marker on the object, sorted and joined by commas.
	Marker string
	// Content is First or Second if the object is exactly that, with all that belongs to it in place.
	// Otherwise it describes what was found.
	Content Content
	// Birth changes if the object is deleted and made again, where the backend can tell.
	Birth string
	// Version changes with every write.
	Version string
	// Residue describes what the provider has left beside the marker, such as a finalizer. It must be
	// empty after a destroy or a detach.
	Residue string
}
