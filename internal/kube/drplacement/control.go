package drplacement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/ramen"
)

// AnnotationPrefix starts the annotations that Ramen writes and reads.
const AnnotationPrefix = "drplacementcontrol.ramendr.openshift.io/"

const (
	clusterAnnotation   = AnnotationPrefix + "last-app-deployment-cluster"
	actionAnnotation    = AnnotationPrefix + "last-action"
	namespaceAnnotation = AnnotationPrefix + "app-namespace"
	drillAnnotation     = AnnotationPrefix + "test-failover-dryrun"
	groupLabel          = "ramendr.openshift.io/global-vgr"
)

// RamensNotes lists the annotations in which Ramen keeps a control's state.
func RamensNotes() []string {
	return []string{clusterAnnotation, actionAnnotation, namespaceAnnotation, drillAnnotation, AnnotationPrefix + "dr-action-count"}
}

// Control is a live control.
type Control struct {
	Spec struct {
		// Move has a drill apart from the action that it interrupts.
		Move        `json:",inline"`
		Protection  `json:",inline"`
		Policy      ramen.Reference      `json:"drPolicyRef"`
		Placement   ramen.Reference      `json:"placementRef"`
		PVCSelector metav1.LabelSelector `json:"pvcSelector"`
		DryRun      bool                 `json:"dryRun"`
	} `json:"spec"`
	Status struct {
		Phase           string          `json:"phase"`
		Progression     string          `json:"progression"`
		LastSyncTime    string          `json:"lastGroupSyncTime"`
		LastCaptureTime string          `json:"lastKubeObjectProtectionTime"`
		Conditions      kube.Conditions `json:"conditions"`
		First           struct {
			Cluster string `json:"clusterName"`
		} `json:"preferredDecision"`
	} `json:"status"`
	Object *kube.Object `json:"-"`
	// Policy is nil if it is absent or has not been read.
	Policy *ramen.Policy `json:"-"`
	// Outage is [ramen.Outage] for the cluster that the application is on, if that has been read.
	Outage string `json:"-"`
	// DrillOutage is the same for the cluster of [Control.EndsDrillOn].
	DrillOutage string `json:"-"`
	// LacksPlacement says that the Placement which the control owns has not been made.
	LacksPlacement bool `json:"-"`
	// NoWait is the resource's [Spec.NoWait].
	NoWait bool `json:"-"`
}

// Read decodes a control. policy may be nil.
func Read(found *kube.Object, policy *ramen.Policy) (Control, error) {
	control, err := kube.Decode[Control](found)
	if control.Object, control.Policy = found, policy; control.Spec.DryRun && control.Spec.Action == Failover {
		control.Spec.Move = control.duringDrill()
	}
	return control, err
}

// ID is the import ID.
func (c Control) ID() string { return ramen.ID(c.Object) }

// CurrentCluster is where Ramen last placed the application. A drill does not change it.
func (c Control) CurrentCluster() string {
	if current := c.Object.GetAnnotations()[clusterAnnotation]; current != "" {
		return current
	}
	// Ramen writes no annotation if it finds the application in place already.
	if c.Status.Phase == "Deployed" || c.Spec.DryRun {
		return c.Status.First.Cluster
	}
	if protected := c.Status.Conditions.Current("Protected", 0); protected != nil && (c.Status.Phase == "FailedOver" || c.Status.Phase == "Relocated") {
		_, rest, _ := strings.Cut(protected.Message, " cluster ")
		cluster, _, _ := strings.Cut(rest, " ")
		return cluster
	}
	return ""
}

// whereabouts is the cluster that a deployed application is on, and then the one that it has been ordered to.
func (c Control) whereabouts() []string {
	if c.CurrentCluster() == "" {
		return nil
	}
	return []string{c.CurrentCluster(), c.Spec.Target()}
}

// Holds reports whether a condition is true at this generation.
func (c Control) Holds(conditionType string) bool { return c.condition(conditionType).True() }

func (c Control) condition(conditionType string) *kube.Condition {
	return c.Status.Conditions.Current(conditionType, c.Object.GetGeneration())
}

// OwnsPlacement reports whether the Placement goes when the control does.
func (c Control) OwnsPlacement() bool { return slices.Contains(c.Object.GetFinalizers(), Finalizer) }

// VolumeGroup names the applications that Ramen moves only all together, if this is one of them.
func (c Control) VolumeGroup() string { return c.Object.GetLabels()[groupLabel] }

// AppliedMove returns what the configuration said when it was last applied, if that is recorded.
func (c Control) AppliedMove() (Move, bool) {
	applied, recorded := kube.LastApplied[orders](c.Object)
	return applied.Move, recorded
}

func (c Control) deploying() bool {
	applied, _ := kube.LastApplied[orders](c.Object)
	return applied.Deploying
}

func (c Control) movedByHand() bool {
	applied, recorded := c.AppliedMove()
	return recorded && !applied.sameOrder(c.Spec.Move)
}

// arrived reports whether the application is where its order puts it. The conditions cannot tell, since they
// take each new generation before anything has moved. A failover does not wait for the cluster that it left.
func (c Control) arrived() bool {
	if c.drilling() {
		return c.Status.Progression == "TestingFailover"
	}
	phase := map[Action]string{"": "Deployed", Failover: "FailedOver", Relocate: "Relocated"}[c.Spec.Action]
	steps := []string{"Completed"}
	if c.Spec.Action == Failover {
		steps = append(steps, "Cleaning Up", "WaitOnUserToCleanUp", "CleanupReadiness", "EnsuringVolSyncSetup", "SettingUpVolSyncDest")
	}
	inPhase := c.Status.Phase == phase || c.keepsEndedDrill()
	return inPhase && slices.Contains(steps, c.Status.Progression) && c.CurrentCluster() == c.Spec.Target() && !c.reverting()
}

// Done reports whether Ramen has done what the control orders.
func (c Control) Done() bool {
	also := map[Action]string{"": "Protected", Failover: "Available", Relocate: "PeerReady"}[c.Spec.Action]
	if c.drilling() {
		also = "Available"
	}
	return c.arrived() && c.Holds("Available") && c.Holds(also)
}

// Serves reports whether it is done, on a cluster that is not known to be down.
func (c Control) Serves() bool { return c.Done() && c.Outage == "" }

// settled reports whether nothing is under way: no move, no cleanup and no drill.
func (c Control) settled() bool { return c.arrived() && c.Status.Progression == "Completed" }

// ready asks for protection only once there can be any, which is not while a failover waits for the cluster that it left.
func (c Control) ready() bool {
	unprotected := c.settled() && !c.Holds("Protected")
	return c.Serves() && !unprotected
}

// moving reports whether an action has been ordered and not completed, its cleanup included.
func (c Control) moving() bool {
	return c.Spec.Action != "" && !c.settled() && !c.drilling() && !c.reverting()
}

// committed reports whether Ramen has begun to change the clusters for a move.
func (c Control) committed() bool {
	before := []string{"", "Completed", "Paused", "WaitOnGlobalAction", "CheckingFailoverPrerequisites", "WaitForFencing", "WaitForStorageMaintenanceActivation"}
	return c.moving() && !slices.Contains(before, c.Status.Progression)
}

func (c Control) awaitsGroup() bool {
	agreement := c.condition("GlobalAction")
	ordered := c.Spec.Action != "" || c.drilling()
	return c.Status.Progression == "WaitOnGlobalAction" && ordered && agreement != nil && !agreement.True()
}

func (c Control) awaitsCleanUp() bool {
	return c.Status.Progression == "WaitOnUserToCleanUp" && c.condition("Available") != nil
}

// Overdue is Ramen's own alert: the last sync is over twice the policy's interval old, or there has been none.
func (c Control) Overdue(now time.Time) bool { return c.lags(2, now) }

func (c Control) lags(intervals float64, now time.Time) bool {
	if c.Policy == nil || c.Policy.Metro() || c.Policy.Period() == 0 {
		return false
	}
	synced, err := time.Parse(time.RFC3339, c.Status.LastSyncTime)
	return err != nil || now.Sub(synced).Seconds() > intervals*c.Policy.Period().Seconds()
}

// Rejected reports whether Ramen refuses the control for a reason that waiting cannot cure.
func (c Control) Rejected() bool { return c.remedy() != "" }

// remedy says what ends a rejection. Ramen gives the same reason, Error, while a new policy or Placement has yet to
// reach it, so only the message tells.
func (c Control) remedy() string {
	available := c.condition("Available")
	says := func(words string) bool { return strings.Contains(available.Message, words) }
	switch {
	case c.pausedForGood():
		return c.wayOutOfPause()
	case available == nil || available.True():
		return ""
	case says("admin namespace"):
		return "A control has protected_namespaces if it is in Ramen's ops namespace, and only then. Correct namespace or protected_namespaces"
	case says("protect common resources"):
		return "Take the namespaces that both protect out of one of the two controls"
	case says("referred by the DRPC is deleted"):
		return policyRemedy(c.Spec.Policy.Name)
	case says("dryRun"):
		return "Remove spec.dryRun from the control"
	default:
		return ""
	}
}

// Step gives Ramen's step, and what explains it.
func (c Control) Step() string {
	available := c.condition("Available")
	if available == nil {
		return "waiting for the Ramen hub operator to report on this generation"
	}
	step := cmp.Or(c.Status.Phase, "not started")
	switch current := c.CurrentCluster(); {
	case c.drilling():
		step = fmt.Sprintf("on %s, with a drill on %s", current, c.Spec.TestCluster)
	case c.reverting():
		step = fmt.Sprintf("on %s, with a drill that is ending", current)
	case current != "":
		step += " on " + current
	}
	if c.Status.Progression != "" {
		step += ", at step " + c.Status.Progression
	}
	if reason := c.reason(); reason != "" {
		step += "; " + reason
	}
	return step
}

func (c Control) reason() string {
	switch {
	case c.Rejected():
	case c.awaitsGroup():
		return c.condition("GlobalAction").String()
	case c.pausedOver(adopting):
		return c.wayPastAdoption()
	case c.Outage != "":
		return c.CurrentCluster() + " does not answer: " + c.Outage
	case c.DrillOutage != "":
		return c.EndsDrillOn() + " does not answer: " + c.DrillOutage
	case c.awaitsCleanUp():
		return "Ramen waits for you to " + c.cleanUp(c.left())
	case c.Spec.byMachine() && c.Status.Phase == "Relocating" && c.Status.Progression == "PreparingFinalSync":
		// Some storage passes this step by itself, and under VolSync it lasts while the machines run.
		return "if it stays there, " + c.cleanUp(c.left())
	case c.drilling() && c.Done():
		return ""
	case c.arrived():
		for _, conditionType := range []string{"Available", "PeerReady", "Protected"} {
			if condition := c.condition(conditionType); condition != nil && !condition.True() {
				return condition.String()
			}
		}
		return ""
	}
	return c.condition("Available").String()
}

// left names the cluster that a move or the end of a drill takes the application off.
func (c Control) left() string {
	switch target := c.Spec.Target(); {
	case c.CurrentCluster() != target:
		return c.CurrentCluster()
	case c.Policy != nil:
		return c.Policy.Peer(target)
	default:
		return "the peer of " + target
	}
}
