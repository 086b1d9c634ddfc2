package privatedns

import (
	"strings"
	"unicode/utf8"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/to"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/privatedns/armprivatedns/v2"
)

// maxStringBytes is the longest string that a TXT record can hold. Longer text takes several.
const maxStringBytes = 255

// encode returns properties that hold the values and nothing else. Of two spellings of one value, it
// takes the first.
func (t Type) encode(texts []string) (armprivatedns.RecordSetProperties, error) {
	var p armprivatedns.RecordSetProperties
	seen := map[string]bool{}
	for _, text := range texts {
		r, err := t.parse(text)
		if err != nil {
			return p, err
		}
		if seen[t.Meaning(text)] {
			continue
		}
		seen[t.Meaning(text)] = true
		switch t {
		case A:
			p.ARecords = append(p.ARecords, &armprivatedns.ARecord{IPv4Address: &r.data})
		case AAAA:
			p.AaaaRecords = append(p.AaaaRecords, &armprivatedns.AaaaRecord{IPv6Address: &r.data})
		case CNAME:
			p.CnameRecord = &armprivatedns.CnameRecord{Cname: &r.data}
		case MX:
			p.MxRecords = append(p.MxRecords, &armprivatedns.MxRecord{Preference: &r.numbers[0], Exchange: &r.data})
		case PTR:
			p.PtrRecords = append(p.PtrRecords, &armprivatedns.PtrRecord{Ptrdname: &r.data})
		case SRV:
			p.SrvRecords = append(p.SrvRecords,
				&armprivatedns.SrvRecord{Priority: &r.numbers[0], Weight: &r.numbers[1], Port: &r.numbers[2], Target: &r.data})
		case TXT:
			p.TxtRecords = append(p.TxtRecords, &armprivatedns.TxtRecord{Value: to.SliceOfPtrs(SplitText(r.data)...)})
		}
	}
	return p, nil
}

// decode returns the values as Azure spells them.
func decode(p armprivatedns.RecordSetProperties) []string {
	texts := []string{}
	add := func(data *string, numbers ...int32) { texts = append(texts, record{numbers, deref(data)}.String()) }
	for _, r := range p.ARecords {
		add(deref(r).IPv4Address)
	}
	for _, r := range p.AaaaRecords {
		add(deref(r).IPv6Address)
	}
	if target := deref(p.CnameRecord).Cname; deref(target) != "" {
		add(target)
	}
	for _, r := range p.MxRecords {
		add(deref(r).Exchange, deref(deref(r).Preference))
	}
	for _, r := range p.PtrRecords {
		add(deref(r).Ptrdname)
	}
	for _, r := range p.SrvRecords {
		srv := deref(r)
		add(srv.Target, deref(srv.Priority), deref(srv.Weight), deref(srv.Port))
	}
	for _, r := range p.TxtRecords {
		var text strings.Builder
		for _, piece := range deref(r).Value {
			text.WriteString(deref(piece))
		}
		texts = append(texts, text.String())
	}
	return texts
}

// SplitText cuts a text into a TXT record's strings, between characters, since JSON cannot carry half of one.
func SplitText(text string) []string {
	var pieces []string
	for len(text) > maxStringBytes {
		cut := maxStringBytes
		for cut > maxStringBytes-utf8.UTFMax && !utf8.RuneStart(text[cut]) {
			cut--
		}
		pieces, text = append(pieces, text[:cut]), text[cut:]
	}
	return append(pieces, text)
}
