package drplacement

import (
	"testing"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
)

// The real operator leaves this when the clusters still have an earlier control's replication groups.
func TestAnApplicationThatRamenFoundDeployedIsReady(t *testing.T) {
	var found kube.Object
	if err := found.UnmarshalJSON([]byte(`{"kind": "DRPlacementControl", "metadata": {"generation": 1}, "spec": {"preferredCluster": "east"},
		"status": {"phase": "Deployed", "progression": "Completed", "preferredDecision": {"clusterName": "east"}, "conditions": [
			{"type": "Available", "status": "True", "observedGeneration": 1}, {"type": "Protected", "status": "True", "observedGeneration": 1}]}}`)); err != nil {
		t.Fatal(err)
	}
	observed, err := observe(&found)
	if err != nil {
		t.Fatal(err)
	}
	if observed.Phase != engine.Ready || observed.Live.CurrentCluster() != "east" {
		t.Errorf("it is %q, on %q", observed.Status, observed.Live.CurrentCluster())
	}
}
