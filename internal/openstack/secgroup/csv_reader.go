package secgroup

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"strings"
)

// encoding/csv takes about 100 bytes for each cell of a row, and has no limit of its own. These leave room for
// a spreadsheet's 16,384 columns, and for a cell that lists [MaxRules] remotes.
const (
	mostRowSeparators = 1 << 15
	mostRowBytes      = 1 << 20
)

var (
	errRowTooLong = errors.New("the row is too long to be a rule")
	errBadQuotes  = errors.New(`a quote is unclosed or out of place: put quotes around the whole cell, and write "" for a quote inside it`)
)

type csvRecord struct {
	line  int
	cells []string
}

// filled counts the cells that are not blank.
func (r csvRecord) filled() int {
	count := 0
	for _, cell := range r.cells {
		if strings.TrimSpace(cell) != "" {
			count++
		}
	}
	return count
}

// csvReader reads rows of a bounded size, and goes on after one that is malformed.
type csvReader struct {
	text   string
	source *rowLimiter
	table  *csv.Reader
	// line is where the row at offset starts.
	line, offset int
}

func newCSVReader(text string, separator rune, linesAbove int) *csvReader {
	source := &rowLimiter{text: strings.NewReader(text), separator: []byte(string(separator))}
	table := csv.NewReader(source)
	table.Comma, table.FieldsPerRecord, table.TrimLeadingSpace, table.ReuseRecord = separator, -1, separator != '\t', true
	return &csvReader{text: text, source: source, table: table, line: linesAbove + 1}
}

// next returns cells that are valid until the next call.
func (r *csvReader) next() (csvRecord, error) {
	if r.source.exceeded() {
		return csvRecord{}, io.EOF
	}
	r.source.bytes, r.source.separators = 0, 0
	cells, err := r.table.Read()

	end := int(r.table.InputOffset())
	consumed := r.text[r.offset:end]
	raw := strings.TrimLeft(consumed, "\n")
	record := csvRecord{line: r.line + len(consumed) - len(raw)}
	r.line, r.offset = r.line+strings.Count(consumed, "\n"), end

	malformed, isMalformed := errors.AsType[*csv.ParseError](err)
	switch {
	case r.source.exceeded():
		return record, errRowTooLong
	case !isMalformed:
		record.cells = cells
		return record, err
	case malformed.StartLine == malformed.Line && commentMark.MatchString(raw):
		// A comment need not be CSV, and a mark in front of a quoted cell never is.
		return record, nil
	default:
		return record, errBadQuotes
	}
}

// rowLimiter counts what has been read since its counts were cleared.
type rowLimiter struct {
	text              io.Reader
	separator         []byte
	bytes, separators int
}

func (l *rowLimiter) exceeded() bool {
	return l.bytes > mostRowBytes || l.separators > mostRowSeparators
}

func (l *rowLimiter) Read(into []byte) (int, error) {
	if l.exceeded() {
		return 0, errRowTooLong
	}
	n, err := l.text.Read(into)
	l.bytes += n
	l.separators += bytes.Count(into[:n], l.separator)
	return n, err
}
