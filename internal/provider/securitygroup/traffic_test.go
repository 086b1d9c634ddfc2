package securitygroup_test

import (
	"fmt"
	"math/rand/v2"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-reconcile/internal/testing/sandbox/firewall"
)

// This file says what a line should let through. It uses none of the provider's code, so as to share none of its mistakes.

// protocolNumbers is IANA's, by the names that a line takes.
var protocolNumbers = map[string]uint8{
	"icmp": 1, "igmp": 2, "ipip": 4, "tcp": 6, "egp": 8, "udp": 17, "dccp": 33, "rsvp": 46, "gre": 47, "esp": 50, "ah": 51,
	"ospf": 89, "vrrp": 112, "pgm": 113, "sctp": 132, "udplite": 136,
}

// allowance is a line of one IP version, as data.
type allowance struct {
	egress, ipv6 bool
	traffic
	remote
}

type traffic struct {
	// spelling is the protocol as it is written, and protocol its number, or anything.
	spelling string
	protocol int
	// ports and messages are empty for all of them.
	ports    []portRange
	messages []icmpMessage
}

const anything = -1

type portRange struct{ first, last int }

// icmpMessage's code may be anything.
type icmpMessage struct{ kind, code int }

type remote struct {
	// word is empty if the line lists the prefixes themselves.
	word     string
	prefixes []netip.Prefix
}

func (a allowance) String() string {
	var details, remotes []string
	for _, ports := range a.ports {
		details = append(details, strings.TrimSuffix(fmt.Sprintf("%d-%d", ports.first, ports.last), fmt.Sprint("-", ports.first)))
	}
	for _, message := range a.messages {
		details = append(details, strings.TrimSuffix(fmt.Sprintf("%d/%d", message.kind, message.code), fmt.Sprint("/", anything)))
	}
	if details == nil {
		details = []string{"all"}
	}
	for _, prefix := range a.prefixes {
		if prefix.IsSingleIP() {
			remotes = append(remotes, prefix.Addr().String())
		} else {
			remotes = append(remotes, prefix.String())
		}
	}
	direction, preposition := "ingress", "from"
	if a.egress {
		direction, preposition = "egress", "to"
	}
	if a.word != "" {
		if remotes = []string{a.word}; a.ipv6 {
			direction += " ipv6"
		}
	}
	return strings.Join([]string{direction, a.spelling, strings.Join(details, ","), preposition, strings.Join(remotes, ",")}, " ")
}

func (a allowance) admits(p firewall.Packet) bool {
	switch {
	case p.Egress != a.egress, p.Remote.Is6() != a.ipv6:
		return false
	case !slices.ContainsFunc(a.prefixes, func(prefix netip.Prefix) bool { return prefix.Contains(p.Remote) }):
		return false
	case a.protocol != int(p.Protocol):
		return a.protocol == anything
	case a.ports != nil:
		return slices.ContainsFunc(a.ports, func(r portRange) bool { return r.first <= int(p.Port) && int(p.Port) <= r.last })
	case a.messages != nil:
		return slices.Contains(a.messages, icmpMessage{int(p.Type), int(p.Code)}) || slices.Contains(a.messages, icmpMessage{int(p.Type), anything})
	default:
		return true
	}
}

// probes returns packets just inside and just outside each of the line's bounds.
func (a allowance) probes() []firewall.Packet {
	kinds := []firewall.Packet{
		{Protocol: firewall.TCP, Port: 22}, {Protocol: firewall.UDP, Port: 53}, {Protocol: firewall.ICMP, Type: 8},
		{Protocol: firewall.ICMPv6, Type: 128}, {Protocol: 253},
	}
	if own := uint8(a.protocol); a.protocol != anything {
		kinds = append(kinds, firewall.Packet{Protocol: own, Port: 1}, firewall.Packet{Protocol: own, Port: 65535, Type: 13, Code: 1},
			firewall.Packet{Protocol: own - 1}, firewall.Packet{Protocol: own + 1})
	}
	for _, ports := range a.ports {
		for _, number := range []int{ports.first - 1, ports.first, ports.last, ports.last + 1} {
			for _, protocol := range []uint8{firewall.TCP, firewall.UDP, firewall.SCTP} {
				kinds = append(kinds, firewall.Packet{Protocol: protocol, Port: uint16(number)})
			}
		}
	}
	for _, message := range a.messages {
		for _, kind := range []int{message.kind - 1, message.kind, message.kind + 1} {
			for _, code := range []int{0, message.code, message.code + 1} {
				kinds = append(kinds, firewall.Packet{Protocol: uint8(a.protocol), Type: uint8(kind), Code: uint8(code)})
			}
		}
	}
	var packets []firewall.Packet
	for _, address := range a.edges() {
		for _, p := range kinds {
			for _, p.Egress = range []bool{false, true} {
				if p.Remote = address; !p.Exempt() && !isExtensionHeader(p) {
					packets = append(packets, p)
				}
			}
		}
	}
	return packets
}

// isExtensionHeader is true of what ip6tables skips to find a packet's protocol, or takes for none.
func isExtensionHeader(p firewall.Packet) bool {
	return p.Remote.Is6() && slices.Contains([]uint8{0, 43, 44, 51, 59, 60}, p.Protocol)
}

// edges returns the addresses on both sides of each prefix's ends, and a stranger of each version.
func (r remote) edges() []netip.Addr {
	edges := []netip.Addr{netip.MustParseAddr("198.51.100.99"), netip.MustParseAddr("2001:db8:dead::1")}
	for _, prefix := range r.prefixes {
		if prefix.Bits() == 0 {
			continue
		}
		bytes := prefix.Addr().AsSlice()
		for bit := prefix.Bits(); bit < len(bytes)*8; bit++ {
			bytes[bit/8] |= 0x80 >> (bit % 8)
		}
		last, _ := netip.AddrFromSlice(bytes)
		edges = append(edges, prefix.Addr().Prev(), prefix.Addr(), last, last.Next())
	}
	return slices.Compact(edges)
}

// policy is the lines of a set.
type policy []allowance

func (p policy) admits(packet firewall.Packet) bool {
	return slices.ContainsFunc(p, func(a allowance) bool { return a.admits(packet) })
}

func (p policy) lines() []string {
	texts := make([]string, len(p))
	for i, a := range p {
		texts[i] = a.String()
	}
	return texts
}

func (p policy) probes() []firewall.Packet {
	var packets []firewall.Packet
	seen := map[firewall.Packet]bool{}
	for _, a := range p {
		for _, packet := range a.probes() {
			if !seen[packet] {
				packets, seen[packet] = append(packets, packet), true
			}
		}
	}
	return packets
}

// everyLineCounts reports whether each line has a probe that no other admits, so that none can fail unseen.
func (p policy) everyLineCounts() bool {
	for i, a := range p {
		others := slices.Concat(p[:i], p[i+1:])
		if !slices.ContainsFunc(a.probes(), func(packet firewall.Packet) bool { return a.admits(packet) && !others.admits(packet) }) {
			return false
		}
	}
	return true
}

// author writes lines at random.
type author struct {
	*rand.Rand
	// groups are the remotes that have an ID.
	groups []remote
}

func (a author) spell(name string) traffic {
	number := int(protocolNumbers[name])
	return traffic{spelling: []string{name, strconv.Itoa(number)}[a.IntN(2)], protocol: number}
}

// kindsOfTraffic returns one of each.
func (a author) kindsOfTraffic(ipv6 bool) []traffic {
	withPorts := func(name string, widths ...int) traffic {
		t := a.spell(name)
		for _, width := range widths {
			first := 1000 + a.IntN(60000)
			t.ports = append(t.ports, portRange{first, first + width})
		}
		return t
	}
	icmp := func(messages ...icmpMessage) traffic {
		t := a.spell("icmp")
		if t.messages = messages; ipv6 {
			t.spelling, t.protocol = []string{"icmp", "1", "icmpv6", "ipv6-icmp", "58"}[a.IntN(5)], firewall.ICMPv6
		}
		return t
	}
	unassigned := 146 + a.IntN(100)
	return []traffic{
		withPorts("tcp", 0), withPorts("tcp", 1+a.IntN(999), 0), withPorts("udp", 0), withPorts("udp", 1+a.IntN(999)), withPorts("sctp", a.IntN(2)),
		withPorts([]string{"tcp", "udp", "dccp", "udplite"}[a.IntN(4)]),
		icmp(), icmp(icmpMessage{0, anything}), icmp(icmpMessage{1 + a.IntN(128), anything}),
		icmp(icmpMessage{3, 0}, icmpMessage{a.IntN(129), 1 + a.IntN(15)}),
		{spelling: strconv.Itoa(unassigned), protocol: unassigned}, {spelling: "any", protocol: anything},
	}
}

// prefix returns a private or documentation prefix with that many host bits.
func (a author) prefix(ipv6 bool, hostBits int) netip.Prefix {
	text := fmt.Sprintf("10.%d.%d.%d", a.IntN(256), a.IntN(256), a.IntN(256))
	if ipv6 {
		text = fmt.Sprintf("2001:db8:%x::%x:%x", a.IntN(0x1000), a.IntN(0x10000), a.IntN(0x10000))
	}
	address := netip.MustParseAddr(text)
	return netip.PrefixFrom(address, address.BitLen()-hostBits).Masked()
}

// kindsOfRemote returns one of each.
func (a author) kindsOfRemote(ipv6 bool) []remote {
	everywhere := netip.MustParsePrefix("0.0.0.0/0")
	if ipv6 {
		everywhere = netip.MustParsePrefix("::/0")
	}
	return append([]remote{
		{prefixes: []netip.Prefix{everywhere}}, {prefixes: []netip.Prefix{a.prefix(ipv6, 0)}}, {prefixes: []netip.Prefix{a.prefix(ipv6, 1+a.IntN(16))}},
		{prefixes: []netip.Prefix{a.prefix(ipv6, 8), a.prefix(ipv6, 0)}},
	}, a.groups...)
}

// policy has every kind of traffic and of remote under each IP version, in both directions.
func (a author) policy() policy {
	for {
		var p policy
		for _, ipv6 := range []bool{false, true} {
			remotes, kinds := a.kindsOfRemote(ipv6), a.kindsOfTraffic(ipv6)
			for turn, i := range a.Perm(len(kinds)) {
				// A remote comes round again in the other direction. No rule has a say in outgoing ICMPv6.
				round, at := turn/len(remotes), turn%len(remotes)
				egress := (round+at)%2 == 1 && kinds[i].protocol != firewall.ICMPv6
				p = append(p, allowance{egress, ipv6, kinds[i], remotes[at]})
			}
		}
		if p.everyLineCounts() {
			return p
		}
	}
}

// edit replaces some lines with others that overlap them, so that traffic has to pass from an old rule to a new one.
func (a author) edit(old policy) policy {
	next := slices.Clone(old)
	for changes := 0; changes < 4; {
		i := a.IntN(len(next))
		line := &next[i]
		switch {
		case line.String() != old[i].String():
			continue
		case line.ports != nil:
			line.ports = []portRange{{line.ports[0].last, line.ports[0].last + 1 + a.IntN(50)}}
		case line.messages != nil && line.messages[0].code == anything:
			line.messages = []icmpMessage{{line.messages[0].kind, 0}}
		case line.word == "" && line.prefixes[0].Bits() > 0:
			line.prefixes = []netip.Prefix{netip.PrefixFrom(line.prefixes[0].Addr(), line.prefixes[0].Bits()-1).Masked()}
		default:
			continue
		}
		changes++
	}
	return next
}
