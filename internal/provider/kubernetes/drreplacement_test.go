package kubernetes_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
)

const (
	controlType    = "reconcile_dr_placement_control"
	controlAddress = controlType + ".shop"
)

func TestAReplacementIsRefusedWhileItMayMoveTheApplication(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	w := acctest.NewWorkspace(t, s.env)
	// Each edit of the revision makes all of the output unknown.
	configure := func(revision int, unknown ...string) {
		arguments := s.arguments(s.east)
		for _, value := range unknown {
			arguments = strings.Replace(arguments, fmt.Sprintf("%q", value), fmt.Sprintf("terraform_data.site.output[%q]", value), 1)
		}
		input := fmt.Sprintf("input = { for value in [%q, %q, %q, \"%d\"] : value => value }", s.Namespace, s.Policy.Name, s.east.Name, revision)
		w.Write("shop.tf", acctest.ResourceBlock("terraform_data", "site", input), acctest.ResourceBlock(controlType, "shop", arguments))
	}
	configure(1)
	w.Init()
	w.Apply()
	s.Patch(`{spec: {action: Failover, failoverCluster: %s}}`, s.west.Name)
	s.AwaitStep("FailedOver", "Completed")
	birth := s.Inspect().Birth

	const refusal = "cannot be replaced and moved at once"
	configure(2, s.Namespace)
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), refusal, "runs on "+s.west.Name)
	configure(2, s.east.Name)
	acctest.WantText(t, w.Fails("apply", "-auto-approve", "-replace="+controlAddress), refusal, "not known until apply")
	configure(2, s.Policy.Name, s.east.Name)
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), refusal, "not known until apply", "-target")

	w.Must("apply", "-auto-approve", "-target=terraform_data.site")
	w.WantEmptyPlan()
	s.isAt("FailedOver, Completed", s.west)
	equal(t, "the control", s.Inspect().Birth, birth)
}

func TestAReplacementThatWouldHaveNoPlacementEndsNoProtection(t *testing.T) {
	t.Parallel()
	s := newSite(t, "5m")
	w := acctest.NewWorkspace(t, s.env)
	w.Env = append(w.Env, "RECONCILE_STRICT=true")
	configure := func(lines ...string) { w.Write("shop.tf", acctest.ResourceBlock(controlType, "shop", lines...)) }
	// Generated configuration names the Placement that the resource has made.
	const own, lost = `placement = "shop"`, "would lose its Placement"
	arguments := s.arguments(s.east)
	reselected := strings.Replace(arguments, `app = "shop"`, `app = "web"`, 1)
	configure(arguments)
	w.Init()
	w.Apply()
	birth := s.Inspect().Birth

	configure(reselected, own)
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), lost, "Take placement out")
	configure(strings.Replace(arguments, `name = "shop"`, `name = "web"`, 1), own)
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), lost)
	configure(arguments, `placement = "shpo"`)
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), "Placement shpo does not exist", "-target")
	configure(arguments, own)
	w.WantEmptyPlan()
	acctest.WantText(t, w.Fails("apply", "-auto-approve", "-replace="+controlAddress), lost)
	w.Must("taint", controlAddress)
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), lost)
	equal(t, "the control", s.Inspect().Birth, birth)

	configure(reselected)
	w.Apply()
	s.isAt("Deployed, Completed", s.east)
}
