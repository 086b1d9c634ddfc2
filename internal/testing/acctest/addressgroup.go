package acctest

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// AddressGroup is an address group in Neutron's own words.
type AddressGroup struct {
	ID          string   `json:"id,omitempty"`
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Addresses   []string `json:"addresses,omitempty"`
	Revision    int      `json:"revision_number,omitempty"`
}

// CreateAddressGroup returns the new group's ID.
func (n Neutron) CreateAddressGroup(group AddressGroup) string {
	n.t.Helper()
	var reply map[string]AddressGroup
	n.Do(http.MethodPost, "address-groups", map[string]AddressGroup{"address_group": group}, &reply)
	return reply["address_group"].ID
}

// AddressGroupsNamed lists the project's address groups of one name, with their addresses in order.
func (n Neutron) AddressGroupsNamed(name string) []AddressGroup {
	n.t.Helper()
	var reply struct {
		Groups []AddressGroup `json:"address_groups"`
	}
	n.Do(http.MethodGet, "address-groups?"+url.Values{"name": {name}, "project_id": {n.project}}.Encode(), nil, &reply)
	for _, group := range reply.Groups {
		slices.Sort(group.Addresses)
	}
	return reply.Groups
}

type addressGroup struct {
	Neutron
	name string
}

// NewAddressGroup returns an address group whose contents differ in one address.
func NewAddressGroup(t *testing.T, env *sandboxtest.Env) Object {
	return addressGroup{NeutronOf(t, env), sandboxtest.UniqueName("addresses")}
}

var (
	contentAddresses = map[Content][]string{First: {"10.0.0.0/8", "192.0.2.7/32"}, Second: {"10.0.0.0/8", "2001:db8::/32"}}
	markerWord       = regexp.MustCompile(` reconcile_(owner|unfinished)=(\S*)`)
)

const addressGroupDescription = "Our offices"

func (g addressGroup) Arguments(content Content) string {
	return fmt.Sprintf("name = %q\ndescription = %q\naddresses = [\"%s\"]\n", g.name, addressGroupDescription, strings.Join(contentAddresses[content], `", "`))
}

func (g addressGroup) only() AddressGroup {
	g.t.Helper()
	groups := g.AddressGroupsNamed(g.name)
	if len(groups) != 1 {
		g.t.Fatalf("%d address groups are named %s, want 1", len(groups), g.name)
	}
	return groups[0]
}

func (g addressGroup) ImportID() string { return g.only().ID }

func (g addressGroup) Plant(content Content, marker string) {
	g.t.Helper()
	g.CreateAddressGroup(AddressGroup{Name: g.name, Description: addressGroupDescription, Addresses: contentAddresses[content]})
	g.SetMarker(marker)
}

func (g addressGroup) Fill(content Content) {
	g.t.Helper()
	group := g.only()
	g.Do(http.MethodPut, "address-groups/"+group.ID+"/remove_addresses", map[string][]string{"addresses": group.Addresses}, nil)
	g.Do(http.MethodPut, "address-groups/"+group.ID+"/add_addresses", map[string][]string{"addresses": contentAddresses[content]}, nil)
}

func (g addressGroup) redescribe(edit func(string) string) {
	g.t.Helper()
	group := g.only()
	g.Do(http.MethodPut, "address-groups/"+group.ID, map[string]AddressGroup{"address_group": {Name: g.name, Description: edit(group.Description)}}, nil)
}

func (g addressGroup) SetMarker(marker string) {
	g.t.Helper()
	g.redescribe(func(description string) string {
		if description = markerWord.ReplaceAllString(description, ""); marker != "" {
			description += " reconcile_owner=" + marker
		}
		return description
	})
}

func (g addressGroup) SetPauseMark(on bool) {
	g.t.Helper()
	g.redescribe(func(description string) string {
		if description = strings.ReplaceAll(description, " reconcile_paused", ""); on {
			description += " reconcile_paused"
		}
		return description
	})
}

func (g addressGroup) Remove() {
	g.t.Helper()
	g.Do(http.MethodDelete, "address-groups/"+g.ImportID(), nil, nil)
}

func (g addressGroup) Inspect() Snapshot {
	g.t.Helper()
	groups := g.AddressGroupsNamed(g.name)
	if len(groups) == 0 {
		return Snapshot{}
	}
	group := groups[0]
	snapshot := Snapshot{Copies: len(groups), Birth: group.ID, Version: fmt.Sprint(group), Content: Content(fmt.Sprint(group))}
	finished := true
	if mark := markerWord.FindStringSubmatch(group.Description); mark != nil {
		snapshot.Marker, finished = mark[2], mark[1] == "owner"
	}
	text := strings.ReplaceAll(markerWord.ReplaceAllString(group.Description, ""), " reconcile_paused", "")
	for content, addresses := range contentAddresses {
		if finished && text == addressGroupDescription && slices.Equal(group.Addresses, addresses) {
			snapshot.Content = content
		}
	}
	return snapshot
}

func (g addressGroup) PlantBystander(marker string) Object {
	g.t.Helper()
	other := addressGroup{g.Neutron, sandboxtest.UniqueName("addresses")}
	other.Plant(First, marker)
	return other
}
