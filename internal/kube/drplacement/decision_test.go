package drplacement

import (
	"context"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
)

// Terraform's order decides whether a plan gets this far with a resource's new address, so no run of the CLI is sure to.
func TestADrillsCopyIsNotTakenForTheApplication(t *testing.T) {
	t.Parallel()
	for _, drill := range []bool{true, false} {
		control := ramen.Controls.Named("shop", "shop").Blank()
		control.Object["spec"] = map[string]any{"action": "Failover", "failoverCluster": "east", "preferredCluster": "west", "dryRun": drill}
		kube.SetAnnotation(control, clusterAnnotation, "west")
		decided := decisions.Named("shop", "shop-decision-1").Blank()
		decided.SetLabels(map[string]string{placementLabel: "shop"})
		decided.Object["status"] = map[string]any{"decisions": []any{
			map[string]any{"clusterName": "west", "reason": retainedForFailover}, map[string]any{"clusterName": "east", "reason": "east"},
		}}
		read := kube.Reader{
			Get: func(_ context.Context, ref kube.Ref) (*kube.Object, error) {
				if ref.Kind == ramen.Controls {
					return control, nil
				}
				return ref.Blank(), nil
			},
			List: func(context.Context, kube.Ref) ([]*kube.Object, error) { return []*kube.Object{decided}, nil },
		}
		err := checkDecision(t.Context(), read, Spec{Namespace: "shop", Name: "shop", Placement: "shop", Move: Move{PreferredCluster: "west"}}, &kube.Object{})
		if drill && err != nil {
			t.Errorf("in a drill: %v", err)
		} else if !drill && (err == nil || !strings.Contains(err.Error(), "runs on east")) {
			t.Errorf("in a failover: got %v, want a refusal", err)
		}
	}
}
