package standin

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// move is a DRPlacementControl on its way to where its spec says.
type move struct {
	hub
	status
	policy *object
	// current is the cluster that the application was last placed on.
	current string
}

// step changes the status once, and reports whether there is nothing left to do.
func (m *move) step(ctx context.Context) (done bool) {
	switch text(m.of, "spec", "action") {
	case "Failover":
		return m.failOver(ctx, text(m.of, "spec", "failoverCluster"))
	case "Relocate":
		return m.relocate(ctx, text(m.of, "spec", "preferredCluster"))
	default:
		return m.deploy(ctx, text(m.of, "spec", "preferredCluster"))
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

func (m *move) protect(protected bool) {
	group := fmt.Sprintf("VolumeReplicationGroup (%s/%s) on cluster %s", m.of.GetNamespace(), m.of.GetName(), m.current)
	if !protected {
		m.set("Protected", false, "Progressing", group+" is not reporting status as primary, retrying till status is met")
	} else if !m.holds("Protected") {
		m.set("Protected", true, "Protected", group+" is protecting required resources and data")
		if !sharesStorage(m.policy) {
			m.fields["lastGroupSyncTime"] = time.Now().UTC().Format(time.RFC3339)
		}
	}
}

func (m *move) deploy(ctx context.Context, home string) (done bool) {
	switch {
	case m.current != "" && m.current != home:
		m.enter("Deploying", "CreatingMW")
		m.report("VRG on " + home + " is secondary")
	case m.current == "":
		m.current, m.fields["preferredDecision"] = home, map[string]any{"clusterName": home, "clusterNamespace": home}
		m.enter("Deployed", "")
		m.report("Initial deployment completed")
		m.set("PeerReady", true, "Success", "Ready")
	case m.text("phase") == "Deployed" && m.text("progression") == "" && !sharesStorage(m.policy):
		m.enter("Deployed", "SettingUpVolSyncDest")
	case m.holds("Protected") || !m.down(ctx, home):
		m.enter("Deployed", "Completed")
		m.report("Initial deployment completed")
		m.protect(true)
		return true
	}
	return false
}

func (m *move) failOver(ctx context.Context, target string) (done bool) {
	switch {
	case m.current == "" || !slices.Contains(clustersOf(m.policy), target):
		m.report(fmt.Sprintf("unable to start failover, spec.FailoverCluster (%s) is not a valid Secondary target", target))
	case m.current == target:
		return m.cleanUp(ctx, "FailedOver")
	case m.text("progression") != "WaitingForResourceRestore":
		m.set("PeerReady", false, "NotStarted", fmt.Sprintf("Started failover to cluster %q", target))
		if sharesStorage(m.policy) && !m.fenced(ctx, m.current) {
			m.enter("FailingOver", "WaitForFencing")
			m.report(fmt.Sprintf("current home cluster %s is not fenced", m.current))
		} else {
			m.enter("FailingOver", "WaitingForResourceRestore")
			m.report("waiting for App resources to be restored)")
			m.protect(false)
		}
	case !m.down(ctx, target):
		m.arrive("FailedOver", target)
	}
	return false
}

func (m *move) relocate(ctx context.Context, target string) (done bool) {
	steps := []string{"PreparingFinalSync", "RunningFinalSync", "EnsuringVolumesAreSecondary", "WaitingForResourceRestore"}
	at := slices.Index(steps, m.text("progression"))
	switch {
	case m.current == "":
		m.report("no VRGs exists. Can't relocate")
	case m.current == target:
		return m.cleanUp(ctx, "Relocated")
	case at < 0 && !m.holds("PeerReady") && m.text("phase") == "FailedOver":
		m.report("multiple primaries in transition detected")
	case at < 0 && sharesStorage(m.policy) && m.fenced(ctx, target):
		m.enter("Initiating", "")
		m.report(fmt.Sprintf("current cluster (%s) has not completed protection actions", m.current))
	case at < 0:
		m.enter("Initiating", steps[0])
	case m.down(ctx, m.current) && at < len(steps)-1:
	case at == 0:
		m.enter("Relocating", steps[1])
		m.report("Starting quiescing for relocation")
	case at < len(steps)-1:
		m.enter("Relocating", steps[at+1])
		m.set("PeerReady", false, "NotStarted", fmt.Sprintf("Relocation in progress to cluster %q", target))
		m.protect(false)
	case slices.Contains(clustersOf(m.policy), target) && !m.down(ctx, target):
		m.arrive("Relocated", target)
	}
	return false
}

func (m *move) arrive(phase, target string) {
	m.current = target
	m.enter(phase, "Cleaning Up")
	m.report("Completed")
}

// cleanUp waits for the cluster that the application has left.
func (m *move) cleanUp(ctx context.Context, phase string) (done bool) {
	m.arrive(phase, m.current)
	m.protect(true)
	if !m.holds("PeerReady") && slices.ContainsFunc(clustersOf(m.policy), func(cluster string) bool { return m.down(ctx, cluster) }) {
		return false
	}
	m.enter(phase, "Completed")
	m.set("PeerReady", true, "Success", "Ready")
	return true
}

func (m *move) fenced(ctx context.Context, name string) bool {
	cluster, _ := m.get(ctx, drClusters, "", name)
	return cluster != nil && statusOf(cluster).holds("Fenced") &&
		statusOf(cluster).condition("Fenced")["observedGeneration"] == cluster.GetGeneration()
}
