// Package zonefile reads BIND zone files into the record sets that Private DNS can hold.
package zonefile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/miekg/dns"

	"terraform-provider-reconcile/internal/azure/privatedns"
)

const (
	// MaxSize is the largest file that is read.
	MaxSize = 16 << 20
	// maxRecords is more than a zone can hold, and bounds what $GENERATE can make of a short file.
	maxRecords = privatedns.MaxRecordSets * privatedns.MaxRecords
	// noTTL stands for a TTL that the file has not given.
	noTTL = math.MaxUint32
)

// RecordSet is the records of one name and type, in the forms that the resource takes.
type RecordSet struct {
	Name    string
	Type    privatedns.Type
	TTL     int64
	Records []string
}

var (
	newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	// Azure writes targets into its exports as it holds them: whole, but not always with the final dot.
	exportHeader = regexp.MustCompile(`(?i)^\s*;\s*Exported zone file from Azure`)
	// generatedTTL finds a TTL between the name and the type of a $GENERATE.
	generatedTTL = regexp.MustCompile(`(?i)^\s*\S+\s+\S+\s+\S+\s+(IN\s+)?\d`)
	ttlPattern   = regexp.MustCompile(`^(\d+[SMHDW]?)+$`)
	position     = regexp.MustCompile(`^dns: | at line: \d+:\d+$`)
)

// Parse returns the file's record sets by "<name>/<type>", without the SOA and the apex's NS records,
// which Azure provides. zone is a valid zone name. An error names the line at fault.
func Parse(text, zone string) (map[string]RecordSet, error) {
	if len(text) > MaxSize {
		return nil, fmt.Errorf("it is %d bytes long, and the limit is 16 MiB", len(text))
	}
	text = newlines.Replace(strings.TrimPrefix(text, "\ufeff"))
	if strings.TrimSpace(text) == "" {
		// As the result of a failed export, it would plan the destruction of every record set.
		return nil, errors.New("line 1: the file is empty; if it is meant to hold no records, put a comment in it")
	}
	r := reader{zone: zone, origin: zone + ".", ttl: noTTL, exported: exportHeader.MatchString(text), sets: map[string]RecordSet{}}
	for entry, err := range entries(text) {
		if err == nil {
			err = r.read(entry.text)
		}
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", entry.line, err)
		}
	}
	return r.sets, nil
}

type reader struct {
	zone     string
	exported bool

	origin, owner string
	// ttl is that of $TTL if fixedTTL is set, and otherwise the last that was given.
	ttl      uint32
	fixedTTL bool

	records int
	sets    map[string]RecordSet
}

func (r *reader) read(text string) error {
	fields := strings.Fields(text)
	switch directive := strings.ToUpper(fields[0]); {
	case directive == "$INCLUDE":
		return errors.New("$INCLUDE is never followed: paste the other file in, or parse it separately and merge the results")
	case directive == "$TTL" || directive == "$ORIGIN":
		return r.directive(directive, fields[1:])
	case directive == "$GENERATE":
		return r.each(strings.TrimSpace(text), func(rr dns.RR) error {
			if !generatedTTL.MatchString(text) {
				// The library gives these its own default, whatever $TTL says.
				rr.Header().Ttl = r.ttl
			}
			return r.add(rr, "")
		})
	case directive[0] == '$':
		return fmt.Errorf("%s is not a directive: use $TTL, $ORIGIN or $GENERATE", fields[0])
	default:
		return r.record(text, fields)
	}
}

func (r *reader) record(text string, fields []string) error {
	const indented = "a line that starts with a space has the name of the record before"
	if text[0] != ' ' && text[0] != '\t' {
		if err := checkHeader(fields[1:]); err != nil {
			return err
		}
	} else if r.owner == "" {
		return errors.New(indented + ", and there is none")
	} else if err := checkHeader(fields); err != nil {
		return fmt.Errorf("%w (%s)", err, indented)
	} else {
		text = r.owner + text
	}
	return r.each(text, func(rr dns.RR) error {
		r.owner = rr.Header().Name
		return r.add(rr, fields[len(fields)-1])
	})
}

// checkHeader checks what follows a record's name. The library would take an indented www for a TTL of no weeks.
func checkHeader(fields []string) error {
	for i, field := range fields {
		upper := strings.ToUpper(field)
		_, isClass := dns.StringToClass[upper]
		_, isType := dns.StringToType[upper]
		switch {
		case isClass || ttlPattern.MatchString(upper):
		case !isType:
			return fmt.Errorf("%q is not a TTL, a class or a record type", field)
		case i+1 == len(fields):
			return errNoValue
		case strings.HasPrefix(fields[i+1], "“"):
			return errors.New(`the value starts with a curly quotation mark: write "`)
		default:
			return nil
		}
	}
	return errors.New("the record is incomplete: it needs a name, a type and a value")
}

// directive has the library read the directive, and learns its effect from a record that follows.
func (r *reader) directive(name string, arguments []string) error {
	if len(arguments) != 1 {
		return fmt.Errorf("%s takes one value", name)
	}
	value := arguments[0]
	if name == "$TTL" && !ttlPattern.MatchString(strings.ToUpper(value)) {
		return fmt.Errorf("%q is not a TTL, such as 3600 or 1h", value)
	}
	if _, whole := privatedns.Relative(value, r.zone); whole && name == "$ORIGIN" {
		// Azure's portal leaves out the dot, and nobody means the zone's name twice.
		value += "."
	}
	return r.each(name+" "+value+"\n@ A 0.0.0.0", func(rr dns.RR) error {
		if name == "$ORIGIN" {
			r.origin = rr.Header().Name
		} else {
			r.ttl, r.fixedTTL = rr.Header().Ttl, true
		}
		return nil
	})
}

// each calls use on the records that text makes, of which there must be one at least.
func (r *reader) each(text string, use func(dns.RR) error) error {
	parser := dns.NewZoneParser(strings.NewReader(strings.TrimRight(text, " \t")+" \n"), r.origin, "")
	parser.SetDefaultTTL(r.ttl)
	before := r.records
	for rr, ok := parser.Next(); ok; rr, ok = parser.Next() {
		if r.records++; r.records > maxRecords {
			return fmt.Errorf("the file has more than %d records, which no zone can hold", maxRecords)
		}
		if err := use(rr); err != nil {
			return err
		}
	}
	if err := parser.Err(); err != nil {
		return fmt.Errorf("it cannot be read (%s)", position.ReplaceAllString(err.Error(), ""))
	}
	if r.records == before {
		return errors.New("it makes no record")
	}
	return nil
}

// add puts a record in its set. written is its last field as the file has it.
func (r *reader) add(rr dns.RR, written string) error {
	header := rr.Header()
	if soa, ok := rr.(*dns.SOA); ok && header.Ttl == noTTL {
		header.Ttl = soa.Minttl
	}
	if !r.fixedTTL {
		r.ttl = header.Ttl
	}
	domain := strings.ToLower(strings.TrimSuffix(header.Name, "."))
	name, within := privatedns.Relative(domain, r.zone)
	switch {
	case !within:
		return fmt.Errorf("%s is outside the zone %s", domain, r.zone)
	case header.Class != dns.ClassINET:
		return fmt.Errorf("the class is %s, and Private DNS has only IN", dns.Class(header.Class))
	case name == privatedns.Apex && (header.Rrtype == dns.TypeSOA || header.Rrtype == dns.TypeNS):
		return nil
	case header.Rrtype == dns.TypeSOA:
		return fmt.Errorf("the SOA is that of %s, and the origin given is %s", domain, r.zone)
	case header.Ttl == noTTL:
		header.Ttl = privatedns.DefaultTTL
	case header.Ttl > privatedns.MaxTTL:
		return fmt.Errorf("the TTL is over %d", privatedns.MaxTTL)
	}
	kind, err := privatedns.ParseType(dns.Type(header.Rrtype).String())
	if err != nil {
		return err
	}
	value, err := r.value(rr, written)
	if err = cmp.Or(err, privatedns.CheckRecordName(name), privatedns.CheckRelative(name, r.zone), kind.CheckName(name), kind.Check(value)); err != nil {
		return err
	}
	return r.merge(RecordSet{Name: name, Type: kind, TTL: int64(header.Ttl), Records: []string{value}})
}

func (r *reader) merge(set RecordSet) error {
	key := func(kind privatedns.Type) string { return set.Name + "/" + string(kind) }
	for _, other := range privatedns.Types {
		if _, taken := r.sets[key(other)]; taken && (other == privatedns.CNAME) != (set.Type == privatedns.CNAME) {
			return fmt.Errorf("%s has both %s and %s records, and a CNAME cannot share its name", set.Name, other, set.Type)
		}
	}
	if earlier, found := r.sets[key(set.Type)]; found {
		// A set has one TTL, and RFC 2181 takes the lowest.
		set.TTL, set.Records = min(set.TTL, earlier.TTL), slices.Concat(earlier.Records, set.Records)
	}
	set.Records = set.Type.Meanings(set.Records)
	r.sets[key(set.Type)] = set
	if len(r.sets) >= privatedns.MaxRecordSets {
		return fmt.Errorf("a zone holds at most %d record sets, with its SOA", privatedns.MaxRecordSets)
	}
	return set.Type.CheckSet(set.Records)
}
