package zonefile

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/miekg/dns"

	"terraform-provider-reconcile/internal/azure/privatedns"
)

var errNoValue = errors.New("the record has no value")

// value returns a record's data as the resource takes it.
func (r *reader) value(rr dns.RR, written string) (string, error) {
	switch rr := rr.(type) {
	case *dns.A:
		return address(rr.A.To4())
	case *dns.AAAA:
		return address(rr.AAAA)
	case *dns.CNAME:
		return r.target("", rr.Target, written)
	case *dns.PTR:
		return r.target("", rr.Ptr, written)
	case *dns.MX:
		return r.target(fmt.Sprintf("%d ", rr.Preference), rr.Mx, written)
	case *dns.SRV:
		return r.target(fmt.Sprintf("%d %d %d ", rr.Priority, rr.Weight, rr.Port), rr.Target, written)
	case *dns.TXT:
		return plainText(rr.Txt)
	default:
		return "", errNoValue
	}
}

func address(ip net.IP) (string, error) {
	parsed, ok := netip.AddrFromSlice(ip)
	if !ok {
		return "", errNoValue
	}
	return parsed.String(), nil
}

// target is given the name both with the origin added, if it lacked a final dot, and as it was written.
func (r *reader) target(numbers, name, written string) (string, error) {
	_, whole := privatedns.Relative(written, r.zone)
	switch {
	case name == "":
		return "", errNoValue
	case r.exported && written != "" && written != "@":
		return numbers + written, nil
	case whole:
		return "", fmt.Errorf("%s has no final dot, so it means %s: add the dot, or leave out the zone's name", written, name)
	default:
		return numbers + name, nil
	}
}

// plainText joins a record's strings and resolves their escapes, \DDD and \X.
func plainText(pieces []string) (string, error) {
	if len(pieces) == 0 {
		return "", errNoValue
	}
	var text []byte
	for _, piece := range pieces {
		for {
			before, after, escaped := strings.Cut(piece, `\`)
			if text = append(text, before...); !escaped || after == "" {
				break
			}
			if after[0] < '0' || after[0] > '9' {
				text, piece = append(text, after[0]), after[1:]
				continue
			}
			digits := after[:min(3, len(after))]
			code, err := strconv.ParseUint(digits, 10, 8)
			if err != nil || len(digits) < 3 {
				return "", fmt.Errorf(`\%s is not an escape: write three digits from \000 to \255, or \\ for a backslash`, digits)
			}
			text, piece = append(text, byte(code)), after[3:]
		}
	}
	if !utf8.Valid(text) {
		return "", errors.New("the text is not UTF-8, which is all that Terraform and Azure can hold")
	}
	return string(text), nil
}
