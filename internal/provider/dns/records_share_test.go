package dns_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

func singleBlock(name string, lines ...string) string {
	return acctest.ResourceBlock(recordType, name,
		append(lines, fmt.Sprintf("zone_id = %q\nname = %q\ntype = \"A\"\nttl = 300\nrecords = [\"10.0.0.4\"]", corpID, name))...)
}

func TestARecordSetThatTwoFilesAdoptIsHeldByTheSecondAlone(t *testing.T) {
	for name, test := range map[string]struct{ marker, owner string }{
		"by another team":             {"", "team-b"},
		"by the same owner":           {"", acctest.Owner},
		"after a resource of its own": {acctest.Owner + ".k3v7q2m4xa", acctest.Owner},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCorp(t)
			c.plant(hosts(3), test.marker)
			first, second := c.records(acctest.Owner), c.records(test.owner)
			first.Apply(hosts(3).String(), adopt).Did(t, acctest.Create)
			c.ResetRequests()
			second.Apply(hosts(1).String(), adopt).Did(t, acctest.Create)
			c.wrote("PUT A/host0")
			first.Destroy().Did(t, acctest.Delete)
			c.has(hosts(1))
			second.Destroy().Did(t, acctest.Delete)
			c.has(sets{})
			c.wantNoMark()
		})
	}
}

func TestTwoFilesThatAdoptInOneRunWriteNoRecordSet(t *testing.T) {
	c := newCorp(t, marked("host0", ""), marked("other", ""))
	w := c.workspace(recordsBlock("first", hosts(1).String(), adopt), recordsBlock("second", sets{"other/A": "300 10.0.0.4"}.String(), adopt))
	w.Apply()
	c.wrote("PUT SOA/@", "PUT SOA/@")
}

func TestANewResourceNeverTakesAllThatAnotherOfItsStateKeeps(t *testing.T) {
	c := newCorp(t)
	w := c.workspace(recordsBlock("first", hosts(2).String()))
	w.Apply()
	other := sets{"other/A": "300 10.0.0.4"}
	w.Write("main.tf", recordsBlock("first", other.String(), adopt), recordsBlock("second", hosts(2).String(), adopt))
	acctest.WantText(t, w.Fails("plan"), "share all their record sets", "moved block")

	c.ResetRequests()
	w.Write("main.tf", recordsBlock("third", other.String()), recordsBlock("second", hosts(2).String()),
		fmt.Sprintf("moved {\nfrom = %[1]s.first\nto = %[1]s.second\n}", recordsType))
	w.Apply()
	c.wrote("PUT A/other")
}

func TestALineMovesToAResourceOfItsOwnWithoutADelete(t *testing.T) {
	c := newCorp(t, marked("used", ""))
	w := c.workspace(recordsBlock("all", hosts(2).String()), singleBlock("used", use))
	w.Apply()
	w.Write("main.tf", recordsBlock("all", hosts(2).String(), deleted), singleBlock("used", use))
	acctest.WantText(t, w.Must("plan"), "deleted while another resource uses")

	w.Write("main.tf", recordsBlock("all", hosts(1).String()), singleBlock("used", use), singleBlock("host1"),
		fmt.Sprintf("import {\nto = %s.host1\nid = %q\n}", recordType, corpID+"/A/host1"))
	acctest.WantText(t, w.Fails("plan"), "deleted while another resource keeps", "-target")
	c.ResetRequests()
	w.Must("apply", "-auto-approve", "-target="+recordType+".host1")
	w.Apply()
	c.wrote("PUT A/host1")
}

func TestMistakesOnTheWayToAFileGetTheWayThatWorks(t *testing.T) {
	c := newCorp(t)
	w := c.workspace(singleBlock("host0"))
	w.Apply()
	file := func(lines ...string) string {
		return recordsBlock("all", append(lines, fmt.Sprintf("zone_id = %q", corpID), `zone_file = "host0 300 A 10.0.0.4"`, adopt)...)
	}
	w.Write("main.tf", file(), fmt.Sprintf("moved {\nfrom = %s.host0\nto = %s.all\n}", recordType, recordsType))
	acctest.WantText(t, w.Fails("plan"), "removed block")

	w.Write("main.tf", file())
	w.Must("apply", "-auto-approve", "-target="+recordsType+".all")
	acctest.WantText(t, w.Fails("plan"), "would be deleted while", "destroy = false")

	w.Write("main.tf", file("lifecycle {\nignore_changes = [record_sets[\"host0/A\"]]\n}"), fmt.Sprintf("removed {\nfrom = %s.host0\n%s}", recordType, "lifecycle {\ndestroy = false\n}\n"))
	acctest.WantText(t, w.Fails("plan"), "ignore_changes cannot name record_sets", "reconcile_paused")
}

func TestATaintedFileKeepsWhatItHasAdopted(t *testing.T) {
	c := newCorp(t, marked("host0", ""))
	w := c.workspace(recordsBlock("all", hosts(3).String(), adopt))
	w.Apply()
	w.Must("taint", recordsType+".all")
	w.Write("main.tf", recordsBlock("all", hosts(2).String()))
	c.ResetRequests()
	w.Apply()
	c.wrote("PUT SOA/@", "DELETE A/host2")
	w.Must("destroy", "-auto-approve")
	c.has(sets{})
}

func TestAFileThatIsRenamedWithoutMovedIsNeverLeftDeleted(t *testing.T) {
	c := newCorp(t)
	w := c.workspace(recordsBlock("old", hosts(2).String()))
	w.Apply()
	w.Write("main.tf", recordsBlock("new", hosts(2).String()))
	acctest.WantText(t, w.Fails("apply", "-auto-approve"), "wait for another resource's delete", "moved block")
	c.has(hosts(2))

	w.Write("main.tf", recordsBlock("new", hosts(2).String(), adopt))
	acctest.WantText(t, w.Must("plan"), "may be deleted and created again", "host1/A", "moved block")
}

func TestALineMovesBetweenFilesWithoutAGapAsThePlanAdvises(t *testing.T) {
	c := newCorp(t)
	other := sets{"other/A": "300 10.0.0.4"}
	w := c.workspace(recordsBlock("first", hosts(2).String()), recordsBlock("second", other.String()))
	w.Apply()
	w.Write("main.tf", recordsBlock("first", hosts(1).String()), recordsBlock("second", other.with(sets{"host1/A": "300 10.0.0.4"}).String(), adopt))
	acctest.WantText(t, w.Must("plan"), "may be deleted and created again", "host1/A", "-target")
	c.ResetRequests()
	w.Must("apply", "-auto-approve", "-target="+recordsType+".second")
	w.Apply()
	c.wrote("PUT A/host1")
}

func TestANewFilesCNAMEFollowsTheDestroyOfTheResourceInItsWay(t *testing.T) {
	c := newCorp(t)
	w := c.workspace(singleBlock("host0"))
	w.Apply()
	// The destroy is still under way when the apply plans the file again.
	c.Intercept(proxy.On(http.MethodDelete, "", proxy.Before(func(*proxy.Request) { time.Sleep(time.Second) })))
	alias := sets{"host0/CNAME": "300 a.example"}
	w.Write("main.tf", recordsBlock("all", alias.String()))
	acctest.WantText(t, w.Apply(), "wait for another resource's delete")
	c.has(alias)
}

func TestAConflictUnderStrictLeavesAWayToDestroy(t *testing.T) {
	c := newCorp(t, marked("host1", ""))
	w := c.workspace(recordsBlock("all", hosts(1).String()))
	w.Apply()
	w.Write("main.tf", recordsBlock("all", hosts(2).String()))
	acctest.WantText(t, w.Fails("destroy", "-auto-approve"), "host1/A", "-refresh=false")
	w.Must("destroy", "-auto-approve", "-refresh=false")
	c.has(sets{"host1/A": "300 10.0.0.4"})
}

func TestAFileThatIsTakenBackIsLostToTheStateThatHadIt(t *testing.T) {
	c := newCorp(t)
	first, second := c.records(acctest.Owner), c.records(acctest.Owner)
	first.Apply(hosts(2).String()).Did(t, acctest.Create)
	second.Apply(hosts(2).String(), adopt).Did(t, acctest.Create)
	first.Apply(hosts(2).String(), adopt).Did(t, acctest.Update)
	first.Apply(hosts(3).String()).Did(t, acctest.Update)
	first.Apply(hosts(3).String()).Did(t, acctest.NoOp)

	acctest.WantText(t, second.Plan(hosts(2).String()).Errors, "held by another resource")
	second.Destroy().OK(t)
	c.has(hosts(3))
	first.Destroy().Did(t, acctest.Delete)
	c.has(sets{})
	c.wantNoMark()
}

func TestTheDeleteOfASetThatAnotherStatesFileMayHaveIsWarnedOf(t *testing.T) {
	c := newCorp(t)
	w := c.workspace(singleBlock("host0"))
	w.Apply()
	const warning = "may be in a zone file"
	if plan := w.Must("plan", "-destroy"); strings.Contains(plan, warning) {
		t.Errorf("there is no zone file yet:\n%s", plan)
	}
	c.records(acctest.Owner).Apply(hosts(1).String(), adopt).Did(t, acctest.Create)
	acctest.WantText(t, w.Must("plan", "-destroy"), warning, "destroy = false")
}

func TestALineThatGoesWithAChangeOfOwnerGetsTheWayThatWorks(t *testing.T) {
	c := newCorp(t)
	w := c.workspace(recordsBlock("all", hosts(2).String()), singleBlock("single"))
	w.Apply()
	w.Write("provider.tf", fmt.Sprintf("provider \"reconcile\" {\nowner = \"renamed\"\nprevious_owners = [%q]\n}", acctest.Owner))
	w.Write("main.tf", recordsBlock("all", hosts(1).String()))
	acctest.WantText(t, w.Must("plan"), "change of owner first, with the resource as it was", "change of owner first, with those lines still in the file")

	w.Write("main.tf", recordsBlock("all", hosts(2).String()), singleBlock("single"))
	w.Apply()
	w.Write("main.tf", recordsBlock("all", hosts(1).String()))
	w.Apply()
	c.has(hosts(1))
}
