package drplacement

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
)

// Ramen pauses a new control that finds the VolumeReplicationGroups of an earlier one, unless it has their action and
// cluster. They outlast a lost hub, a control that was removed by force, and one deleted before Ramen had seen them all.

const adopting = "VRG adoption in progress"

// pausedOverAction reports whether Ramen has found the application on a cluster, under another action than the control's.
// It also pauses a new control until both clusters have first answered, and an action that is written then never starts.
func (c Control) pausedOverAction() bool {
	return c.pausedOver("Two different actions") || c.Status.Progression == "Paused" && c.Status.Phase == "WaitForUser"
}

// pausedOverGroups reports whether Ramen has adopted groups that hold the application's data.
func (c Control) pausedOverGroups() bool {
	return c.pausedOverAction() || c.pausedForGood() || c.pausedOver(adopting)
}

// pausedForGood leaves out the pauses that may end when a cluster first answers.
func (c Control) pausedForGood() bool {
	return c.pausedOver("VRGs count", "ReplicationState:", "for the same cluster", "Both VRGs")
}

func (c Control) pausedOver(causes ...string) bool {
	available := c.condition("Available")
	return c.Status.Progression == "Paused" && available != nil &&
		slices.ContainsFunc(causes, func(cause string) bool { return strings.Contains(available.Message, cause) })
}

func (c Control) wayOutOfPause() string {
	return fmt.Sprintf("To go on with the volumes that it has found, run `terraform untaint` if the resource is tainted, and apply the action and cluster "+
		"that they last had, or a failover to the cluster that has the data. To discard their replicas and start anew, "+
		"apply after: kubectl delete drplacementcontrol %s --namespace %s --wait=false", c.Object.GetName(), c.Object.GetNamespace())
}

// wayPastAdoption ends with an edit, since nothing else would have Ramen look again before its back-off is over.
func (c Control) wayPastAdoption() string {
	name := c.Object.GetName()
	return fmt.Sprintf("Ramen adopts an earlier control's volumes, and waits for both clusters. If one is lost, run `%s` and "+
		"`kubectl annotate drplacementcontrol %s --namespace %s --overwrite retried=$(date +%%s)`",
		forgetView(name, c.Object.GetAnnotations()[namespaceAnnotation], "<that cluster>"), name, c.Object.GetNamespace())
}

func forgetView(control, volumesNamespace, cluster string) string {
	return fmt.Sprintf("kubectl delete managedclusterview %s-%s-vrg-mcv --namespace %s --ignore-not-found", control, volumesNamespace, cluster)
}

// adviseOfTakeOver is for a new control's failover that has passed its checks. If its Placement has chosen another cluster, that is down.
func adviseOfTakeOver(ctx context.Context, read kube.Reader, want Spec) ([]engine.Notice, error) {
	placement, err := findPlacement(ctx, read, want)
	if placement == nil {
		return nil, kube.UnlessUnreadable(err)
	}
	clusters, err := chosenBy(ctx, read, want, placement)
	if len(clusters) == 0 || slices.Contains(clusters, want.Target()) {
		return nil, kube.UnlessUnreadable(err)
	}
	return []engine.Notice{{
		Summary: summary(want.ImportID(), "will fail over from "+clusters[0]+" to "+want.Target()),
		Detail: fmt.Sprintf("It starts from whatever data an earlier control has replicated there. If the hub still has that control's view of %s, "+
			"Ramen waits for that cluster. So first run this, with an ApplicationSet's own namespace in the name: %s",
			clusters[0], forgetView(want.Name, want.Namespace, clusters[0])),
	}}, nil
}
