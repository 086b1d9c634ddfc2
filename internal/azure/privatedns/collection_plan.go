package privatedns

import (
	"context"
	"maps"
	"slices"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/mark"
)

// CollectionPlan is a decision for each record set that a resource has to do with, made from one listing.
type CollectionPlan struct {
	CollectionRequest
	service *Service
	members engine.Reconciler[RecordSetSpec, RecordSet]

	soa         *engine.Object[RecordSet]
	sets        map[string]*engine.Object[RecordSet]
	collections map[string]*foundCollection
	// takenOver is the collection as it was if this plan takes it from another resource, and lost if another has taken it.
	takenOver, lost *foundCollection
	// resumesAdoption says that the mark of a run that was killed shows it to have adopted just the wanted names.
	resumesAdoption bool
	// otherDeleter and otherAdopter name a collection that deletes what is unlisted, and one that holds unmarked sets.
	otherDeleter, otherAdopter string
	// mayShare holds the ownerships of the record sets that another collection may have adopted without a write.
	mayShare map[engine.Ownership]bool

	held map[string]bool
	// adopted holds the marks that each set had when it was adopted without a write.
	adopted map[string]string
	// condemned holds the unlisted sets that the apply deletes.
	condemned map[string]bool

	// wanted and removed are in the order of their keys. Of the other sets, deferred are to be deleted once a plan
	// has shown that, and unlisted are only reported. postponed are wanted, and have changed unseen. spared have
	// changed unseen too, and a destroy leaves them.
	wanted, removed                       []*member
	deferred, unlisted, postponed, spared []string
}

// PlanCollection only reads. Its error is [azure.NotFound] if the zone does not exist.
func (s *Service) PlanCollection(ctx context.Context, e *engine.Engine, request CollectionRequest) (*CollectionPlan, error) {
	sets, err := s.listZone(ctx, request.ID.Zone, request.Held, request.Applied)
	if err != nil {
		return nil, err
	}
	return s.planFrom(e, request, sets), nil
}

func (s *Service) planFrom(e *engine.Engine, request CollectionRequest, sets []*engine.Object[RecordSet]) *CollectionPlan {
	p := &CollectionPlan{
		CollectionRequest: request, service: s, sets: make(map[string]*engine.Object[RecordSet], len(sets)), collections: findCollections(sets),
		held: map[string]bool{}, adopted: map[string]string{}, condemned: map[string]bool{}, mayShare: map[engine.Ownership]bool{},
	}
	p.members = engine.Reconciler[RecordSetSpec, RecordSet]{Engine: e, Type: s.RecordSets()}
	p.members.Type.Driver = memberDriver{recordSetDriver{s}, p}
	for _, set := range sets {
		p.sets[set.Live.ID.Key()] = set
	}
	p.soa = p.sets[soaKey]
	delete(p.sets, soaKey)
	for _, key := range request.Held {
		p.held[key] = true
	}
	for marks, keys := range request.Adopted {
		for _, key := range keys {
			p.adopted[key] = marks
		}
	}

	if p.Imported && p.Want == nil {
		p.wantAllThatCanBeAdopted()
	}
	p.findOwnCollection()
	p.findNeighbours()
	p.decideWanted()
	p.decideOthers()
	return p
}

func (p *CollectionPlan) owners() engine.Owners { return p.members.Engine.Owners() }

func (p *CollectionPlan) memberMarker() string {
	return mark.Marker{Owner: p.owners().Current, Claim: p.ID.Name}.String()
}

// wantAllThatCanBeAdopted stands in for the configuration, of which an import knows nothing.
func (p *CollectionPlan) wantAllThatCanBeAdopted() {
	p.Want = map[string]RecordSetSpec{}
	named := p.collections[p.ID.Name]
	for key, set := range p.sets {
		ownership, _ := p.owners().OwnershipOf(&set.Observation)
		within := collectionOf(&set.Observation)
		mayBeIts := p.ID.Name == "" || within == p.ID.Name ||
			named != nil && within == "" && (named.unmarked && ownership == engine.Unmarked || named.inherited && ownership == engine.SameOwner)
		if ownership < engine.Foreign && mayBeIts {
			p.Want[key] = RecordSetSpec{RecordSetID: set.Live.ID, TTL: set.Live.TTL, Records: set.Live.Records}
		}
	}
}

func (p *CollectionPlan) decide(intent engine.Intent, spec RecordSetSpec, policy engine.Policy) *member {
	key := spec.Key()
	// The plan rests on the listing and not on an earlier sight of the member, which Leaving tells the engine.
	m := &member{Intent: intent, Request: engine.Request[RecordSetSpec]{
		Spec: spec, Policy: policy, Record: engine.Record{NextClaim: p.ID.Name, Imported: p.wasImported(key), Seen: engine.Seen{Leaving: true}},
	}}
	if applied, ok := p.Applied[key]; ok && p.held[key] {
		m.Request.Record.Claim, m.Request.Applied = p.ID.Name, &applied
	}
	if set := p.sets[key]; set != nil {
		m.Object = p.present(set)
	}
	m.Decision = p.members.Decide(intent, m.Request, m.Object)
	return m
}

func (p *CollectionPlan) decideWanted() {
	left := p.service.view(p.ID.Zone).left.Load(p.ID.Name)
	p.resumesAdoption = p.Policy.Resume && p.takenOver != nil && p.takenOver.keys == digestOf(p.Want)
	for _, key := range slices.Sorted(maps.Keys(p.Want)) {
		intent, policy, want, set := engine.IntentCreate, p.Policy, p.Want[key], p.sets[key]
		switch {
		case p.held[key] || p.wasImported(key) || p.Policy.Paused || set != nil && collectionOf(&set.Observation) == p.ID.Name:
			intent = engine.IntentKeep
		case left[key] && policy.IfExists == engine.IfExistsFail && p.takenOver != nil && (p.takenOver.unmarked || p.takenOver.inherited) && p.isAs(want):
			// Terraform drops a tainted resource's private state, which says what it has adopted.
			policy.IfExists = engine.IfExistsAdopt
		case p.resumesAdoption && policy.IfExists == engine.IfExistsFail:
			policy.IfExists = engine.IfExistsAdopt
		}
		m := p.decide(intent, want, policy)
		if p.held[key] && writes(m) && len(m.Decision.Changes) > 0 && (!p.showsChange(want) || p.Update && p.mayBeAnothers(key)) {
			m.Decision, p.postponed = m.Decision.With(engine.ActionNothing, ""), append(p.postponed, key)
		}
		p.wanted = append(p.wanted, m)
	}
}

// isAs reports whether the zone has the record set with the spec's TTL and values.
func (p *CollectionPlan) isAs(spec RecordSetSpec) bool {
	set := p.sets[spec.Key()]
	return set != nil && spec.TTL == set.Live.TTL && spec.Type.Same(spec.Records, set.Live.Records)
}

// isAsApplied reports whether the zone has the record set as state does.
func (p *CollectionPlan) isAsApplied(key string) bool {
	applied, ok := p.Applied[key]
	return ok && p.isAs(applied)
}

// mayBeAnothers reports whether a record set that was adopted without a marker has changed since state saw it.
// Nothing tells an edit of it from someone's new record set of that name.
func (p *CollectionPlan) mayBeAnothers(key string) bool {
	set := p.sets[key]
	if set == nil || len(set.Marks()) > 0 || set.PauseMark || !p.present(set).Live.borrowed {
		return false
	}
	applied, inState := p.Applied[key]
	switch seen := p.Drift[key]; {
	case seen == "":
		return inState && !p.isAs(applied)
	case inState:
		// During a pause, it is drift that has the set's values.
		return seen != changesLine(key, p.members.Type.Driver.Diff(applied, set.Live, nil))
	default:
		return seen != p.unlistedLine(key)
	}
}

// wasImported reports whether an import covers a record set. It does not cover what the plan has not seen.
func (p *CollectionPlan) wasImported(key string) bool {
	return p.Imported && (!p.Update || p.isAsApplied(key))
}

// showsChange reports whether the plan's diff has a line for a record set that is wanted.
func (p *CollectionPlan) showsChange(want RecordSetSpec) bool {
	applied, ok := p.Applied[want.Key()]
	return !p.Update || !ok || p.Drift[want.Key()] != "" || applied.TTL != want.TTL || !want.Type.Same(applied.Records, want.Records)
}

// showsDelete reports whether the plan's diff removes a record set. One that is not ours must still be what it showed.
func (p *CollectionPlan) showsDelete(key string, held bool) bool {
	_, applied := p.Applied[key]
	return p.Update && (held && (applied || p.Drift[key] != "") || p.isAsApplied(key) || p.Drift[key] == p.unlistedLine(key))
}

// decideOthers sorts the zone's record sets that the configuration does not list.
func (p *CollectionPlan) decideOthers() {
	// Taking a line out deletes its set. on_destroy is about the resource.
	policy := engine.Policy{OnDestroy: engine.OnDestroyDelete}
	if p.Intent == engine.IntentDestroy {
		policy = p.Policy
	}
	shownBefore := p.service.view(p.ID.Zone).left.Load(p.ID.Name)
	var others []string
	for key := range p.sets {
		if _, wanted := p.Want[key]; !wanted {
			others = append(others, key)
		}
	}
	slices.Sort(others)
	for _, key := range others {
		set := p.sets[key]
		ownership, _ := p.owners().OwnershipOf(p.present(set).Observed(), p.ID.Name)
		held, stray := ownership == engine.Held && p.lost == nil, ownership == engine.Unmarked && p.Intent != engine.IntentDestroy
		goes := held && (p.Intent == engine.IntentDestroy || shownBefore[key] || p.takenOver != nil && p.isInTheWay(set.Live.ID))
		switch {
		case !held && (!stray || p.Unlisted == UnlistedKeep):
		case stray && (p.Unlisted != UnlistedDelete || p.otherAdopter != "" || set.PauseMark || p.lost != nil):
			p.unlisted = append(p.unlisted, key)
		case held && p.Intent == engine.IntentDestroy && p.Policy.OnDestroy == engine.OnDestroyDelete && p.mayBeAnothers(key):
			p.spared = append(p.spared, key)
		case !goes && (!p.showsDelete(key, held) || p.mayBeAnothers(key)) || p.Policy.Paused && p.Intent != engine.IntentDestroy:
			p.deferred = append(p.deferred, key)
		default:
			p.condemned[key] = stray
			p.removed = append(p.removed, p.decide(engine.IntentDestroy, RecordSetSpec{RecordSetID: set.Live.ID}, policy))
		}
	}
}

// rivalKeys returns the keys of the record sets that could not share the zone with one.
func rivalKeys(id RecordSetID) []string {
	var keys []string
	for _, kind := range id.Type.Rivals() {
		keys = append(keys, RecordSetID{Type: kind, Name: id.Name}.Key())
	}
	return keys
}

func (p *CollectionPlan) isInTheWay(id RecordSetID) bool {
	return slices.ContainsFunc(rivalKeys(id), func(key string) bool { _, wanted := p.Want[key]; return wanted })
}

// wantedMark returns the collection's mark for the given adoptions, or the zero value if it needs none.
func (p *CollectionPlan) wantedMark(adopted map[string]string) zoneMark {
	m := zoneMark{holder: mark.Marker{Owner: p.owners().Current, Claim: p.Claim}.String(), deletes: p.Unlisted == UnlistedDelete}
	for _, marks := range adopted {
		m.unmarked, m.inherited = m.unmarked || marks == "", m.inherited || marks != ""
	}
	if was, marked := marksOn(p.soa)[p.ID.Name]; marked && p.Claim == p.ID.Name {
		holder, _ := mark.Parse(was.holder)
		m.regained = was.regained || holder.Claim != p.Claim
	}
	if p.Intent == engine.IntentDestroy || m == (zoneMark{holder: p.memberMarker()}) {
		return zoneMark{}
	}
	if m.unmarked || m.inherited {
		m.keys = marksOn(p.soa)[p.ID.Name].keys
	}
	if m.anchor = marksOn(p.soa)[p.ID.Name].anchor; !m.anchoredIn(p.Want) {
		if m.anchor = ""; len(p.wanted) > 0 {
			m.anchor = anchorOf(p.wanted[0].Request.Spec.Key())
		}
	}
	return m
}

// Deletes returns the record sets that the apply deletes, or has deleted.
func (p *CollectionPlan) Deletes() []RecordSetID {
	var ids []RecordSetID
	for _, m := range p.removed {
		if m.Object == nil || m.Decision.Action == engine.ActionDelete {
			ids = append(ids, m.Request.Spec.RecordSetID)
		}
	}
	return ids
}

// Releases returns the record sets that lose their marker.
func (p *CollectionPlan) Releases() []RecordSetID {
	var ids []RecordSetID
	for _, m := range p.removed {
		if m.Decision.Action == engine.ActionRelease {
			ids = append(ids, m.Request.Spec.RecordSetID)
		}
	}
	return ids
}
