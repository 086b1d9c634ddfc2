package privatedns

import (
	"context"
	"errors"
	"fmt"
	"time"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/retry"
)

const (
	// parentLag is how long Azure may deny a zone that exists to its links and record sets.
	parentLag = 2 * time.Minute
	// newZoneLag is how long a create waits for a zone that another provider may just have made.
	newZoneLag = 5 * time.Second
)

var errZoneDenied = errors.New("the zone is not found for its links and record sets")

// confirmed returns the error of a request within a zone. It says that the zone is missing only if the
// zone's own GET agrees, since one such answer would otherwise drop resources from state or end a delete.
func (s *Service) confirmed(ctx context.Context, id ZoneID, err error) error {
	if !azure.ParentNotFound(err) {
		return err
	}
	if !s.view(id).isNew() {
		switch zone, failure := s.askForZone(ctx, id); {
		case azure.NotFound(failure) || failure == nil && zone.Phase == engine.Terminating:
			return err
		case failure != nil && !azure.Forbidden(failure):
			return failure
		}
	}
	return retry.Lagging(fmt.Errorf("%w, though it is not known to be gone (%s)", errZoneDenied, err.Error()), parentLag)
}

// missingZone says what is missing when there is no zone to create an object in.
func missingZone(err error, zone ZoneID) error {
	if azure.ParentNotFound(err) {
		return retry.Lagging(createError(err, "zone "+zone.String()), newZoneLag)
	}
	return err
}
