package secgroup

import (
	"fmt"
	"slices"
	"strings"
)

// sheetRow collects its problems, each in the words of the sheet.
type sheetRow struct {
	csvRecord
	header   *sheetHeader
	problems []string
}

type sheetRule struct {
	key, text string
	size      int
}

// raw keeps a cell's line breaks, which can part the items of a list.
func (r *sheetRow) raw(c column) string {
	if at := r.header.position[c]; at > 0 && at <= len(r.cells) {
		return r.cells[at-1]
	}
	return ""
}

func (r *sheetRow) cell(c column) string { return oneLine(r.raw(c)) }

// value is a cell in lower case, and blank for what people write in place of nothing.
func (r *sheetRow) value(c column) string {
	text := strings.ToLower(r.cell(c))
	isPythonsNull := text == "none" && r.header.isExport
	if isPythonsNull || isAmong(text, "-", "--", "–", "—", "n/a") {
		return ""
	}
	return text
}

func (r *sheetRow) columnAt(i int) column {
	if i < len(r.header.columns) {
		return r.header.columns[i]
	}
	return untitledColumn
}

func (r *sheetRow) refuseRow(format string, args ...any) {
	r.problems = append(r.problems, fmt.Sprintf("line %d: ", r.line)+fmt.Sprintf(format, args...))
}

// refuse takes the rest of a sentence whose subject is the cell.
func (r *sheetRow) refuse(c column, format string, args ...any) {
	r.refuseAt(r.header.position[c]-1, fmt.Sprintf(format, args...))
}

func (r *sheetRow) refuseAt(i int, complaint string) {
	title, cell := fmt.Sprint(i+1), "a blank cell"
	if r.columnAt(i) != untitledColumn {
		title = fmt.Sprintf("%.60q", r.header.titles[i])
	}
	if i < len(r.cells) && oneLine(r.cells[i]) != "" {
		cell = fmt.Sprintf("%.60q", oneLine(r.cells[i]))
	}
	r.problems = append(r.problems, fmt.Sprintf("line %d, column %s: %s %s", r.line, title, cell, complaint))
}

// rules returns a rule for each of the row's protocols, or none if the row has problems.
func (r *sheetRow) rules() []sheetRule {
	name := r.cell(nameColumn)
	if name == "" && r.header.has(nameColumn) {
		r.refuse(nameColumn, "is no name: give every row one, or remove the column")
	}
	if err := CheckText(r.cell(descriptionColumn)); err != nil {
		r.refuse(descriptionColumn, "is too long: %v", err)
	}
	direction := directionOf(r.cell(directionColumn))
	if direction == "" {
		r.refuse(directionColumn, "is not a direction: write ingress or egress")
	}
	protocols, ports := r.traffic()
	if direction == "" {
		return nil
	}
	ethertype, remotes := r.remotes(direction == egress, protocols)
	if len(r.problems) > 0 {
		return nil
	}
	var rules []sheetRule
	for _, protocol := range protocols {
		text := oneLine(strings.Join([]string{direction, ethertype, protocol, ports, preposition(direction == egress), remotes}, " "))
		line, err := ParseLine(text)
		if err != nil {
			r.refuseRow("the row means %.200q, which is refused: %v", text, err)
			return nil
		}
		rule := sheetRule{key: name, text: text, size: line.Size()}
		if name == "" {
			rule.key = text
		} else if len(protocols) > 1 {
			rule.key += "/" + protocol
		}
		rules = append(rules, rule)
	}
	return rules
}

// cellsAreInPlace finds a list that lacks its quotes, which moves every cell after it.
func (r *sheetRow) cellsAreInPlace() bool {
	const advice = "a cell that holds a list needs quotes around it"
	for i, cell := range r.cells {
		if cell = strings.TrimSpace(cell); cell == "" {
			continue
		}
		if r.columnAt(i) == untitledColumn {
			r.refuseAt(i, "is under no title: "+advice)
			return false
		}
		_, isAddress := parsePrefix(cell)
		followsRemote := i > 0 && isAmong(r.columnAt(i-1), remoteColumn, sourceColumn, destinationColumn)
		hasMoved := r.columnAt(i) == descriptionColumn && len(r.cells) > len(r.header.columns)
		isPassedOver := hasMoved || r.columnAt(i) == remarkColumn
		if isAddress && followsRemote && isPassedOver {
			r.refuseAt(i, "looks like a part of the cell before it: "+advice)
			return false
		}
	}
	return true
}

func directionOf(cell string) string {
	switch strings.ToLower(cell) {
	case ingress, "inbound", "incoming", "in":
		return ingress
	case egress, "outbound", "outgoing", "out":
		return egress
	default:
		return ""
	}
}

// listItems parts a cell at commas, semicolons and line breaks.
func listItems(cell string) []string {
	var items []string
	for item := range strings.FieldsFuncSeq(strings.ToLower(cell), func(r rune) bool { return strings.ContainsRune(",;\n", r) }) {
		if item = oneLine(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

func isAmong[T comparable](value T, others ...T) bool { return slices.Contains(others, value) }

func meansEvery(value string) bool { return isAmong(value, everything, "any", "*") }
