// Package mark defines what the provider writes on objects to say whose they are. Every release must read it the same.
package mark

import (
	"crypto/rand"
	"fmt"
	"regexp"
	"strings"
)

// The keys that the provider reads on objects, as tags, metadata, labels or annotations.
const (
	// OwnerKey holds an object's marker.
	OwnerKey = "reconcile_owner"
	// PauseKey stops writes to an object for as long as it is there, whatever its value.
	PauseKey = "reconcile_paused"
)

// An owner, a dot and a claim must fit the 63 characters of a label.
const (
	maxOwnerLength = 40
	claimLength    = 10
)

var (
	ownerPattern = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]*[a-z0-9])?$`)
	claimPattern = regexp.MustCompile(`^[a-z0-9]{1,22}$`)
)

// Marker says whose an object is, and which of that owner's resources holds it.
type Marker struct {
	Owner string
	// Claim is empty in a marker that was written by hand.
	Claim string
}

func (m Marker) String() string {
	if m.Claim == "" {
		return m.Owner
	}
	return m.Owner + "." + m.Claim
}

// Parse reads "<owner>.<claim>", or a bare owner. It reports false for anything else.
func Parse(text string) (Marker, bool) {
	owner, claim, dotted := strings.Cut(text, ".")
	if CheckOwner(owner) != nil || dotted && !claimPattern.MatchString(claim) {
		return Marker{}, false
	}
	return Marker{Owner: owner, Claim: claim}, true
}

// CheckOwner reports why a name cannot be an owner.
func CheckOwner(name string) error {
	if len(name) > maxOwnerLength || !ownerPattern.MatchString(name) {
		return fmt.Errorf("%q is not a DNS label of up to %d characters: use lower-case letters, digits and inner hyphens",
			name, maxOwnerLength)
	}
	return nil
}

// Reserved reports whether a tag or label key is one of the provider's own, which users cannot
// declare and never see. Some backends ignore the case of keys.
func Reserved(key string) bool {
	return strings.EqualFold(key, OwnerKey) || strings.EqualFold(key, PauseKey)
}

// NewClaim returns a random claim.
func NewClaim() string { return strings.ToLower(rand.Text()[:claimLength]) }
