package standin

import (
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// primary is an application's VolumeReplicationGroup. It outlasts a control that goes without being finalized.
// It is kept by the Placement's UID, so that a test which removes that too starts with empty clusters.
type primary struct{ action, cluster string }

// takeUpGroup has a new control go on from the group that it finds. It pauses one with another order, until that is a failover.
func (m *move) takeUpGroup() (proceed bool) {
	placement, phase := metav1.GetControllerOf(m.of).UID, m.text("phase")
	found, wanted := m.groups[placement], primary{text(m.of, "spec", "action"), targetOf(m.of)}
	m.found = found.cluster
	failsOver := phase == "WaitForUser" && wanted.action == "Failover"
	switch isNew := phase == "" || phase == "WaitForUser"; {
	case !isNew && !m.dryRun() && m.current() == wanted.cluster:
		m.groups[placement] = wanted
	case !isNew || found.cluster == "":
	case wanted == found || failsOver:
		m.prefer(text(m.of, "spec", "preferredCluster"))
	default:
		m.enter("WaitForUser", "Paused")
		m.set("Available", true, "Success", fmt.Sprintf("Failover is allowed - VRGs count:'2'. drpcAction:'%s'. vrgAction:'%s'. DstCluster:'%s'. vrgOnCluster '%s'",
			wanted.action, found.action, wanted.cluster, found.cluster))
		m.set("PeerReady", true, "Success", "Failover allowed")
		return false
	}
	return true
}
