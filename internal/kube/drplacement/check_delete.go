package drplacement

import (
	"context"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
)

const wayDetach = `To stop managing it and leave it protected, apply on_destroy = "detach", and then remove the resource`

// checkAtRest refuses to end protection in the middle of a recovery, or where Ramen could not finish that.
func checkAtRest(ctx context.Context, read kube.Reader, live Control) error {
	policy, err := ramen.GetPolicy(ctx, read, live.Spec.Policy.Name)
	if err != nil {
		return err
	}
	peerGivenUp := false
	if live.Policy = policy; policy != nil {
		for _, name := range policy.Spec.Clusters {
			givenUp, err := checkGivesUpVolumes(ctx, read, live, name)
			if err != nil {
				return err
			}
			if givenUp && name != live.Spec.Target() {
				peerGivenUp = true
			}
		}
	}
	// Without its peer, a relocation that was complete goes back to setting up replication.
	relocated := live.Status.Phase == "Relocated" && live.CurrentCluster() == live.Spec.Target()
	serves := live.arrived() || relocated
	switch {
	case live.pausedOverGroups():
		return live.refuse("holds the volumes of an earlier control", "Ramen would delete their replicas with it, which may be the only copy. It is %s. %s",
			live.Step(), live.wayOutOfPause())
	case live.drilling() || live.reverting():
		return live.refuse(inDrill, "it is %s. %s. If its resource was only renamed, add a moved block. %s", live.Step(), live.wayOutOfDrill(), wayDetach)
	case peerGivenUp && serves:
		// Its cleanup will never end.
		return nil
	case live.moving():
		return live.refuse(stillMoving, "the application is on its way to %s, and would be left half moved. It is %s. Wait until progression is Completed. %s",
			live.Spec.Target(), live.Step(), wayDetach)
	default:
		return nil
	}
}

// checkGivesUpVolumes refuses if a delete would wait for a cluster. Ramen passes over one whose DRCluster is being deleted.
func checkGivesUpVolumes(ctx context.Context, read kube.Reader, live Control, name string) (givenUp bool, _ error) {
	cluster, err := ramen.GetCluster(ctx, read, name)
	if cluster == nil || err != nil {
		return false, err
	}
	outage, err := ramen.Outage(ctx, read, name)
	switch givenUp = cluster.DeletionTimestamp != nil; {
	case kube.UnlessUnreadable(err) != nil:
		return false, err
	case !givenUp && live.Policy.Metro() && cluster.NeedsPeer():
		return false, live.refuse("needs a cluster that is fenced",
			`its cluster %s is fenced, and cannot give up its volumes. Apply fence = "Unfenced" to that cluster first. %s`, name, wayDetach)
	case err != nil && live.CurrentCluster() != "":
		return false, live.unseen(name)
	case outage == "" || live.CurrentCluster() == "":
		return givenUp, nil
	case name == live.CurrentCluster():
		return false, live.refuse(clusterDown,
			"it is on %s, which does not answer (%s), and Ramen would give up its only other copy. Plan again once it answers, or first apply %s",
			name, outage, Move{Action: Failover, FailoverCluster: live.Policy.Peer(name)}.arguments())
	case !givenUp:
		return false, live.refuse(clusterDown, "%s does not answer (%s), and Ramen would wait for it to give up its volumes. Plan again once it does. "+
			"If it is lost for good, fail over every application on it, and run:%[3]s"+
			"Then, in one apply, take that cluster and its policies out of the configuration, and give their applications a policy with its successor",
			name, outage, ramen.Bullets(append([]string{"kubectl delete drcluster " + name + " --wait=false"}, ramen.Detach(name)...)))
	default:
		return true, nil
	}
}
