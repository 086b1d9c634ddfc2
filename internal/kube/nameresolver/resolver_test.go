package nameresolver_test

import (
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/kube/nameresolver"
)

func TestDNSNamesAreCheckedInAnySpelling(t *testing.T) {
	t.Parallel()
	for name, valid := range map[string]bool{
		"WWW.Example.com": true, "www.example.com.": true, "*.example.com": true,
		"localhost": false, "*.com": false, "a.*.example.com": false, "example.com..": false, "": false, "_srv.example.com": false,
		strings.Repeat("a", 64) + ".com": false, strings.Repeat("abc.", 64) + "com": false,
	} {
		if err := nameresolver.CheckDNSName(name); (err == nil) != valid {
			t.Errorf("%q: got %v, want valid = %t", name, err, valid)
		}
	}
}

func FuzzAValidNameHasOneCanonicalSpelling(f *testing.F) {
	for _, seed := range []string{"WWW.Example.com", "*.example.com.", ".", "a..b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		if canonical := nameresolver.Canonical(name); nameresolver.CheckDNSName(name) == nil && nameresolver.Canonical(canonical) != canonical {
			t.Errorf("%q gives %q, which is not canonical", name, canonical)
		}
	})
}
