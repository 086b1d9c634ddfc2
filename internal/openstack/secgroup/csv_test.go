package secgroup_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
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
		"comments":   "# name, direction, protocol and so on\n" + strings.ReplaceAll(csvSample, "\n", "\n# the \"web tier\n"),
		"# header":   "# " + csvSample,
		"two tables": strings.Replace(csvSample, "ping,", "\n"+csvHeader+"ping,", 1),
		"wrapped":    strings.Replace(csvSample, "ports", "\"Port\nrange\"", 1),
		"remarks":    strings.Replace(csvSample, "description\n", "description,Remarks,Ticket,Note: cost centre\n", 1),
		"tabs":       strings.ReplaceAll(semicolons, ";", "\t"),
	} {
		if got, err := secgroup.ParseCSV(text); err != nil || !maps.Equal(got, want) {
			t.Errorf("%s: got %q (%v)", how, got, err)
		}
	}
}

func wantSheet(t *testing.T, text string, want map[string]string) {
	t.Helper()
	if got, err := secgroup.ParseCSV(text); err != nil || !maps.Equal(got, want) {
		t.Errorf("%s\ngot %q (%v)\nwant %q", text, got, err, want)
	}
}

// wantSheetErrors also checks that no error uses the words of a line, which the sheet does not have.
func wantSheetErrors(t *testing.T, header string, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		got, err := secgroup.ParseCSV(header + text)
		wantError(t, err, want)
		if got != nil || lineWords.MatchString(fmt.Sprint(err)) {
			t.Errorf("%.200s: got %q (%v)", text, got, err)
		}
	}
}

var lineWords = regexp.MustCompile(`"from"|"to"|the line ends|the row means|%!`)

func sheetFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestASheetOfRequestsIsRead(t *testing.T) {
	t.Parallel()
	wantSheet(t, sheetFile(t, "change-log.csv"), map[string]string{
		"web":     "ingress tcp 80,443 from 0.0.0.0/0,::/0",
		"apps":    "ingress tcp 8000-8100 from 10.1.0.0/16",
		"dns/tcp": "egress tcp 53 to 10.0.0.53",
		"dns/udp": "egress udp 53 to 10.0.0.53",
	})
}

func TestASheetWithNoNamesIsKeyedByItsRules(t *testing.T) {
	t.Parallel()
	const sheet = "type,protocol,from_port,to_port,cidr,description\ningress,tcp,22,22,10.0.0.0/8,SSH\n"
	want := map[string]string{"ingress tcp 22 from 10.0.0.0/8": "ingress tcp 22 from 10.0.0.0/8 # SSH"}
	wantSheet(t, sheet, want)
	wantSheet(t, sheet+"in,TCP,22,,10.0.0.0/8,SSH\n#ingress,tcp,23,23,10.0.0.0/8", want)
	wantSheetErrors(t, sheet, map[string]string{"in,tcp,22,,10.0.0.0/8,Git": `line 3, column "description": "Git" describes the rule that line 2`})
}

func TestASpreadsheetsMistakeIsAnErrorWithItsLine(t *testing.T) {
	t.Parallel()
	wantSheetErrors(t, "", map[string]string{
		"":                                     "no line is a header",
		csvHeader:                              "line 1: no rule is in force",
		csvHeader + "#ssh,ingress,tcp,22,self": "line 1: no rule is in force",
		"Rules\nname,direction,protocol,schedule\n":                                  `line 2: the column "schedule" is not known`,
		"name,direction,protocol,Comment out\n":                                      `line 1: the column "Comment out" is not known`,
		"Rules\napi,Ingress,tcp,443,self,\n" + csvSample:                             "line 2: a rule comes before any header",
		"api,ingres,tcp,443,10.0.0.0/8\n" + csvSample:                                "line 1: a rule comes before any header",
		"api,in,tcp,443,self\n":                                                      "line 1: a rule comes before any header",
		"name,direction,protocol,ports\n":                                            `line 1: the column "remote" is missing`,
		"Name,Protocol,Port,Source\na,tcp,22,self":                                   `line 1: the column "direction" is missing`,
		"name,way,protocol,ports,cidr\na,in,tcp,1,::/0":                              `line 1: the column "way" is not known`,
		"name,direction,protocol,remote\na,in,tcp,self":                              `line 2, column "protocol": "tcp" needs ports`,
		"name,direction,port,ports\n":                                                `line 1: the columns "port" and "ports" hold the same thing`,
		"Rules\n\n" + csvSample + "ssh,ingress,tcp,22,,":                             `line 7, column "remote": a blank cell gives no remote`,
		csvSample + "web,ingress,tcp,22,self":                                        `line 5, column "name": "web" is on line 2 too`,
		strings.Repeat(" ", secgroup.MaxCSVSize+1):                                   "the limit is",
		"direction,protocol,remote,Remarks\nin,any,10.0.0.0/8,10.1.0.0/16":           `line 2, column "Remarks": "10.1.0.0/16" looks like a part of the cell before it`,
		"direction,protocol,remote,Security Group\nin,any,self,web\nout,any,self,db": `line 3, column "Security Group": "db" is another group than "web"`,
	})
	wantSheetErrors(t, csvHeader, map[string]string{
		",ingress,tcp,22,self":                                                    `line 2, column "name": a blank cell is no name`,
		"ssh,both,tcp,22,self":                                                    `line 2, column "direction": "both" is not a direction`,
		"ssh,ingress,,22,self":                                                    `line 2, column "protocol": a blank cell is not a protocol`,
		"web,ingress,tcp,80,443,self,text":                                        `line 2, column 7: "text" is under no title`,
		"web,in,tcp,80,10.0.0.0/8,10.1.0.0/16,":                                   `line 2, column "description": "10.1.0.0/16" looks like a part of the cell before it`,
		"web,ingress,any from ::/0 #,22,self":                                     `line 2, column "protocol": "any from ::/0 #" is not a protocol`,
		"web,ingress,tcp,all from ::/0 #,self":                                    `line 2, column "ports": "all from ::/0 #" is not a port`,
		"Old rules,,,,":                                                           `line 2, column "name": "Old rules" is alone in its row`,
		"\nweb,ingress,tcp,22,self,\"unclosed\n\n":                                "line 3: a quote is unclosed",
		"# note,\"unclosed\nweb,ingress,tcp,22,self\n":                            "line 2: a quote is unclosed",
		"web,in,tcp,22,self," + strings.Repeat("é", 256):                          "is too long: it has 256 characters",
		`web,ingress,tcp,"1` + strings.Repeat(",1", secgroup.MaxRules) + `",self`: "line 2: the rows up to here stand for 10001 rules",
	})
}

func TestSeveralBadRowsAreReportedAtOnce(t *testing.T) {
	t.Parallel()
	_, err := secgroup.ParseCSV(csvHeader + "a,in,tcp,ssh,office\nb,in,tcp,22,self,\"two\nlines\"\nc,in,tcp,22,self,5\" disk\n\nd,up,tcp,22,self\n")
	wantError(t, err, `line 2, column "ports": "ssh"`, `line 2, column "remote": "office"`, "line 5: a quote", `line 7, column "direction": "up"`)

	_, err = secgroup.ParseCSV(csvHeader + strings.Repeat("a,up,tcp,22,self\n", 1000))
	wantError(t, err, "line 21,", "and more")
	if count := strings.Count(fmt.Sprint(err), "\n"); count != 21 {
		t.Errorf("the error lists %d problems", count)
	}
}

// The test is not parallel, since it counts what the whole process allocates.
func TestAHugeSheetTakesLittleMemory(t *testing.T) {
	fill := func(piece string) string { return strings.Repeat(piece, (secgroup.MaxCSVSize-200)/len(piece)) }
	for text, want := range map[string]string{
		fill(","):                            "no line is a header",
		csvHeader + fill(","):                "line 2: the row is too long",
		csvHeader + fill(",,,,,,,,\"\n\","):  "line 2: the row is too long",
		csvHeader + "a,in,tcp," + fill("1 "): "line 2: the row is too long",
		csvHeader + fill(",,,,,\n"):          "no rule is in force",
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := secgroup.ParseCSV(text)
		runtime.ReadMemStats(&after)
		wantError(t, err, want)
		if used := after.TotalAlloc - before.TotalAlloc; used > 8*secgroup.MaxCSVSize {
			t.Errorf("%.80q took %d MiB", text, used>>20)
		}
	}
}

func FuzzCSV(f *testing.F) {
	f.Add(csvSample)
	f.Add(exportHeader + exportID + ",icmp,IPv4,0.0.0.0/0,type=3:code=4,ingress,,")
	f.Add("#,type,proto,source,dest,port,icmp type,icmp code,status,expires,app\n1,in,icmp,::/0,*,,3,4,on,,all")
	f.Add("title\r\nName;direction;ethertype;protocol;port_min;port_max;remote\r\na;egress;IPv6;udp;53;54;self")
	f.Fuzz(func(t *testing.T, text string) {
		lines, err := secgroup.ParseCSV(text)
		if err == nil && len(lines) == 0 {
			t.Error("no rule and no error")
		}
		for name, line := range lines {
			if _, err := secgroup.ParseLine(line); err != nil || name == "" {
				t.Errorf("%q = %q: %v", name, line, err)
			}
		}
	})
}
