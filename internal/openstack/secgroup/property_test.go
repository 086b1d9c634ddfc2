package secgroup_test

import (
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/gophercloud/gophercloud/v2"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/openstack/secgroup"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

// dice draws rules from small pools, so that many mean the same and some are invalid.
type dice struct{ *rand.Rand }

func newDice() dice { return dice{rand.New(rand.NewPCG(3, 2026))} }

func (d dice) pick(choices ...string) string { return choices[d.IntN(len(choices))] }

func (d dice) rule(groupID string) string {
	return strings.Join([]string{
		d.pick("ingress", "ingress", "ingress", "egress"),
		d.pick("", "IPv4", "ipv6", "IPv6"),
		d.pick("", "", "tcp", "TCP", "6", "udp", "136", "sctp", "dccp", "icmp", "1", "icmpv6", "58", "gre", "47", "0", "hopopt", "44", "200"),
		d.pick(",", ",", ",", ",", "1,65535", "1,65535", "8,8", "8,", "0,", "0,0", ",8", "8,443"),
		d.pick(",", ",", ",", "0.0.0.0/0,", "::/0,", "10.0.0.5/24,", "10.0.0.0/255.255.255.0,", "192.0.2.7,", "2001:0DB8::0:1,",
			"::ffff:1.2.3.4/120,", ","+groupID),
	}, ",")
}

func (d dice) validRule(groupID string) string {
	for {
		text := d.rule(groupID)
		if _, problems := secgroup.Parse(fields(text)); problems.Valid() {
			return text
		}
	}
}

func meaningOf(text string) secgroup.Rule {
	rule, _ := secgroup.Parse(fields(text))
	return rule
}

// held returns the meanings of the group's rules by their IDs.
func (s *set) held() map[string]secgroup.Rule {
	object, err := secgroup.NewRuleSets(s.connection).Observe(s.t.Context(), engine.Query[secgroup.RuleSetSpec]{Spec: s.Spec})
	if err != nil {
		s.t.Fatal(err)
	}
	held := map[string]secgroup.Rule{}
	for _, found := range object.Live.Rules {
		held[found.ID] = found.Rule
	}
	return held
}

func TestNeutronAgreesWithTheCanonicalForm(t *testing.T) {
	t.Parallel()
	p, d := newProject(t), newDice()
	s := p.newSet(p.CreateGroup("as written"))
	s.mustApply()
	number := func(text string) *int {
		if n, err := strconv.Atoi(text); err == nil {
			return &n
		}
		return nil
	}

	sent, duplicates := map[string]string{}, 0
	for range 150 {
		text := d.validRule(s.id)
		f := fields(text)
		var reply map[string]acctest.Rule
		err := p.Try(http.MethodPost, "security-group-rules", map[string]acctest.Rule{"security_group_rule": {
			GroupID: s.id, Direction: f[0], Ethertype: f[1], Protocol: f[2], Min: number(f[3]), Max: number(f[4]), Prefix: f[5], RemoteGroup: f[6],
		}}, &reply)
		switch {
		case err == nil:
			sent[reply["security_group_rule"].ID] = text
		case gophercloud.ResponseCodeIs(err, http.StatusConflict):
			duplicates++
			twin := sent[regexp.MustCompile(`Rule id is ([0-9a-f-]{36})`).FindStringSubmatch(err.Error())[1]]
			if meaningOf(twin) != meaningOf(text) {
				t.Errorf("Neutron calls %q a duplicate of %q", text, twin)
			}
		case !gophercloud.ResponseCodeIs(err, http.StatusBadRequest):
			t.Errorf("%q: %v", text, err)
		}
	}
	for id, meaning := range s.held() {
		if meaning != meaningOf(sent[id]) {
			t.Errorf("%q came back as %q", sent[id], meaning)
		}
	}
	if t.Logf("%d stored, %d duplicates", len(sent), duplicates); len(sent) < 50 || duplicates < 10 {
		t.Error("that is too few to show anything")
	}

	// The engine reports success only once it has read back exactly these meanings.
	var rules []string
	for range 120 {
		rules = append(rules, d.validRule(s.id))
	}
	for number := range 140 {
		if text := "egress,IPv6," + strconv.Itoa(number); !strings.HasSuffix(meaningOf(text).Fields()[secgroup.Protocol], strconv.Itoa(number)) {
			rules = append(rules, text)
		}
	}
	p.newSet(p.CreateGroup("through the driver")).mustApply(rules...)
}

func TestAnyChangeKeepsTheRulesThatStayThroughout(t *testing.T) {
	t.Parallel()
	p, d := newProject(t), newDice()
	s := p.newSet(p.CreateGroup("web"))
	pool := make([]string, 14)
	for i := range pool {
		pool[i] = d.validRule(s.id)
	}

	for round := range 12 {
		var rules []string
		wanted := map[secgroup.Rule]bool{}
		for range d.IntN(len(pool)) {
			text := d.pick(pool...)
			rules, wanted[meaningOf(text)] = append(rules, text), true
		}
		before := s.held()
		p.ResetRequests()
		s.mustApply(rules...)
		writes, after := p.Writes(), s.held()

		// A rule with one ID before and after was there in every state between.
		gone := 0
		for id, meaning := range before {
			if _, kept := after[id]; kept != wanted[meaning] {
				t.Errorf("round %d: %q is kept: %t", round, meaning, kept)
			} else if !kept {
				gone++
			}
		}
		missing := len(wanted) - (len(before) - gone)
		for _, meaning := range after {
			if !wanted[meaning] {
				t.Errorf("round %d: %q is unwanted or doubled", round, meaning)
			}
			delete(wanted, meaning)
		}
		if len(wanted) > 0 {
			t.Errorf("round %d: %v are missing", round, wanted)
		}
		if created, deleted := countRuleWrites(t, writes); created != missing || deleted != gone {
			t.Errorf("round %d: it created %d and deleted %d, want %d and %d", round, created, deleted, missing, gone)
		}
	}
}

func countRuleWrites(t *testing.T, writes []proxy.Entry) (created, deleted int) {
	t.Helper()
	for _, write := range writes {
		var body map[string][]acctest.Rule
		switch {
		case !strings.Contains(write.Path, "security-group-rules"):
		case write.Method == http.MethodDelete:
			deleted++
		case deleted > 0 || json.Unmarshal(write.Body, &body) != nil:
			t.Errorf("%s is not a bulk create that comes before every delete", write)
		default:
			created += len(body["security_group_rules"])
		}
	}
	return created, deleted
}
