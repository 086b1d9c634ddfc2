package openstack

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// cloudEntry is one cloud of clouds.yaml. gophercloud's reader is not used: it panics on an entry
// without auth, and loses the difference between what is unset and what is a default.
type cloudEntry struct {
	Profile  string `yaml:"profile"`
	AuthType string `yaml:"auth_type"`
	Auth     struct {
		AuthURL           string `yaml:"auth_url"`
		UserID            string `yaml:"user_id"`
		Username          string `yaml:"username"`
		Password          string `yaml:"password"`
		Token             string `yaml:"token"`
		CredentialID      string `yaml:"application_credential_id"`
		CredentialName    string `yaml:"application_credential_name"`
		CredentialSecret  string `yaml:"application_credential_secret"`
		ProjectID         string `yaml:"project_id"`
		ProjectName       string `yaml:"project_name"`
		TenantID          string `yaml:"tenant_id"`
		TenantName        string `yaml:"tenant_name"`
		UserDomainID      string `yaml:"user_domain_id"`
		UserDomainName    string `yaml:"user_domain_name"`
		ProjectDomainID   string `yaml:"project_domain_id"`
		ProjectDomainName string `yaml:"project_domain_name"`
		DomainID          string `yaml:"domain_id"`
		DomainName        string `yaml:"domain_name"`
		DefaultDomain     string `yaml:"default_domain"`
	} `yaml:"auth"`
	Region          string `yaml:"region_name"`
	Interface       string `yaml:"interface"`
	EndpointType    string `yaml:"endpoint_type"`
	NetworkEndpoint string `yaml:"network_endpoint_override"`
	Verify          *bool  `yaml:"verify"`
	CACert          string `yaml:"cacert"`
	Cert            string `yaml:"cert"`
	Key             string `yaml:"key"`
}

// cloudsFile is clouds.yaml, secure.yaml or clouds-public.yaml.
type cloudsFile struct {
	path     string
	Clouds   map[string]yaml.Node `yaml:"clouds"`
	Profiles map[string]yaml.Node `yaml:"public-clouds"`
}

// fromCloudsFile reads a cloud's entry, with secure.yaml laid over it and its profile under it.
func fromCloudsFile(name string) (Settings, error) {
	folders := configFolders()
	clouds, err := readCloudsFile("clouds", os.Getenv("OS_CLIENT_CONFIG_FILE"), folders)
	if err != nil {
		return Settings{}, err
	}
	if clouds.path == "" {
		return Settings{}, fmt.Errorf("cloud (OS_CLOUD) is %q, and there is no clouds.yaml in %s; OS_CLIENT_CONFIG_FILE can name one",
			name, strings.Join(folders, ", "))
	}
	if _, found := clouds.Clouds[name]; !found {
		return Settings{}, fmt.Errorf("cloud (OS_CLOUD) is %q, and the clouds in %s are %q",
			name, clouds.path, slices.Sorted(maps.Keys(clouds.Clouds)))
	}
	folders = append([]string{filepath.Dir(clouds.path)}, folders...)
	secure, err := readCloudsFile("secure", os.Getenv("OS_CLIENT_SECURE_FILE"), folders)
	if err != nil {
		return Settings{}, err
	}
	var entry, profile cloudEntry
	if err := cmp.Or(clouds.decode(clouds.Clouds[name], &entry), secure.decode(secure.Clouds[name], &entry)); err != nil {
		return Settings{}, err
	}
	if entry.Profile != "" {
		public, err := readCloudsFile("clouds-public", "", folders)
		if err = cmp.Or(err, public.decode(public.Profiles[entry.Profile], &profile)); err != nil {
			return Settings{}, err
		}
	}
	return entry.settings().over(profile.settings()), nil
}

func configFolders() []string {
	folders := []string{"."}
	if config := os.Getenv("XDG_CONFIG_HOME"); config != "" {
		folders = append(folders, filepath.Join(config, "openstack"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		folders = append(folders, filepath.Join(home, ".config", "openstack"))
	}
	return append(folders, "/etc/openstack")
}

// readCloudsFile reads the chosen file, or else the first that a folder has. Its path is empty if none does.
func readCloudsFile(stem, chosen string, folders []string) (cloudsFile, error) {
	paths := []string{chosen}
	if chosen == "" {
		paths = nil
		for _, folder := range folders {
			paths = append(paths, filepath.Join(folder, stem+".yaml"), filepath.Join(folder, stem+".yml"))
		}
	}
	for _, path := range paths {
		data, err := readFile(path)
		if errors.Is(err, fs.ErrNotExist) && chosen == "" {
			continue
		} else if err != nil {
			return cloudsFile{}, fmt.Errorf("cannot read %s.yaml: %w", stem, err)
		}
		file := cloudsFile{path: path}
		err = yaml.Unmarshal(data, &file)
		return file, file.explain(err)
	}
	return cloudsFile{}, nil
}

func (f cloudsFile) decode(node yaml.Node, into *cloudEntry) error {
	if node.IsZero() {
		return nil
	}
	return f.explain(node.Decode(into))
}

// quotedValue matches where the YAML parser repeats a value, which may be a password.
var quotedValue = regexp.MustCompile("(?s) `.*`| '.*' referenced")

func (f cloudsFile) explain(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot read %s: %s", f.path, quotedValue.ReplaceAllString(err.Error(), ""))
}

func (e cloudEntry) settings() Settings {
	auth := e.Auth
	domain := cmp.Or(Named{auth.DomainID, auth.DomainName}, Named{ID: auth.DefaultDomain})
	s := Settings{
		AuthURL:                     auth.AuthURL,
		Region:                      e.Region,
		Interface:                   cmp.Or(e.Interface, e.EndpointType),
		NetworkEndpoint:             e.NetworkEndpoint,
		User:                        Named{auth.UserID, auth.Username},
		UserDomain:                  cmp.Or(Named{auth.UserDomainID, auth.UserDomainName}, domain),
		Project:                     cmp.Or(Named{auth.ProjectID, auth.ProjectName}, Named{auth.TenantID, auth.TenantName}),
		ProjectDomain:               cmp.Or(Named{auth.ProjectDomainID, auth.ProjectDomainName}, domain),
		Password:                    auth.Password,
		Token:                       auth.Token,
		ApplicationCredential:       Named{auth.CredentialID, auth.CredentialName},
		ApplicationCredentialSecret: auth.CredentialSecret,
		CACert:                      e.CACert,
		ClientCert:                  e.Cert,
		ClientKey:                   e.Key,
		authType:                    e.AuthType,
	}
	if e.Verify != nil {
		s.Insecure = new(!*e.Verify)
	}
	return s
}

// readFile reads a file that a setting names, which may start with "~/".
func readFile(path string) ([]byte, error) {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			path = filepath.Join(home, rest)
		}
	}
	return os.ReadFile(path) //nolint:gosec // The user names the file.
}
