package privatedns

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/retry"
)

// ApplyCollection writes nothing unless the whole plan can be carried out. timeout says how long that may take,
// given how long Azure's limits make the writes take at least. The plan that is returned says how far the apply
// got, and is nil if it has written nothing.
func (s *Service) ApplyCollection(ctx context.Context, e *engine.Engine, request CollectionRequest,
	timeout func(least time.Duration) time.Duration,
) (*CollectionPlan, error) {
	// A zone's collections take turns, since one may hand record sets to another. They share its limits anyway.
	turn := s.view(request.ID.Zone).applying
	if err := turn.Acquire(ctx, 1); err != nil {
		return nil, &retry.UnfinishedError{Ended: err}
	}
	defer turn.Release(1)
	return s.applyInTurn(ctx, e, request, timeout)
}

func (s *Service) applyInTurn(ctx context.Context, e *engine.Engine, request CollectionRequest,
	timeout func(time.Duration) time.Duration,
) (plan *CollectionPlan, err error) {
	began := time.Now()
	preparing, cancel := context.WithTimeout(ctx, timeout(0))
	defer cancel()
	if err := e.Retry(preparing, request.ID.String(), func(ctx context.Context) error {
		plan, err = s.prepare(ctx, e, request)
		return err
	}); err != nil {
		return plan, err
	}
	writing, cancel := context.WithDeadline(ctx, began.Add(timeout(plan.LeastTime())))
	defer cancel()
	return plan, plan.write(writing)
}

// prepare plans, and writes the mark that the plan rests on. It returns no plan unless it has come to that write.
func (s *Service) prepare(ctx context.Context, e *engine.Engine, request CollectionRequest) (*CollectionPlan, error) {
	p, err := s.PlanCollection(ctx, e, request)
	if err != nil && request.Intent != engine.IntentDestroy {
		return nil, missingZone(err, request.ID.Zone)
	} else if err != nil {
		return nil, err
	}
	if refusal := p.Refusal(); refusal != nil {
		return nil, refusal
	}
	if p.Policy.Paused || p.lost != nil || p.Intent == engine.IntentDestroy {
		return p, nil
	}
	_, adopted := p.holding()
	view := s.view(p.ID.Zone)
	var adopting []*member
	for _, m := range p.wanted {
		if key := m.Request.Spec.Key(); (p.adoptsWithoutWrite(m) || p.resumesAdoptionOf(m)) && view.keep(m.Request.Spec.RecordSetID, p.Claim) {
			adopting, adopted[key] = append(adopting, m), strings.Join(m.Object.Markers, ",")
		}
	}
	wanted := p.wantedMark(adopted)
	if len(adopting) > 0 {
		wanted.keys = digestOf(p.Want)
	}
	soa, err := s.putMark(ctx, p.ID, p.soa, wanted)
	if err != nil {
		if ctx.Err() == nil {
			p = nil
		}
		return p, updateError(err)
	}
	p.soa = soa
	view.applied.Store(p.ID.Name, true)
	view.begun.Store(p.ID.Name, p.collections[p.ID.Name] == nil && len(p.Adopted) == 0)
	maps.Copy(p.adopted, adopted)
	for _, m := range adopting {
		*m = *p.decide(m.Intent, m.Request.Spec, p.Policy)
	}
	return p, nil
}

func (p *CollectionPlan) write(ctx context.Context) error {
	if err := p.writeMembers(ctx); err != nil || p.Policy.Paused || p.lost != nil {
		return err
	}
	p.Imported = false
	return p.finishMark(ctx)
}

func (p *CollectionPlan) writeMembers(ctx context.Context) error {
	for _, stage := range p.stages() {
		err := p.members.ApplyGroups(ctx, stage)
		if _, refused := engine.IsRefusal(err); refused && p.Refusal() != nil {
			// A record set has changed hands since the listing.
			err = p.Refusal()
		} else if unfinished, ok := errors.AsType[*retry.UnfinishedError](err); ok {
			unfinished.Last = fmt.Errorf("the zone takes %d writes a minute, with %d to go", azure.RecordWritesPerMinute, p.Writes())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// finishMark takes back what the mark no longer needs to say.
func (p *CollectionPlan) finishMark(ctx context.Context) error {
	_, adopted := p.holding()
	ours, soa := marksOn(p.soa)[p.ID.Name], p.soa
	return p.members.Engine.Retry(ctx, p.ID.String(), func(ctx context.Context) (err error) {
		if soa == nil {
			if soa, err = p.service.getRecordSet(ctx, p.soa.Live.ID); err != nil || marksOn(soa)[p.ID.Name] != ours {
				return err
			}
		}
		if soa, err = p.service.putMark(ctx, p.ID, soa, p.wantedMark(adopted)); err == nil {
			p.soa = soa
		}
		return err
	})
}

func writes(m *member) bool {
	return m.Decision.Action != engine.ActionNothing && m.Decision.Action != engine.ActionRefuse
}

// stages orders the writes, so that a name resolves before anything points to it and until nothing does. A name
// that changes type must go first and come straight back, which it does before creates have used up their limit.
func (p *CollectionPlan) stages() [][]group {
	retyped := map[string]group{}
	var creates, updates, deletes []group
	for _, m := range p.removed {
		if name := strings.ToLower(m.Request.Spec.Name); writes(m) && p.isInTheWay(m.Request.Spec.RecordSetID) {
			retyped[name] = append(retyped[name], m)
		} else if writes(m) {
			deletes = append(deletes, group{m})
		}
	}
	for _, m := range p.wanted {
		switch name := m.Request.Spec.Name; {
		case !writes(m):
		case m.Object != nil:
			updates = append(updates, group{m})
		case retyped[name] != nil:
			retyped[name] = append(retyped[name], m)
		default:
			creates = append(creates, group{m})
		}
	}
	first := slices.Collect(maps.Values(retyped))
	if len(p.sets)+len(creates) >= MaxRecordSets {
		return [][]group{deletes, first, creates, updates}
	}
	return [][]group{first, creates, updates, deletes}
}

// tally counts the creates, updates and deletes that are left, each of which has a limit of its own.
func (p *CollectionPlan) tally() (counts [3]int) {
	for _, m := range slices.Concat(p.wanted, p.removed) {
		switch {
		case !writes(m) || p.adoptsWithoutWrite(m):
		case m.Decision.Action == engine.ActionCreate:
			counts[0]++
		case m.Decision.Action == engine.ActionDelete:
			counts[2]++
		default:
			counts[1]++
		}
	}
	return counts
}

// Writes is how many record sets are left to write.
func (p *CollectionPlan) Writes() int {
	counts := p.tally()
	return counts[0] + counts[1] + counts[2]
}

// LeastTime is how long Azure's limits make them take.
func (p *CollectionPlan) LeastTime() time.Duration {
	counts := p.tally()
	return LeastTime(counts[0]) + LeastTime(counts[1]) + LeastTime(counts[2])
}

// LeastTime is how long Azure's limit makes so many writes of one kind take.
func LeastTime(writes int) time.Duration {
	return time.Duration(max(writes-1, 0)/azure.RecordWritesPerMinute) * time.Minute
}

// NoteLeft says that a resource of this state leaves its collection for a new one to go on with, as a tainted one
// does. shown is the record sets that the plan shows it to lose.
func (s *Service) NoteLeft(id CollectionID, shown []string) {
	keys := map[string]bool{}
	for _, key := range shown {
		keys[key] = true
	}
	s.view(id.Zone).left.Store(id.Name, keys)
}
