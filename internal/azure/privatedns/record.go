package privatedns

import (
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// Type is a record type, in upper case.
type Type string

// The types of record set that can be managed.
const (
	A     Type = "A"
	AAAA  Type = "AAAA"
	CNAME Type = "CNAME"
	MX    Type = "MX"
	PTR   Type = "PTR"
	SRV   Type = "SRV"
	TXT   Type = "TXT"

	soaType Type = "SOA"
)

// Types lists them.
var Types = []Type{A, AAAA, CNAME, MX, PTR, SRV, TXT}

// Azure's limits on one record set.
const (
	MaxRecords   = 20
	MaxTextBytes = 4096
	MaxTTL       = 1<<31 - 1
)

// DefaultTTL is what Azure's portal and CLI give a record set.
const DefaultTTL = 3600

// ParseType reads a type in any letter case.
func ParseType(text string) (Type, error) {
	switch kind := Type(strings.ToUpper(text)); {
	case slices.Contains(Types, kind):
		return kind, nil
	case kind == soaType:
		return "", errors.New("the SOA comes with its zone: set it in the zone's soa block")
	default:
		return "", fmt.Errorf("%q is not a record type of Private DNS: use one of %v", text, Types)
	}
}

// record is one value: the numbers that come first in an MX or SRV, and the address, name or text.
type record struct {
	numbers []int32
	data    string
}

func (r record) String() string {
	var text strings.Builder
	for _, number := range r.numbers {
		fmt.Fprintf(&text, "%d ", number)
	}
	return text.String() + r.data
}

var forms = map[Type]string{
	A:     `an IPv4 address, such as "10.0.0.4"`,
	AAAA:  `an IPv6 address, such as "fd00::4"`,
	CNAME: `a domain name, such as "api.corp.internal"`,
	PTR:   `a domain name, such as "api.corp.internal"`,
	MX:    `a preference (0 to 65535) and a domain name, such as "10 mail.corp.internal"`,
	SRV:   `a priority, a weight and a port (each 0 to 65535) and a domain name, such as "1 5 443 api.corp.internal"`,
}

func (t Type) parse(text string) (record, error) {
	if t == TXT {
		return record{data: text}, nil
	}
	parsed, ok := t.parseFields(strings.Fields(text))
	if !ok {
		return record{}, fmt.Errorf("%q is not a value of type %s, which is %s", text, t, forms[t])
	}
	return parsed, nil
}

// Numbers is how many numbers come first in a value.
func (t Type) Numbers() int {
	switch t {
	case MX:
		return 1
	case SRV:
		return 3
	default:
		return 0
	}
}

// Rivals lists the types that cannot share a name with this one.
func (t Type) Rivals() []Type {
	if t == CNAME {
		return []Type{A, AAAA, MX, PTR, SRV, TXT}
	}
	return []Type{CNAME}
}

func (t Type) parseFields(fields []string) (record, bool) {
	count := t.Numbers()
	if len(fields) != count+1 {
		return record{}, false
	}
	parsed := record{data: fields[count]}
	for _, field := range fields[:count] {
		number, err := strconv.ParseUint(field, 10, 16)
		if err != nil {
			return record{}, false
		}
		parsed.numbers = append(parsed.numbers, int32(number))
	}
	if t == A || t == AAAA {
		address, err := netip.ParseAddr(parsed.data)
		return record{data: address.String()}, err == nil && address.Is4() == (t == A) && address.Zone() == ""
	}
	// The root says that there is no such service.
	return parsed, isDomain(strings.TrimSuffix(parsed.data, ".")) || parsed.data == "." && count > 0
}

// Check reports why text is not a value of the type.
func (t Type) Check(text string) error {
	_, err := t.parse(text)
	return err
}

// Meaning returns the one spelling that all of a value's spellings share. What it cannot read stands for itself.
func (t Type) Meaning(text string) string {
	parsed, err := t.parse(text)
	if err != nil || t == TXT {
		return text
	}
	if parsed.data != "." {
		parsed.data = strings.ToLower(strings.TrimSuffix(parsed.data, "."))
	}
	return parsed.String()
}

// Meanings returns what a set of values means, sorted and with nothing twice.
func (t Type) Meanings(texts []string) []string {
	meanings := make([]string, len(texts))
	for i, text := range texts {
		meanings[i] = t.Meaning(text)
	}
	slices.Sort(meanings)
	return slices.Compact(meanings)
}

// Same reports whether two sets of values mean the same.
func (t Type) Same(a, b []string) bool { return slices.Equal(t.Meanings(a), t.Meanings(b)) }

// CheckName reports why a record set of the type cannot have the name.
func (t Type) CheckName(name string) error {
	if t == CNAME && name == Apex {
		return errors.New("a CNAME cannot be at the apex, where the SOA is: use A or AAAA records there, or another name")
	}
	return nil
}

// CheckSet reports why Azure would refuse the values, each of which is valid, as one set.
func (t Type) CheckSet(texts []string) error {
	meanings := t.Meanings(texts)
	switch size := len(strings.Join(meanings, "")); {
	case t == CNAME && len(meanings) > 1:
		return fmt.Errorf("a CNAME has one target, and this has %d", len(meanings))
	case len(meanings) > MaxRecords:
		return fmt.Errorf("a record set holds at most %d records, and this has %d", MaxRecords, len(meanings))
	case t == TXT && size > MaxTextBytes:
		return fmt.Errorf("a TXT record set holds at most %d bytes of text, and this has %d", MaxTextBytes, size)
	}
	return nil
}
