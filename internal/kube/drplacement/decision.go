package drplacement

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
)

type decision struct {
	Metadata struct {
		Labels map[string]string `json:"labels"`
	} `json:"metadata"`
	Status struct {
		Decisions []struct {
			Cluster string `json:"clusterName"`
			Reason  string `json:"reason"`
		} `json:"decisions"`
	} `json:"status"`
}

func (d decision) clusters() (chosen []string) {
	for _, decided := range d.Status.Decisions {
		if decided.Reason != retainedForFailover {
			chosen = append(chosen, decided.Cluster)
		}
	}
	return chosen
}

// listDecisions returns the clusters that each Placement of a namespace has chosen.
func listDecisions(ctx context.Context, read kube.Reader, namespace string) (map[string][]string, error) {
	all, err := ramen.DecodeAll[decision](read.List(ctx, decisions.In(namespace)))
	chosen := map[string][]string{}
	for _, found := range all {
		if placement, clusters := found.Metadata.Labels[placementLabel], found.clusters(); placement != "" && len(clusters) > 0 {
			chosen[placement] = append(chosen[placement], clusters...)
		}
	}
	return chosen, err
}

// chosenBy returns the clusters that a Placement has chosen, or a PlacementRule, which has them in its own status.
func chosenBy(ctx context.Context, read kube.Reader, want Spec, placement *kube.Object) ([]string, error) {
	if placement.GetKind() == rules.Name {
		rule, err := kube.Decode[decision](placement)
		return rule.clusters(), err
	}
	chosen, err := listDecisions(ctx, read, want.Namespace)
	return chosen[want.Placement], err
}

func forgetDecision(placement *kube.Object) string {
	if placement.GetKind() == rules.Name {
		return fmt.Sprintf(`kubectl patch placementrule %s --namespace %s --subresource status --type merge -p '{"status":{"decisions":null}}'`,
			placement.GetName(), placement.GetNamespace())
	}
	return fmt.Sprintf("kubectl delete placementdecision --namespace %s --selector %s=%s", placement.GetNamespace(), placementLabel, placement.GetName())
}

// checkDecision keeps a running application where it is.
func checkDecision(ctx context.Context, read kube.Reader, want Spec, placement *kube.Object) error {
	clusters, err := chosenBy(ctx, read, want, placement)
	if err != nil || len(clusters) == 0 || slices.Contains(clusters, want.Target()) {
		return err
	}
	// In a drill the decision names the copy's cluster, and only the control tells where the application is.
	stay := staying(placement, clusters[0])
	if found, err := read.Get(ctx, want.ref()); err != nil {
		return err
	} else if found != nil {
		if live, err := Read(found, nil); err != nil || live.drilling() && live.CurrentCluster() == want.Target() {
			return err
		}
		stay = Move{PreferredCluster: clusters[0]}
	}
	return checkStays(ctx, read, want, placement, stay)
}

// checkStays refuses a new control that Ramen would deploy away from the application's data. Only a failover from a
// cluster that is down has no better choice, and only if there are replicas.
func checkStays(ctx context.Context, read kube.Reader, want Spec, placement *kube.Object, stay Move) error {
	current := stay.Target()
	switch outage, err := ramen.Outage(ctx, read, current); {
	case kube.UnlessUnreadable(err) != nil:
		return err
	case outage == "":
		return want.refuse(withoutData, "%s", elsewhere(stay, want.Target()))
	case !replicated(placement):
		return want.refuse(withoutData, "the application was on %s, which does not answer, and Ramen keeps no replica of it. "+
			"Once that cluster answers, protect it with %s. To give up its data and start it empty on %s, run: %s",
			current, stay.arguments(), want.Target(), forgetDecision(placement))
	case want.Action != Failover:
		return want.refuse(clusterDown, "the application was on %s, which does not answer. If that is lost, set %s, to start it from whatever data is there",
			current, Move{Action: Failover, FailoverCluster: want.Target()}.arguments())
	default:
		return nil
	}
}

// elsewhere says why an application's protection cannot start on a cluster where it does not run.
func elsewhere(stay Move, target string) string {
	return fmt.Sprintf("the application runs on %s, and Ramen would deploy it on %s without its data. "+
		"Protect it with %s, and relocate it afterwards", stay.Target(), target, stay.advice())
}

// staying is the order with which a Placement that has no control keeps its application on a cluster. If its replication
// is still there, only a failover is sure to take that up, whatever the last action was.
func staying(placement *kube.Object, cluster string) Move {
	if replicated(placement) {
		return Move{Action: Failover, FailoverCluster: cluster}
	}
	return Move{PreferredCluster: cluster}
}

// advice words such an order. A decision names a drill's copy as it would the application, and a failover would promote that.
func (m Move) advice() string {
	if m.Action == Failover {
		return m.arguments() + " (but if that is a drill's copy, restore the control with kubectl)"
	}
	return m.arguments()
}
