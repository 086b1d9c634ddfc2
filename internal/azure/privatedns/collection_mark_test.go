package privatedns

import "testing"

// The text is what a release has written on zones, so it is never edited.
func TestAReleasedZoneMarkKeepsItsMeaning(t *testing.T) {
	const text = "team-a.recordsk3v7q2m4xa unmarked inherited deletes keys=33v0gbfoclazd anchor=35evo9i45tavv"
	file := map[string]RecordSetSpec{"www/CNAME": {}, "api/A": {}}
	want := zoneMark{
		holder: "team-a.recordsk3v7q2m4xa", unmarked: true, inherited: true, deletes: true, keys: digestOf(file), anchor: anchorOf("api/A"),
	}
	if got := parseMark(text); got != want || want.String() != text {
		t.Errorf("it is read as %#v, and %#v is written as %q", got, want, want)
	}
	const regained = "team-a.recordsk3v7q2m4xa regained anchor=35evo9i45tavv"
	want = zoneMark{holder: want.holder, regained: true, anchor: want.anchor}
	if got := parseMark(regained); got != want || want.String() != regained {
		t.Errorf("it is read as %#v, and %#v is written as %q", got, want, want)
	}
}
