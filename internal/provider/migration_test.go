package provider_test

import (
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"terraform-provider-reconcile/internal/mark"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

// estate is all that the Azure and OpenStack backends hold, with its markers counted and taken out.
type estate struct {
	Zones   []azuresim.Zone
	Groups  []acctest.Group
	Markers int
}

func survey(t *testing.T, env *sandboxtest.Env) estate {
	t.Helper()
	e := estate{Zones: env.Azure.Sim.Snapshot()}
	unmark := func(tags map[string]string) {
		if strings.HasPrefix(tags[mark.OwnerKey], acctest.Owner+".") {
			delete(tags, mark.OwnerKey)
			e.Markers++
		}
	}
	for _, zone := range e.Zones {
		unmark(zone.Tags)
		for _, link := range zone.Links {
			unmark(link.Tags)
		}
		for _, set := range zone.RecordSets {
			unmark(set.Metadata)
		}
	}

	var listed struct {
		Groups []acctest.Group `json:"security_groups"`
	}
	acctest.NeutronOf(t, env).Do(http.MethodGet, "security-groups?sort_key=name&sort_dir=asc", nil, &listed)
	marker := regexp.MustCompile(`^reconcile_(rules_)?owner=` + acctest.Owner + `\.`)
	for _, group := range listed.Groups {
		e.Markers += len(group.Tags)
		group.Tags = slices.DeleteFunc(group.Tags, marker.MatchString)
		e.Markers -= len(group.Tags)
		slices.SortFunc(group.Rules, func(a, b acctest.Rule) int { return strings.Compare(a.ID, b.ID) })
		e.Groups = append(e.Groups, group)
	}
	return e
}

// wantSame checks that the backends differ from an earlier survey in nothing but the number of markers.
func (e estate) wantSame(t *testing.T, env *sandboxtest.Env, markers int) {
	t.Helper()
	e.Markers = markers
	versions := cmp.FilterPath(func(p cmp.Path) bool { return p.Last().String() == ".Etag" || p.Last().String() == ".Revision" }, cmp.Ignore())
	if diff := cmp.Diff(e, survey(t, env), versions, cmpopts.EquateEmpty()); diff != "" {
		t.Fatalf("the estate has changed:\n%s", diff)
	}
}

func migrationWorkspace(t *testing.T, env *sandboxtest.Env, peers ...toolbox.Peer) *acctest.Workspace {
	t.Helper()
	w := acctest.NewWorkspace(t, env, peers...)
	w.Env = append(w.Env, "TF_VAR_resource_group_name="+azuresim.ResourceGroup, "TF_VAR_subscription_id="+azuresim.SubscriptionID,
		"TF_VAR_virtual_network_id="+azuresim.VirtualNetworkID(azuresim.SubscriptionID, azuresim.ResourceGroup, "hub"))
	return w
}

// copyModule replaces the module that holds the groups.
func copyModule(t *testing.T, w *acctest.Workspace, stage string) {
	t.Helper()
	module, source := filepath.Join(w.Dir, "groups"), acctest.Examples(t, "guides/migration/"+stage+"/groups")[0]
	if err := errors.Join(os.RemoveAll(module), os.CopyFS(module, os.DirFS(source))); err != nil {
		t.Fatal(err)
	}
}

// detachAll gives every resource of the configuration on_destroy = "detach".
func detachAll(t *testing.T, w *acctest.Workspace) {
	t.Helper()
	header := regexp.MustCompile(`(?m)^resource "reconcile_.*\{$`)
	for _, name := range []string{"dns.tf", "dns-other-types.tf", "groups/main.tf"} {
		text, err := fs.ReadFile(os.DirFS(w.Dir), name)
		if err != nil {
			t.Fatal(err)
		}
		w.Write(name, header.ReplaceAllString(string(text), "$0\n  on_destroy = \"detach\""))
	}
}

// The three ways share one estate, which takes the real peers a while to build.
func TestAnEstateComesAndGoesWithNothingButMarkersChanged(t *testing.T) {
	t.Parallel()
	// Two zones, a link, 50 record sets, and two groups with their rule sets.
	const objects = 57
	env := sandboxtest.New(t, sandboxtest.Azure, sandboxtest.OpenStack)
	w := migrationWorkspace(t, env, toolbox.AzureRM, toolbox.OpenStackProvider)
	w.CopyExamples("guides/migration/providers.tf", "guides/migration/before/*.tf")
	copyModule(t, w, "before")
	w.Must("init")
	w.Apply()
	built := survey(t, env)

	t.Log("moved blocks")
	w.Write("main.tf")
	w.CopyExamples("guides/migration/after/*.tf")
	copyModule(t, w, "after")
	w.Must("init")
	acctest.WantText(t, w.Apply(), "2 imported, 0 added, 57 changed, 0 destroyed")
	built.wantSame(t, env, objects)
	w.WantEmptyPlan()

	t.Log("detach")
	w.Write("group-imports.tf")
	detachAll(t, w)
	w.Apply()
	w.Must("destroy", "-auto-approve")
	built.wantSame(t, env, 0)

	if sandboxtest.IsOpenTofu() {
		t.Log("OpenTofu has no query command")
		return
	}
	t.Log("query")
	w = migrationWorkspace(t, env)
	w.CopyExamples("guides/migration/query/*")
	w.Init(`provider "reconcile" {}`)
	w.Must("query", "-generate-config-out=found.tf")
	// The query also finds the project's default group and its rules.
	acctest.WantText(t, w.Apply(), "59 imported, 0 added, 59 changed, 0 destroyed")
	built.wantSame(t, env, objects+2)
	w.WantEmptyPlan()
}

func TestRecordsLiveInAZoneThatAzurermKeeps(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Azure)
	w := migrationWorkspace(t, env, toolbox.AzureRM, toolbox.OpenStackProvider)
	w.CopyExamples("guides/migration/providers.tf", "guides/migration/beside-azurerm/*")
	w.Must("init")
	w.Apply()
	w.WantEmptyPlan()
	zone := env.Azure.Sim.Snapshot()[0]
	marked := slices.ContainsFunc(zone.RecordSets, func(set azuresim.RecordSet) bool { return set.Metadata[mark.OwnerKey] != "" })
	if len(zone.Tags) > 0 || !marked {
		t.Errorf("want a marker on the record alone, got %+v", zone)
	}
}

func TestTheOwnershipGuideRuns(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Azure)
	sim, zoneID := env.Azure.Sim, azuresim.ZoneID(azuresim.SubscriptionID, azuresim.ResourceGroup, "corp.internal")
	sim.PlantZone(azuresim.SubscriptionID, azuresim.ResourceGroup, "corp.internal", map[string]string{mark.OwnerKey: "network.k3v7q2m4xa"})
	plant := func(address string, metadata map[string]string) {
		set := azuresim.RecordSet{Name: "api", Type: "A", TTL: 300, Records: []string{address}, Metadata: metadata}
		if err := sim.PlantRecordSets(zoneID, set); err != nil {
			t.Fatal(err)
		}
	}
	api := func() azuresim.RecordSet {
		zone, _ := sim.Zone(zoneID)
		return zone.RecordSets[slices.IndexFunc(zone.RecordSets, func(set azuresim.RecordSet) bool { return set.Name == "api" })]
	}
	plant("10.0.0.4", map[string]string{mark.OwnerKey: "platform-old.k3v7q2m4xa"})

	w := migrationWorkspace(t, env)
	w.CopyExamples("guides/ownership/*")
	w.Init()
	w.Apply()
	if writes := env.Writes(); len(writes) != 1 || !strings.HasPrefix(api().Metadata[mark.OwnerKey], "platform-prod.") {
		t.Fatalf("want one write that adopts the record, got %v and %+v", writes, api())
	}

	plant("10.9.9.9", map[string]string{mark.OwnerKey: api().Metadata[mark.OwnerKey], mark.PauseKey: "incident"})
	acctest.WantText(t, w.Apply(), "Check block assertion failed", "api has drifted", "10.9.9.9")
	if got := api().Records; !slices.Equal(got, []string{"10.9.9.9"}) {
		t.Errorf("the paused record has %v", got)
	}
}
