package secgroup

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

const usualColumns = "name, direction, protocol, ports, remote and description"

type sheetHeader struct {
	line    int
	titles  []string
	columns []column
	// position counts from 1, and is 0 for a column that the sheet lacks.
	position [columnCount]int
	// isExport says that the titles are those of the openstack CLI.
	isExport bool
}

// openSheet returns the header, and a reader of the rows under it. The header is the first line that has the titles
// of a direction and a protocol and is no comment or, failing that, the line that has the most titles.
func openSheet(text string) (sheetHeader, *csvReader, error) {
	const furthestHeader = 100
	var best sheetHeader
	var rows *csvReader
	var strays []string
	for above := 0; text != "" && above < furthestHeader; above++ {
		line, rest, _ := strings.Cut(text, "\n")
		for _, separator := range ",;\t" {
			if first, _ := newCSVReader(line, separator, above).next(); looksLikeRule(first) && !commentMark.MatchString(line) {
				strays = append(strays, fmt.Sprintf("line %d: a rule comes before any header: the first row needs titles such as %s", first.line, usualColumns))
			}
			// A title may wrap, so a header can be longer than its line.
			records := newCSVReader(text, separator, above)
			record, _ := records.next()
			header := newSheetHeader(record)
			if record.line != above+1 || header.known() < 2 {
				continue
			}
			isComplete := header.has(directionColumn) && header.has(protocolColumn) && !commentMark.MatchString(line)
			if isComplete && len(strays) > 0 {
				return header, nil, joinSheetProblems(strays)
			}
			if isComplete {
				return header, records, nil
			}
			if header.known() > best.known() && len(strays) == 0 {
				best, rows = header, records
			}
		}
		text = rest
	}
	switch {
	case rows != nil:
		return best, rows, nil
	case len(strays) > 0:
		return best, nil, errors.New(strays[0])
	default:
		return best, nil, errors.New("no line is a header: expected titles such as " + usualColumns + ", between commas, semicolons or tabs")
	}
}

// looksLikeRule finds what sorting a sheet with its header leaves in the place of a title.
func looksLikeRule(record csvRecord) bool {
	var hasDirection, hasProtocol, hasAddress bool
	for _, cell := range record.cells {
		cell = strings.TrimSpace(cell)
		_, isProtocol := protocolSpellings[strings.ToLower(cell)]
		_, isAddress := parsePrefix(cell)
		hasDirection = hasDirection || directionOf(cell) != ""
		hasAddress = hasAddress || isAddress
		if cell != "" && isProtocol {
			hasProtocol = true
		}
	}
	if hasDirection {
		return record.filled() > 2
	}
	return hasProtocol && hasAddress
}

func newSheetHeader(record csvRecord) sheetHeader {
	h := sheetHeader{line: record.line}
	// Most lines that are tried are no header, and some are huge.
	if record.filled() < 2 {
		return h
	}
	for _, title := range record.cells {
		h.titles, h.columns = append(h.titles, oneLine(title)), append(h.columns, columnOf(title))
	}
	// Terraform's AWS rules call the direction their type.
	if at := h.find("type"); at >= 0 && !slices.Contains(h.columns, directionColumn) {
		h.columns[at] = directionColumn
	}
	for i, found := range slices.Backward(h.columns) {
		h.position[found] = i + 1
	}
	h.isExport = h.find("IP Protocol") >= 0 && h.find("IP Range") >= 0 && h.find("Port Range") >= 0
	return h
}

func (h *sheetHeader) find(title string) int {
	want := spelling(title)
	return slices.IndexFunc(h.titles, func(other string) bool { return spelling(other) == want })
}

func (h *sheetHeader) has(c column) bool { return h.position[c] > 0 }

func (h *sheetHeader) title(c column) string { return h.titles[h.position[c]-1] }

func (h *sheetHeader) known() int {
	count := 0
	for c := nameColumn; c < columnCount; c++ {
		if h.has(c) {
			count++
		}
	}
	return count
}

// isRepeatedBy finds the header of a second table, or of a second file that was appended.
func (h *sheetHeader) isRepeatedBy(cells []string) bool {
	return slices.EqualFunc(h.titles, cells, func(title, cell string) bool { return spelling(title) == spelling(cell) })
}

func (h *sheetHeader) problems() []string {
	var problems []string
	refuse := func(message string) { problems = append(problems, fmt.Sprintf("line %d: %s", h.line, message)) }
	for i, found := range h.columns {
		if found == unknownColumn {
			refuse(fmt.Sprintf(`the column %.60q is not known, and may change what a rule means. If it does not, title it "Note: %.60[1]s"`, h.titles[i]))
		} else if found >= nameColumn && h.position[found] != i+1 {
			refuse(fmt.Sprintf("the columns %.60q and %.60q hold the same thing: keep one", h.title(found), h.titles[i]))
		}
	}
	if !h.has(directionColumn) && h.isExport {
		refuse(`the column "Direction" is missing: export the rules again with --long`)
	} else if !h.has(directionColumn) {
		refuse(`the column "direction" is missing`)
	}
	if !h.has(protocolColumn) {
		refuse(`the column "protocol" is missing`)
	}
	if !slices.ContainsFunc([]column{remoteColumn, sourceColumn, destinationColumn, remoteGroupColumn, addressGroupColumn}, h.has) {
		refuse(`the column "remote" is missing`)
	}
	return problems
}
