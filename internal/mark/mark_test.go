package mark

import (
	"strings"
	"testing"
)

// These are the forms that stand on users' objects. Every later release must read them the same.
func TestStoredMarkersKeepTheirMeaning(t *testing.T) {
	for text, want := range map[string]Marker{
		"platform-prod.k3v7q2m4xa": {Owner: "platform-prod", Claim: "k3v7q2m4xa"},
		"platform-prod":            {Owner: "platform-prod"},
		"0.1":                      {Owner: "0", Claim: "1"},
	} {
		if got, ok := Parse(text); !ok || got != want {
			t.Errorf("Parse(%q) = %v, %t; want %v", text, got, ok, want)
		}
	}
	if OwnerKey != "reconcile_owner" || PauseKey != "reconcile_paused" {
		t.Errorf("the keys are now %q and %q", OwnerKey, PauseKey)
	}
}

func TestMalformedMarkersAreNotGuessedAt(t *testing.T) {
	for _, text := range []string{"", ".", "us.", ".claim", "US.claim", "us.a.b", " us", "us\n", "-us", "capz:prod", strings.Repeat("a", 41)} {
		if marker, ok := Parse(text); ok {
			t.Errorf("Parse(%q) = %v, want it refused", text, marker)
		}
	}
}

func FuzzMarker(f *testing.F) {
	for _, seed := range []string{"us", "us.abc", "a..b", "", strings.Repeat("a", 40) + "." + NewClaim()} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		marker, ok := Parse(text)
		if ok && (marker.String() != text || len(text) > 63) {
			t.Errorf("%q was read as %q, which is not the same or does not fit a label", text, marker)
		}
	})
}
