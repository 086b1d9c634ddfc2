package privatedns_test

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/retry"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

const polls = "privateDnsOperationStatuses"

func TestAnOperationIsPolledNoSoonerThanAzureAsks(t *testing.T) {
	c := newCloud(t, azuresim.Switches{OperationTime: 1500 * time.Millisecond, RetryAfter: 2 * time.Second})
	apply(t, c.run().zones.Create, request(zoneSpec()))
	// A read, the write, one poll and a read. Any earlier poll would have found it unfinished.
	if got := c.Requests(); len(got) != 4 {
		t.Errorf("got %v, want four requests", got)
	}
}

func TestTheApplyAfterATimeOutWaitsForTheOperationAndGoesOn(t *testing.T) {
	for name, hidden := range map[string]bool{"shown as Creating": false, "shown as absent": true} {
		t.Run(name, func(t *testing.T) {
			c := newCloud(t, azuresim.Switches{OperationTime: time.Second, HideOperations: hidden})
			spec := zoneSpec()
			spec.SOA = &privatedns.SOASettings{TTL: new(int64(60))}
			ctx, interrupt := context.WithCancel(t.Context())
			remove := c.Intercept(proxy.On(http.MethodGet, polls, proxy.Before(func(*proxy.Request) { interrupt() })))
			_, err := c.run().zones.Create(ctx, request(spec))
			if _, unfinished := errors.AsType[*retry.UnfinishedError](err); !unfinished {
				t.Fatalf("got %v, want an unfinished create", err)
			}
			remove()

			again := request(spec)
			again.Policy.Resume = true
			result, err := c.run().zones.Create(ample(t), again)
			if err != nil || result.Took.Reason != engine.ReasonLeftover {
				t.Fatalf("got %q and %v, want it resumed", result.Took.Reason, err)
			}
			if zone := c.zone(); zone.Tags[mark.OwnerKey] != owner+"."+result.Record.Claim || c.set("SOA", "@").TTL != 60 {
				t.Errorf("got %+v, want the new claim and the SOA", zone)
			}
		})
	}
}

func TestReadsThatLagBehindWritesAreWaitedOut(t *testing.T) {
	const lag = 400 * time.Millisecond
	c := newCloud(t, azuresim.Switches{AbsentAfterCreate: lag, VisibleAfterDelete: lag, RegistrationTime: 3 * lag})
	r, spec := c.run(), linkSpec("hub", "hub")
	spec.Registration = true
	zone := apply(t, r.zones.Create, request(zoneSpec()))
	result, err := r.links.Create(ample(t), request(spec))
	if err != nil || result.Object.Phase != engine.Ready {
		t.Fatalf("got %+v and %v, want a link whose registration is complete", result.Object, err)
	}
	apply(t, r.links.Destroy, engine.Request[privatedns.LinkSpec]{Spec: spec, Record: result.Record})
	apply(t, r.zones.Destroy, zone)
	if writes := c.Writes(); len(writes) != 4 || len(c.sim.Snapshot()) != 0 {
		t.Errorf("got %v, want each object made once and deleted once", writes)
	}
}

func TestAZonesDeleteIsRetriedWhileItsDeletedLinksLinger(t *testing.T) {
	c := newCloud(t, azuresim.Switches{LinksLinger: time.Hour})
	r := c.run()
	zone, link := apply(t, r.zones.Create, request(zoneSpec())), apply(t, r.links.Create, request(linkSpec("hub", "hub")))
	apply(t, r.links.Destroy, link)
	_, err := r.zones.Destroy(within(t, 2*time.Second), zone)
	mentions(t, err, "deadline exceeded", "CannotDeleteResource")
	if tries := c.count(http.MethodDelete, corp.Name); tries < 2 {
		t.Errorf("got %d deletes, want several", tries)
	}
}

func TestAZoneGoesOnceItsDeletedLinksHaveStoppedLingering(t *testing.T) {
	c := newCloud(t, azuresim.Switches{LinksLinger: 4 * time.Second})
	r := c.run()
	zone, link := apply(t, r.zones.Create, request(zoneSpec())), apply(t, r.links.Create, request(linkSpec("hub", "hub")))
	apply(t, r.links.Destroy, link)
	apply(t, r.zones.Destroy, zone)
	if left := c.sim.Snapshot(); len(left) > 0 {
		t.Errorf("got %+v, want the zone gone", left)
	}
}

func TestAFailedOperationIsToldByItsCode(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	c.sim.FailNextOperation("", "InternalServerError")
	zone := apply(t, c.run().zones.Create, request(zoneSpec()))

	c.sim.FailNextOperation("", "RequestDisallowedByPolicy")
	zone.Spec.Tags = map[string]string{"team": "net"}
	_, err := c.run().zones.Update(ample(t), zone)
	mentions(t, err, "operation failed with RequestDisallowedByPolicy")
	if writes := c.Writes(); len(writes) != 1 {
		t.Errorf("got %v, want a terminal failure to be tried once", writes)
	}

	zone.Spec.Tags = nil
	if result, err := c.run().zones.Refresh(ample(t), zone); err != nil || result.Decision.Action != engine.ActionUpdate {
		t.Errorf("got %+v and %v, want a failed zone to plan an update", result.Decision, err)
	}
	apply(t, c.run().zones.Update, zone)
	if state := c.zone().ProvisioningState; state != "Succeeded" {
		t.Errorf("the zone is %s after the update", state)
	}
}

func TestAnEtagThatFailsInTheOperationIsALostRace(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	zone := apply(t, c.run().zones.Create, request(zoneSpec()))
	rival, theirs := cloud{Env: c.Fork(t), t: t}.run(), zone
	theirs.Spec.Tags = map[string]string{"theirs": "kept"}
	c.Intercept(proxy.On(http.MethodPut, "", proxy.First(1, proxy.Before(func(*proxy.Request) {
		if _, err := rival.zones.Update(ample(t), theirs); err != nil {
			t.Error(err)
		}
	}))))
	zone.Spec.Tags = map[string]string{"ours": "added"}
	apply(t, c.run().zones.Update, zone)
	if tags := c.zone().Tags; tags["theirs"] != "kept" || tags["ours"] != "added" {
		t.Errorf("got %v, want both writers' tags", tags)
	}
}

func TestARenamedLinkWaitsForItsOldSelfToGo(t *testing.T) {
	for name, late := range map[string]bool{"refused at once": false, "refused by the operation": true} {
		t.Run(name, func(t *testing.T) {
			c := newCloud(t, azuresim.Switches{LateLinkConflicts: late})
			c.plant(corp, nil)
			old := apply(t, c.run().links.Create, request(linkSpec("old", "hub")))
			r := c.run()
			var destroying sync.WaitGroup
			c.Intercept(proxy.On(http.MethodPut, "", proxy.First(1, proxy.After(func(*proxy.Request, *proxy.Response) {
				destroying.Go(func() {
					if _, err := r.links.Destroy(ample(t), old); err != nil {
						t.Error(err)
					}
				})
			}))))
			apply(t, r.links.Create, request(linkSpec("new", "hub")))
			destroying.Wait()
			if links := c.zone().Links; len(links) != 1 || links[0].Name != "new" {
				t.Errorf("got %+v, want only the new link", links)
			}

			_, err := c.run().links.Create(ample(t), request(linkSpec("second", "hub")))
			if mentions(t, err, "already linked"); strings.Contains(err.Error(), "deadline") {
				t.Errorf("got %v, want a conflict that nothing will end to fail early", err)
			}
		})
	}
}

func TestNoAnswerButAzuresOwnReadsAsAbsent(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	c.plant(corp, nil, address("api", nil))
	page := func(status int, body string) proxy.Hook {
		return func(*proxy.Request, proxy.Next) *proxy.Response { return proxy.JSON(status, body) }
	}
	for name, fault := range map[string]proxy.Hook{
		"HTML 200": page(http.StatusOK, "<html>Sign in</html>"), "HTML 404": page(http.StatusNotFound, "<html>Not found</html>"),
		"empty 200": page(http.StatusOK, ""), "empty 404": page(http.StatusNotFound, ""),
		"JSON 200": page(http.StatusOK, "{}"), "JSON 404": page(http.StatusNotFound, `{"message":"no route"}`),
		"another tenant's 404": page(http.StatusNotFound, `{"error":{"code":"SubscriptionNotFound"}}`),
		"redirect":             page(http.StatusFound, ""), "403": proxy.Status(http.StatusForbidden), "cut off": proxy.CutBody,
	} {
		remove := c.Intercept(fault)
		r, ctx := c.run(), ample(t)
		_, zoneErr := r.zones.Type.Driver.Observe(ctx, engine.Query[privatedns.ZoneSpec]{Spec: zoneSpec()})
		_, linkErr := r.links.Type.Driver.Observe(ctx, engine.Query[privatedns.LinkSpec]{Spec: linkSpec("hub", "hub")})
		_, setErr := r.records.Type.Driver.Observe(ctx, engine.Query[privatedns.RecordSetSpec]{Spec: recordSpec(privatedns.A, "api")})
		_, listErr := r.service.FindRecordSets(corp, "", func(attempt func(context.Context) error) error { return attempt(ctx) })
		if zoneErr == nil || linkErr == nil || setErr == nil || listErr == nil {
			t.Errorf("%s: got %v, %v, %v and %v, want four errors", name, zoneErr, linkErr, setErr, listErr)
		}
		remove()
	}
}

func TestARoleThatCannotPollGoesByTheObjectsState(t *testing.T) {
	c := newCloud(t, azuresim.Switches{OperationTime: 300 * time.Millisecond})
	c.Intercept(proxy.On(http.MethodGet, "/privateDnsOperation", proxy.Status(http.StatusForbidden)))
	apply(t, c.run().zones.Create, request(zoneSpec()))
	forbidden := slices.ContainsFunc(c.Requests(), func(e proxy.Entry) bool { return e.Status == http.StatusForbidden })
	if state := c.zone().ProvisioningState; state != "Succeeded" || !forbidden || len(c.Writes()) != 1 {
		t.Errorf("the zone is %s after %v", state, c.Requests())
	}
}
