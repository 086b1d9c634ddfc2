package provider_test

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages := readAll(t, "docs", ".md")
	maps.Copy(pages, readAll(t, "README.md", ""))
	link, heading := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)|<a id="([^"]+)"`)
	punctuation := regexp.MustCompile(`[^\w -]`)
	for name, text := range pages {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target, anchor := name, match[2]
			if match[1] != "" {
				target = path.Join(path.Dir(name), match[1])
			}
			_, err := fs.Stat(os.DirFS("../.."), target)
			if err != nil || anchor != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), func(found []string) bool {
				return anchor == found[2] || anchor == strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(found[1]), ""), " ", "-")
			}) {
				t.Errorf("%s has the broken link %s", name, match[0])
			}
		}
	}
}
