package zonefile

import (
	"errors"
	"iter"
	"strings"
)

// entry is one directive or record on a single line, without comments or parentheses.
type entry struct {
	line int
	text string
}

// entries splits a file, since the DNS library does not say which line a record came from. It stops
// after an error, whose entry holds the line.
func entries(text string) iter.Seq2[entry, error] {
	return func(yield func(entry, error) bool) {
		var joined strings.Builder
		number, start, depth := 0, 0, 0
		for line := range strings.Lines(text) {
			if number++; depth == 0 {
				start = number
				joined.Reset()
			}
			var err error
			if depth, err = flatten(strings.TrimSuffix(line, "\n"), depth, &joined); err != nil {
				yield(entry{line: number}, err)
				return
			}
			if depth == 0 && strings.TrimSpace(joined.String()) != "" && !yield(entry{start, joined.String()}, nil) {
				return
			}
		}
		if depth > 0 {
			yield(entry{line: start}, errors.New("a parenthesis is never closed"))
		}
	}
}

// flatten appends a line to an entry, and returns how many parentheses are open after it.
func flatten(line string, depth int, into *strings.Builder) (int, error) {
	quoted := false
	for i := 0; i < len(line); i++ {
		c := line[i]
		switch {
		case c == '\\':
			if i++; i == len(line) {
				return 0, errors.New("the line ends with a backslash: use parentheses to go on to the next")
			}
			into.WriteByte(c)
			c = line[i]
		case c == '"':
			quoted = !quoted
		case quoted:
		case c == ';':
			i, c = len(line), ' '
		case c == '(':
			depth, c = depth+1, ' '
		case c == ')' && depth == 0:
			return 0, errors.New("a parenthesis closes that was never opened")
		case c == ')':
			depth, c = depth-1, ' '
		}
		into.WriteByte(c)
	}
	if quoted {
		return 0, errors.New("a quotation mark is never closed")
	}
	into.WriteByte(' ')
	return depth, nil
}
