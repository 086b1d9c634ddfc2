package dns_test

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path"
	"strings"
	"testing"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns/v2"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

func TestMain(m *testing.M) { acctest.Main(m) }

// optIn starts the variables that send the TestAzure tests to a real subscription. They are the
// project's own, so that no one's ARM_* settings can do it by accident.
const optIn = "RECONCILE_TEST_AZURE_"

// optedIn holds them by the rest of their names. They are read before TestMain clears the environment.
var optedIn = func() map[string]string {
	settings := map[string]string{}
	for _, variable := range os.Environ() {
		if rest, ok := strings.CutPrefix(variable, optIn); ok {
			name, value, _ := strings.Cut(rest, "=")
			settings[name] = value
		}
	}
	return settings
}()

// target is a workspace and a resource group, in the simulator or in real Azure.
type target struct {
	*acctest.Workspace
	t       *testing.T
	clients *armprivatedns.ClientFactory
	// zone is a name for the test's zone. network is empty if there is none to link.
	group, zone, network string
}

func newTarget(t *testing.T) target {
	t.Helper()
	t.Parallel()
	at := target{t: t, group: optedIn["RESOURCE_GROUP"], zone: sandboxtest.UniqueName("test") + ".internal"}
	if at.group == "" {
		env := sandboxtest.New(t, sandboxtest.Azure)
		at.Workspace, at.clients, at.group = acctest.NewWorkspace(t, env), env.Azure.Clients, azuresim.ResourceGroup
		at.network = hubNetwork
		return at
	}

	at.Workspace, at.network = acctest.NewWorkspace(t, sandboxtest.New(t)), optedIn["VIRTUAL_NETWORK_ID"]
	settings := azure.Settings{UseCLI: true}
	for name, setting := range map[string]*string{
		"SUBSCRIPTION_ID": &settings.SubscriptionID, "TENANT_ID": &settings.TenantID, "CLIENT_ID": &settings.ClientID,
		"CLIENT_SECRET": &settings.ClientSecret, "ENVIRONMENT": &settings.Environment,
		"METADATA_HOSTNAME": &settings.MetadataHost, "CA_FILE": &settings.CAFile,
	} {
		*setting = optedIn[name]
		at.Env = append(at.Env, "ARM_"+name+"="+*setting)
	}
	if profile := optedIn["CONFIG_DIR"]; profile != "" {
		// It chooses the CLI's account, and TestMain has cleared it.
		check(t, os.Setenv("AZURE_CONFIG_DIR", profile)) //nolint:usetesting // The tests are parallel, and all want this value.
	}
	t.Logf("running in resource group %s of subscription %s, not in a simulator of the test's own", at.group, settings.SubscriptionID)
	options, err := azure.NewConnection(settings).ClientOptions(t.Context())
	if err == nil {
		at.clients, err = armprivatedns.NewClientFactory(settings.SubscriptionID, nil, options)
	}
	if err != nil {
		t.Fatalf("%s*: %v", optIn, err)
	}
	return at
}

// destroy is deferred by every test, since what is left in a real subscription costs money.
func (at target) destroy() {
	at.t.Helper()
	at.Must("destroy", "-auto-approve")
	if _, err := at.clients.NewPrivateZonesClient().Get(at.t.Context(), at.group, at.zone, nil); !azure.NotFound(err) && !isSDKNotFound(err) {
		at.t.Errorf("got %v for the zone after destroy, want it not found", err)
	}
}

func (at target) zoneBlock(lines string) string {
	return acctest.ResourceBlock(zoneType, "corp", fmt.Sprintf("resource_group_name = %q\nname = %q", at.group, at.zone), lines)
}

// recordSets returns the zone's record sets by "<name>/<type>".
func (at target) recordSets() map[string]*armprivatedns.RecordSet {
	at.t.Helper()
	page, err := at.clients.NewRecordSetsClient().NewListPager(at.group, at.zone, nil).NextPage(at.t.Context())
	if err != nil {
		at.t.Fatal(err)
	}
	sets := map[string]*armprivatedns.RecordSet{}
	for _, set := range page.Value {
		sets[*set.Name+"/"+path.Base(*set.Type)] = set
	}
	return sets
}

func isSDKNotFound(err error) bool {
	response, ok := errors.AsType[*azcore.ResponseError](err)
	return ok && response.StatusCode == http.StatusNotFound
}

const (
	zoneType   = "reconcile_private_dns_zone"
	linkType   = "reconcile_private_dns_vnet_link"
	recordType = "reconcile_private_dns_record_set"
)

var hubNetwork = azuresim.VirtualNetworkID(azuresim.SubscriptionID, "Network", "hub")

// recordBlock is a record set in the zone corp.
func recordBlock(label, name, kind, records string, more ...string) string {
	return acctest.ResourceBlock(recordType, label, append(more,
		fmt.Sprintf("zone_id = %s.corp.id\nname = %q\ntype = %q\nrecords = %s", zoneType, name, kind, records))...)
}

func linkBlock(network string) string {
	return acctest.ResourceBlock(linkType, "hub", fmt.Sprintf("zone_id = %s.corp.id\nname = \"Hub\"\nvirtual_network_id = %q", zoneType, network))
}

// simulated returns a workspace for a test that needs the simulator's switches or the request log.
func simulated(t *testing.T, peers ...toolbox.Peer) (*sandboxtest.Env, *acctest.Workspace) {
	t.Helper()
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Azure)
	return env, acctest.NewWorkspace(t, env, peers...)
}

var (
	corpBlock = target{group: azuresim.ResourceGroup, zone: "corp.internal"}.zoneBlock
	corpID    = azuresim.ZoneID(azuresim.SubscriptionID, azuresim.ResourceGroup, "corp.internal")
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
