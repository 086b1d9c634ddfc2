package privatedns

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Apex is the name of the record sets at the top of a zone.
const Apex = "@"

const (
	maxDomainLength = 253
	maxLabelLength  = 63
	maxZoneLabels   = 34
)

var (
	groupPattern = regexp.MustCompile(`^[\p{L}\p{N}_().-]{0,89}[\p{L}\p{N}_()-]$`)
	linkPattern  = regexp.MustCompile(`^[A-Za-z0-9]([\w.-]{0,78}\w)?$`)
)

// isDomain uses no regular expression, since a zone file asks for each of its names.
func isDomain(name string) bool {
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"
	for label := range strings.SplitSeq(name, ".") {
		if label == "" || len(label) > maxLabelLength || strings.TrimLeft(label, allowed) != "" {
			return false
		}
	}
	return len(name) <= maxDomainLength
}

// CheckGroupName reports why a resource group cannot have the name.
func CheckGroupName(name string) error {
	if !groupPattern.MatchString(name) {
		return fmt.Errorf("%q is not a resource group's name: use up to 90 letters, digits and _().- with no final dot", name)
	}
	return nil
}

// CheckZoneName reports why a zone cannot have the name.
func CheckZoneName(name string) error {
	if bare, dotted := strings.CutSuffix(name, "."); dotted && isDomain(bare) {
		return fmt.Errorf("a zone's name has no final dot: write %q", bare)
	}
	if labels := strings.Count(name, ".") + 1; !isDomain(name) || labels < 2 || labels > maxZoneLabels {
		return fmt.Errorf("%q is not a zone's name: use 2 to %d labels of letters, digits, hyphens and underscores, as in corp.internal",
			name, maxZoneLabels)
	}
	return nil
}

// CheckLinkName reports why a link cannot have the name.
func CheckLinkName(name string) error {
	if !linkPattern.MatchString(name) {
		return fmt.Errorf("%q is not a link's name: use up to 80 letters, digits and _.- that start with a letter or digit "+
			"and do not end with a dot or hyphen", name)
	}
	return nil
}

// CheckRecordName reports why no zone could hold the name. It leaves a final dot to [CheckRelative],
// which can say what was meant.
func CheckRecordName(name string) error {
	if name != Apex && name != "*" && !isDomain(strings.TrimPrefix(strings.TrimSuffix(name, "."), "*.")) {
		return fmt.Errorf(`%q is not a record set's name: use "@" for the apex, or labels of up to 63 letters, digits, hyphens `+
			`and underscores, of which the first may be "*"`, name)
	}
	return nil
}

// CheckRelative reports why name is not relative to the zone, which is empty if it is not known.
func CheckRelative(name, zone string) error {
	if relative, within := Relative(strings.TrimSuffix(name, "."), zone); within && zone != "" {
		return fmt.Errorf("%q ends with the zone's name, which Azure would add again: write %q, or import the record set if it has that name already", name, relative)
	}
	return CheckInZone(name, zone)
}

// CheckInZone reports why the zone, which is empty if it is not known, cannot hold the name.
func CheckInZone(name, zone string) error {
	if strings.HasSuffix(name, ".") {
		return fmt.Errorf("%q ends with a dot, but a name is relative to its zone: leave out the zone's name and the dot", name)
	}
	if len(name)+1+len(zone) > maxDomainLength && name != Apex {
		return fmt.Errorf("%q is longer than %d characters with the zone's name", name, maxDomainLength)
	}
	return nil
}

// Relative returns a domain's name within a zone, and false if it lies outside. Neither has a final dot.
func Relative(domain, zone string) (string, bool) {
	if strings.EqualFold(domain, zone) {
		return Apex, true
	}
	cut := len(domain) - len(zone) - 1
	if cut > 0 && strings.EqualFold(domain[cut:], "."+zone) {
		return domain[:cut], true
	}
	return "", false
}

// PrivateLink reports whether the zone is one of those that private endpoints use.
func (id ZoneID) PrivateLink() bool {
	return slices.Contains(strings.Split(strings.ToLower(id.Name), "."), "privatelink")
}
