// Package nameresolver drives OpenShift's DNSNameResolver.
package nameresolver

import (
	"fmt"
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
)

var resolvers = kube.Kind{
	Resource:   schema.GroupVersionResource{Group: "network.openshift.io", Version: "v1alpha1", Resource: "dnsnameresolvers"},
	Name:       "DNSNameResolver",
	ProvidedBy: "OpenShift's DNSNameResolver feature gate, or the operator of the ocp_dnsnameresolver CoreDNS plugin",
}

// Spec is a wanted resolver.
type Spec struct {
	Namespace, Name string
	// DNSName is in any spelling.
	DNSName string
	Labels  map[string]string
}

func (s Spec) String() string { return s.Name + " in namespace " + s.Namespace }

// ImportID implements engine.Spec.
func (s Spec) ImportID() string { return s.Namespace + "/" + s.Name }

// Declares implements engine.Spec.
func (s Spec) Declares() []string { return kube.Labels.Declares(s.Labels) }

func (s Spec) ref() kube.Ref { return resolvers.Named(s.Namespace, s.Name) }

// blank returns a new resolver with nothing but its name and spec.
func (s Spec) blank() *kube.Object {
	resolver := s.ref().Blank()
	resolver.Object["spec"] = map[string]any{"name": Canonical(s.DNSName)}
	return resolver
}

// Resolver is a live resolver.
type Resolver struct {
	Object  *kube.Object
	DNSName string
	// Addresses is sorted, with IPv4 first, and has no duplicates.
	Addresses []netip.Addr
}

type wire struct {
	Spec struct {
		Name string `json:"name"`
	} `json:"spec"`
	Status struct {
		ResolvedNames []struct {
			DNSName    string          `json:"dnsName"`
			Conditions kube.Conditions `json:"conditions"`
			Addresses  []struct {
				IP string `json:"ip"`
			} `json:"resolvedAddresses"`
		} `json:"resolvedNames"`
	} `json:"status"`
}

// observe finds every resolver ready: addresses come only once some pod has looked the name up.
func observe(found *kube.Object) (*engine.Object[Resolver], error) {
	decoded, err := kube.Decode[wire](found)
	if err != nil {
		return nil, err
	}
	resolver := Resolver{Object: found, DNSName: decoded.Spec.Name}
	var failures []string
	for _, name := range decoded.Status.ResolvedNames {
		for _, address := range name.Addresses {
			if parsed, err := netip.ParseAddr(address.IP); err == nil {
				resolver.Addresses = append(resolver.Addresses, parsed.Unmap())
			}
		}
		if degraded := name.Conditions.Current("Degraded", 0); degraded.True() {
			failures = append(failures, fmt.Sprintf("for %s %s", name.DNSName, degraded))
		}
	}
	slices.SortFunc(resolver.Addresses, netip.Addr.Compare)
	resolver.Addresses = slices.Compact(resolver.Addresses)
	status := "resolved"
	switch {
	case len(failures) > 0:
		// The plugin keeps a failing name's old addresses, and renews their TTLs.
		status = "its last lookup failed, so its addresses may be out of date: " + strings.Join(failures, "; ")
	case len(resolver.Addresses) == 0:
		status = "it has no addresses yet: no pod has looked the name up, or it has never resolved"
	}
	observation := kube.Observation(Spec{Namespace: found.GetNamespace(), Name: found.GetName()}.ImportID(), found)
	if observation.Phase != engine.Terminating {
		observation.Status = status
	}
	return &engine.Object[Resolver]{Observation: observation, Live: resolver}, nil
}

const longestName = 254

var namePattern = regexp.MustCompile(`^(\*\.)?([a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?\.){2,}$`)

// Canonical spells a DNS name as the API wants it: in lower case, with the final dot.
func Canonical(name string) string { return strings.ToLower(strings.TrimSuffix(name, ".")) + "." }

// SameName reports whether two texts spell one DNS name.
func SameName(a, b string) bool { return Canonical(a) == Canonical(b) }

// CheckDNSName reports why no resolver can have a DNS name.
func CheckDNSName(name string) error {
	if canonical := Canonical(name); len(canonical) > longestName || !namePattern.MatchString(canonical) {
		return fmt.Errorf(`%q is not a DNS name of two or more labels, such as "www.example.com" or "*.example.com"`, name)
	}
	return nil
}
