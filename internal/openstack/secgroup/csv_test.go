package secgroup_test

import (
	"maps"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/openstack/secgroup"
)

const (
	csvHeader = "name,direction,protocol,ports,remote,description\n"
	csvSample = csvHeader +
		`web,ingress,tcp,"80,443","10.0.0.0/8, ::/0","Front ends, both"` + "\n" +
		"ping,ingress,icmp,3/4,self,\n" +
		"out,egress,any,,192.0.2.7,\n"
)

func TestASpreadsheetGivesTheSameLinesHoweverItIsSaved(t *testing.T) {
	t.Parallel()
	want := map[string]string{
		"web":  "ingress tcp 80,443 from 10.0.0.0/8,::/0 # Front ends, both",
		"ping": "ingress icmp 3/4 from self",
		"out":  "egress any to 192.0.2.7",
	}
	semicolons := "Name;DIRECTION; Protocol ;Port;Port min;port-max;Remote;Description;\n" +
		"web; Ingress ;TCP;80,443;;;10.0.0.0/8,::/0;\"Front ends,\nboth\";\nping;ingress;icmp;;3;4;self\nout;egress;any;;;;192.0.2.7;;"
	for how, text := range map[string]string{
		"clean":      csvSample,
		"Windows":    "\ufeff" + strings.ReplaceAll(csvSample, "\n", "\r\n"),
		"old Mac":    strings.ReplaceAll(csvSample, "\n", "\r"),
		"title":      "The \"web\" group's rules; draft,,,\n\n,,,\n" + csvSample,
		"empty rows": strings.ReplaceAll(csvSample, "\n", "\n,,,,,\n\n"),
		"semicolons": semicolons,
		"tabs":       strings.ReplaceAll(semicolons, ";", "\t"),
	} {
		if got, err := secgroup.ParseCSV(text); err != nil || !maps.Equal(got, want) {
			t.Errorf("%s: got %q (%v)", how, got, err)
		}
	}
}

func TestASpreadsheetsMistakeIsAnErrorWithItsLine(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		"": "no line is a header",
		"Rules\nname,direction,protocol,action\n":                                             `line 2: "action" is not a column`,
		"Rules\napi,Ingress,tcp,443,self,\n" + csvSample:                                      "line 2: a rule comes before any header",
		"name,direction,protocol,ports\n":                                                     "line 1: the column remote is missing",
		"name,direction,port,ports\n":                                                         "line 1: the column ports is there twice",
		"Rules\n\n" + csvSample + "ssh,ingress,tcp,22,,":                                      "line 7: the remote is blank",
		csvSample + "web,ingress,tcp,22,self":                                                 `line 5: the name "web" is on line 2 too`,
		csvHeader + "ssh,ingress,tcp,,self":                                                   `line 2: rule "ssh": expected ports`,
		csvHeader + "ssh,ingress,,22,self":                                                    "line 2: the protocol is blank",
		csvHeader + "web,ingress,tcp,80,443,self,text":                                        `line 2: "text" is in column 7`,
		csvHeader + `web,ingress,tcp,"8,443",self`:                                            "line 2: the ports \"8,443\" may be one number",
		csvHeader + "web,ingress,any from ::/0 #,22,self":                                     "line 2: the protocol is",
		csvHeader + "web,ingress,tcp,all from ::/0 #,self":                                    "line 2: the ports or the remote hold a #",
		csvHeader + "\nweb,ingress,tcp,22,self,\"unclosed\n\n":                                "line 3: extraneous or missing",
		strings.Repeat(" ", secgroup.MaxCSVSize+1):                                            "the limit is",
		csvHeader + `web,ingress,tcp,"1` + strings.Repeat(",1", secgroup.MaxRules) + `",self`: "line 2: the rows up to here stand for 10001 rules",
	} {
		_, err := secgroup.ParseCSV(text)
		wantError(t, err, want)
	}
}

func FuzzCSV(f *testing.F) {
	f.Add(csvSample)
	f.Add("title\r\nName;direction;ethertype;protocol;port_min;port_max;remote\r\na;egress;IPv6;udp;53;54;self")
	f.Fuzz(func(t *testing.T, text string) {
		lines, _ := secgroup.ParseCSV(text)
		for name, line := range lines {
			if _, err := secgroup.ParseLine(line); err != nil || name == "" {
				t.Errorf("%q = %q: %v", name, line, err)
			}
		}
	})
}
