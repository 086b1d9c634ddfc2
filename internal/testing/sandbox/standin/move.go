package standin

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const groupLabel = "ramendr.openshift.io/global-vgr"

// move is a DRPlacementControl on its way to where its spec says.
type move struct {
	hub
	status
	policy *object
	// found is the cluster of the primary group. The operator does not note one that the application is on already.
	found string
}

// step changes the status once, and reports whether there is nothing left to do.
func (m *move) step(ctx context.Context) (done bool) {
	if !m.takeUpGroup() || !m.drill(ctx) {
		return false
	}
	switch text(m.of, "spec", "action") {
	case "Failover":
		return m.failOver(ctx, targetOf(m.of))
	case "Relocate":
		return m.relocate(ctx, targetOf(m.of))
	default:
		return m.deploy(ctx, targetOf(m.of))
	}
}

func targetOf(control *object) string {
	if text(control, "spec", "action") == "Failover" {
		return text(control, "spec", "failoverCluster")
	}
	return text(control, "spec", "preferredCluster")
}

// current is the cluster that the application was last placed on, which a drill does not change.
func (m *move) current() string { return cmp.Or(m.of.GetAnnotations()[clusterAnnotation], m.found) }

func (m *move) peer() string {
	clusters := clustersOf(m.policy)
	return clusters[slices.IndexFunc(clusters, func(cluster string) bool { return cluster != m.current() })]
}

// place notes the action only if the cluster changes.
func (m *move) place(cluster string) {
	if cluster != m.current() {
		annotate(m.of, clusterAnnotation, cluster)
		annotate(m.of, actionAnnotation, text(m.of, "spec", "action"))
	}
}

func (m *move) prefer(cluster string) {
	m.fields["preferredDecision"] = map[string]any{"clusterName": cluster, "clusterNamespace": cluster}
}

// decisions is where the Placement has the application run.
func (m *move) decisions() []any {
	on := func(cluster, reason string) any { return map[string]any{"clusterName": cluster, "reason": reason} }
	switch {
	case m.current() == "" || m.text("phase") == "Relocating":
		return []any{}
	case m.text("progression") == "TestingFailover":
		return []any{on(m.current(), "RetainedForFailover"), on(m.peer(), m.peer())}
	default:
		return []any{on(m.current(), m.current())}
	}
}

// enter moves status.observedGeneration only when the phase changes.
func (m *move) enter(phase, progression string) {
	if m.text("phase") != phase {
		m.fields["phase"], m.fields["observedGeneration"] = phase, m.of.GetGeneration()
	}
	m.fields["progression"] = progression
}

// report sets Available, which follows the phase alone: it stays true for an action that never starts.
func (m *move) report(message string) {
	phase := m.text("phase")
	m.set("Available", slices.Contains([]string{"Deployed", "FailedOver", "Relocated"}, phase), phase, message)
	if phase == "" || phase == "Initiating" {
		m.condition("Available")["status"], m.condition("Available")["reason"] = "Unknown", "Initiating"
	}
}

func (m *move) group() string {
	return fmt.Sprintf("VolumeReplicationGroup (%s/%s) on cluster %s", m.of.GetNamespace(), m.of.GetName(), m.current())
}

func (m *move) unprotect() {
	m.set("Protected", false, "Progressing", m.group()+" is not reporting status as primary, retrying till status is met")
}

// protect reports what the application's cluster says. One that is down leaves its last report standing.
func (m *move) protect(ctx context.Context) {
	managed := m.cluster(ctx, m.current())
	if isDown(managed) {
		return
	}
	if m.set("Protected", true, "Protected", m.group()+" is protecting required resources and data"); hasLabel(managed, LagLabel) {
		m.set("Protected", false, "Error", m.group()+" is reporting errors (replication is broken) protecting workload data, "+
			"retrying till DataProtected condition is met")
	}
	if !sharesStorage(m.policy) {
		m.fields["lastGroupSyncTime"] = lastSync(managed)
	}
	if capturesObjects(m.of) {
		m.fields["lastKubeObjectProtectionTime"] = lastSync(managed)
	}
}

func (m *move) deploy(ctx context.Context, home string) (done bool) {
	switch {
	case m.current() != "" && m.current() != home:
		m.enter("Deploying", "CreatingMW")
		m.report("VRG on " + home + " is secondary")
	case m.current() == "":
		m.place(home)
		m.prefer(home)
		m.enter("Deployed", "")
		m.report("Initial deployment completed")
		m.set("PeerReady", true, "Success", "Ready")
	case m.text("phase") == "Deployed" && m.text("progression") == "" && !sharesStorage(m.policy):
		m.enter("Deployed", "SettingUpVolSyncDest")
	case m.text("progression") == "Completed" || !m.down(ctx, home):
		m.enter("Deployed", "Completed")
		m.report("Initial deployment completed")
		m.protect(ctx)
		return true
	}
	return false
}

func (m *move) failOver(ctx context.Context, target string) (done bool) {
	step := m.text("progression")
	begun := slices.Contains([]string{"WaitingForResourceRestore", "WaitForReadiness", "TestingFailover"}, step)
	switch {
	case m.current() == "" || !slices.Contains(clustersOf(m.policy), target):
		m.report(fmt.Sprintf("unable to start failover, spec.FailoverCluster (%s) is not a valid Secondary target", target))
	case m.current() == target && m.text("phase") != "Initiating" && !m.stillRestores(ctx, target):
		return m.cleanUp(ctx, "FailedOver")
	case step == "TestingFailover":
		return true
	case begun && m.down(ctx, target):
	case begun && m.restoring(ctx, m.of, target):
		m.enter("FailedOver", "WaitForReadiness")
	case begun && m.dryRun():
		m.enter("FailedOver", "TestingFailover")
		m.report("Completed")
	case begun || m.current() == target:
		m.arrive("FailedOver", target)
	case m.dryRun() && !m.holds("Protected"):
		m.set("Available", false, m.text("phase"), "cannot start failover because workload is not protected")
	case m.agreed(ctx):
		m.startFailover(ctx, target)
	}
	return false
}

// stillRestores is for a drill that is promoted half way.
func (m *move) stillRestores(ctx context.Context, target string) bool {
	return m.text("progression") == "WaitForReadiness" && m.restoring(ctx, m.of, target)
}

func (m *move) startFailover(ctx context.Context, target string) {
	m.set("PeerReady", false, "NotStarted", fmt.Sprintf("Started failover to cluster %q", target))
	if sharesStorage(m.policy) && !m.fenced(ctx, m.current()) {
		m.enter("FailingOver", "WaitForFencing")
		m.report(fmt.Sprintf("current home cluster %s is not fenced", m.current()))
		return
	}
	m.enter("FailingOver", "WaitingForResourceRestore")
	m.report("waiting for App resources to be restored)")
}

// agreed reports whether all of the control's global volume group, if it has one, have the same order.
func (m *move) agreed(ctx context.Context) bool {
	group, action := m.of.GetLabels()[groupLabel], text(m.of, "spec", "action")
	if group == "" {
		return true
	}
	members, err := m.client.Resource(drControls).List(ctx, metav1.ListOptions{LabelSelector: groupLabel + "=" + group})
	if err != nil {
		return false
	}
	var pending []string
	for _, member := range members.Items {
		if text(&member, "spec", "action") != action || targetOf(&member) != targetOf(m.of) {
			pending = append(pending, member.GetNamespace()+"/"+member.GetName())
		}
	}
	if m.set("GlobalAction", true, "ConsensusReached", "Consensus reached for action "+action); len(pending) > 0 {
		m.enter("Initiating", "WaitOnGlobalAction")
		m.set("GlobalAction", false, "ConsensusNotReached", fmt.Sprintf("Pending: %s; expected action %s to %s", strings.Join(pending, ", "), action, targetOf(m.of)))
	}
	return len(pending) == 0
}

func (m *move) relocate(ctx context.Context, target string) (done bool) {
	steps := []string{"PreparingFinalSync", "RunningFinalSync", "EnsuringVolumesAreSecondary", "WaitingForResourceRestore"}
	if discovered(m.of) {
		steps = []string{"PreparingFinalSync", "WaitOnUserToCleanUp", "WaitingForResourceRestore"}
	}
	at, last := slices.Index(steps, m.text("progression")), len(steps)-1
	switch {
	case m.current() == "":
		m.report("no VRGs exists. Can't relocate")
	case m.current() == target:
		return m.cleanUp(ctx, "Relocated")
	case !m.holds("PeerReady") && m.text("phase") == "FailedOver":
		m.report("multiple primaries in transition detected")
	case at < 0 && !m.agreed(ctx):
	case at < 0 && sharesStorage(m.policy) && m.fenced(ctx, target):
		m.enter("Initiating", "")
		m.report(fmt.Sprintf("current cluster (%s) has not completed protection actions", m.current()))
	case at < 0:
		m.enter("Initiating", steps[0])
	case at == 0 && byMachine(m.of) && !m.cleaned(ctx, m.current()):
		// With its own recipe, the operator calls the whole final sync a preparation.
		m.enter("Relocating", steps[0])
		m.report("Starting quiescing for relocation")
	case at == 0 && !m.down(ctx, m.current()):
		m.enter("Relocating", steps[1])
		m.report("Starting quiescing for relocation")
	case at < last && !m.cleaned(ctx, m.current()):
	case at < last:
		m.enter("Relocating", steps[at+1])
		m.set("PeerReady", false, "NotStarted", fmt.Sprintf("Relocation in progress to cluster %q", target))
		m.unprotect()
	case slices.Contains(clustersOf(m.policy), target) && !m.down(ctx, target) && !m.restoring(ctx, m.of, target):
		m.arrive("Relocated", target)
	}
	return false
}

func (m *move) arrive(phase, target string) {
	m.place(target)
	m.enter(phase, "Cleaning Up")
	m.report("Completed")
}

// cleanUp waits for the cluster that the application has left.
func (m *move) cleanUp(ctx context.Context, phase string) (done bool) {
	m.arrive(phase, m.current())
	m.protect(ctx)
	if !m.holds("PeerReady") && !m.cleaned(ctx, m.peer()) {
		m.enter(phase, m.cleanUpStep(ctx))
		return false
	}
	m.enter(phase, "Completed")
	m.set("PeerReady", true, "Success", "Ready")
	return true
}

// cleaned reports whether a cluster that the application leaves has given it up.
func (m *move) cleaned(ctx context.Context, cluster string) bool {
	managed := m.cluster(ctx, cluster)
	awaitsUser := discovered(m.of) && hasLabel(managed, WorkloadLabel)
	return !isDown(managed) && !awaitsUser
}

func (m *move) cleanUpStep(ctx context.Context) string {
	if discovered(m.of) && !m.down(ctx, m.peer()) {
		return "WaitOnUserToCleanUp"
	}
	return "Cleaning Up"
}

func (m *move) fenced(ctx context.Context, name string) bool {
	cluster, _ := m.get(ctx, drClusters, "", name)
	return cluster != nil && statusOf(cluster).holds("Fenced") &&
		statusOf(cluster).condition("Fenced")["observedGeneration"] == cluster.GetGeneration()
}
