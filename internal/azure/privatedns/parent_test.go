package privatedns_test

import (
	"net/http"
	"testing"
	"time"

	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

// denyZoneAt answers the nth request within corp as if the zone were missing.
func (c cloud) denyZoneAt(n int) (remove func()) {
	return c.Intercept(proxy.On("", corp.Name+"/", proxy.At(n, func(*proxy.Request, proxy.Next) *proxy.Response {
		return proxy.JSON(http.StatusNotFound, `{"error":{"code":"ParentResourceNotFound","message":"The parent resource could not be found."}}`)
	})))
}

func TestOneParentNotFoundIsNotFinal(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	c.plantHosts(50)
	for n := 1; n <= 3; n++ {
		remove := c.denyZoneAt(n)
		c.run().refresh(t, 50, engine.ActionNothing)
		remove()

		remove = c.denyZoneAt(n)
		link := apply(t, c.run().links.Create, request(linkSpec("hub", "hub")))
		remove()
		remove = c.denyZoneAt(n)
		if apply(t, c.run().links.Destroy, link); len(c.zone().Links) > 0 {
			t.Errorf("denied at request %d: the link is still there", n)
		}
		remove()
	}
	c.denyZoneAt(1)
	set := apply(t, c.run().records.Create, request(recordSpec(privatedns.A, "new", "10.0.0.4")))
	c.denyZoneAt(1)
	if apply(t, c.run().records.Destroy, set); c.set("A", "new").Name != "" {
		t.Error("the record set is still there")
	}
}

func TestANewZoneGetsTimeToTakeItsLinksAndRecordSets(t *testing.T) {
	c := newCloud(t, azuresim.Switches{ParentLag: 700 * time.Millisecond})
	r := c.run()
	apply(t, r.zones.Create, request(zoneSpec()))
	apply(t, c.run().links.Create, request(linkSpec("hub", "hub")))
	apply(t, r.records.Create, request(recordSpec(privatedns.A, "api", "10.0.0.4")))
	if zone := c.zone(); len(zone.Links) != 1 || len(zone.RecordSets) != 2 {
		t.Errorf("got %+v", zone)
	}
}

func TestAMissingParentIsNamed(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	r, astray := c.run(), zoneSpec()
	astray.Group = "nowhere"
	_, err := r.zones.Create(ample(t), request(astray))
	mentions(t, err, "resource group nowhere does not exist")
	linked := make(chan error)
	go func() {
		_, err := r.links.Create(ample(t), request(linkSpec("hub", "hub")))
		linked <- err
	}()
	_, err = r.records.Create(ample(t), request(recordSpec(privatedns.A, "api")))
	mentions(t, err, "zone corp.internal in resource group sandbox does not exist")
	mentions(t, <-linked, "zone corp.internal in resource group sandbox does not exist")
}
