package openstack

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

// cloudsFile is clouds.yaml, secure.yaml or clouds-public.yaml.
type cloudsFile struct {
	path     string
	Clouds   map[string]yaml.Node `yaml:"clouds"`
	Profiles map[string]yaml.Node `yaml:"public-clouds"`
}

// fromCloudsFile reads a cloud as openstacksdk does: its profile, and over that in turn its entry in clouds.yaml,
// in secure.yaml, and its region's values. region and endpointType, if set, are in place of the entry's own.
func fromCloudsFile(name, region, endpointType string) (Settings, error) {
	entry, path, folders, err := readEntry(name)
	if err != nil {
		return Settings{}, err
	}
	var unknownProfile string
	if profileName := cmp.Or(entry.top["profile"], entry.top["cloud"]); profileName != "" {
		public, err := readCloudsFile("clouds-public", "", folders)
		if err != nil {
			return Settings{}, err
		}
		node, found := public.Profiles[profileName]
		profile, err := decodeEntry(node)
		if err != nil {
			return Settings{}, public.explain(err)
		}
		if entry = entry.withProfile(profile); !found {
			unknownProfile = profileName
		}
	}
	if entry, err = entry.inRegion(region); err != nil {
		return Settings{}, fmt.Errorf("cloud %q in %s: %s", name, path, withoutValues(err))
	}
	entry.top["endpoint_type"] = cmp.Or(endpointType, entry.top["endpoint_type"])
	keys, err := entry.keys(func(key string) string { return fmt.Sprintf("%s of cloud %q in %s", key, name, path) })
	if err != nil {
		return Settings{}, err
	}
	settings, err := keys.settings()
	settings.unknownProfile = unknownProfile
	return settings, err
}

// readEntry returns a cloud's entry with secure.yaml laid over it, the file that it is in, and where its profile may be.
func readEntry(name string) (entry cloudEntry, path string, folders []string, err error) {
	chosen := os.Getenv("OS_CLIENT_CONFIG_FILE")
	if folders = configFolders(); chosen != "" {
		folders = append([]string{filepath.Dir(chosen)}, folders...)
	}
	clouds, cloudsErr := readCloudsFile("clouds", chosen, folders)
	secure, secureErr := readCloudsFile("secure", os.Getenv("OS_CLIENT_SECURE_FILE"), folders)
	if err := cmp.Or(cloudsErr, secureErr); err != nil {
		return entry, "", nil, err
	}
	var names []string
	for _, file := range []cloudsFile{clouds, secure} {
		names = slices.AppendSeq(names, maps.Keys(file.Clouds))
		if node, found := file.Clouds[name]; found {
			layer, err := decodeEntry(node)
			if err != nil {
				return entry, "", nil, file.explain(err)
			}
			entry, path = layer.over(entry), cmp.Or(path, file.path)
		}
	}
	slices.Sort(names)
	switch file := cmp.Or(clouds.path, secure.path); {
	case file == "":
		err = fmt.Errorf("cloud (OS_CLOUD) is %q, and there is no clouds.yaml in %s; OS_CLIENT_CONFIG_FILE can name one",
			name, strings.Join(folders, ", "))
	case path == "":
		err = fmt.Errorf("cloud (OS_CLOUD) is %q, and the clouds in %s are %q", name, file, slices.Compact(names))
	}
	return entry, path, folders, err
}

func configFolders() []string {
	folders := []string{"."}
	add := func(parent string, within ...string) {
		if folder := filepath.Join(parent, filepath.Join(within...), "openstack"); parent != "" && !slices.Contains(folders, folder) {
			folders = append(folders, folder)
		}
	}
	// Where either is not known, it is empty.
	platform, _ := os.UserConfigDir()
	home, _ := os.UserHomeDir()
	add(os.Getenv("XDG_CONFIG_HOME"))
	add(os.Getenv("LOCALAPPDATA"), "OpenStack")
	add(platform)
	add(home, ".config")
	site, _, _ := strings.Cut(os.Getenv("XDG_CONFIG_DIRS"), ":")
	add(site)
	add("/etc/xdg")
	add("/etc")
	return folders
}

// readCloudsFile reads the chosen file, or else the first that a folder has. Its path is empty if none does.
func readCloudsFile(stem, chosen string, folders []string) (cloudsFile, error) {
	paths := []string{chosen}
	if chosen == "" {
		paths = nil
		for _, folder := range folders {
			for _, suffix := range []string{".yaml", ".yml", ".json"} {
				paths = append(paths, filepath.Join(folder, stem+suffix))
			}
		}
	}
	for _, path := range paths {
		data, err := readFile(path)
		if errors.Is(err, fs.ErrNotExist) && chosen == "" {
			continue
		} else if err != nil {
			return cloudsFile{}, fmt.Errorf("cannot read %s.yaml: %w", stem, err)
		}
		if filepath.Ext(path) == ".json" {
			data = jsonString.ReplaceAllFunc(data, requote)
		}
		file := cloudsFile{path: path}
		err = yaml.Unmarshal(data, &file)
		return file, file.explain(err)
	}
	return cloudsFile{}, nil
}

var jsonString = regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"`)

// requote lets the YAML parser, which gives line numbers, read a JSON string: it lacks two of JSON's escapes.
func requote(quoted []byte) []byte {
	var text string
	if !bytes.ContainsRune(quoted, '\\') || json.Unmarshal(quoted, &text) != nil {
		return quoted
	}
	return strconv.AppendQuote(nil, text)
}

// quotedValue matches where the YAML parser repeats a value, which may be a password.
var quotedValue = regexp.MustCompile("(?s) `.*`| '.*' referenced")

func (f cloudsFile) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read %s: %s", f.path, withoutValues(err))
}

func withoutValues(err error) string { return quotedValue.ReplaceAllString(err.Error(), "") }

// readFile reads a file that a setting names, which may start with "~/".
func readFile(path string) ([]byte, error) {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			path = filepath.Join(home, rest)
		}
	}
	return os.ReadFile(path) //nolint:gosec // The user names the file.
}
