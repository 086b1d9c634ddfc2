package secgroup

import (
	"regexp"
	"strings"
)

// What follows is particular to `openstack security group rule list -f csv`, which prints some different rules alike.

// exportedICMP lacks a type or a code that is 0, since the CLI takes that for none.
var exportedICMP = regexp.MustCompile(`^(?:type=(\d+))?(?::code=(\d+))?$`)

// isExported reports whether the CLI wrote the row, so that a blank means every protocol, port or address.
// In a row that someone added, which has no ID, it is more likely an oversight.
func (r *sheetRow) isExported() bool {
	_, err := ParseID(r.cell(idColumn))
	return r.header.isExport && err == nil
}

// hasFillerRange reports whether the range is what the CLI prints for a rule that has none.
func (r *sheetRow) hasFillerRange() bool {
	return r.header.isExport && isAmong(r.value(remoteColumn), "", "0.0.0.0/0", "::/0")
}

// checkExportedRange refuses every address where the real remote may be in a column that is not there.
// Releases before 5.5 have none for address groups, and -c leaves out any.
func (r *sheetRow) checkExportedRange() {
	var missing []string
	if !r.header.has(remoteGroupColumn) {
		missing = append(missing, `"Remote Security Group"`)
	}
	if !r.header.has(addressGroupColumn) {
		missing = append(missing, `"Remote Address Group"`)
	}
	if len(missing) > 0 && r.hasFillerRange() {
		r.refuse(remoteColumn, "is also what the openstack CLI prints when the remote is a group. Export every column with release 5.5 or later "+
			"or, if no rule has such a remote, add %s to the header", strings.Join(missing, " and "))
	}
}

// checkExportedBlankType passes IPv6, which has no type 0.
func (r *sheetRow) checkExportedBlankType() {
	isIPv6 := r.value(ethertypeColumn) == "ipv6" || strings.Contains(r.value(remoteColumn), ":")
	if r.header.isExport && !isIPv6 {
		r.refuse(portsColumn, "is what the openstack CLI prints both for all ICMP and for type 0, an echo reply: write all or 0")
	}
}

func (r *sheetRow) exportedType(at column) string {
	parts := exportedICMP.FindStringSubmatch(r.number(at))
	kind, code := parts[1], parts[2]
	if kind == "" {
		kind = "0"
	}
	// Echoes, timestamps and IPv6's discovery of listeners and neighbours have no code but 0.
	_, isDiscovery := numberWithin(kind, 128, 137)
	hasOneCode := isDiscovery || isAmong(kind, "0", "8", "13", "14")
	isCode := code == "" || isICMPNumber(code)
	switch {
	case !isICMPNumber(kind) || !isCode:
		r.refuse(at, "is not an ICMP type: %s", icmpAdvice)
	case code != "":
		return kind + "/" + code
	case !hasOneCode:
		r.refuse(at, "is what the openstack CLI prints both for every code and for code 0: write %[1]s or %[1]s/0", kind)
	}
	return kind
}
