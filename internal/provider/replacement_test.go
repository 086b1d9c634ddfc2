package provider_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

// These need the CLI's own flags. What they protect is in the adapter, so one resource stands for all.
func recordWorkspace(t *testing.T, extra ...string) (*stage, *acctest.Workspace) {
	t.Helper()
	s := subjectNamed("private_dns_record_set").stage(t)
	w := acctest.NewWorkspace(t, s.env)
	w.Init(s.resource(first, extra...))
	w.Apply()
	return s, w
}

func TestAReplacementThatOnlyUsesItsObjectKeepsIt(t *testing.T) {
	t.Parallel()
	s, w := recordWorkspace(t, use, "lifecycle { create_before_destroy = true }")
	made := s.Inspect()
	acctest.WantText(t, w.Must("apply", "-auto-approve", "-replace", s.address), "is left in place", "uses it")
	s.check(s.is(made))
}

func TestAForcedReplacementThatCannotSucceedIsRefusedInThePlan(t *testing.T) {
	t.Parallel()
	s, w := recordWorkspace(t, detach)
	acctest.WantText(t, w.Fails("plan", "-replace", s.address), "would be in the way of its replacement", adopt)

	w.Write("main.tf", s.resource(first, paused))
	w.Apply()
	w.Write("main.tf", s.resource(first))
	acctest.WantText(t, w.Fails("plan", "-replace", s.address), "A paused resource cannot be created or replaced")
}

func TestATakeoverWithoutARefreshKeepsItsClaim(t *testing.T) {
	t.Parallel()
	s, w := recordWorkspace(t)
	renamed := acctest.Settings(fmt.Sprintf("owner = \"renamed\"\nprevious_owners = [%q]", acctest.Owner))
	w.Write("main.tf", renamed.Block(), s.resource(second))
	w.Must("apply", "-auto-approve", "-refresh=false")
	w.Must("destroy", "-auto-approve")
	s.check(s.gone())
}

// movedFrom returns a workspace whose state has another provider's resource, and the block that moves it to the stage's.
func movedFrom(s *stage, peer toolbox.Peer, source, typeName, id string) (w *acctest.Workspace, moved string) {
	w = acctest.NewWorkspace(s.t, s.env, peer)
	registry := "registry.terraform.io"
	if sandboxtest.IsOpenTofu() {
		registry = "registry.opentofu.org"
	}
	w.Write("terraform.tfstate", fmt.Sprintf(`{"version": 4, "serial": 1, "lineage": "test", "resources": [{
		"mode": "managed", "type": %q, "name": "test", "provider": "provider[\"%s/%s\"]",
		"instances": [{"schema_version": 0, "attributes": {"id": %q}}]}]}`, typeName, registry, source, id))
	return w, fmt.Sprintf("moved {\n  from = %s.test\n  to = %s\n}", typeName, s.address)
}

func TestAGroupThatIsMovedToAnotherProjectsProviderIsNotMadeAgain(t *testing.T) {
	t.Parallel()
	s, elsewhere := subjectNamed("security_group").stage(t), subjectNamed("security_group").stage(t)
	elsewhere.Plant(first, "")
	w, moved := movedFrom(s, toolbox.OpenStackProvider, "terraform-provider-openstack/openstack", "openstack_networking_secgroup_v2", elsewhere.ImportID())
	w.Init(moved, s.resource(first))
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), "was not found after its move", elsewhere.ImportID())
	acctest.WantText(t, w.Read("terraform.tfstate"), elsewhere.ImportID())
	s.wantNoWrites()
}

func TestAMoveGoesByTheObjectThatItsIDNames(t *testing.T) {
	t.Parallel()
	s := subjectNamed("private_dns_record_set").stage(t)
	s.Plant(first, "")
	other := s.PlantBystander("")
	w, moved := movedFrom(s, toolbox.AzureRM, "hashicorp/azurerm", "azurerm_private_dns_a_record",
		strings.Replace(s.ImportID(), "/resourceGroups/", "/resourcegroups/", 1))
	w.Init(moved, acctest.ResourceBlock(s.typeName, "test", other.Arguments(second)))
	acctest.WantText(t, w.Fails("apply", "-auto-approve", "-refresh=false"), "an adoption never replaces an object")
	s.wantNoWrites()

	w.Write("main.tf", moved, s.resource(first))
	w.Apply()
	s.check(s.holds(first, claimOf(s.Inspect().Marker)))
}

func TestAnAdoptionThatThePlanCannotSeeOverwritesNothing(t *testing.T) {
	t.Parallel()
	for _, later := range []*regexp.Regexp{regexp.MustCompile(`(zone_id = )(.*)`), regexp.MustCompile(`(ttl = )(.*)`)} {
		s := subjectNamed("private_dns_record_set").stage(t)
		s.Plant(first, "")
		planted, config, w := s.Inspect(), s.resource(second, adopt), acctest.NewWorkspace(t, s.env)
		w.Init(later.ReplaceAllString(config, "${1}terraform_data.later.output"),
			acctest.ResourceBlock("terraform_data", "later", "input = "+later.FindStringSubmatch(config)[2]))
		acctest.WantText(t, w.Fails("apply", "-auto-approve"), "An adoption stops if it would overwrite", "plan again", "inconsistent final plan")
		s.check(s.is(planted))
		acctest.WantText(t, w.Apply(), "+ overwrites", "ttl: is")
		s.check(s.holds(second, claimOf(s.Inspect().Marker)))
	}
}
