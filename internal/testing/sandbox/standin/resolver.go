package standin

import (
	"context"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
)

// Resolver gives the first DNSNameResolver for a name in a namespace the same addresses from the documentation
// ranges, in no order, and looks nothing up. A wildcard resolves to its www. A name under .invalid has never
// resolved, and so gets no status. One that starts with "flaky." did, and now fails.
func (g *Group) Resolver() {
	resolvers := schema.GroupVersionResource{Group: "network.openshift.io", Version: "v1alpha1", Resource: "dnsnameresolvers"}
	served := map[[2]string]string{}
	g.run(resolvers, func(ctx context.Context, api dynamic.ResourceInterface, resolver *object) (bool, error) {
		name := text(resolver, "spec", "name")
		key := [2]string{resolver.GetNamespace(), name}
		if first := served[key]; first != "" && first != resolver.GetName() {
			if _, err := api.Get(ctx, first, metav1.GetOptions{}); !apierrors.IsNotFound(err) {
				return false, err
			}
		}
		served[key] = resolver.GetName()
		if strings.HasSuffix(name, ".invalid.") {
			return false, nil
		}
		var addresses []any
		for _, ip := range []string{"2001:db8::10", "192.0.2.10", "2001:db8::9", "192.0.2.9"} {
			addresses = append(addresses, map[string]any{"ip": ip, "ttlSeconds": int64(30), "lastLookupTime": born(resolver)})
		}
		degraded := condition(resolver, "Degraded", false, "NOERROR", "No Error")
		if strings.HasPrefix(name, "flaky.") {
			degraded = condition(resolver, "Degraded", true, "SERVFAIL", "Server Failure")
		}
		return false, setStatus(ctx, api, resolver, map[string]any{"resolvedNames": []any{
			map[string]any{"dnsName": strings.Replace(name, "*", "www", 1), "resolvedAddresses": addresses, "conditions": []any{degraded}},
		}})
	})
}
