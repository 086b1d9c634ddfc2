package secgroup_test

import (
	"regexp"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/openstack/secgroup"
)

const someID = "3f1c9a52-7b0e-4d6a-9c58-1e2f3a4b5c6d"

// fields reads a rule in the order direction, ethertype, protocol, ports, prefix, group, address group.
func fields(text string) (f secgroup.Fields) {
	copy(f[:], strings.Split(text, ","))
	return f
}

func TestEverySpellingHasOneMeaning(t *testing.T) {
	t.Parallel()
	meanings := map[string][]string{
		"ingress any from 0.0.0.0/0": {"ingress", " Ingress ,ipv4,ANY,1,65535,0.0.0.0/0", "ingress,,all,,,1.2.3.4/0", "ingress, , , , , , , "},
		"egress any to ::/0":         {"egress,IPV6", "EGRESS,,,,,::/0", "egress,,,,,0:0:0:0:0:0:0:0/0"},
		"ingress tcp 443 from 10.0.0.0/24": {
			"ingress,,tcp,443,443,10.0.0.0/24", "ingress,,TCP,443,,10.0.0.5/24", "ingress,,6,,443, 10.0.0.0 / 24 ",
			"ingress,,06,443,,10.0.0.0/255.255.255.0",
		},
		"ingress udp all from 192.0.2.7/32": {"ingress,,udp,,,192.0.2.7", "ingress,,17,1,65535,192.0.2.7/32"},
		"ingress ipv6-icmp all from 2001:db8::1/128": {
			"ingress,,icmp,,,2001:DB8::1", "ingress,,1,,,2001:0db8:0:0:0:0:0:1/128", "ingress,,icmpv6,,,2001:db8::0.0.0.1", "ingress,,58,,,2001:db8::1",
		},
		"ingress any from 0.0.0.0/32":          {"ingress,,,,,0.0.0.0/32", "ingress,,,,,0.0.0.0/255.255.255.255"},
		"ingress icmp all from 0.0.0.0/0":      {"ingress,,icmp"},
		"ingress icmp 0 from 0.0.0.0/0":        {"ingress,,icmp,0"},
		"ingress icmp 0/0 from 0.0.0.0/0":      {"ingress,,1,0,0"},
		"ingress 0 from 0.0.0.0/0":             {"ingress,,0", "ingress,,hopopt", "ingress,,ip"},
		"ingress any from group " + someID:     {"ingress,,,,,," + someID, "ingress,,,,,, " + strings.ToUpper(someID)},
		"ingress any from addresses " + someID: {"ingress,,,,,,," + someID},
	}
	for meaning, spellings := range meanings {
		first, _ := secgroup.Parse(fields(spellings[0]))
		for _, spelling := range spellings {
			if rule, problems := secgroup.Parse(fields(spelling)); rule != first || rule.String() != meaning || !problems.Valid() {
				t.Errorf("%q is %q with problems %v, want %q", spelling, rule, problems, meaning)
			}
		}
	}
}

func TestWhatIsAmbiguousOrImpossibleIsRefusedAtItsField(t *testing.T) {
	t.Parallel()
	for field, rules := range map[secgroup.Field][]string{
		secgroup.Direction: {"", "inbound"},
		secgroup.Ethertype: {"ingress,4", "ingress,IPv4,,,,::/0", "ingress,IPv6,,,,10.0.0.0/8"},
		secgroup.Protocol:  {"ingress,,http", "ingress,,256", "ingress,,-1", "ingress,,ipv6-icmp", "ingress,,44,,,10.0.0.0/8"},
		secgroup.PortMin:   {"ingress,,tcp,0,0", "ingress,,tcp,90,80", "ingress,,,22,22", "ingress,,gre,1", "ingress,,icmp,-1", "ingress,,icmp,256"},
		secgroup.PortMax:   {"ingress,,tcp,1,65536", "ingress,,icmp,,0", "ingress,,icmp,1,65535", "ingress,,,,22"},
		secgroup.RemotePrefix: {
			"ingress,,,,,10/8", "ingress,,,,,010.0.0.1", "ingress,,,,,10.0.0.0/33", "ingress,,,,,10.0.0.0/", "ingress,,,,,10.0.0.0/255.0.255.0",
			"ingress,,,,,fe80::1%eth0", "ingress,,,,,any", "ingress,,,,,0.0.0.0", "ingress,,,,, :: ", "ingress,,,,,0.0.0.0/0," + someID,
		},
		secgroup.RemoteGroup: {"ingress,,,,,,web", "ingress,,,,,," + someID + "," + someID},
	} {
		for _, text := range rules {
			if _, problems := secgroup.Parse(fields(text)); problems.Valid() || problems[0].Fields[0] != field {
				t.Errorf("%q has problems %v, want one at %s", text, problems, field)
			}
		}
	}
}

func TestHostBitsGetAWarningThatShowsTheNetwork(t *testing.T) {
	t.Parallel()
	_, problems := secgroup.Parse(fields("ingress,,,,,10.1.2.3/8"))
	if len(problems) != 1 || problems[0].Warning == "" || !strings.Contains(problems[0].Message, "the whole of 10.0.0.0/8") {
		t.Errorf("the problems are %v", problems)
	}
}

func TestARulesKeyInPrivateStateNeverChanges(t *testing.T) {
	t.Parallel()
	rule, _ := secgroup.Parse(fields("ingress,,tcp,443"))
	if key := rule.Key(); key != "V5qOf0G5UXig" {
		t.Errorf("the key is %q: states that hold the old one would lose track of their rules", key)
	}
}

func FuzzRule(f *testing.F) {
	for _, seed := range []string{
		"ingress", "Egress,IPv6,58,0,0,::ffff:1.2.3.4/100", "ingress,,tcp,,80,10.0.0.5/255.0.0.0", "ingress,,0,1,65535,," + someID, ",,,-1,x,/",
	} {
		f.Add(seed)
	}
	identifier := regexp.MustCompile(`^[a-z][a-z0-9_]*$`)
	f.Fuzz(func(t *testing.T, text string) {
		rule, problems := secgroup.Parse(fields(text))
		if name := rule.Name(someID); !identifier.MatchString(name) {
			t.Errorf("the name is %q", name)
		}
		if !problems.Valid() {
			return
		}
		if again, problems := secgroup.Parse(rule.Fields()); again != rule || !problems.Valid() {
			t.Errorf("%q is read back from its canonical spelling as %q, with problems %v", rule, again, problems)
		}
	})
}

func FuzzImportID(f *testing.F) {
	for _, seed := range []string{someID, " " + strings.ToUpper(someID) + "\n", someID + "/../x", "web", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		id, err := secgroup.ParseID(text)
		if again, _ := secgroup.ParseID(id); err == nil && (again != id || len(id) != len(someID) || strings.Trim(id, "0123456789abcdef-") != "") {
			t.Errorf("%q is taken as %q", text, id)
		}
	})
}
