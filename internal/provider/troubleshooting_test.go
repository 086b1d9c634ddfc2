package provider_test

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// readAll returns the checkout's files under a folder that have a suffix.
func readAll(t *testing.T, folder, suffix string) map[string]string {
	t.Helper()
	root, files := os.DirFS("../.."), map[string]string{}
	err := fs.WalkDir(root, folder, func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, suffix) {
			return err
		}
		text, err := fs.ReadFile(root, name)
		files[name] = string(text)
		return err
	})
	if err != nil || len(files) == 0 {
		t.Fatalf("%s has %d files: %v", folder, len(files), err)
	}
	return files
}

func providerSource(t *testing.T) string {
	t.Helper()
	var source strings.Builder
	for name, text := range readAll(t, "internal", ".go") {
		if !strings.HasSuffix(name, "_test.go") && !strings.HasPrefix(name, "internal/testing/") {
			source.WriteString(text)
		}
	}
	return source.String()
}

// indexedSummaries returns the first column of the troubleshooting page.
func indexedSummaries(t *testing.T) (summaries []string) {
	t.Helper()
	const page = "templates/guides/troubleshooting.md.tmpl"
	for _, cell := range regexp.MustCompile("(?m)^\\| `([^|]+)` \\|").FindAllStringSubmatch(readAll(t, page, "")[page], -1) {
		summaries = append(summaries, strings.Split(cell[1], "`, `")...)
	}
	if len(summaries) == 0 {
		t.Fatal("the page has no summaries")
	}
	return summaries
}

// TestTroubleshootingQuotesRealSummaries keeps the page's index from outliving a reworded error.
func TestTroubleshootingQuotesRealSummaries(t *testing.T) {
	t.Parallel()
	source := providerSource(t)
	for _, summary := range indexedSummaries(t) {
		// A timeout's summary is put together from two parts.
		for words := range strings.SplitSeq(strings.Trim(summary, "… "), " trying") {
			if !strings.Contains(source, words) {
				t.Errorf("no diagnostic says %q", summary)
			}
		}
	}
}

// This sees only the summaries that are written out where the error is added.
func TestTroubleshootingHasEachError(t *testing.T) {
	t.Parallel()
	indexed := indexedSummaries(t)
	added := regexp.MustCompile(`(?:AddError\(|AddAttributeError\([^,\n]+, |FailPlan\(diags, engine.Notice\{\s*Summary: )"([^"]+)"`)
	found := added.FindAllStringSubmatch(providerSource(t), -1)
	if len(found) == 0 {
		t.Fatal("the source has no errors")
	}
	for _, match := range found {
		if !slices.ContainsFunc(indexed, func(summary string) bool {
			return regexp.MustCompile("^" + strings.ReplaceAll(regexp.QuoteMeta(summary), "…", ".*") + "$").MatchString(match[1])
		}) {
			t.Errorf("the page lacks %q", match[1])
		}
	}
}
