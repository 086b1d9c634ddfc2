package provider_test

import (
	"fmt"
	"slices"
	"strings"
)

// claims reports whether a team's state has the claim of a marker on a thing.
func (w *walk) claims(m *team, x *thing, marker string) bool {
	for label, entry := range m.state {
		if w.labels[label] == x && marker == m.owner+"."+entry.Claim {
			return true
		}
	}
	return false
}

// leftovers are the objects that bear a team's marker with a claim that its state does not have.
func (w *walk) leftovers(m *team) []*thing {
	return slices.DeleteFunc(slices.Clone(w.things), func(x *thing) bool { return x.owner() != m.owner || w.claims(m, x, x.seen.Marker) })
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
	if w.auditor == nil {
		w.auditor = w.workspace("auditor")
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
		ofType := orphan.Type == x.typeName || member
		return ofType && slices.Contains(markersOf(x.seen), m.owner+"."+orphan.Claim)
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
