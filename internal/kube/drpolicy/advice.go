package drpolicy

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
	"terraform-provider-reconcile/internal/retry"
)

func (d driver) Advise(ctx context.Context, decision engine.Decision, want Spec, found *object) ([]engine.Notice, error) {
	switch {
	case decision.Action == engine.ActionDelete:
		d.client.NotePlanned(want.ref(), nil)
		return d.adviseOfDelete(ctx, decision, found.Live)
	case decision.Action != engine.ActionCreate && !d.client.PlansDelete(want.ref()):
		return nil, nil
	case slices.Contains(decision.Unknown, "scheduling_interval"), slices.Contains(decision.Unknown, "dr_clusters"):
		d.client.NoteUnsettled(want.ref())
		return nil, nil
	}
	planned, err := want.blank()
	if err != nil {
		return nil, err
	}
	d.client.NotePlanned(want.ref(), planned)
	return d.adviseOfConflicts(ctx, planned)
}

func (d driver) adviseOfDelete(ctx context.Context, decision engine.Decision, live Policy) ([]engine.Notice, error) {
	name := live.Object.GetName()
	notices, err := kube.Foresee("DR policy "+name+" is needed to unfence a cluster", checkNoFence(ctx, d.client.AsPlanned(), live))
	if err != nil {
		return nil, err
	}
	all, err := d.client.AsPlanned().List(ctx, ramen.Controls.In(""))
	if applications := users(all, name); len(applications) > 0 {
		labels := make([]map[string]string, len(applications))
		for i, application := range applications {
			labels[i] = application.GetLabels()
		}
		notices = append(notices, ramen.InUse("DR policy", name, decision, labels, inUse(applications)))
	}
	return notices, err
}

// checkUnused reads the applications as they are now, since the delete cannot be taken back.
func (d driver) checkUnused(ctx context.Context, live Policy) error {
	all, err := d.client.List(ctx, ramen.Controls.In(""))
	if applications := users(all, live.Object.GetName()); len(applications) > 0 {
		return retry.Blocked(inUse(applications))
	} else if err != nil || kube.Terminating(live.Object) {
		return err
	}
	return checkNoFence(ctx, kube.Reader{Get: d.client.Get, List: d.client.Recent}, live)
}

func inUse(applications []*kube.Object) error {
	names := make([]string, len(applications))
	for i, application := range applications {
		names[i] = application.GetNamespace() + "/" + application.GetName()
	}
	return kube.Refuse("deleting it would stop the failover of the applications whose DRPlacementControls use it:%s"+
		"To change its interval, clusters or selectors, keep it as it was and add a policy with another name. Protect each application "+
		"anew under that (for reconcile_dr_placement_control, change dr_policy), and then remove this one.\n"+
		`To stop managing it, apply on_destroy = "detach" and then remove the resource`, ramen.Bullets(names))
}

// users returns the DRPlacementControls that use a policy.
func users(controls []*kube.Object, policy string) []*kube.Object {
	return slices.DeleteFunc(slices.Clone(controls), func(control *kube.Object) bool {
		used, _, _ := unstructured.NestedString(control.Object, "spec", "drPolicyRef", "name")
		return used != policy
	})
}

// checkNoFence refuses to take a fenced cluster's peer away. Credentials that may not list clusters do without it.
func checkNoFence(ctx context.Context, read kube.Reader, live Policy) error {
	all, err := ramen.DecodeAll[ramen.Cluster](read.List(ctx, ramen.Clusters.In("")))
	if kube.Unreadable(err) {
		return nil
	}
	all = slices.DeleteFunc(all, func(cluster ramen.Cluster) bool { return !live.summary.Names(cluster.Name) })
	if err != nil || len(all) != 2 || !live.summary.CanFence(all[0], all[1]) {
		return err
	}
	for _, cluster := range all {
		if cluster.NeedsPeer() {
			return kube.Refuse(`its cluster %s is fenced, and Ramen finds the peer that can unfence it through this policy. `+
				`Apply fence = "Unfenced" to that cluster first`, cluster.Name)
		}
	}
	return nil
}
