package secgroup

import (
	"regexp"
	"strings"
	"unicode"
)

// column is what a sheet's column holds, whatever its title.
type column int

const (
	untitledColumn column = iota
	unknownColumn
	// A remark has no bearing on the rule.
	remarkColumn
	// A label names the traffic that other cells spell out, as "SSH" or "Custom TCP" does.
	labelColumn

	// A sheet has at most one of each column from here on.
	nameColumn
	idColumn
	descriptionColumn
	ownGroupColumn
	directionColumn
	ethertypeColumn
	protocolColumn
	portsColumn
	portMinColumn
	portMaxColumn
	icmpTypeColumn
	icmpCodeColumn
	sourcePortsColumn
	remoteColumn
	sourceColumn
	destinationColumn
	remoteGroupColumn
	addressGroupColumn
	actionColumn
	enabledColumn
	disabledColumn
	statusColumn
	expiryColumn
	columnCount
)

// columnsByTitle lists remarks too, since a title that nobody foresaw may limit a rule.
var columnsByTitle = bySpelling(map[column]string{
	remarkColumn: "no, nr, num, number, rule no, rule number, row, priority, ticket, ticket id, ticket no, ticket number, jira, change, change request, " +
		"request, ref, reference, link, owner, team, contact, author, requester, requestor, requested by, approver, approved by, added by, created by, " +
		"updated by, modified by, reviewed by, reviewer, date, added, date added, created, created at, created on, updated, updated at, last updated, " +
		"modified, last modified, reviewed, last reviewed, review date, purpose, reason, justification, business justification, category, tags",
	labelColumn:       "type, rule type, service, application, app",
	nameColumn:        "name, rule, rule name, key",
	idColumn:          "id, rule id, security group rule id",
	descriptionColumn: "description, desc, rule description",
	ownGroupColumn:    "security group, security group id, security group name, group id, group name, nsg, nsg name",
	directionColumn:   "direction, dir, traffic direction, in/out, inbound/outbound, ingress/egress",
	ethertypeColumn:   "ethertype, ip version",
	protocolColumn:    "protocol, protocols, proto, ip protocol",
	portsColumn: "ports, port, port range, port ranges, port number, destination port, destination ports, destination port range, " +
		"destination port ranges, dest port, dest ports, dst port, dst ports, dport",
	portMinColumn:     "port min, port range min, min port, from port, port from, start port, port start",
	portMaxColumn:     "port max, port range max, max port, to port, port to, end port, port end",
	icmpTypeColumn:    "icmp type",
	icmpCodeColumn:    "icmp code",
	sourcePortsColumn: "source port, source ports, source port range, source port ranges, src port, src ports, sport",
	remoteColumn: "remote, remotes, remote ip prefix, remote ip, remote address, remote cidr, cidr, cidrs, cidr block, cidr blocks, cidr ip, " +
		"ip range, ip ranges, source/destination, source or destination, src/dst, peer",
	sourceColumn: "source, sources, src, from, source ip, src ip, source cidr, source address, source addresses, source network, " +
		"source address prefix, source address prefixes",
	destinationColumn: "destination, destinations, dest, dst, to, destination ip, dest ip, dst ip, destination cidr, destination address, " +
		"destination addresses, destination network, destination address prefix, destination address prefixes",
	remoteGroupColumn:  "remote security group, remote group, remote group id",
	addressGroupColumn: "remote address group, remote address group id",
	actionColumn:       "action, access, policy, effect, allow/deny, permit/deny",
	enabledColumn:      "enabled, enable, active, approved",
	disabledColumn:     "disabled, inactive",
	statusColumn:       "status, state",
	expiryColumn:       "expires, expiry, expiration, expires on, expires at, expiry date, expiration date, valid until, until, end date",
})

// remarkTitle lets a sheet keep any column, as "Note: cost centre".
var remarkTitle = regexp.MustCompile(`(?i)^(#$|(note|remark|comment)s?\s*($|[:(/\d]))`)

func columnOf(title string) column {
	title = strings.TrimSpace(title)
	found, known := columnsByTitle[spelling(title)]
	switch {
	case known:
		return found
	case title == "":
		return untitledColumn
	case remarkTitle.MatchString(title):
		return remarkColumn
	default:
		return unknownColumn
	}
}

// spelling keeps letters and digits, so that "Port(s)", "port_range" and "PortRange" need no entries of their own.
func spelling(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

func bySpelling(titles map[column]string) map[string]column {
	columns := map[string]column{}
	for found, list := range titles {
		for title := range strings.SplitSeq(list, comma) {
			columns[spelling(title)] = found
		}
	}
	return columns
}
