package drplacement

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
)

func observe(found *kube.Object) (*object, error) {
	control, err := Read(found, nil)
	if err != nil {
		return nil, err
	}
	return control.observation(), nil
}

// observeFor also looks at the control's policy and cluster, unless an apply is still waiting and so would show neither.
func (d driver) observeFor(ctx context.Context, want Spec, found *kube.Object, shared bool) (*object, error) {
	control, err := Read(found, nil)
	if err != nil {
		return nil, err
	}
	control.NoWait = want.NoWait
	shown := shared || control.Done() || control.awaitsCleanUp() || control.reverting()
	if !shown || kube.Terminating(found) || control.CurrentCluster() == "" {
		return control.observation(), nil
	}
	// To use or to look up a control takes no permission but to get it.
	if control.Policy, err = ramen.GetPolicy(ctx, d.client.Shared(), control.Spec.Policy.Name); kube.UnlessUnreadable(err) != nil {
		return nil, err
	}
	read := d.client.Now()
	if shared {
		read = d.client.Shared()
	}
	if control.Outage, err = ramen.Outage(ctx, read, control.CurrentCluster()); kube.UnlessUnreadable(err) != nil {
		return nil, err
	}
	if cluster := control.EndsDrillOn(); cluster != "" {
		if control.DrillOutage, err = ramen.Outage(ctx, read, cluster); kube.UnlessUnreadable(err) != nil {
			return nil, err
		}
	}
	return control.observation(), nil
}

func (c Control) observation() *object {
	observation := kube.Observation(c.ID(), c.Object)
	observation.Parts = c.whereabouts()
	if observation.Phase == engine.Terminating {
		observation.Status += ". Ramen first removes the replication from both clusters, which must answer"
		return &object{Observation: observation, Live: c}
	}
	observation.Status, observation.Incomplete = c.Step(), c.deploying() || c.keepsEndedDrill() || c.mayBeSaved()
	if !c.ready() {
		observation.Phase = engine.Pending
	}
	if applied, recorded := c.AppliedMove(); recorded {
		observation.Drift = applied.promoted().changesFrom(c.Spec.Move)
		observation.Warnings = c.warnOfDrift(applied.promoted())
	}
	observation.Warnings = append(observation.Warnings, c.warnOfHealth()...)
	return &object{Observation: observation, Live: c}
}

func (c Control) notice(predicate, format string, args ...any) engine.Notice {
	return engine.Notice{Summary: summary(c.ID(), predicate), Detail: fmt.Sprintf(format, args...)}
}

func (c Control) warnOfDrift(applied Move) (notices []engine.Notice) {
	if c.movedByHand() {
		advice := fmt.Sprintf("This warning ends once you have applied %s. A later edit then moves it.", c.Spec.arguments())
		notices = append(notices, c.notice("was moved outside Terraform", "It is %s. No apply undoes that. %s", c.Step(), cmp.Or(c.wayOffLostCluster(), advice)))
	}
	switch {
	case applied.TestCluster == c.Spec.TestCluster:
	case c.drilling():
		notices = append(notices, c.notice("is in a drill that was started outside Terraform",
			"It is %s. That is no failover, and needs no edit. To end the drill from here, apply test_failover_cluster = %q, and then remove that. "+
				"If %s is lost, %s promotes it.",
			c.Step(), c.Spec.TestCluster, c.CurrentCluster(), Move{Action: Failover, FailoverCluster: c.Spec.TestCluster}.arguments()))
	default:
		notices = append(notices, c.notice("is no longer in its drill",
			"It is %s. No apply starts the drill again. Remove test_failover_cluster, and set it anew for the next one.", c.Step()))
	}
	return notices
}

// wayOffLostCluster says how to fail over, if the application's cluster is down and it has no order to.
func (c Control) wayOffLostCluster() string {
	current := c.CurrentCluster()
	leaving := c.Spec.Action == Failover && c.Spec.Target() != current
	if c.Outage == "" || c.Policy == nil || leaving {
		return ""
	}
	failover := Move{Action: Failover, FailoverCluster: c.Policy.Peer(current)}
	if applied, _ := c.AppliedMove(); applied.sameOrder(failover) {
		return fmt.Sprintf("If %s is lost, fail over in two applies, since only an edit orders a move. First apply %s, which only records the move by hand. "+
			"Then apply %s again.", current, c.Spec.arguments(), failover.arguments())
	}
	return fmt.Sprintf("If %s is lost, fail over: apply %s.", current, failover.arguments())
}

// warnOfHealth gives the gravest of what is wrong.
func (c Control) warnOfHealth() []engine.Notice {
	var notice engine.Notice
	switch {
	case c.Rejected():
		notice = c.rejection()
	case c.awaitsGroup():
		notice = c.notice("waits for the rest of its volume group",
			"Ramen moves it once the others have the same order, so the apply does not wait for it. It is %s.", c.Step())
	case c.Outage != "":
		// One for the whole site.
		notice = engine.Notice{
			Summary: "Cluster " + c.CurrentCluster() + " does not answer, and has applications on it",
			Detail:  strings.TrimSpace(fmt.Sprintf("%s is on it, and %s. %s", c.ID(), c.Outage, c.wayOffLostCluster())),
		}
	case c.DrillOutage != "":
		notice = c.notice("cannot finish ending its drill",
			"It is %s. Ramen removes the drill's copy once that cluster answers, so the apply does not wait for it.", c.Step())
	case c.awaitsCleanUp():
		notice = c.cleanUpNotice()
	case !c.settled() || c.condition("Protected") == nil:
		return nil
	case !c.Holds("Protected"):
		notice = c.notice("is not protected", "%s. %s", c.condition("Protected"), c.dataAge(""))
	case c.Status.LastSyncTime != "" && c.Overdue(time.Now()):
		notice = c.notice("is overdue for a sync", "Its DR policy syncs every %s. %s", c.Policy.Spec.Interval, c.dataAge(""))
	default:
		return nil
	}
	return []engine.Notice{notice}
}

func (c Control) rejection() engine.Notice {
	return c.notice("is rejected by Ramen", "Ramen does nothing for it: %s.\n%s.", c.condition("Available").Message, c.remedy())
}

func (c Control) cleanUpNotice() engine.Notice {
	return c.notice("waits for its workload to be removed",
		"Ramen does not remove a discovered application, and goes on once you %s. If that is done, apply again.", c.cleanUp(c.left()))
}

// dataAge says how much of the application the other cluster has, and what an action loses.
func (c Control) dataAge(action Action) string {
	since := func(stamp string) string {
		at, _ := time.Parse(time.RFC3339, stamp)
		return fmt.Sprintf("at %s, %s ago.", stamp, max(0, time.Since(at)).Round(time.Second))
	}
	var age string
	switch {
	case c.Policy != nil && c.Policy.Metro():
		age = "The clusters replicate synchronously, so no data is lost from its volumes."
	case c.Status.LastSyncTime == "":
		age = "Ramen reports no sync of its volumes, so their data may not be there."
	case action == Failover:
		age = "Its last sync was " + since(c.Status.LastSyncTime) + " What it has written since then is lost."
	default:
		age = "Its last sync was " + since(c.Status.LastSyncTime)
	}
	switch {
	case c.Spec.Objects == nil:
		return age
	case c.Status.LastCaptureTime == "":
		return age + " Ramen reports no capture of its Kubernetes objects, so they may not be there."
	case action == Failover:
		return age + " Its Kubernetes objects were last captured " + since(c.Status.LastCaptureTime) + " Later changes to them are lost."
	default:
		return age + " Its Kubernetes objects were last captured " + since(c.Status.LastCaptureTime)
	}
}
