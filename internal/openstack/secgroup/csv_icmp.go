package secgroup

import "strings"

const icmpAdvice = "write a number up to 255, such as 8 for ping (128 in IPv6) or 3/4 with a code. For every type, write all"

// icmpTypes returns ICMP types and codes, as a line spells them.
func (r *sheetRow) icmpTypes(low, high column) string {
	isEvery := func(value string) bool { return value == "-1" || meansEvery(value) }
	kind, code := r.number(low), r.number(high)
	if isEvery(code) {
		code = ""
	}
	switch {
	case kind == "":
		r.checkExportedBlankType()
		return ""
	case isEvery(kind) && code == "":
		return everything
	case code != "":
		return r.icmpPair(low, high)
	case exportedICMP.MatchString(kind):
		return r.exportedType(low)
	}
	items := listItems(r.raw(low))
	if len(items) <= 1 {
		items = []string{kind}
	}
	for _, item := range items {
		kind, code, hasCode := strings.Cut(item, "/")
		isCode := !hasCode || isICMPNumber(code)
		if !isICMPNumber(kind) || !isCode {
			r.refuse(low, "%s an ICMP type: %s", isNotItem(items, item), icmpAdvice)
			return ""
		}
	}
	return strings.Join(items, comma)
}

func (r *sheetRow) icmpPair(low, high column) string {
	kind, code := r.number(low), r.number(high)
	// Only these types have a code of their own number, in one version of ICMP or the other.
	isRepeated := kind == code && !isAmong(kind, "0", "1", "3", "4")
	switch {
	case !isICMPNumber(kind):
		r.refuse(low, "is not an ICMP type: %s", icmpAdvice)
	case !isICMPNumber(code), code == "255":
		r.refuse(high, "is not an ICMP code. For every code, clear the cell. For every type, clear %.60q too", r.header.title(low))
	case isRepeated:
		r.refuse(high, "is the code for ICMP, and type %[1]s has no code %[1]s: write %[1]s under %.60[2]q alone, and clear this cell", kind, r.header.title(low))
	}
	return kind + "/" + code
}

func isICMPNumber(text string) bool {
	_, ok := numberWithin(text, 0, lastICMP)
	return ok
}
