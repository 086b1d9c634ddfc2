package privatedns_test

import (
	"context"
	"net/http"
	"slices"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

const heritage = `"heritage=external-dns,external-dns/owner=aks-prod,external-dns/resource=ingress/shop/web"`

func TestExternalDNSOwnsWhatItsRegistryClaimsHoweverItIsSetUp(t *testing.T) {
	for entry, want := range map[string]string{
		"a-shop": "shop/A", "shop": "shop/A", "aaaa-shop": "shop/AAAA", "cname-www.eu": "www.eu/CNAME",
		"externaldns-a-shop": "shop/A", "txt.aaaa-shop": "shop/AAAA", "_owner.a.shop": "shop/A", "txta-shop": "shop/A",
		"cname-www-owner.eu": "www.eu/CNAME", "www-cname.eu": "www.eu/CNAME", "a-any.apps": "*.apps/A", "_owner.a": "@/A",
		"data-shop": "data-shop/A", "a-gone": "",
	} {
		t.Run(entry, func(t *testing.T) {
			c := newCloud(t, azuresim.Switches{})
			c.plant(corp, nil, text(entry, heritage), address("shop", nil), address("data-shop", nil), address("*.apps", nil), address("@", nil),
				azuresim.RecordSet{Name: "shop", Type: "AAAA"}, azuresim.RecordSet{Name: "www.eu", Type: "CNAME"})
			sets, err := c.run().service.FindRecordSets(corp, "", func(attempt func(context.Context) error) error { return attempt(ample(t)) })
			for _, set := range sets {
				key := set.Live.ID.Name + "/" + string(set.Live.ID.Type)
				if owned := slices.Equal(set.Tools, []string{"external-dns:aks-prod"}); owned != (key == want || key == entry+"/TXT") {
					t.Errorf("%s has the owners %v", key, set.Tools)
				}
			}
			if len(sets) != 7 {
				t.Errorf("got %d record sets and %v", len(sets), err)
			}
		})
	}
}

func TestARecordSetOfExternalDNSIsTakenOnlyFromAPreviousOwner(t *testing.T) {
	c := newCloud(t, azuresim.Switches{MaxPageSize: 100})
	c.plant(corp, nil, text("a-shop", heritage), address("shop", nil))
	wanted := adopting(recordSpec(privatedns.A, "shop", "10.0.0.9"))
	_, err := c.run().records.Create(ample(t), wanted)
	if refusal, ok := engine.IsRefusal(err); !ok || refusal.Decision.Owner != "external-dns:aks-prod" || len(c.Writes()) > 0 {
		t.Errorf("got %v after %v, want it refused as external-dns's", err, c.Writes())
	}
	wanted = apply(t, c.run("external-dns:aks-prod").records.Create, wanted)
	if result, err := c.run().records.Refresh(ample(t), wanted); err != nil || result.Decision.Ownership != engine.Held {
		t.Errorf("got %+v and %v, want it held after the takeover", result.Decision, err)
	}
}

func TestAnAdoptionWarnsIfTheRegistryCannotBeRead(t *testing.T) {
	c := newCloud(t, azuresim.Switches{})
	c.plant(corp, nil, text("a-shop", heritage), address("shop", nil))
	c.Intercept(proxy.When(func(r *proxy.Request) bool { return r.Path == corp.ImportID()+"/TXT" }, proxy.Status(http.StatusForbidden)))
	_, notices, err := c.run().records.Preview(ample(t), engine.IntentCreate, adopting(recordSpec(privatedns.A, "shop", "10.0.0.9")))
	if err != nil || len(notices) != 1 || !strings.Contains(notices[0].Summary, "external-dns") {
		t.Errorf("got %v and %v, want a warning", notices, err)
	}
}
