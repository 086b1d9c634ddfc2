package provider_test

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/testing/acctest"
)

// runEffect is what one run planned for one thing, and did to it.
type runEffect struct {
	*thing
	before acctest.Snapshot
	// actions are those that the plan showed for the resources that name it.
	actions []string
	// held is the entry of the state before the run that had the claim on the object, under heldAs.
	held   stateEntry
	heldAs string
	// inState says that the state before the run named it, released that it said to leave the object, and kept
	// that it said to leave the marker too.
	inState, released, kept bool
}

// written leaves the content out, which an operator may still be writing.
func (e runEffect) written() bool {
	now, before := e.seen, e.before
	return now.Copies != before.Copies || now.Marker != before.Marker || now.Birth != before.Birth || now.Version != before.Version
}

func (e runEffect) deleted() bool {
	return e.before.Copies > 0 && (!e.exists() || e.seen.Birth != e.before.Birth)
}

func (e runEffect) deletionShown() bool {
	return slices.Contains(e.actions, "delete") || slices.Contains(e.actions, "replace")
}

// check holds a run to the provider's promises, by what the backends have afterwards.
func (w *walk) check(m *team, r run, result runResult) {
	w.t.Helper()
	effects := w.observe(m, r, result)
	// Under load a brief timeout can end a run before it reaches its cut point.
	timedOut := r.cut == cutTimeout && slices.ContainsFunc(result.errors, func(text string) bool { return strings.Contains(text, "Timed out") })
	switch refusing := r.refuses.thing != nil; {
	case refusing && result.succeeded:
		w.t.Errorf("not refused: %v", r.refuses)
	case refusing && !slices.ContainsFunc(result.blamed, func(label string) bool { return w.labels[label] == r.refuses.thing }):
		w.t.Errorf("the run failed, but not over %v:\n%s", r.refuses, strings.Join(result.errors, "\n"))
	case refusing:
		w.figures.add("refusals", 1)
	case !result.succeeded && !result.wasCut && !r.mayFail && !timedOut:
		w.t.Errorf("stuck: the run failed with nothing in its way:\n%s", strings.Join(result.errors, "\n"))
	}
	for _, x := range w.things {
		e := effects[x]
		for _, broken := range []string{w.harm(m, e, effects), w.theft(m, r, result, e, effects[x.parent]), w.loss(m, e), w.unfinishedWork(m, r, result, e)} {
			if broken != "" {
				w.t.Errorf("%s: %s\n  before: %+v\n  after:  %+v\n  planned: %v", x.name, broken, e.before, x.seen, e.actions)
			}
		}
	}
	w.checkConverged(m, r, result, effects)
	if w.t.Failed() {
		w.t.FailNow()
	}

	for x, e := range effects {
		x.doomed = x.exists() && !e.deleted() && (e.deletionShown() && !result.succeeded || x.doomed && (!result.succeeded || len(e.actions) == 0))
		x.adopting = x.adopting && x.exists() && (!result.succeeded || result.wasCut || len(e.actions) == 0 && e.heldAs == "")
	}
	if result.succeeded && r.resume {
		w.figures.add("runs that finished with RECONCILE_RESUME", 1)
	}
	if result.wasCut && r.cut == cutKill && len(w.leftovers(m)) > 0 {
		w.checkInventory(m)
	}
}

func (w *walk) observe(m *team, r run, result runResult) map[*thing]runEffect {
	effects := map[*thing]runEffect{}
	for _, x := range w.things {
		e := runEffect{thing: x, before: x.seen}
		x.seen = x.inspect()
		for label, action := range result.planned {
			if w.labels[label] == x {
				e.actions = append(e.actions, action)
			}
		}
		for label, entry := range result.priorState {
			if w.labels[label] == x {
				e.inState, e.released, e.kept = true, e.released || entry.OnDestroy != "delete", e.kept || entry.OnDestroy == "keep"
				if e.before.Marker == m.owner+"."+entry.Claim {
					e.held, e.heldAs = entry, label
				}
			}
		}
		inState := w.inState(m, x)
		for _, marker := range markersOf(x.seen) {
			isNew := !slices.Contains(markersOf(e.before), marker)
			if x.owner() == m.owner && (result.wasCut && r.cut == cutKill && (isNew || !inState) || e.kept && e.deletionShown()) {
				x.abandoned = append(x.abandoned, marker)
			}
		}
		if effects[x] = e; e.written() {
			w.note("    %s is now %+v", x.name, x.seen)
		}
	}
	return effects
}

// harm says what a run did that its plan did not show, or that was not its owner's to do.
func (w *walk) harm(m *team, e runEffect, effects map[*thing]runEffect) string {
	b, declared := m.config.blockFor(e.thing)
	ours := strings.HasPrefix(e.before.Marker, m.owner+".")
	// A group and its rule set share a revision, so a write to either shows on both.
	related := slices.ContainsFunc(w.things, func(x *thing) bool { return (x == e.parent || x.parent == e.thing) && len(effects[x].actions) > 0 })
	// What a dead run never finished may be made again.
	unfinished := ours && e.heldAs == "" && e.before.Content != first && e.before.Content != second && slices.Contains(e.actions, "create")
	// An ASO object that has only ever observed stands for nothing in Azure, and is made again to have the operator look anew.
	onlyObserved := ours && strings.Contains(e.before.Residue, "/probe") && slices.Contains(e.actions, "replace")
	switch {
	case e.seen.Copies > 1:
		return "doubled"
	case !e.written(), e.doomed && !e.exists():
		return ""
	case e.bystander:
		return "a bystander changed"
	case e.before.Marker != "" && !ours:
		return "another owner's object changed"
	case e.before.Copies > 0 && !ours && b.ifExists != "adopt" && !e.inState:
		return "an unmarked object changed, with no adoption"
	case e.deleted() && !onlyObserved && (e.released || e.adopting && declared && !slices.Contains(e.actions, "delete")):
		return "deleted, although it was to be kept or adopted"
	case e.deleted() && !e.deletionShown() && !e.doomed && !unfinished && (e.parent == nil || !effects[e.parent].deletionShown()):
		return "deleted, and the plan did not show it"
	case len(e.actions) == 0 && !related:
		return "changed, and the plan did not show it"
	default:
		return ""
	}
}

// theft says how a resource lost its object to another, or a refused run went on to do other things.
func (w *walk) theft(m *team, r run, result runResult, e, parent runEffect) string {
	label := m.config.current(e.heldAs)
	_, kept := m.config.find(func(b block) bool { return b.label == label })
	stays := kept && !r.destroy && !e.doomed && (result.planned[label] == "" || result.planned[label] == "update")
	wentWithParent := e.parent != nil && !e.exists() && parent.deletionShown() && parent.deleted()
	switch {
	case stays && !wentWithParent && e.seen.Marker != e.before.Marker:
		return "taken from " + label + ", which holds it"
	// Within a parent that is yet to be made, the plan cannot tell which object a block names.
	case r.refuses.thing != nil && r.refuses.parent == nil && m.strict && e.written() && !e.doomed:
		return "changed by a strict run whose plan could tell that it would be refused"
	default:
		return ""
	}
}

// loss says how a run left an object where neither state nor the inventory can find it.
func (w *walk) loss(m *team, e runEffect) string {
	inState := w.inState(m, e.thing)
	switch {
	case !e.exists() || e.bystander:
		return ""
	case e.seen.Marker == "" && (e.before.Copies == 0 || e.before.Marker != "") && !e.released && !e.adopting:
		return "left without a marker"
	case e.owner() == m.owner && !inState && slices.ContainsFunc(markersOf(e.seen), func(marker string) bool { return !e.isAbandoned(marker) }):
		return "left out of state by a provider that was alive to answer"
	default:
		return ""
	}
}

// unfinishedWork says what an apply that succeeded has left undone.
func (w *walk) unfinishedWork(m *team, r run, result runResult, e runEffect) string {
	b, declared := m.config.blockFor(e.thing)
	switch declared = declared && !r.destroy; {
	case !result.succeeded || result.wasCut || e.bystander:
		return ""
	case declared && (e.seen.Content != b.content || e.seen.Marker != m.owner+"."+m.state[b.label].Claim || m.state[b.label].tainted):
		return fmt.Sprintf("not as %v has it, with %+v in state", b, m.state[b.label])
	case declared || e.heldAs == "":
		return ""
	case e.held.OnDestroy == "keep" && !e.doomed && !e.adopting && e.written():
		return "written to, although it was to be kept"
	case e.held.OnDestroy == "detach" && (e.seen.Marker != "" || e.exists() && e.seen.Residue != ""):
		return "not detached"
	case e.held.OnDestroy == "delete" && e.seen != acctest.Snapshot{} && (!e.adopting || e.seen.Marker != ""):
		return "not deleted"
	default:
		return ""
	}
}

// checkConverged stands in for an empty plan after each apply: what nobody has touched since must plan nothing.
func (w *walk) checkConverged(m *team, r run, result runResult, effects map[*thing]runEffect) {
	w.t.Helper()
	if r.destroy {
		if result.succeeded && !result.wasCut && len(m.state) > 0 {
			w.t.Errorf("the destroy left %v in state", m.state)
		}
		return
	}
	for _, b := range m.config.blocks {
		if m.converged[b.label] == b && b.label != r.replace && (b.parent == nil || len(effects[b.parent].actions) == 0) && result.planned[b.label] != "" {
			w.t.Errorf("%v was applied and left alone, and yet plans to %s", b, result.planned[b.label])
		}
	}
}

// leftovers are the objects that bear a team's marker with a claim that its state does not have.
func (w *walk) leftovers(m *team) []*thing {
	return slices.DeleteFunc(slices.Clone(w.things), func(x *thing) bool {
		for label, entry := range m.state {
			if w.labels[label] == x && x.seen.Marker == m.owner+"."+entry.Claim {
				return true
			}
		}
		return x.owner() != m.owner
	})
}

func (w *walk) meetsLeftover(m *team) bool {
	return slices.ContainsFunc(w.leftovers(m), func(x *thing) bool {
		_, declared := m.config.blockFor(x)
		// A leftover also keeps its parent from being deleted.
		inTheWay := declared || x.parent != nil
		return inTheWay && slices.ContainsFunc(markersOf(x.seen), x.isAbandoned)
	})
}

// checkInventory wants each leftover among the orphans, and nothing else.
func (w *walk) checkInventory(m *team) {
	w.t.Helper()
	var types, claims []string
	for _, x := range w.things {
		types = append(types, fmt.Sprintf("%q", x.typeName))
	}
	for _, entry := range m.state {
		claims = append(claims, fmt.Sprintf("%q", entry.Claim))
	}
	w.auditor.Write("main.tf", inventoryBlock("all", fmt.Sprintf("owner = %q\ntypes = [%s]\nknown_claims = [%s]",
		m.owner, strings.Join(types, ", "), strings.Join(claims, ", "))))
	w.gate.open(cutPoint{})
	w.auditor.Apply()
	w.gate.close()
	orphans := inventoryIn(w.t, w.auditor, "all").Orphans

	leftovers := w.leftovers(m)
	bears := func(x *thing, orphan inventoryEntry) bool {
		// A zone's records are listed one by one as well.
		member := orphan.Type == "reconcile_private_dns_record_set" && x.typeName == "reconcile_private_dns_records"
		return (orphan.Type == x.typeName || member) && slices.Contains(markersOf(x.seen), m.owner+"."+orphan.Claim)
	}
	for _, x := range leftovers {
		if !slices.ContainsFunc(orphans, func(orphan inventoryEntry) bool { return bears(x, orphan) }) && x.inspect().Copies > 0 {
			w.t.Fatalf("%s is a leftover, %+v, and the inventory's orphans are %+v", x.name, x.seen, orphans)
		}
	}
	for _, orphan := range orphans {
		if !slices.ContainsFunc(leftovers, func(x *thing) bool { return bears(x, orphan) }) {
			w.t.Fatalf("the inventory has the orphan %+v, which is none of the walk's leftovers", orphan)
		}
	}
	w.figures.add("leftovers found by the inventory", len(leftovers))
}
