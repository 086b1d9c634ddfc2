package secgroup_test

import "testing"

func TestARowThatIsCommentedOutGivesNoRule(t *testing.T) {
	t.Parallel()
	want := map[string]string{"web": "ingress tcp 443 from self"}
	for _, name := range []string{"#ssh", "# ssh", " ## ssh", `"#ssh"`, `#"ssh"`, "\u200b#ssh", "＃ssh", "//ssh", "-- ssh", ";ssh", "#", "#22-ssh"} {
		wantSheet(t, csvHeader+name+",ingress,tcp,22,0.0.0.0/0\nweb,ingress,tcp,443,self", want)
	}
	wantSheet(t, "#ssh,ingress,tcp,22,0.0.0.0/0\n"+csvHeader+"web,ingress,tcp,443,self", want)
	wantSheet(t, "ports,name,direction,protocol,remote\n#22,ssh,in,tcp,::/0\n23,#telnet,in,tcp,::/0\n443,web,in,tcp,self", want)
	wantSheet(t, ",name,direction,protocol,ports,remote\n#,ssh,in,tcp,22,::/0\n,web,in,tcp,443,self", want)
}

func TestAMarkThatMayNotBeACommentIsAnError(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"#1", "#REF!", "--", "!ssh", "~~ssh~~", "/* ssh", "<!-- ssh", "REM ssh", "'ssh", "ssh (disabled)", "DISABLED ssh", "Removed: ssh"} {
		wantSheetErrors(t, csvHeader, map[string]string{name + ",ingress,tcp,22,0.0.0.0/0": `line 2, column "name": "` + name + `" may or may not`})
	}
	wantSheetErrors(t, "Ticket,"+csvHeader, map[string]string{"#OPS-1,ssh,in,tcp,22,::/0": `line 2, column "Ticket": "#OPS-1" may or may not`})
	for _, name := range []string{"ssh #2", "*.example", "_ssh", "expired certificates", "(temporary) ssh"} {
		wantSheet(t, csvHeader+name+",in,tcp,22,self,#1 (disabled)", map[string]string{name: "ingress tcp 22 from self # #1 (disabled)"})
	}
}

func TestAColumnThatChangesARulesMeaningIsObeyedOrRefused(t *testing.T) {
	t.Parallel()
	for title, cells := range map[string]struct {
		on           string
		off, refused []string
	}{
		"Action":      {on: "Allow", refused: []string{"deny", "Drop", "log", ""}},
		"Enabled":     {on: "TRUE", off: []string{"no", "FALSE", "0", "Disabled"}, refused: []string{"x", "soon", ""}},
		"Disabled?":   {on: "", off: []string{"Yes"}, refused: []string{"x"}},
		"Status":      {on: "Active", off: []string{"disabled", "Rejected"}, refused: []string{"pending", "closed", "open", ""}},
		"Expires":     {on: "never", refused: []string{"2020-01-31"}},
		"Source port": {on: "0 - 65535", refused: []string{"53", "1024-65535"}},
		"Destination": {on: "*", refused: []string{"10.0.0.5", "database"}},
		"Remarks":     {on: "Was disabled once", refused: []string{"Disabled"}},
		"Type":        {on: "Custom TCP", refused: []string{"Deny"}},
	} {
		sheet := "name,direction,protocol,ports,remote," + title + "\nweb,in,tcp,443,self," + cells.on + "\nssh,in,tcp,22,::/0,"
		for _, cell := range cells.off {
			wantSheet(t, sheet+cell, map[string]string{"web": "ingress tcp 443 from self"})
		}
		for _, cell := range cells.refused {
			wantSheetErrors(t, sheet, map[string]string{cell: `line 3, column "` + title + `": ` + shownCell(cell)})
		}
		wantSheet(t, sheet+cells.on, map[string]string{"web": "ingress tcp 443 from self", "ssh": "ingress tcp 22 from ::/0"})
	}
}

func shownCell(cell string) string {
	if cell == "" {
		return "a blank cell"
	}
	return `"` + cell + `"`
}
