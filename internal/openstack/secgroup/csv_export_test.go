package secgroup_test

import (
	"strings"
	"testing"
)

const (
	exportHeader = "ID,IP Protocol,Ethertype,IP Range,Port Range,Direction,Remote Security Group,Remote Address Group\n"
	exportID     = "00000000-0000-4000-8000-000000000001"
)

func keyedByThemselves(lines ...string) map[string]string {
	keyed := map[string]string{}
	for _, line := range lines {
		keyed[line] = line
	}
	return keyed
}

func TestTheCLIsExportIsRead(t *testing.T) {
	t.Parallel()
	export := sheetFile(t, "cli-export.csv")
	want := keyedByThemselves(
		"egress ipv4 any to 0.0.0.0/0",
		"ingress ipv6 any from group "+sheetGroupID,
		"ingress ipv4 tcp 22 from addresses bbbbbbbb-0000-4000-8000-000000000000",
		"ingress ipv4 tcp 5432 from group "+sheetGroupID,
		"ingress ipv4 udp 8000-8100 from 10.0.0.0/8",
		"ingress ipv4 6 all from 10.1.0.0/16",
		"ingress ipv4 icmp 3/4 from 0.0.0.0/0",
		"ingress ipv4 icmp 8 from 10.0.0.0/8",
		"ingress ipv6 ipv6-icmp from ::/0",
	)
	wantSheet(t, export, want)
	wantSheet(t, strings.ReplaceAll(export, `""`, "None"), want)
	wantSheet(t, export+`#"`+exportID+`","tcp","IPv4","0.0.0.0/0","23:23","ingress","",""`, want)
}

func TestAnOldCLIsExportIsReadWhereItIsClear(t *testing.T) {
	t.Parallel()
	// Release 3 prints these with --long, and leaves an unset range blank.
	const titles = "ID,IP Protocol,IP Range,Port Range,Direction,Ethertype,Remote Security Group"
	const unset = "\n" + exportID + ",,,,egress,IPv6,"
	wantSheet(t, titles+"\n"+exportID+",tcp,10.0.0.0/8,22:22,ingress,IPv4,\n"+exportID+",,,,ingress,IPv6,"+sheetGroupID,
		keyedByThemselves("ingress ipv4 tcp 22 from 10.0.0.0/8", "ingress ipv6 any from group "+sheetGroupID))
	wantSheet(t, titles+",Remote Address Group"+unset, keyedByThemselves("egress ipv6 any to ::/0"))
	wantSheetErrors(t, "", map[string]string{
		titles + unset: `add "Remote Address Group" to the header`,
		"ID,IP Protocol,Ethertype,IP Range,Port Range,Remote Security Group\n" + exportID + ",,IPv4,0.0.0.0/0,,": "export the rules again with --long",
	})
}

func TestWhatTheCLIPrintsAlikeIsNotTakenForTheWiderRule(t *testing.T) {
	t.Parallel()
	wantSheetErrors(t, exportHeader, map[string]string{
		exportID + ",icmp,IPv4,0.0.0.0/0,,ingress,,":       `line 2, column "Port Range": a blank cell is what the openstack CLI prints both for all ICMP and for type 0`,
		exportID + ",icmp,IPv4,0.0.0.0/0,type=3,ingress,,": "write 3 or 3/0",
		",tcp,IPv4,10.0.0.0/8,,ingress,,":                  `column "Port Range": a blank cell gives no ports`,
		",,IPv4,10.0.0.0/8,,ingress,,":                     `column "IP Protocol": a blank cell is not a protocol`,
		",tcp,IPv4,,22,ingress,,":                          `column "IP Range": a blank cell gives no remote`,
	})
	wantSheetErrors(t, "IP Protocol,IP Range,Port Range,Direction\n", map[string]string{
		"tcp,0.0.0.0/0,22:22,ingress": `column "IP Range": "0.0.0.0/0" is also what the openstack CLI prints when the remote is a group`,
	})
	wantSheet(t, exportHeader+exportID+",icmp,IPv4,0.0.0.0/0,all,ingress,,\n"+exportID+",icmp,IPv4,0.0.0.0/0,:code=1,ingress,,",
		keyedByThemselves("ingress ipv4 icmp all from 0.0.0.0/0", "ingress ipv4 icmp 0/1 from 0.0.0.0/0"))
}
