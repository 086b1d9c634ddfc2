package secgroup_test

import "testing"

const (
	listHeader = "name,direction,remote,protocol,Ports\na,in,self,"
	pairHeader = "name,direction,remote,protocol,port_min,port_max\na,in,self,"
	icmpHeader = "name,direction,remote,protocol,Ports,ICMP type,ICMP code,Service\na,in,self,"
)

func TestASheetsPortsAreReadInTheirUsualSpellings(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		listHeader + "tcp,8000 - 8100":   "tcp 8000-8100",
		listHeader + "tcp,8000 to 8100":  "tcp 8000-8100",
		listHeader + "tcp,22-22":         "tcp 22-22",
		listHeader + "tcp,22:22":         "tcp 22",
		listHeader + "tcp,22.0":          "tcp 22",
		listHeader + `tcp,"22,80,443"`:   "tcp 22,80,443",
		listHeader + "tcp,\"8, 443\n9\"": "tcp 8,443,9",
		listHeader + "tcp,*":             "tcp all",
		listHeader + "17,0-65535":        "17 all",
		listHeader + "udp,1-65535":       "udp 1-65535",
		listHeader + "any,any":           "any",
		listHeader + "ALL,all":           "all all",
		listHeader + "All traffic,N/A":   "any",
		listHeader + "icmp,":             "icmp",
		listHeader + `ICMPv4,"0, 3/4"`:   "icmp 0,3/4",
		pairHeader + "tcp,80,90":         "tcp 80-90",
		pairHeader + "tcp,0,65535":       "tcp all",
		pairHeader + "-1,0,0":            "any",
		pairHeader + "icmp,-1,-1":        "icmp all",
		pairHeader + "icmp,8,-1":         "icmp 8",
		pairHeader + "icmp,8,0":          "icmp 8/0",
		pairHeader + "icmp,0,0":          "icmp 0/0",
		pairHeader + "icmp,3,3":          "icmp 3/3",
		icmpHeader + "icmp,,3,4,Too big": "icmp 3/4",
		icmpHeader + "icmp,-,,,All ICMP": "icmp",
	} {
		wantSheet(t, text, map[string]string{"a": "ingress " + want + " from self"})
	}
}

func TestASheetsDoubtfulPortsAreAnError(t *testing.T) {
	t.Parallel()
	for _, cell := range []string{"", "-", "0", "-1", "ssh", "8 443", "80/443", "80:8080", "90-80", "1024-", "8.080", "8,443", "8,080", "1-65,535", "9,100, 9,187", "9,100;9,187", "22, all", ","} {
		wantSheetErrors(t, listHeader, map[string]string{`tcp,"` + cell + `"`: `line 2, column "Ports": ` + shownCell(cell)})
	}
	wantSheetErrors(t, "", map[string]string{
		listHeader + `tcp,"8,443"`:  "write 8443, or put a space after the comma",
		listHeader + "any,22":       `column "Ports": "22" cannot be enforced, since the protocol "any" has no ports`,
		listHeader + "icmp,ping":    `column "Ports": "ping" is not an ICMP type`,
		listHeader + "icmp,none":    `column "Ports": "none" is not an ICMP type`,
		pairHeader + "icmp,8,8":     `column "port_max": "8" is the code for ICMP, and type 8 has no code 8: write 8 under "port_min" alone`,
		pairHeader + "icmp,0,255":   `column "port_max": "255" is not an ICMP code`,
		pairHeader + "icmp,-1,4":    `column "port_min": "-1" is not an ICMP type`,
		pairHeader + "tcp,0,0":      `column "port_min": "0" is not a port`,
		pairHeader + "tcp,,":        `column "port_min": a blank cell gives no ports`,
		pairHeader + "tcp,90,80":    `column "port_max": "80" is not a port from 90`,
		pairHeader + "tcp,,80":      `column "port_max": "80" needs a first port`,
		pairHeader + "-1,0,22":      `has no ports`,
		icmpHeader + "tcp,22,8":     `column "ICMP type": "8" is for ICMP`,
		icmpHeader + "icmp,0,8":     `column "ICMP type": "8" is given as well as "0" under "Ports"`,
		icmpHeader + "icmp,,,,Ping": `column "Service": "Ping" may mean less than the row allows`,
		icmpHeader + "any,,,,SSH":   `column "Service": "SSH" may mean less than the row allows`,
	})
}
