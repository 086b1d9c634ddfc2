package privatedns

import (
	"context"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/azure"
	"terraform-provider-reconcile/internal/engine"
)

// externalDNS starts the name of each owner that is an instance of external-dns.
const externalDNS = "external-dns:"

// registry holds, by key, the owners of the record sets that external-dns's TXT registry claims.
type registry map[string]string

// registryOwner returns the owner that a TXT record set of the registry names.
func registryOwner(set RecordSet) (string, bool) {
	if set.ID.Type != TXT {
		return "", false
	}
	for _, text := range set.Records {
		if !strings.Contains(text, "heritage=external-dns") {
			continue
		}
		for label := range strings.SplitSeq(strings.Trim(text, `"`), ",") {
			if id, ok := strings.CutPrefix(label, "external-dns/owner="); ok {
				return externalDNS + id, true
			}
		}
	}
	return "", false
}

func readRegistry(sets []*engine.Object[RecordSet]) registry {
	claims, present := registry{}, make(map[string]bool, len(sets))
	for _, set := range sets {
		present[set.Live.ID.Key()] = true
	}
	for _, set := range sets {
		owner, ok := registryOwner(set.Live)
		if !ok {
			continue
		}
		claims[set.Live.ID.Key()] = owner
		for _, key := range subjects(strings.ToLower(set.Live.ID.Name), present) {
			claims[key] = owner
		}
	}
	return claims
}

// subjects returns the record sets that a registry entry is about. It is named "a-api" for api's A set, or "api"
// in the old format. Its prefix, suffix and stand-in for "*" are settings that the zone does not show, so the
// plainest reading that names an existing set is taken.
func subjects(name string, present map[string]bool) []string {
	var plain, old, affixed []string
	for _, kind := range Types {
		key, word := func(name string) string { return RecordSetID{Name: name, Type: kind}.Key() }, strings.ToLower(string(kind))
		if rest, ok := strings.CutPrefix(name, word+"-"); ok {
			plain = append(plain, key(rest))
		}
		if kind != TXT && kind != AAAA {
			old = append(old, key(name))
		}
		for _, subject := range withoutAffixes(name, word) {
			affixed = append(affixed, key(subject))
		}
	}
	// The longest name leaves the least to be explained as an affix, and "aaaa" must come before its last "a".
	slices.SortStableFunc(affixed, func(a, b string) int { return len(b) - len(a) })
	absent := func(key string) bool { return !present[key] || key == RecordSetID{Name: name, Type: TXT}.Key() }
	for _, keys := range [][]string{plain, old} {
		if keys = slices.DeleteFunc(keys, absent); len(keys) > 0 {
			return keys
		}
	}
	affixed = slices.DeleteFunc(affixed, absent)
	return affixed[:min(1, len(affixed))]
}

// withoutAffixes lists the names that an entry could stand for, with a type's word somewhere in it.
func withoutAffixes(name, word string) []string {
	var names []string
	for at := range len(name) {
		rest, ok := strings.CutPrefix(name[at:], word)
		if !ok || rest != "" && !strings.ContainsRune("-._", rune(rest[0])) {
			continue
		}
		separated := at == 0 || strings.ContainsRune("-._", rune(name[at-1]))
		if rest == "" && separated {
			names = append(names, Apex)
		}
		if at > 0 && separated {
			// The type is in the suffix.
			names = append(names, name[:at-1]+rest)
		}
		if rest == "" {
			continue
		}
		label, parent := rest[1:], ""
		if dot := strings.IndexByte(label, '.'); dot >= 0 {
			label, parent = label[:dot], label[dot:]
		}
		names = append(names, label+parent, "*"+parent)
		for end := range len(label) {
			if at == 0 && strings.ContainsRune("-_", rune(label[end])) {
				names = append(names, label[:end]+parent)
			}
		}
	}
	return names
}

// claimed returns a record set with the registry's owner among its marks. A marker outranks the registry,
// whose entry stays behind after a takeover.
func (r registry) claimed(set *engine.Object[RecordSet]) *engine.Object[RecordSet] {
	owner := r[set.Live.ID.Key()]
	if owner == "" || len(set.Marks()) > 0 {
		return set
	}
	copied := *set
	copied.Tools = []string{owner}
	return &copied
}

// withRegistry returns a whole zone's record sets with the registry's claims on them.
func withRegistry(sets []*engine.Object[RecordSet]) []*engine.Object[RecordSet] {
	claims, claimed := readRegistry(sets), make([]*engine.Object[RecordSet], len(sets))
	for i, set := range sets {
		claimed[i] = claims.claimed(set)
	}
	return claimed
}

// registry reads a zone's registry once in a run. Only a zone that has one is listed whole for it.
func (s *Service) registry(ctx context.Context, id ZoneID) (registry, error) {
	view := s.view(id)
	if err := view.readingRegistry.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer view.readingRegistry.Release(1)
	if view.registry != nil {
		return view.registry, nil
	}
	sets, whole := view.records.cached()
	var err error
	if !whole {
		texts := cursor[RecordSet]{fetch: s.recordSetPages(id, TXT)}
		if err = texts.finish(ctx); err == nil && len(readRegistry(texts.objects)) > 0 {
			_, err = view.records.all(ctx)
			sets, _ = view.records.cached()
		}
	}
	// A role can cover single record sets and not their list.
	if err != nil && !azure.Forbidden(err) && !azure.NotFound(err) {
		return nil, err
	}
	view.registryHidden.Store(azure.Forbidden(err))
	view.registry = readRegistry(sets)
	return view.registry, nil
}
