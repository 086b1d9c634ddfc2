package secgroup

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// MaxCSVSize is the longest text, in bytes, that [ParseCSV] reads.
const MaxCSVSize = 8 << 20

type column string

const (
	nameColumn        column = "name"
	directionColumn   column = "direction"
	ethertypeColumn   column = "ethertype"
	protocolColumn    column = "protocol"
	portsColumn       column = "ports"
	portMinColumn     column = "port_min"
	portMaxColumn     column = "port_max"
	remoteColumn      column = "remote"
	descriptionColumn column = "description"

	columnList = "name, direction, protocol, ports (or port_min and port_max), remote, and optionally ethertype and description"
)

var columnsByTitle = map[string]column{
	"name": nameColumn, "direction": directionColumn, "ethertype": ethertypeColumn, "protocol": protocolColumn,
	"ports": portsColumn, "port": portsColumn, "port_min": portMinColumn, "port_max": portMaxColumn,
	"port_range_min": portMinColumn, "port_range_max": portMaxColumn,
	"remote": remoteColumn, "remotes": remoteColumn, "remote_ip_prefix": remoteColumn, "description": descriptionColumn,
}

// columnOf returns nothing for a title that it does not know.
func columnOf(title string) column {
	return columnsByTitle[strings.Join(strings.Fields(strings.ReplaceAll(strings.ToLower(title), "-", " ")), "_")]
}

// ParseCSV reads a spreadsheet of rules into lines, by their names.
func ParseCSV(text string) (map[string]string, error) {
	if len(text) > MaxCSVSize {
		return nil, fmt.Errorf("the text has %d bytes, and the limit is %d", len(text), MaxCSVSize)
	}
	table, err := openTable(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(text, "\ufeff")))
	if err != nil {
		return nil, err
	}
	s := sheet{lines: map[string]string{}, definedAt: map[string]int{}}
	for {
		cells, err := table.Read()
		if errors.Is(err, io.EOF) {
			return s.lines, nil
		} else if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("line %d: %w", malformed.StartLine, malformed.Err)
		} else if err != nil {
			return nil, err
		}
		at, _ := table.FieldPos(0)
		if s.columns == nil {
			err = s.readHeader(cells)
		} else {
			err = s.readRow(cells, at)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", at, err)
		}
	}
}

// openTable returns a reader that starts at the header, which is the first line with two known titles.
func openTable(text string) (*csv.Reader, error) {
	const furthestHeader = 100
	open := func(text string, separator rune) *csv.Reader {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, -1, separator != '\t'
		return reader
	}
	for above := 0; text != "" && above < furthestHeader; above++ {
		line, rest, _ := strings.Cut(text, "\n")
		for _, separator := range ",;\t" {
			titles, _ := open(line, separator).Read()
			// A sheet that was sorted with its header has rules where a title would be.
			if len(titles) > 3 && slices.ContainsFunc(titles, isDirection) {
				return nil, fmt.Errorf("line %d: a rule comes before any header: expected the columns %s", above+1, columnList)
			}
			if len(slices.DeleteFunc(titles, func(title string) bool { return columnOf(title) == "" })) >= 2 {
				// Blank lines in place of the title keep the line numbers.
				return open(strings.Repeat("\n", above)+text, separator), nil
			}
		}
		text = rest
	}
	return nil, errors.New("no line is a header: expected the columns " + columnList + ", between commas, semicolons or tabs")
}

func isDirection(cell string) bool {
	return slices.Contains([]string{ingress, egress}, strings.ToLower(oneLine(cell)))
}

type sheet struct {
	// columns has nothing where the header's cell is blank.
	columns   []column
	lines     map[string]string
	definedAt map[string]int
	rules     int
}

func (s *sheet) readHeader(titles []string) error {
	for _, title := range titles {
		found := columnOf(title)
		if found == "" && strings.TrimSpace(title) != "" {
			return fmt.Errorf("%.60q is not a column: expected %s", title, columnList)
		}
		if found != "" && slices.Contains(s.columns, found) {
			return fmt.Errorf("the column %s is there twice", found)
		}
		s.columns = append(s.columns, found)
	}
	for _, required := range []column{nameColumn, directionColumn, protocolColumn, remoteColumn} {
		if !slices.Contains(s.columns, required) {
			return fmt.Errorf("the column %s is missing: expected %s", required, columnList)
		}
	}
	return nil
}

func (s *sheet) readRow(cells []string, at int) error {
	r := row{}
	for i, cell := range cells {
		if cell = oneLine(cell); cell == "" {
			continue
		}
		if i >= len(s.columns) || s.columns[i] == "" {
			return fmt.Errorf("%.60q is in column %d, which has no title: a cell that holds a list needs quotes around it", cell, i+1)
		}
		r[s.columns[i]] = cell
	}
	if len(r) == 0 {
		return nil
	}
	text, err := r.line()
	if err != nil {
		return err
	}
	name := r[nameColumn]
	line, err := ParseLine(text)
	if err != nil {
		return fmt.Errorf("rule %q: %w", name, err)
	}
	if first, repeated := s.definedAt[name]; repeated {
		return fmt.Errorf("the name %q is on line %d too", name, first)
	}
	if s.rules += line.Size(); s.rules > MaxRules {
		return fmt.Errorf("the rows up to here stand for %d rules, and a set takes up to %d", s.rules, MaxRules)
	}
	s.lines[name], s.definedAt[name] = text, at
	return nil
}

// row holds the cells that are not blank.
type row map[column]string

// line joins the cells, once it is sure that none can be read as a part of another.
func (r row) line() (string, error) {
	for _, required := range []column{nameColumn, directionColumn, protocolColumn} {
		if r[required] == "" {
			return "", fmt.Errorf("the %s is blank", required)
		}
	}
	if r[remoteColumn] == "" {
		return "", errors.New("the remote is blank: for every address, write 0.0.0.0/0 or ::/0")
	}
	for _, word := range []column{directionColumn, ethertypeColumn, protocolColumn, portMinColumn, portMaxColumn} {
		if strings.ContainsAny(r[word], " ,#") {
			return "", fmt.Errorf("the %s is %.60q: expected one word or number", word, r[word])
		}
	}
	if ethertype := r[ethertypeColumn]; ethertype != "" && !strings.EqualFold(ethertype, ipv4) && !strings.EqualFold(ethertype, ipv6) {
		return "", fmt.Errorf("the ethertype is %.60q: expected %s or %s", ethertype, ipv4, ipv6)
	}
	if strings.Contains(r[portsColumn]+r[remoteColumn], "#") {
		return "", errors.New("the ports or the remote hold a #: put remarks in the description column")
	}
	ports, err := r.ports()
	if err != nil {
		return "", err
	}
	isEgress := strings.EqualFold(r[directionColumn], egress)
	text := oneLine(strings.Join([]string{r[directionColumn], r[ethertypeColumn], r[protocolColumn], ports, preposition(isEgress), r[remoteColumn]}, " "))
	return Described(strings.NewReplacer(" , ", comma, ", ", comma, " ,", comma).Replace(strings.ToLower(text)), r[descriptionColumn]), nil
}

var thousands = regexp.MustCompile(`^\d{1,2},\d{3}$`)

func (r row) ports() (string, error) {
	list, low, high := r[portsColumn], r[portMinColumn], r[portMaxColumn]
	kind, _ := parseProtocol(r[protocolColumn])
	joined := strings.ReplaceAll(list, comma, "")
	_, isPort := numberWithin(joined, firstPort, lastPort)
	switch {
	case list != "" && low+high != "":
		return "", errors.New("it has both ports and port_min or port_max: keep one")
	case isPort && thousands.MatchString(list) && kind.hasPorts():
		return "", fmt.Errorf("the ports %q may be one number, as a spreadsheet prints it: write %s, or put a space after the comma", list, joined)
	case low == "" && high != "":
		return "", errors.New("it has port_max and no port_min")
	case high == "":
		return list + low, nil
	case kind.isICMP():
		return low + "/" + high, nil
	case low == high:
		return low, nil
	default:
		return low + "-" + high, nil
	}
}
