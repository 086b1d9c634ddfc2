package standin

import (
	"context"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

// Resolver gives each DNSNameResolver the same addresses from the documentation ranges, in no order, and
// looks nothing up. A name under .invalid fails, and a wildcard resolves to its www.
func (g *Group) Resolver() {
	resolvers := schema.GroupVersionResource{Group: "network.openshift.io", Version: "v1alpha1", Resource: "dnsnameresolvers"}
	g.run(resolvers, func(ctx context.Context, api dynamic.ResourceInterface, resolver *object) (bool, error) {
		name := strings.Replace(text(resolver, "spec", "name"), "*", "www", 1)
		addresses, degraded := []any{}, condition(resolver, "Degraded", true, "NXDOMAIN", "no such name")
		if !strings.HasSuffix(name, ".invalid.") {
			degraded = condition(resolver, "Degraded", false, "NOERROR", "the name resolved")
			for _, ip := range []string{"2001:db8::10", "192.0.2.10", "2001:db8::9", "192.0.2.9"} {
				addresses = append(addresses, map[string]any{"ip": ip, "ttlSeconds": int64(30), "lastLookupTime": born(resolver)})
			}
		}
		return false, setStatus(ctx, api, resolver, map[string]any{"resolvedNames": []any{
			map[string]any{"dnsName": name, "resolvedAddresses": addresses, "conditions": []any{degraded}},
		}})
	})
}
