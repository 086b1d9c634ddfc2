package secgroup

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

var (
	portRangeSign = regexp.MustCompile(` ?(-|–|—|−|\.\.| to ) ?`)
	thousands     = regexp.MustCompile(`^(\d{1,2},\d{3}|\d+-65,535)$`)
	clearBreak    = regexp.MustCompile(`,[\s\pZ]+|\s*[;\n]\s*`)
	tcpAndUDP     = regexp.MustCompile(`^(tcp ?([/,;+& ]|and) ?udp|udp ?([/,;+& ]|and) ?tcp)$`)
	generalLabel  = regexp.MustCompile(`(?i)^(all|any|icmp(v[46])?$)`)
)

// traffic returns the row's protocols and ports, as a line spells them.
func (r *sheetRow) traffic() (protocols []string, ports string) {
	if source := r.value(sourcePortsColumn); source != "" && !meansEveryPort(source) {
		r.refuse(sourcePortsColumn, "cannot be enforced, since a rule matches only the destination port. If every source port may be allowed, write any")
	}
	if protocols = r.protocols(); protocols == nil {
		return nil, ""
	}
	kind, _ := parseProtocol(protocols[0])
	low, high, ok := r.portColumns(kind)
	switch {
	case !ok:
	case kind.hasPorts():
		ports = r.portList(low, high)
	case kind.isICMP():
		ports = r.icmpTypes(low, high)
	default:
		ports = r.noPorts(low, high)
	}
	mayNarrow := kind.isICMP() || kind.mayMatchAll()
	if mayNarrow && r.value(low) == "" {
		r.checkLabels()
	}
	return protocols, ports
}

func (r *sheetRow) protocols() []string {
	word := r.value(protocolColumn)
	_, known := parseProtocol(word)
	switch {
	case word == "" && r.isExported(), isAmong(word, "*", "-1", "all traffic"):
		return []string{string(anyProtocol)}
	case word == "icmpv4":
		return []string{string(icmp)}
	case tcpAndUDP.MatchString(word):
		return []string{"tcp", "udp"}
	case word != "" && known:
		return []string{word}
	default:
		r.refuse(protocolColumn, "is not a protocol: write any, a name such as tcp, udp or icmp, or a number up to 255")
		return nil
	}
}

// portColumns returns the one place where the row has its ports. For a list, high is a column that is always blank.
func (r *sheetRow) portColumns(kind protocol) (low, high column, ok bool) {
	low, high = portsColumn, unknownColumn
	if !r.header.has(portsColumn) {
		low = portMinColumn
	}
	given := false
	for _, pair := range [][2]column{{portsColumn, unknownColumn}, {portMinColumn, portMaxColumn}, {icmpTypeColumn, icmpCodeColumn}} {
		switch first, second := pair[0], pair[1]; {
		case r.value(first)+r.value(second) == "":
			continue
		case r.value(first) == "":
			r.refuse(second, "needs a first port or an ICMP type to go with it")
		case first == icmpTypeColumn && !kind.isICMP():
			r.refuse(first, "is for ICMP, and the protocol is %.60q", r.cell(protocolColumn))
		case given:
			r.refuse(first, "is given as well as %.60q under %.60q: keep one", r.cell(low), r.header.title(low))
		default:
			low, high, given = first, second, true
			continue
		}
		return low, high, false
	}
	return low, high, true
}

func meansEveryPort(value string) bool {
	return meansEvery(value) || isAmong(portRangeSign.ReplaceAllString(value, "-"), "0-65535", "1-65535")
}

// number drops the decimal that a column of numbers gets from some programs when it has blanks.
func (r *sheetRow) number(c column) string { return strings.TrimSuffix(r.value(c), ".0") }

func (r *sheetRow) portList(low, high column) string {
	const advice = "write ports from 1 to 65535, such as 443 or 80, 8000-8100. For every port, write all"
	switch {
	case r.value(low) == "" && r.isExported():
		return everything
	case !r.header.has(low):
		r.refuse(protocolColumn, `needs ports, and the column "ports" is missing`)
		return ""
	case r.value(low) == "":
		r.refuse(low, "gives no ports: %s", advice)
		return ""
	case r.value(high) != "":
		return r.portPair(low, high)
	}
	for _, part := range clearBreak.Split(strings.TrimSpace(r.raw(low)), -1) {
		joined := strings.ReplaceAll(part, comma, "")
		if _, isPorts := r.portRange(joined); isPorts && thousands.MatchString(part) {
			r.refuse(low, "may have a comma inside a number, as a spreadsheet prints it: write %s, or put a space after the comma", joined)
			return ""
		}
	}
	items := listItems(r.raw(low))
	if len(items) == 1 && meansEvery(items[0]) {
		return everything
	}
	for i, item := range items {
		ports, ok := r.portRange(item)
		if !ok {
			r.refuse(low, "%s a port or a range: %s", isNotItem(items, item), advice)
			return ""
		}
		items[i] = ports
	}
	switch {
	case len(items) == 0:
		r.refuse(low, "gives no ports: %s", advice)
	case slices.Contains(items, everything):
		return everything
	}
	return strings.Join(items, comma)
}

// isNotItem starts a complaint about one item of a cell.
func isNotItem(items []string, item string) string {
	if len(items) == 1 {
		return "is not"
	}
	return fmt.Sprintf("has %.60q, which is not", item)
}

func (r *sheetRow) portRange(item string) (string, bool) {
	item = portRangeSign.ReplaceAllString(strings.TrimSuffix(item, ".0"), "-")
	// Outside the CLI's export, 80:8080 may be a port that is forwarded to another.
	if first, last, hasColon := strings.Cut(item, ":"); hasColon && first == last {
		item = first
	} else if hasColon && r.header.isExport {
		item = first + "-" + last
	}
	if item == "0-65535" {
		return everything, true
	}
	first, last, isRange := strings.Cut(item, "-")
	low, ok := numberWithin(first, firstPort, lastPort)
	if ok && isRange {
		_, ok = numberWithin(last, low, lastPort)
	}
	return item, ok
}

func (r *sheetRow) portPair(low, high column) string {
	first, last := r.number(low), r.number(high)
	bothEvery := meansEvery(first) && meansEvery(last)
	if bothEvery || first+"-"+last == "0-65535" {
		return everything
	}
	start, ok := numberWithin(first, firstPort, lastPort)
	if !ok {
		r.refuse(low, "is not a port: write one number from 1 to 65535, in digits alone")
		return ""
	}
	if _, ok := numberWithin(last, start, lastPort); !ok {
		r.refuse(high, "is not a port from %d, where the range starts, to 65535, in digits alone", start)
	}
	if first == last {
		return first
	}
	return first + "-" + last
}

func (r *sheetRow) noPorts(low, high column) string {
	first, last := r.number(low), r.number(high)
	if last != "" && last != first {
		first += "-" + last
	}
	switch {
	case first == everything:
		return everything
	// AWS has 0 and -1 for the ports of a protocol that has none.
	case !isAmong(first, "", "0", "-1") && !meansEveryPort(first):
		r.refuse(low, "cannot be enforced, since the protocol %.60q has no ports: clear the cell, or change the protocol to tcp or udp", r.cell(protocolColumn))
	}
	return ""
}

// checkLabels is for a row that has no ports, where "SSH" or "Echo Request" is all that narrows the traffic.
func (r *sheetRow) checkLabels() {
	for i, cell := range r.cells {
		if cell = strings.TrimSpace(cell); r.columnAt(i) == labelColumn && cell != "" && !generalLabel.MatchString(cell) {
			r.refuseAt(i, "may mean less than the row allows, which is all of its protocol: give the ports or the ICMP type, or all")
		}
	}
}
