package secgroup

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Field is one of the fields that give a rule its meaning. The description is not one.
type Field int

// The fields of a rule.
const (
	Direction Field = iota
	Ethertype
	Protocol
	PortMin
	PortMax
	RemotePrefix
	RemoteGroup
	RemoteAddressGroup
	fieldCount
)

// String is the field's name, in Neutron and in Terraform alike.
func (f Field) String() string {
	return [...]string{
		"direction", "ethertype", "protocol", "port_range_min", "port_range_max",
		"remote_ip_prefix", "remote_group_id", "remote_address_group_id",
	}[f]
}

// Fields is a rule as someone wrote it. A field that is blank is unset.
type Fields [fieldCount]string

// Blank reports whether all the given fields are unset.
func (f Fields) Blank(fields ...Field) bool {
	return !slices.ContainsFunc(fields, func(field Field) bool { return strings.TrimSpace(f[field]) != "" })
}

// Problem is something wrong with a rule as it is written.
type Problem struct {
	// Fields are those that the problem depends on, starting with the one to correct.
	Fields  []Field
	Message string
	// Warning is the title of a problem that leaves the rule valid.
	Warning string
}

// Problems is all that is wrong with one rule.
type Problems []Problem

// Valid reports whether there are only warnings.
func (p Problems) Valid() bool {
	return !slices.ContainsFunc(p, func(problem Problem) bool { return problem.Warning == "" })
}

// Parse returns what a rule means. It gives a rule even if there are problems, since whatever Neutron
// holds must be read. Where fields then contradict each other, the ethertype wins over a prefix of /0
// and the version of ICMP, and a remote group wins over a prefix.
func Parse(written Fields) (Rule, Problems) {
	var p parser
	for field, text := range written {
		p.text[field] = strings.TrimSpace(text)
	}
	p.direction()
	p.remote()
	p.ethertype()
	if p.protocol() && p.rule.protocol.isICMP() {
		p.typeAndCode()
	} else {
		p.ports()
	}
	return p.rule, p.problems
}

type parser struct {
	text     Fields
	rule     Rule
	problems Problems
}

func (p *parser) refuse(message string, fields ...Field) {
	p.problems = append(p.problems, Problem{Fields: fields, Message: message})
}

func (p *parser) warn(title, message string, fields ...Field) {
	p.problems = append(p.problems, Problem{Fields: fields, Message: message, Warning: title})
}

func (p *parser) direction() {
	text := p.text[Direction]
	p.rule.egress = strings.EqualFold(text, egress)
	if text == "" {
		p.refuse(fmt.Sprintf("every rule needs one: write %q or %q", ingress, egress), Direction)
	} else if !p.rule.egress && !strings.EqualFold(text, ingress) {
		p.refuse(fmt.Sprintf("%q is not a direction: write %q or %q", text, ingress, egress), Direction)
	}
}

func (p *parser) remote() {
	var given []Field
	for _, field := range []Field{RemotePrefix, RemoteGroup, RemoteAddressGroup} {
		if p.text[field] != "" {
			given = append(given, field)
		}
	}
	if len(given) > 1 {
		p.refuse(fmt.Sprintf("a rule has one remote, and this one has %s and %s: write a rule for each", given[0], given[1]), given...)
	}
	p.rule.group, p.rule.addressGroup = p.id(RemoteGroup), p.id(RemoteAddressGroup)

	text := p.text[RemotePrefix]
	if text == "" {
		return
	}
	prefix, ok := parsePrefix(text)
	if !ok {
		p.refuse(notAPrefix(text), RemotePrefix)
		return
	}
	if err := checkUnspecified(text, prefix); err != nil {
		p.refuse(err.Error(), RemotePrefix)
	}
	if p.rule.prefix = prefix.Masked(); p.rule.prefix != prefix {
		title, message := hostBits(text, prefix)
		p.warn(title, message, RemotePrefix)
	}
}

func (p *parser) id(field Field) string {
	if p.text[field] == "" {
		return ""
	}
	id, err := ParseID(p.text[field])
	if err != nil {
		p.refuse(fmt.Sprintf("%q is not an ID: %v", p.text[field], err), field)
	}
	return id
}

func (p *parser) ethertype() {
	text, prefix := p.text[Ethertype], p.rule.prefix
	switch {
	case text == "":
		p.rule.ipv6 = prefix.Addr().Is6()
	case strings.EqualFold(text, ipv4), strings.EqualFold(text, ipv6):
		p.rule.ipv6 = strings.EqualFold(text, ipv6)
		if prefix.IsValid() && prefix.Addr().Is6() != p.rule.ipv6 {
			p.refuse(fmt.Sprintf("%s is not an %s prefix: leave ethertype unset, and it follows the prefix",
				p.text[RemotePrefix], text), Ethertype, RemotePrefix)
		}
	default:
		p.refuse(fmt.Sprintf("%q is not an ethertype: write %q or %q", text, ipv4, ipv6), Ethertype)
	}

	switch {
	case p.rule.group != "" || p.rule.addressGroup != "":
		p.rule.prefix = netip.Prefix{}
	case p.text[RemotePrefix] != "" && prefix.Bits() != 0:
	case p.rule.ipv6:
		p.rule.prefix = netip.PrefixFrom(netip.IPv6Unspecified(), 0)
	default:
		p.rule.prefix = netip.PrefixFrom(netip.IPv4Unspecified(), 0)
	}
}

func (p *parser) protocol() (known bool) {
	text := p.text[Protocol]
	p.rule.protocol, known = parseProtocol(text)
	switch {
	case !known:
		p.refuse(fmt.Sprintf(`%q is not a protocol: write "any", a name such as "tcp", "udp" or "icmp", or a number from 0 to 255`, text), Protocol)
	case p.rule.protocol.needsIPv6() && !p.rule.ipv6:
		p.refuse(fmt.Sprintf(`Neutron takes %s only under IPv6: set ethertype = "IPv6", or give an IPv6 prefix`, p.rule.protocol),
			Protocol, Ethertype, RemotePrefix)
	}
	p.rule.protocol = p.rule.protocol.under(p.rule.ipv6)
	return known
}

func notAPrefix(text string) string {
	return fmt.Sprintf("%q is not an address or a prefix: write one such as 10.0.0.0/8, 192.0.2.7 or 2001:db8::/32, "+
		"in full and with no leading zeros in IPv4", text)
}

// checkUnspecified refuses 0.0.0.0 and :: with no length, which people write for every address. With its length, either can be meant.
func checkUnspecified(text string, prefix netip.Prefix) error {
	if !prefix.Addr().IsUnspecified() || strings.Contains(text, "/") {
		return nil
	}
	return fmt.Errorf("%s alone is the one address %s, which no host has: for every address, write %s/0", strings.TrimSpace(text), prefix, prefix.Addr())
}

func hostBits(text string, prefix netip.Prefix) (title, message string) {
	return "Prefix has host bits", fmt.Sprintf("%s opens the whole of %s. Write that, or %s for the one address", text, prefix.Masked(), prefix.Addr())
}

func (p *parser) typeAndCode() {
	const advice = "is not an ICMP %s, which runs from 0 to 255: leave it unset for all of them"
	p.rule.low = p.number(PortMin, 0, lastICMP, fmt.Sprintf(advice, "type"))
	p.rule.high = p.number(PortMax, 0, lastICMP, fmt.Sprintf(advice, "code"))
	if p.text[PortMin] == "" && p.text[PortMax] != "" {
		p.refuse("for ICMP this is the code, which needs a type in port_range_min", PortMax, PortMin, Protocol)
	}
}

func (p *parser) ports() {
	const advice = "is not a port, which runs from 1 to 65535: leave both ends unset for every port"
	low, high := p.number(PortMin, firstPort, lastPort, advice), p.number(PortMax, firstPort, lastPort, advice)
	given := PortMin
	switch {
	case p.text.Blank(PortMin, PortMax):
		low, high = firstPort, lastPort
	case p.text[PortMax] == "":
		high = low
	case p.text[PortMin] == "":
		low, given = high, PortMax
	case low > high:
		p.refuse(fmt.Sprintf("the range starts at %d, after its end at %d", low, high), PortMin, PortMax, Protocol)
	}
	p.rule.low, p.rule.high = low, high
	if !p.rule.everyPort() && !p.rule.protocol.hasPorts() {
		p.refuse(fmt.Sprintf("protocol %s has no ports: set protocol to tcp, udp or sctp", p.rule.protocol),
			given, PortMin, PortMax, Protocol)
	}
}

func (p *parser) number(field Field, lowest, highest int, complaint string) int {
	if p.text[field] == "" {
		return unset
	}
	number, err := strconv.Atoi(p.text[field])
	if err != nil || number < lowest || number > highest {
		p.refuse(p.text[field]+" "+complaint, field, Protocol)
	}
	return number
}

// parsePrefix reads an address with a length, a netmask or neither. It keeps host bits.
func parsePrefix(text string) (netip.Prefix, bool) {
	host, length, hasLength := strings.Cut(text, "/")
	address, err := netip.ParseAddr(strings.TrimSpace(host))
	if err != nil || address.Zone() != "" {
		return netip.Prefix{}, false
	}
	bits := address.BitLen()
	if length = strings.TrimSpace(length); hasLength {
		if number, err := strconv.ParseUint(length, 10, 8); err == nil {
			bits = int(number)
		} else if mask, err := netip.ParseAddr(length); err != nil {
			return netip.Prefix{}, false
		} else if ones, size := net.IPMask(mask.AsSlice()).Size(); size == bits {
			bits = ones
		} else {
			return netip.Prefix{}, false
		}
	}
	prefix := netip.PrefixFrom(address, bits)
	return prefix, prefix.IsValid()
}

var uuidPattern = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// ParseID returns a Neutron ID in canonical form, with an error if it is not a UUID.
func ParseID(text string) (string, error) {
	id := strings.ToLower(strings.TrimSpace(text))
	if !uuidPattern.MatchString(id) {
		return id, errors.New("give the UUID, such as 3f1c9a52-7b0e-4d6a-9c58-1e2f3a4b5c6d, and not a name")
	}
	return id, nil
}

// HasPorts reports whether the rule's protocol has ports.
func (r Rule) HasPorts() bool { return r.protocol.hasPorts() }
