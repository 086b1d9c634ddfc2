package aso

import "testing"

func TestMergeKeepsWhatOthersAddedAndRemovesWhatWasDeclared(t *testing.T) {
	t.Parallel()
	for why, c := range map[string]struct {
		before, want, live, merged string
		changes                    int
	}{
		"a default is no change":          {`{}`, `{a: 1}`, `{a: 1.0, b: 2}`, `{"a":1,"b":2}`, 0},
		"a default in a list's element":   {`{}`, `{a: [{b: 1}]}`, `{a: [{b: 1, c: 2}]}`, `{"a":[{"b":1,"c":2}]}`, 0},
		"empty matches absent":            {`{}`, `{a: [], b: {}}`, `{}`, `{"a":[],"b":{}}`, 0},
		"a list's order matters":          {`{}`, `{a: [1, 2]}`, `{a: [2, 1]}`, `{"a":[1,2]}`, 1},
		"a list can be emptied":           {`{a: [1]}`, `{a: []}`, `{a: [1]}`, `{"a":[]}`, 1},
		"a field dropped from an element": {`{a: [{b: 1, c: 2}]}`, `{a: [{b: 1}]}`, `{a: [{b: 1, c: 2}]}`, `{"a":[{"b":1}]}`, 1},
		"others' keys outlive their map":  {`{t: {a/b: x}}`, `{}`, `{t: {a/b: x, c: z}}`, `{"t":{"c":"z"}}`, 1},
		"a map goes with its last key":    {`{t: {a: x}}`, `{}`, `{t: {a: x}}`, `{}`, 1},
		"a string is not a number":        {`{}`, `{a: "1"}`, `{a: 1}`, `{"a":"1"}`, 1},
	} {
		read := func(text string) tree {
			document, err := parse(text)
			if err != nil {
				t.Fatal(err)
			}
			return document
		}
		merged, changes := merge(read(c.want), read(c.live), pointers("", read(c.before)))
		if spell(merged) != c.merged || len(changes) != c.changes {
			t.Errorf("%s: got %s with %v, want %s with %d changes", why, spell(merged), changes, c.merged, c.changes)
		}
	}
}
