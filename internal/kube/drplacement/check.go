package drplacement

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
)

// checkPolicy returns the policy, if it has the clusters that are wanted.
func checkPolicy(ctx context.Context, read kube.Reader, want Spec) (*ramen.Policy, error) {
	policy, err := ramen.GetPolicy(ctx, read, want.Policy)
	switch {
	case err != nil:
		return nil, err
	case policy == nil:
		return nil, want.absent("DR policy "+want.Policy, "check the name, or create it first")
	case policy.DeletionTimestamp != nil:
		return nil, want.refuse("has a DR policy that is being deleted",
			"DR policy %s is being deleted, so Ramen does nothing for its applications. %s", want.Policy, policyRemedy(want.Policy))
	}
	for _, argument := range [][2]string{
		{"preferred_cluster", want.PreferredCluster}, {"failover_cluster", want.FailoverCluster}, {"test_failover_cluster", want.TestCluster},
	} {
		if name, cluster := argument[0], argument[1]; cluster != "" && !policy.Names(cluster) {
			return nil, want.refuse("names a cluster outside its DR policy",
				"%s is %s, and the clusters of DR policy %s are %s. Choose one of those or, if this plan replaces the policy, "+
					"apply that first, with -target", name, cluster, want.Policy, strings.Join(policy.Spec.Clusters, " and "))
		}
	}
	return policy, nil
}

func policyRemedy(name string) string {
	return fmt.Sprintf("A delete cannot be taken back, so let it finish, and create the policy again as it was, which the next apply does if it is in "+
		`this configuration. The applications keep their data. Run: kubectl patch drpolicy %s --type merge -p '{"metadata":{"finalizers":null}}'`, name)
}

// checkStart refuses a new control that Ramen could not bring up under its policy.
func checkStart(ctx context.Context, read kube.Reader, want Spec, policy ramen.Policy) error {
	needed := []string{want.Target()}
	if drill := want.promoted().TestCluster; drill != "" {
		if err := checkDrillCluster(want, policy, want.Target(), drill); err != nil {
			return err
		}
		needed = policy.Spec.Clusters
	} else if want.Action == Relocate {
		needed = policy.Spec.Clusters
	}
	for _, cluster := range needed {
		if outage, err := ramen.Outage(ctx, read, cluster); outage != "" {
			return want.refuse(clusterDown, "%s does not answer: %s. Plan again once it does or, if it is lost and an earlier control has "+
				"replicated the application, set %s", cluster, outage, Move{Action: Failover, FailoverCluster: policy.Peer(cluster)}.arguments())
		} else if kube.UnlessUnreadable(err) != nil {
			return err
		}
	}
	return nil
}

// checkMove refuses an edit that Ramen would never finish, fences aside, and otherwise returns the policy.
func checkMove(ctx context.Context, read kube.Reader, want Spec, live Control, next Move) (*ramen.Policy, error) {
	policy, err := checkPolicy(ctx, read, want)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkDrill(want, *policy, live, next), checkAnswers(ctx, read, *policy, live, next)); err != nil {
		return nil, err
	}
	live.Policy = policy
	switch current, target := live.CurrentCluster(), next.Target(); {
	case next.Action == "" && current != "" && target != current:
		return nil, live.refuse("moves only with an action",
			"the application runs on %s, and Ramen moves it only for an action. Set %s to move it, or preferred_cluster = %[1]q to leave it",
			current, Move{Action: Relocate, PreferredCluster: target}.arguments())
	case next.Action == "" && live.committed():
		return nil, live.refuse(stillMoving, "without its action Ramen would leave the move half done. It is %s. Keep %s until progression is Completed",
			live.Step(), live.Spec.arguments())
	case next.Action == Relocate && live.Spec.Action == Failover && live.awaitsCleanUp():
		return nil, live.refuse(stillMoving, "it cannot relocate until its failover has been cleaned up. First %s, and wait until progression is Completed",
			live.cleanUp(live.left()))
	default:
		return policy, nil
	}
}

// checkAnswers refuses an order that needs a cluster which is down. Ramen would carry out what it can of it at once,
// and the rest whenever the cluster returns. A failover needs only its target.
func checkAnswers(ctx context.Context, read kube.Reader, policy ramen.Policy, live Control, next Move) error {
	current, target := live.CurrentCluster(), next.Target()
	relocates := next.Action == Relocate && target != current
	risky := relocates || next.TestCluster != ""
	needs := func(cluster, consequence string) error {
		switch outage, err := ramen.Outage(ctx, read, cluster); {
		case outage != "":
			return live.refuse(clusterDown, "%s does not answer (%s), %s", cluster, outage, consequence)
		case kube.Unreadable(err) && !risky:
			return nil
		case kube.Unreadable(err):
			return live.unseen(cluster)
		default:
			return err
		}
	}
	const later = "Plan again once it does"
	failover := Move{Action: Failover, FailoverCluster: policy.Peer(current)}.arguments()
	switch ordered := !next.sameOrder(live.Spec.Move); {
	case current == "":
		return nil
	case next.TestCluster != "" && !live.drilling():
		return cmp.Or(needs(current, "so this is no time for a drill. If it is lost, set "+failover), needs(next.TestCluster, "and a drill needs it. "+later))
	case next.TestCluster != "":
		return nil
	case live.drilling() && target == current:
		return needs(current, "and to end the drill would stop the only copy that runs. To keep that, set "+failover+". Or plan again once it answers")
	case ordered && next.Action == Failover:
		return needs(target, "and Ramen would fail over whenever it returns, with nobody watching. "+later)
	case ordered && relocates:
		return cmp.Or(needs(target, "and Ramen would stop the application on "+current+" with nowhere to start it. "+later),
			needs(current, "and a relocation needs its last writes. If it is lost, set "+failover))
	case ordered && next.Action == Relocate:
		return needs(policy.Peer(current), "and Ramen completes a relocation only with both clusters. "+later)
	default:
		return nil
	}
}

func (c Control) unseen(cluster string) error {
	return c.refuse(clusterUnseen, "the provider may not see whether %s answers. Grant it get on managedclusters.%s. A failover does without", cluster, ocmGroup)
}

// fences reports whether a cluster is fenced.
type fences func(ctx context.Context, cluster string) (bool, error)

func fencesIn(read kube.Reader) fences {
	return func(ctx context.Context, name string) (bool, error) {
		cluster, err := ramen.GetCluster(ctx, read, name)
		return cluster != nil && cluster.Spec.Fence.Fences(), err
	}
}

// checkFences refuses a move between clusters that share storage unless their fences allow it.
func checkFences(ctx context.Context, isFenced fences, policy ramen.Policy, live Control, next Move) error {
	current, target := live.CurrentCluster(), next.Target()
	if next.Action == "" || current == "" || target == current || !policy.Metro() {
		return nil
	}
	if fenced, err := isFenced(ctx, target); err != nil {
		return err
	} else if fenced {
		return live.refuse(fenceInTheWay, `%s is fenced, so the application could not reach its storage there. Apply fence = "Unfenced" to that cluster first`, target)
	}
	if fenced, err := isFenced(ctx, current); err != nil || fenced || next.Action != Failover {
		return err
	}
	return live.refuse(fenceInTheWay, `%s and %s share storage, and nothing fences %[1]s, so both could write to the same volumes. Set fence = "Fenced" on `+
		"that DR cluster. One apply does both if dr_policy and the policy's dr_clusters refer to their resources. "+
		"Applications that need no fence move without this one", current, target)
}

// checkAsPlanned keeps a saved plan from undoing a move that was ordered or made after it. target is where the plan
// would have the application, which is nowhere for a delete.
func checkAsPlanned(seen engine.Seen, live Control, target string) error {
	for i, now := range live.whereabouts() {
		if i < len(seen.Parts) && seen.Parts[i] != now && target != now {
			return live.refuse("has moved since the plan",
				"the application has moved, or has been ordered to, from %s to %s since the plan saw it. Plan again, with a refresh", seen.Parts[i], now)
		}
	}
	return nil
}
