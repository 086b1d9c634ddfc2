package privatedns

import (
	"context"
	"errors"
	"fmt"
	"time"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/ledger"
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

func (s *Service) adviseOfZone(ctx context.Context, decision engine.Decision, zone ZoneID) ([]engine.Notice, error) {
	if decision.Action != engine.ActionCreate || !decision.Replaces {
		return nil, nil
	}
	return s.checkNewZone(ctx, decision.Ledger, zone)
}

// checkNewZone refuses a replacement whose destroy would be followed by a create that has no zone.
func (s *Service) checkNewZone(ctx context.Context, planned *ledger.Ledger, zone ZoneID) ([]engine.Notice, error) {
	if planned.Has(engine.Key(zoneNoun, zone.ImportID()), ledger.Create, ledger.Use) {
		return nil, nil
	}
	switch _, err := s.knownZone(ctx, zone); {
	case azure.NotFound(err):
		return []engine.Notice{{
			Summary: "The zone of a replacement does not exist", Refusal: true,
			Detail: fmt.Sprintf("There is no zone %s, so the apply would delete what the resource holds and then fail. "+
				"Correct zone_id, or first create the zone, with -target.", zone),
		}}, nil
	case azure.Forbidden(err):
		return nil, nil
	default:
		return nil, err
	}
}
