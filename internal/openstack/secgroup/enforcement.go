package secgroup

import (
	"context"
	"fmt"
	"net/http"

	"terraform-provider-reconcile/internal/openstack"
)

// CheckEnforcement reports why one of Neutron's firewall back ends would let more through than the rule says. A project
// cannot see which back end it has, so this holds for every cloud. It is no part of parsing, since such a rule must still be read.
func (r Rule) CheckEnforcement() error {
	portsIgnored := r.protocol == "dccp" || r.protocol == "udplite"
	switch {
	case portsIgnored && !r.everyPort():
		return fmt.Errorf(`OVN and Open vSwitch ignore the ports of %[1]s, and open all of them. If all may be open to this remote, `+
			`write "%[1]s all" (in rules, ports 1 to 65535), and filter by port on the server`, r.protocol)
	case r.protocol == zero:
		return fmt.Errorf(`the iptables firewall takes protocol 0 ("ip", "hopopt") for every protocol. If that is meant, write %q. `+
			`Otherwise name the protocol`, anyProtocol)
	case r.protocol == icmp && r.low == lastICMP:
		return fmt.Errorf(`the iptables firewall takes ICMP type %d for every type. If that is meant, write "icmp all" `+
			`(in rules, no ports). Otherwise name the type, such as 8 for ping`, lastICMP)
	default:
		return nil
	}
}

// NamesAddressGroup reports whether the rule's remote is an address group, which many clouds take for every address.
func (r Rule) NamesAddressGroup() bool { return r.addressGroup != "" }

// neutron26Extension dates a cloud, since no API gives Neutron's version. From 26 on, every back end enforces address
// groups. Their own extension says nothing: clouds that ignore them list it too.
const neutron26Extension = "quota-check-limit-default"

// ShowsAddressGroupsEnforced asks the cloud, in one request. A cloud that does not show it may enforce them all the same.
func ShowsAddressGroupsEnforced(ctx context.Context, connection *openstack.Connection) (bool, error) {
	// A refused sign-in must not pass for an extension that is withheld.
	if _, err := connection.Project(ctx); err != nil {
		return false, err
	}
	var extension struct {
		Alias string `json:"alias"`
	}
	err := connection.Do(ctx, openstack.Request{
		Method: http.MethodGet, Path: []string{"extensions", neutron26Extension}, Member: "extension", Into: &extension,
	})
	if openstack.Withheld(err) {
		return false, nil
	}
	return err == nil && extension.Alias == neutron26Extension, err
}
