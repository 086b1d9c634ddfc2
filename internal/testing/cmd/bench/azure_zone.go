package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

// writesPerMinute is Private DNS's limit on each kind of write to a zone's record sets.
const writesPerMinute = 60

// wholeZone is Azure for a job whose record sets are in a zone file.
type wholeZone struct {
	azure
	second *span
}

// span is when the second zone's record sets were written.
type span struct {
	mu          sync.Mutex
	first, last time.Time
}

func startWholeZone(limits bool) func(context.Context, *lab) (backend, error) {
	return func(ctx context.Context, l *lab) (backend, error) {
		started, err := startAzure(limits)(ctx, l)
		a, _ := started.(azure)
		z := wholeZone{azure: a, second: &span{}}
		l.proxy.Intercept(proxy.On(http.MethodPut, ".second.internal/A/", proxy.After(func(*proxy.Request, *proxy.Response) {
			z.second.mu.Lock()
			defer z.second.mu.Unlock()
			if z.second.last = time.Now(); z.second.first.IsZero() {
				z.second.first = z.second.last
			}
		})))
		return z, err
	}
}

func (z wholeZone) environ() []string {
	return append(z.azure.environ(), fmt.Sprint("TF_VAR_second_zone=", z.switches.ThrottleDNS))
}

func (wholeZone) inputs(j job) (map[string]string, error) {
	lines := make([]string, j.size)
	for i := range lines {
		lines[i] = fmt.Sprintf("host%d %d A %s\n", i, firstTTL, address(i))
	}
	first, half := strings.Join(lines, ""), j.size/2
	return map[string]string{
		"first.zone":    first,
		"changed.zone":  strings.Replace(first, fmt.Sprint(" ", firstTTL), fmt.Sprint(" ", changedTTL), 1),
		"inserted.zone": strings.Join(lines[:half], "") + fmt.Sprintf("inserted %d A 10.255.0.1\n", changedTTL) + strings.Join(lines[half:], ""),
	}, nil
}

func (z wholeZone) remark(j job, s step, spent cost) string {
	z.second.mu.Lock()
	defer z.second.mu.Unlock()
	if s != apply || z.second.first.IsZero() || j.size <= writesPerMinute {
		return ""
	}
	least, second := time.Duration((j.size-1)/writesPerMinute)*time.Minute, z.second.last.Sub(z.second.first)
	z.second.first = time.Time{}
	return fmt.Sprintf("%.2f times the %.0f s that the limit allows, with %.1f%% of requests throttled. Meanwhile another zone's 50 writes took %.1f s.",
		spent.wall.Seconds()/least.Seconds(), least.Seconds(), 100*float64(spent.throttled)/float64(spent.requests), second.Seconds())
}

// adoptedZone is a zone that has its record sets already. The change inserts a line.
type adoptedZone struct{ wholeZone }

func startAdoptedZone(ctx context.Context, l *lab) (backend, error) {
	started, err := startAzure(true)(ctx, l)
	a, _ := started.(azure)
	return adoptedZone{wholeZone{azure: a}}, err
}

func (z adoptedZone) environ() []string {
	return append(z.access.Environ(), "TF_VAR_zones="+networkResources+"/privateDnsZones")
}

func (z adoptedZone) inputs(j job) (map[string]string, error) {
	sets := make([]azuresim.RecordSet, j.size)
	for i := range sets {
		sets[i] = azuresim.RecordSet{Name: fmt.Sprint("host", i), Type: "A", TTL: firstTTL, Records: []string{address(i)}}
	}
	if err := z.sim.PlantRecordSets(z.sim.PlantZone(azuresim.SubscriptionID, azuresim.ResourceGroup, j.name+".internal", nil), sets...); err != nil {
		return nil, err
	}
	return z.wholeZone.inputs(j)
}

func (z adoptedZone) count(_ context.Context, j job) (found tally, _ error) {
	zone, _ := z.sim.Zone(zoneID(j))
	for _, set := range zone.RecordSets {
		if set.Name == "inserted" {
			found.changed++
		} else if set.Type == "A" {
			found.objects++
		}
	}
	return found, nil
}

func (adoptedZone) remark(_ job, s step, spent cost) string {
	if s == change {
		return fmt.Sprintf("writes: %d. The plan and the apply print %d lines.", spent.writes, spent.printed)
	}
	return fmt.Sprintf("writes: %d.", spent.writes)
}
