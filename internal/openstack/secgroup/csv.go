package secgroup

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// MaxCSVSize is the longest text, in bytes, that [ParseCSV] reads.
const MaxCSVSize = 8 << 20

const mostSheetProblems = 20

// ParseCSV reads a spreadsheet of rules into lines, by their names. A sheet with no names has each rule as its own key.
// The error lists every problem, up to as many as can be read.
func ParseCSV(text string) (map[string]string, error) {
	if len(text) > MaxCSVSize {
		return nil, fmt.Errorf("the text has %d bytes, and the limit is %d", len(text), MaxCSVSize)
	}
	header, records, err := openSheet(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff")))
	if err != nil {
		return nil, err
	}
	s := sheet{header: header, lines: map[string]string{}, definedAt: map[string]int{}}
	if s.problems = header.problems(); len(s.problems) == 0 {
		s.readRows(records)
	}
	switch {
	case len(s.problems) > 0:
		return nil, joinSheetProblems(s.problems)
	case len(s.lines) == 0:
		return nil, fmt.Errorf("line %d: no rule is in force under this header, so every rule would be deleted. If that is meant, write allow = {}", header.line)
	default:
		return s.lines, nil
	}
}

func joinSheetProblems(problems []string) error {
	if len(problems) == 1 {
		return errors.New(problems[0])
	}
	if len(problems) > mostSheetProblems {
		problems = append(problems[:mostSheetProblems], "and more")
	}
	return errors.New("the sheet has several problems:\n  - " + strings.Join(problems, "\n  - "))
}

type sheet struct {
	header    sheetHeader
	lines     map[string]string
	definedAt map[string]int
	rules     int
	// group is the first group that a row says it belongs to.
	group    string
	problems []string
}

func (s *sheet) readRows(records *csvReader) {
	for len(s.problems) <= mostSheetProblems && s.rules <= MaxRules {
		record, err := records.next()
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			s.problems = append(s.problems, fmt.Sprintf("line %d: %v", record.line, err))
			continue
		}
		if record.filled() == 0 || s.header.isRepeatedBy(record.cells) {
			continue
		}
		row := sheetRow{csvRecord: record, header: &s.header}
		if row.isInForce() {
			s.add(&row)
		}
		s.problems = append(s.problems, row.problems...)
	}
}

func (s *sheet) add(row *sheetRow) {
	if group := row.cell(ownGroupColumn); s.group == "" {
		s.group = group
	} else if group != "" && group != s.group {
		row.refuse(ownGroupColumn, "is another group than %.60q above: give each group its own sheet", s.group)
	}
	for _, rule := range row.rules() {
		text := Described(rule.text, row.cell(descriptionColumn))
		first, repeated := s.definedAt[rule.key]
		switch {
		case !repeated:
			s.lines[rule.key], s.definedAt[rule.key] = text, row.line
			s.rules += rule.size
		case s.header.has(nameColumn):
			row.refuse(nameColumn, "is on line %d too", first)
		case s.lines[rule.key] != text:
			row.refuse(descriptionColumn, "describes the rule that line %d describes otherwise: keep one row", first)
		}
	}
	if s.rules > MaxRules {
		row.refuseRow("the rows up to here stand for %d rules, and a set takes up to %d", s.rules, MaxRules)
	}
}
