package openstack

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// cloudEntry is one cloud, or one layer of it: a profile, clouds.yaml, secure.yaml or a region's values.
// gophercloud's reader is not used, since it panics on an entry without auth and knows few of openstacksdk's rules.
type cloudEntry struct {
	top, auth map[string]string
	// regions is the list of that name, and regionNames is region_name, which may be a list too.
	regions     []cloudRegion
	regionNames []string
}

type cloudRegion struct {
	name   string
	values yaml.Node
}

// decodeMapping reads a mapping whose keys may have dashes for underscores.
func decodeMapping(node yaml.Node) (map[string]yaml.Node, error) {
	var written map[string]yaml.Node
	if err := node.Decode(&written); err != nil {
		return nil, err
	}
	mapping := map[string]yaml.Node{}
	for key, value := range written {
		key = strings.ReplaceAll(key, "-", "_")
		if _, twice := mapping[key]; twice {
			return nil, fmt.Errorf("line %d: %s is set twice, with dashes and with underscores", value.Line, key)
		}
		mapping[key] = value
	}
	return mapping, nil
}

func decodeEntry(node yaml.Node) (cloudEntry, error) {
	entry := cloudEntry{top: map[string]string{}, auth: map[string]string{}}
	top, err := decodeMapping(node)
	if err != nil {
		return entry, err
	}
	for key, value := range top {
		switch {
		case key == "auth":
			err = entry.decodeAuth(value)
		case key == "regions":
			err = entry.decodeRegions(value)
		case key == "region_name":
			err = entry.decodeRegionNames(value)
		case value.ShortTag() == "!!map", value.ShortTag() == "!!seq":
			// Other services have such settings, and none that the provider reads is one.
			if slices.Contains(authKeys, key) || slices.Contains(cloudKeys, key) {
				err = fmt.Errorf("line %d: %s must be a single value", value.Line, key)
			}
		default:
			entry.top[key], err = decodeText(key, value)
		}
		if err != nil {
			return entry, err
		}
	}
	return entry, nil
}

// decodeText keeps a value as it is written, but for the yes and no that Python's YAML takes for booleans.
func decodeText(key string, node yaml.Node) (text string, err error) {
	var on bool
	if slices.Contains([]string{"verify", "insecure", "system_scope"}, key) && node.ShortTag() != "!!null" && node.Decode(&on) == nil {
		return strconv.FormatBool(on), nil
	}
	err = node.Decode(&text)
	return text, err
}

func (e *cloudEntry) decodeAuth(node yaml.Node) error {
	auth, err := decodeMapping(node)
	if err != nil {
		return err
	}
	for key, value := range auth {
		// Another sign-in method's keys may hold lists.
		if e.auth[key], err = decodeText(key, value); err != nil && slices.Contains(authKeys, key) {
			return err
		}
	}
	return nil
}

func (e *cloudEntry) decodeRegionNames(node yaml.Node) error {
	if node.ShortTag() == "!!seq" {
		return node.Decode(&e.regionNames)
	}
	var names string
	err := node.Decode(&names)
	e.regionNames = strings.FieldsFunc(names, func(c rune) bool { return c == ',' })
	return err
}

func (e *cloudEntry) decodeRegions(node yaml.Node) error {
	var items []yaml.Node
	if err := node.Decode(&items); err != nil {
		return err
	}
	for _, item := range items {
		var region cloudRegion
		if item.Decode(&region.name) != nil {
			fields, err := decodeMapping(item)
			if err != nil {
				return err
			}
			name := fields["name"]
			region.values = fields["values"]
			delete(fields, "values")
			if name.Decode(&region.name) != nil || region.name == "" || len(fields) != 1 {
				return fmt.Errorf("line %d: an item of regions must be a name, or have name and values and nothing else", item.Line)
			}
		}
		e.regions = append(e.regions, region)
	}
	return nil
}

// over lays the entry over another, key by key.
func (e cloudEntry) over(under cloudEntry) cloudEntry {
	merge := func(over, under map[string]string) map[string]string {
		merged := map[string]string{}
		maps.Copy(merged, under)
		maps.Copy(merged, over)
		return merged
	}
	e.top, e.auth = merge(e.top, under.top), merge(e.auth, under.auth)
	if len(e.regions) == 0 {
		e.regions = under.regions
	}
	if len(e.regionNames) == 0 {
		e.regionNames = under.regionNames
	}
	return e
}

// withProfile lays the entry over its profile, whose regions count only if the entry names none.
func (e cloudEntry) withProfile(profile cloudEntry) cloudEntry {
	if len(e.regions)+len(e.regionNames) > 0 {
		profile.regions, profile.regionNames = nil, nil
	}
	return e.over(profile)
}

// inRegion returns the entry as it is in the wanted region, or else in its first.
func (e cloudEntry) inRegion(wanted string) (cloudEntry, error) {
	var names []string
	for _, region := range e.regions {
		names = append(names, region.name)
	}
	listed, named := cmp.Or(names...), cmp.Or(e.regionNames...)
	if wanted == "" && listed != "" && named != "" && listed != named {
		// openstacksdk takes the one, and the OpenStack provider the other.
		return e, fmt.Errorf("region_name is %q, and the first of regions is %q: choose with region (OS_REGION_NAME)", named, listed)
	}
	wanted = cmp.Or(wanted, listed, named)
	if len(names) > 0 {
		i := slices.Index(names, wanted)
		if i < 0 {
			return e, fmt.Errorf("region (OS_REGION_NAME) is %q, and regions has only %q", wanted, names)
		}
		values, err := decodeEntry(e.regions[i].values)
		if err != nil {
			return e, err
		}
		e = values.over(e)
	}
	e.top["region_name"] = wanted
	return e, nil
}

// keys flattens the entry. name words one of its keys.
func (e cloudEntry) keys(name func(key string) string) (keys, error) {
	k := keys{values: maps.Clone(e.top), name: name}
	// Another sign-in method has keys of its own, and is refused by its name if it comes to be used.
	knownMethod := Settings{authType: k.first("auth_type", "auth_plugin")}.methodIsSupported()
	for _, key := range slices.Sorted(maps.Keys(e.auth)) {
		switch inside, beside := e.auth[key], e.top[key]; {
		case !slices.Contains(authKeys, key):
			if knownMethod {
				return k, fmt.Errorf("%s is not a key of auth: correct it, or move it out of auth", name(key))
			}
		case inside != "" && beside != "" && inside != beside:
			// openstacksdk 0.101 takes the one, and 4.4 the other.
			return k, fmt.Errorf("%s has one value in auth and another beside it: remove one", name(key))
		default:
			k.values[key] = cmp.Or(inside, beside)
		}
	}
	return k, nil
}
