package privatedns

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/diff"
	"terraform-provider-reconcile/internal/engine"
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
	// otherDeleter and otherAdopter name a collection that deletes what is unlisted, and one that holds unmarked sets.
	otherDeleter, otherAdopter string

	held map[string]bool
	// adopted holds the marks that each set had when it was adopted without a write.
	adopted map[string]string
	// condemned holds the unlisted sets that the apply deletes.
	condemned map[string]bool

	// wanted and removed are in the order of their keys. Of the other sets, deferred are to be deleted once a plan
	// has shown that, and unlisted are only reported.
	wanted, removed    []*member
	deferred, unlisted []string
}

// PlanCollection only reads. Its error is [azure.NotFound] if the zone does not exist.
func (s *Service) PlanCollection(ctx context.Context, e *engine.Engine, request CollectionRequest) (*CollectionPlan, error) {
	sets, err := s.listZone(ctx, request.ID.Zone, request.Held, request.Applied)
	if err != nil {
		return nil, err
	}
	p := &CollectionPlan{
		CollectionRequest: request, service: s, sets: make(map[string]*engine.Object[RecordSet], len(sets)), collections: findCollections(sets),
		held: map[string]bool{}, adopted: map[string]string{}, condemned: map[string]bool{},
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
	for _, name := range slices.Sorted(maps.Keys(p.collections)) {
		if c := p.collections[name]; name != p.ID.Name && c.deletes {
			p.otherDeleter = name
		}
		if c := p.collections[name]; name != p.ID.Name && c.unmarked {
			p.otherAdopter = name
		}
	}
	p.decideWanted()
	p.decideOthers()
	return p, nil
}

func (p *CollectionPlan) owners() engine.Owners { return p.members.Engine.Owners() }

func (p *CollectionPlan) memberMarker() string {
	return engine.Marker{Owner: p.owners().Current, Claim: p.ID.Name}.String()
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

// findOwnCollection settles which collection is the resource's, and whether it holds it.
func (p *CollectionPlan) findOwnCollection() {
	if p.ID.Name == "" {
		p.ID.Name = cmp.Or(p.predecessor(), p.Claim)
		p.takenOver = p.collections[p.ID.Name]
		return
	}
	c := p.collections[p.ID.Name]
	if c == nil || !c.hasMark && !p.Imported {
		return
	}
	switch d := p.decideCollection(p.Intent, p.Policy, c); {
	case d.Action == engine.ActionAdopt:
		p.takenOver = c
	case d.Ownership != engine.Held:
		p.lost = c
	}
}

// decideCollection puts a whole collection through the lifecycle table.
func (p *CollectionPlan) decideCollection(intent engine.Intent, policy engine.Policy, c *foundCollection) engine.Decision {
	s := engine.Situation{
		Intent: intent, Policy: policy, Owners: p.owners(), Object: c.observation(), Record: engine.Record{Claim: p.Claim, Imported: p.Imported},
	}
	for _, key := range c.members {
		if want, ok := p.Want[key]; ok {
			s.Changes = append(s.Changes, p.members.Type.Driver.Diff(want, p.sets[key].Live, nil)...)
		}
	}
	return engine.Decide(s)
}

// predecessor returns the collection that a new resource goes on with. Unless the user or this run says that
// it was left unfinished, the configuration must list all of it: a few shared names may only be moving.
func (p *CollectionPlan) predecessor() string {
	view, unrelated := p.service.view(p.ID.Zone), ""
	for _, name := range slices.Sorted(maps.Keys(p.collections)) {
		c, policy, left := p.collections[name], p.Policy, view.left.Load(name)
		policy.Resume = policy.Resume || left != nil
		listed := len(slices.DeleteFunc(slices.Clone(c.members), func(key string) bool { _, ok := p.Want[key]; return !ok }))
		if listed < len(c.members) && !policy.Resume {
			continue
		}
		switch d := p.decideCollection(p.Intent, policy, c); {
		case d.Action != engine.ActionAdopt && d.Ownership != engine.Held:
		case listed > 0 || c.hasMark && c.anchoredIn(p.Want) || d.Ownership == engine.Held:
			return name
		case len(left) > 0:
			unrelated = name
		}
	}
	return unrelated
}

func (p *CollectionPlan) decide(intent engine.Intent, spec RecordSetSpec, policy engine.Policy) *member {
	key := spec.Key()
	// The plan rests on the listing and not on an earlier sight of the member, which Leaving tells the engine.
	m := &member{Intent: intent, Request: engine.Request[RecordSetSpec]{
		Spec: spec, Policy: policy, Record: engine.Record{NextClaim: p.ID.Name, Imported: p.Imported, Seen: engine.Seen{Leaving: true}},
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
	for _, key := range slices.Sorted(maps.Keys(p.Want)) {
		intent := engine.IntentCreate
		if set := p.sets[key]; p.held[key] || p.Imported || p.Policy.Paused || set != nil && collectionOf(&set.Observation) == p.ID.Name {
			intent = engine.IntentKeep
		}
		p.wanted = append(p.wanted, p.decide(intent, p.Want[key], p.Policy))
	}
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
		shown := p.Shown[key] || held && (p.Intent == engine.IntentDestroy || shownBefore[key] || p.takenOver != nil && p.isInTheWay(set.Live.ID))
		switch {
		case !held && (!stray || p.Unlisted == UnlistedKeep):
		case stray && (p.Unlisted != UnlistedDelete || p.otherAdopter != "" || set.PauseMark || p.lost != nil):
			p.unlisted = append(p.unlisted, key)
		case !shown || p.Policy.Paused && p.Intent != engine.IntentDestroy:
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
func (p *CollectionPlan) wantedMark(adopted map[string]string) mark {
	m := mark{holder: engine.Marker{Owner: p.owners().Current, Claim: p.Claim}.String(), deletes: p.Unlisted == UnlistedDelete}
	for _, marks := range adopted {
		m.unmarked, m.inherited = m.unmarked || marks == "", m.inherited || marks != ""
	}
	if p.Intent == engine.IntentDestroy || m == (mark{holder: p.memberMarker()}) {
		return mark{}
	}
	if m.anchor = marksOn(p.soa)[p.ID.Name].anchor; !m.anchoredIn(p.Want) {
		if m.anchor = ""; len(p.wanted) > 0 {
			m.anchor = anchorOf(p.wanted[0].Request.Spec.Key())
		}
	}
	return m
}

// holding returns what the resource holds as the members now are.
func (p *CollectionPlan) holding() (held []string, adopted map[string]string) {
	adopted = map[string]string{}
	note := func(key string, set *engine.Object[RecordSet], d engine.Decision) {
		ownership, _ := p.owners().OwnershipOf(set.Observed(), p.ID.Name)
		regains := p.held[key] && set != nil && (d.Action == engine.ActionAdopt || d.Paused())
		if p.condemned[key] || !regains && (ownership != engine.Held || p.lost != nil) {
			return
		}
		if held = append(held, key); set.Live.borrowed {
			adopted[key] = set.Live.marks
		}
	}
	for _, m := range slices.Concat(p.wanted, p.removed) {
		note(m.Request.Spec.Key(), m.Object, m.Decision)
	}
	for _, key := range p.deferred {
		note(key, p.present(p.sets[key]), engine.Decision{})
	}
	return held, adopted
}

// State returns the collection as it was listed, with what an apply has done to it since.
func (p *CollectionPlan) State() CollectionState {
	held, adopted := p.holding()
	state := CollectionState{
		ID: p.ID, Holding: Holding{Held: held, Adopted: map[string][]string{}, Imported: p.Imported}, Sets: make(map[string]*RecordSet, len(p.wanted)),
		Owner: p.owners().Current, Managed: p.lost == nil && !p.Imported, Ready: true,
	}
	for _, key := range slices.Sorted(maps.Keys(adopted)) {
		state.Adopted[adopted[key]] = append(state.Adopted[adopted[key]], key)
	}
	if p.lost != nil {
		_, state.Owner = p.owners().OwnershipOf(p.lost.observation())
	}
	for _, m := range p.wanted {
		p.showWanted(&state, m)
	}
	toDelete := slices.Clone(p.deferred)
	for _, m := range p.removed {
		if m.Object != nil && m.Decision.Action != engine.ActionNothing {
			toDelete = append(toDelete, m.Request.Spec.Key())
		}
	}
	reported := p.unlisted
	if p.Policy.Paused {
		reported, toDelete = slices.Concat(reported, toDelete), nil
	}
	for _, key := range toDelete {
		state.Sets[key], state.Extra = &p.sets[key].Live, append(state.Extra, key)
	}
	for _, key := range reported {
		state.Drift = append(state.Drift, p.unlistedLine(key))
	}
	markDue := p.lost == nil && marksOn(p.soa)[p.ID.Name] != p.wantedMark(adopted)
	state.Pending = !p.Policy.Paused && (state.Pending || markDue || p.Imported || len(toDelete) > 0)
	return state
}

func (p *CollectionPlan) showWanted(state *CollectionState, m *member) {
	key, d := m.Request.Spec.Key(), m.Decision
	leftAlone := d.Action == engine.ActionNothing
	state.Pending, state.Ready = state.Pending || !leftAlone, state.Ready && m.Object != nil
	switch {
	case m.Object == nil && !leftAlone:
	case m.Object == nil:
		state.Sets[key], state.Drift = nil, append(state.Drift, key+": missing")
	case p.Imported || !leftAlone && len(d.Changes) > 0:
		state.Sets[key] = &m.Object.Live
	default:
		if state.Sets[key] = nil; len(d.Changes) > 0 {
			state.Drift = append(state.Drift, changesLine(m))
		}
	}
}

func changesLine(m *member) string {
	return m.Request.Spec.Key() + ": " + strings.Join(diff.Describe(m.Decision.Changes), "; ")
}

func (p *CollectionPlan) unlistedLine(key string) string {
	live := p.sets[key].Live
	values := strings.Join(live.ID.Type.Meanings(live.Records), " ")
	if live.ID.Type == TXT {
		values = fmt.Sprintf("%q", live.Records)
	}
	line := fmt.Sprintf("%s: not listed, is %d %s", key, live.TTL, values)
	if p.otherAdopter != "" && len(p.sets[key].Markers) == 0 {
		line += ", and may have been adopted by " + p.collections[p.otherAdopter].holder
	}
	return line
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
