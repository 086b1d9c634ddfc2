package provider_test

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"
)

// TestTroubleshootingQuotesRealSummaries keeps the page's index from outliving a reworded error.
func TestTroubleshootingQuotesRealSummaries(t *testing.T) {
	t.Parallel()
	root := os.DirFS("../..")
	page, err := fs.ReadFile(root, "templates/guides/troubleshooting.md.tmpl")
	if err != nil {
		t.Fatal(err)
	}
	var source strings.Builder
	err = fs.WalkDir(root, "internal", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(name, ".go") || strings.HasSuffix(name, "_test.go") || strings.HasPrefix(name, "internal/testing/") {
			return err
		}
		text, err := fs.ReadFile(root, name)
		source.Write(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}

	cells := regexp.MustCompile("(?m)^\\| (`[^|]+`) \\|").FindAllSubmatch(page, -1)
	if len(cells) == 0 {
		t.Fatal("the page has no summaries")
	}
	for _, cell := range cells {
		for summary := range strings.SplitSeq(string(cell[1]), "`, `") {
			// A timeout's summary is put together from two parts.
			for words := range strings.SplitSeq(strings.Trim(summary, "`… "), " trying") {
				if !strings.Contains(source.String(), words) {
					t.Errorf("no diagnostic says %q", summary)
				}
			}
		}
	}
}
