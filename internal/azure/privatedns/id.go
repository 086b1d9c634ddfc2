package privatedns

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/azure"
)

// The forms of the IDs, for errors and documentation.
const (
	networkForm = "/subscriptions/<subscription>/resourceGroups/<group>/providers/Microsoft.Network/"
	zoneForm    = networkForm + "privateDnsZones/<zone>"
	linkForm    = zoneForm + "/virtualNetworkLinks/<name>"
	recordForm  = zoneForm + "/<type>/<name>"
	vnetForm    = networkForm + "virtualNetworks/<name>"
)

// ZoneID says which zone. IDs keep the letter case that they were given, which Azure ignores.
type ZoneID struct {
	Subscription, Group, Name string
}

// LinkID says which virtual network link.
type LinkID struct {
	Zone ZoneID
	Name string
}

// RecordSetID says which record set. Name is relative to the zone.
type RecordSetID struct {
	Zone ZoneID
	Type Type
	Name string
}

// ImportID returns the ARM ID, or nothing while the subscription is not known.
func (id ZoneID) ImportID() string {
	if id.Subscription == "" {
		return ""
	}
	return "/subscriptions/" + id.Subscription + "/resourceGroups/" + id.Group + "/providers/Microsoft.Network/privateDnsZones/" + id.Name
}

func (id ZoneID) String() string { return id.Name + " in resource group " + id.Group }

// ImportID returns the ARM ID.
func (id LinkID) ImportID() string { return id.Zone.ImportID() + "/virtualNetworkLinks/" + id.Name }

func (id LinkID) String() string { return id.Name + " of zone " + id.Zone.Name }

func (id LinkID) key() string { return strings.ToLower(id.Name) }

// ImportID returns the ARM ID.
func (id RecordSetID) ImportID() string {
	return id.Zone.ImportID() + "/" + string(id.Type) + "/" + id.Name
}

func (id RecordSetID) String() string { return fmt.Sprintf("%s (%s)", id.Domain(), id.Type) }

// Domain is the record set's full name, in lower case and without a final dot.
func (id RecordSetID) Domain() string {
	return strings.ToLower(strings.TrimPrefix(id.Name+"."+id.Zone.Name, Apex+"."))
}

// Key tells a record set from the others of its zone, as in "api/A".
func (id RecordSetID) Key() string { return strings.ToLower(id.Name) + "/" + string(id.Type) }

// segment is the name as it goes into a URL. The SDK escapes every other name, and not this one.
func (id RecordSetID) segment() string {
	return strings.ReplaceAll(url.PathEscape(id.Name), "%2A", "*")
}

// ParseZoneID reads a zone's ARM ID.
func ParseZoneID(text string) (ZoneID, error) {
	zone, _, err := parse(text, zoneForm)
	return zone, err
}

// ParseLinkID reads a link's ARM ID.
func ParseLinkID(text string) (LinkID, error) {
	zone, rest, err := parse(text, linkForm)
	if err != nil {
		return LinkID{}, err
	}
	return LinkID{Zone: zone, Name: rest[0]}, nil
}

// ParseRecordSetID reads a record set's ARM ID.
func ParseRecordSetID(text string) (RecordSetID, error) {
	zone, rest, err := parse(text, recordForm)
	if err != nil {
		return RecordSetID{}, err
	}
	kind, err := ParseType(rest[0])
	return RecordSetID{Zone: zone, Type: kind, Name: rest[1]}, err
}

// CheckVirtualNetworkID reports why text is not a virtual network's ARM ID.
func CheckVirtualNetworkID(text string) error {
	_, err := match(text, vnetForm)
	return err
}

func parse(text, form string) (zone ZoneID, rest []string, err error) {
	fields, err := match(text, form)
	if err != nil {
		return ZoneID{}, nil, err
	}
	zone = ZoneID{Subscription: fields[0], Group: fields[1], Name: fields[2]}
	return zone, fields[3:], errors.Join(azure.CheckSubscription(zone.Subscription), CheckGroupName(zone.Group), CheckZoneName(zone.Name))
}

// match returns what stands in text for each <field> of the form.
func match(text, form string) ([]string, error) {
	var fields []string
	fits := slices.EqualFunc(strings.Split(text, "/"), strings.Split(form, "/"), func(got, want string) bool {
		if !strings.HasPrefix(want, "<") {
			return strings.EqualFold(got, want)
		}
		fields = append(fields, got)
		// No escaping would keep "." and ".." from addressing another object.
		return strings.Trim(got, ".") != ""
	})
	if !fits {
		return nil, fmt.Errorf("the form is %s", form)
	}
	return fields, nil
}
