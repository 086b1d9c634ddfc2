package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"terraform-provider-reconcile/internal/testing/sandbox"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
)

const (
	networkResources = "/subscriptions/" + azuresim.SubscriptionID + "/resourceGroups/" + azuresim.ResourceGroup + "/providers/Microsoft.Network"
	virtualNetwork   = networkResources + "/virtualNetworks/hub"
	apiVersion       = "?api-version=2024-06-01"

	firstTTL, changedTTL = 300, 60
)

type azure struct {
	sim      *azuresim.Server
	switches azuresim.Switches
	access   sandbox.AzureAccess
	client
}

func startAzure(limits bool) func(context.Context, *lab) (backend, error) {
	return func(_ context.Context, l *lab) (_ backend, err error) {
		a := azure{
			sim:      azuresim.New(azuresim.Options{}),
			switches: azuresim.Switches{Latency: 100 * time.Millisecond, ThrottleARM: limits, ThrottleDNS: limits},
		}
		if a.access, err = l.front.Azure(a.sim); err != nil {
			return nil, err
		}
		a.client, err = newTLSClient(a.access.URL, a.access.CAFile, a.sim.Token())
		return a, err
	}
}

func (a azure) environ() []string {
	return append(a.access.Environ(), "TF_VAR_virtual_network_id="+virtualNetwork)
}

// rest refills the limits, as five idle minutes would.
func (a azure) rest() { a.sim.Set(a.switches) }

func zoneID(j job) string { return networkResources + "/privateDnsZones/" + j.name + ".internal" }

func (a azure) count(_ context.Context, j job) (tally, error) {
	var found tally
	zone, exists := a.sim.Zone(zoneID(j))
	if exists && len(zone.Links) != 1 {
		return found, fmt.Errorf("the zone is there with %d links", len(zone.Links))
	}
	for _, set := range zone.RecordSets {
		if set.Type == "A" {
			found.add(set.TTL == changedTTL)
		}
	}
	return found, nil
}

func (a azure) list(ctx context.Context, j job) error {
	for next := zoneID(j) + "/ALL" + apiVersion + "&$top=1000"; next != ""; {
		var page struct {
			Next string `json:"nextLink"`
		}
		if _, err := a.call(ctx, http.MethodGet, next, "", &page); err != nil {
			return err
		}
		next = strings.TrimPrefix(page.Next, a.base)
	}
	return nil
}

func (a azure) floor(j job) func(context.Context, step) error {
	zone := zoneID(j)
	// children writes the link beside the record sets, as Terraform does.
	children := func(ctx context.Context, method, link string, record func(int) string) error {
		return each(j.size+1, func(i int) error {
			if i == 0 {
				return a.operate(ctx, method, zone+"/virtualNetworkLinks/hub", link)
			}
			return a.operate(ctx, method, fmt.Sprintf("%s/A/host%d", zone, i-1), record(i-1))
		})
	}
	return func(ctx context.Context, s step) error {
		switch s {
		case apply:
			if err := a.operate(ctx, http.MethodPut, zone, `{"location":"global"}`); err != nil {
				return err
			}
			link := fmt.Sprintf(`{"location":"global","properties":{"registrationEnabled":false,"virtualNetwork":{"id":%q}}}`, virtualNetwork)
			return children(ctx, http.MethodPut, link, func(i int) string { return recordSet(i, firstTTL) })
		case change:
			return a.operate(ctx, http.MethodPut, zone+"/A/host0", recordSet(0, changedTTL))
		default:
			if err := children(ctx, http.MethodDelete, "", func(int) string { return "" }); err != nil {
				return err
			}
			return a.operate(ctx, http.MethodDelete, zone, "")
		}
	}
}

func recordSet(i, ttl int) string {
	return fmt.Sprintf(`{"properties":{"ttl":%d,"aRecords":[{"ipv4Address":%q}]}}`, ttl, address(i))
}

// operate makes a write, and follows any operation that it starts to its end.
func (a azure) operate(ctx context.Context, method, id, body string) error {
	header, err := a.call(ctx, method, id+apiVersion, body, nil)
	poll := strings.TrimPrefix(header.Get("Azure-AsyncOperation"), a.base)
	for poll != "" && err == nil {
		var operation struct {
			Status string `json:"status"`
		}
		if _, err = a.call(ctx, http.MethodGet, poll, "", &operation); operation.Status == "Succeeded" {
			break
		} else if operation.Status == "Failed" {
			return fmt.Errorf("%s %s: the operation failed", method, id)
		}
	}
	return err
}
