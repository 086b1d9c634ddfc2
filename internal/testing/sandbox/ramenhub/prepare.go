package ramenhub

import (
	"context"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
)

const namespace = "ramen-system"

// otherKinds are those that the operator uses and the provider does not. They need no schema.
var otherKinds = []struct{ group, version, kind, plural string }{
	{"view", "v1beta1", "ManagedClusterView", "managedclusterviews"},
	{"apps", "v1", "PlacementRule", "placementrules"},
	{"addon", "v1alpha1", "ManagedClusterAddOn", "managedclusteraddons"},
	{"policy", "v1", "Policy", "policies"},
	{"policy", "v1", "PlacementBinding", "placementbindings"},
}

// config must be there before the operator starts, or it listens on every interface.
const config = `
health: {healthProbeBindAddress: "0"}
metrics: {bindAddress: "0"}
leaderElection: {leaderElect: false}
drClusterOperator: {deploymentAutomationEnabled: false, s3SecretDistributionEnabled: false}
s3StoreProfiles: [%s]
`

func prepare(ctx context.Context, admin apiserver.Admin, storeURL string) error {
	for _, other := range otherKinds {
		resource := schema.GroupVersionResource{Group: other.group + ".open-cluster-management.io", Version: other.version, Resource: other.plural}
		if err := admin.AddLooseCRD(ctx, resource, other.kind); err != nil {
			return err
		}
	}
	if err := admin.AddNamespace(ctx, namespace); err != nil {
		return err
	}
	if err := admin.Create(ctx, "secrets", fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: s3, namespace: %s},
 stringData: {AWS_ACCESS_KEY_ID: sandbox, AWS_SECRET_ACCESS_KEY: sandbox}}`, namespace)); err != nil {
		return err
	}
	var profiles []string
	for _, name := range apiserver.S3Profiles() {
		profiles = append(profiles, fmt.Sprintf(`{s3ProfileName: %s, s3Bucket: %[1]s, s3Region: sandbox, s3CompatibleEndpoint: %q, `+
			`s3SecretRef: {name: s3, namespace: %s}}`, name, storeURL, namespace))
	}
	return admin.Create(ctx, "configmaps", fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: ramen-hub-operator-config, namespace: %s},
 data: {ramen_manager_config.yaml: %q}}`, namespace, fmt.Sprintf(config, strings.Join(profiles, ", "))))
}
