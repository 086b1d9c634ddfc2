package azuresim

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// PlantZone makes a zone at once, with its resource group if need be, and returns its ID. A zone that
// exists is left as it is.
func (s *Server) PlantZone(subscription, group, name string, tags map[string]string) string {
	s.lock()
	defer s.mu.Unlock()
	g := s.addGroup(subscription, group)
	if g.zone(name) == nil {
		newZone(g, name, maps.Clone(tags)).state = succeeded
	}
	return g.zone(name).id
}

// PlantRecordSets writes record sets without requests, under the same rules as a PUT. It is the only
// way to make an auto-registered one. It stops at the first that Azure would refuse.
func (s *Server) PlantRecordSets(zoneID string, sets ...RecordSet) error {
	s.lock()
	defer s.mu.Unlock()
	z := s.zoneByID(zoneID)
	if z == nil {
		return fmt.Errorf("planting record sets: there is no zone %s", zoneID)
	}
	for _, set := range sets {
		if err := z.plant(set); err != nil {
			return fmt.Errorf("planting %s record set %q: %w", set.Type, set.Name, err)
		}
	}
	return nil
}

func (z *zone) plant(from RecordSet) error {
	set := &recordSet{name: strings.ToLower(from.Name), kind: strings.ToUpper(from.Type)}
	set.TTL, set.Metadata, set.IsAutoRegistered = &from.TTL, from.Metadata, from.AutoRegistered
	if !slices.Contains(recordTypes, set.kind) {
		return fmt.Errorf("the type must be one of %v", recordTypes)
	}
	for _, text := range from.Records {
		if err := set.add(set.kind, text); err != nil {
			return fmt.Errorf("record %q: %w", text, err)
		}
	}
	if refusal := cmp.Or(set.normalize(), z.roomForRecordSet(set)); refusal != nil {
		body, _ := json.Marshal(refusal.body) // an error body always marshals
		return fmt.Errorf("a PUT would get %d %s", refusal.status, body)
	}
	z.store(set)
	return nil
}

// add is the inverse of a record's String.
func (rs *records) add(kind, text string) (err error) {
	switch kind {
	case "A":
		rs.A = append(rs.A, aRecord{text})
	case "AAAA":
		rs.AAAA = append(rs.AAAA, aaaaRecord{text})
	case "CNAME":
		if rs.CNAME != nil {
			return errors.New("a CNAME has one target")
		}
		rs.CNAME = &cnameRecord{text}
	case "MX":
		var r mxRecord
		_, err = fmt.Sscan(text, &r.Preference, &r.Exchange)
		rs.MX = append(rs.MX, r)
	case "PTR":
		rs.PTR = append(rs.PTR, ptrRecord{text})
	case "SOA":
		var r soaRecord
		_, err = fmt.Sscan(text, &r.Host, &r.Email, &r.Serial, &r.Refresh, &r.Retry, &r.Expire, &r.MinimumTTL)
		rs.SOA = &r
	case "SRV":
		var r srvRecord
		_, err = fmt.Sscan(text, &r.Priority, &r.Weight, &r.Port, &r.Target)
		rs.SRV = append(rs.SRV, r)
	case "TXT":
		rs.TXT = append(rs.TXT, splitTXT(text))
	}
	return err
}

func splitTXT(text string) txtRecord {
	var r txtRecord
	start := 0
	for i, c := range text {
		if i+utf8.RuneLen(c)-start > maxTXTString {
			r.Value, start = append(r.Value, text[start:i]), i
		}
	}
	r.Value = append(r.Value, text[start:])
	return r
}
