package privatedns_test

import (
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
)

func text(name, value string) azuresim.RecordSet {
	return azuresim.RecordSet{Name: name, Type: "TXT", TTL: 300, Records: []string{value}}
}

func TestANetworkThatIsLinkedUnderAnotherNameIsUsedOrNamed(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	c.plant(corp, nil)
	theirs := apply(t, c.runAs("team-b").links.Create, request(linkSpec("theirs", "hub")))
	ours := adopting(linkSpec("ours", "hub"))
	_, err := c.run("team-b").links.Create(ample(t), ours)
	if refusal, ok := engine.IsRefusal(err); !ok || !strings.Contains(refusal.Decision.Notice.Detail, `id = "`+theirs.Record.ID) {
		t.Errorf("got %v, want a refusal with the import block", err)
	}

	ours.Policy.IfExists = engine.IfExistsUse
	ours = apply(t, c.run().links.Create, ours)
	result, err := c.run().links.Refresh(ample(t), ours)
	if err != nil || result.Record.ID != theirs.Record.ID || result.Decision.Reason != engine.ReasonUsed {
		t.Errorf("got %+v and %v, want their link used", result, err)
	}
	if apply(t, c.run().links.Destroy, ours); len(c.zone().Links) != 1 {
		t.Error("their link was deleted")
	}
}

func TestTheDefaultResolutionPolicyIsSentOnlyToUndoTheOther(t *testing.T) {
	c := newCloud(t, azuresim.Switches{RefuseDefaultPolicy: true})
	spec := linkSpec("hub", "hub")
	spec.Zone.Name, spec.Policy = "x.privatelink.westeurope.azmk8s.io", privatedns.PolicyDefault
	c.plant(spec.Zone, nil)
	link := apply(t, c.run().links.Create, request(spec))
	link.Spec.Registration = true
	if apply(t, c.run().links.Update, link); !c.sim.Snapshot()[0].Links[0].RegistrationEnabled {
		t.Error("the link was not updated")
	}
}
