package provider_test

import (
	"fmt"
	"strings"

	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// declared adds a thing, and a block for it with the first content.
func (w *walk) declared(m *team, s subject) *thing {
	x := w.addObject(s, "a", s.object(w.t, w.env))
	w.declareAs(m, x, first)
	return x
}

func (w *walk) declareAs(m *team, x *thing, content acctest.Content) {
	m.config.blocks = append(m.config.blocks, block{thing: x, label: w.newLabel(x), content: content})
	w.edited(m, "add", *m.config.edit(x))
}

func (w *walk) applied(m *team, s subject) *thing {
	x := w.declared(m, s)
	w.run(m, run{})
	return x
}

// appliedZone makes a zone with a link and a record set.
func (w *walk) appliedZone(m *team) (zone, record *thing) {
	zone = w.declared(m, subjectNamed("private_dns_zone"))
	within := w.addNested(zone, m)
	for _, x := range within {
		w.declare(m, x)
	}
	w.run(m, run{})
	return zone, within[1]
}

// appliedSets gives each team a rule set on one group.
func (w *walk) appliedSets(contents ...acctest.Content) {
	sets := w.addNamedRuleSets()
	for i, m := range w.teams {
		w.declareAs(m, sets[i], contents[i])
		w.run(m, run{})
	}
}

// changeWhileTrimmed applies a saved change of content after a part has gone, and then the plan that shows that too.
func (w *walk) changeWhileTrimmed(m *team, s subject) {
	x := w.applied(m, s)
	m.config.edit(x).content = second
	w.run(m, run{meanwhile: meddling{x, handTrim}})
	w.run(m, run{})
}

func (w *walk) moveProtectedSet(m *team, hiddenBy twist) {
	set := w.applied(m, ruleSetKind)
	m.config.edit(set).parentID = acctest.NeutronOf(w.t, w.env).CreateGroup(sandboxtest.UniqueName("other"))
	w.run(m, run{twists: []twist{protected, hiddenBy}, refuses: refusal{over: []*thing{set}}})
}

// giveWayToCNAME puts a new block for a CNAME of the same name in the place of an A record's.
func (w *walk) giveWayToCNAME(m *team, record *thing) *thing {
	zoneID, name, _ := strings.Cut(record.byHand.ImportID(), "/A/")
	const suffix = ".example.com"
	cname := w.addThing(&thing{
		name: "CNAME", typeName: record.typeName, rival: record,
		arguments: func(content acctest.Content) string {
			return fmt.Sprintf("zone_id = %q\nname = %q\ntype = \"CNAME\"\nrecords = [%q]", zoneID, name, content+suffix)
		},
		inspect: func() acctest.Snapshot {
			zone, _ := w.env.Azure.Sim.Zone(zoneID)
			for _, set := range zone.RecordSets {
				if set.Name == name && set.Type == "CNAME" {
					content := acctest.Content(strings.TrimSuffix(set.Records[0], suffix))
					return acctest.Snapshot{Copies: 1, Marker: set.Metadata[mark.OwnerKey], Content: content, Version: set.Etag}
				}
			}
			return acctest.Snapshot{}
		},
	})
	record.rival = cname
	w.alter(m, "remove", m.config.edit(record))
	w.declareAs(m, cname, first)
	return cname
}
