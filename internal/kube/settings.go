package kube

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// Settings says where a cluster is and how to sign in. What is set here overrides the kubeconfig.
type Settings struct {
	// ConfigPaths are merged as kubectl merges KUBECONFIG.
	ConfigPaths []string
	Context     string
	// Cluster and User name entries of the kubeconfig to use in place of the context's.
	Cluster, User string

	Host          string
	TLSServerName string
	ProxyURL      string
	Insecure      bool
	// CACertificate, ClientCertificate and ClientKey hold PEM.
	CACertificate string

	Token             string
	ClientCertificate string
	ClientKey         string
	Exec              *clientcmdapi.ExecConfig

	// Invalid, if set, is why the settings cannot be used.
	Invalid error
}

// Load reads the files that the settings name. It never falls back to ~/.kube/config, whose current
// context is whatever someone last worked on.
func (s Settings) Load() (*rest.Config, error) {
	config, err := s.base()
	if err != nil {
		return nil, err
	}
	if s.Host != "" {
		config.Host = s.Host
	}
	if !strings.Contains(config.Host, "://") {
		config.Host = "https://" + config.Host
	}
	if s.TLSServerName != "" {
		config.ServerName = s.TLSServerName
	}
	if s.CACertificate != "" || s.Insecure {
		config.CAFile, config.CAData, config.Insecure = "", nil, s.Insecure
	}
	if s.CACertificate != "" && !s.Insecure {
		config.CAData = []byte(s.CACertificate)
	}
	if err := s.setProxy(config); err != nil {
		return nil, err
	}
	return config, s.setCredentials(config)
}

func (s Settings) base() (*rest.Config, error) {
	switch {
	case s.Invalid != nil:
		return nil, s.Invalid
	case len(s.ConfigPaths) > 0:
		return s.kubeconfig()
	case cmp.Or(s.Context, s.Cluster, s.User) != "":
		return nil, fmt.Errorf("config_context, config_context_cluster or config_context_auth_info (KUBE_CTX, KUBE_CTX_CLUSTER, "+
			"KUBE_CTX_AUTH_INFO) is %q, but no kubeconfig is set: set config_path in the provider's kubernetes block, "+
			"KUBE_CONFIG_PATH or KUBECONFIG", cmp.Or(s.Context, s.Cluster, s.User))
	case s.Host != "":
		return &rest.Config{}, nil
	}
	config, err := rest.InClusterConfig()
	if errors.Is(err, rest.ErrNotInCluster) {
		return nil, errors.New("no Kubernetes cluster is set: set config_path or host in the provider's kubernetes block, " +
			"or KUBE_CONFIG_PATH, KUBECONFIG or KUBE_HOST")
	} else if err != nil {
		return nil, fmt.Errorf("the pod's service account cannot be used (%w): mount its token, or set config_path or host", err)
	}
	return config, nil
}

func (s Settings) kubeconfig() (*rest.Config, error) {
	paths := slices.Clone(s.ConfigPaths)
	for i, path := range paths {
		if within, found := strings.CutPrefix(path, "~/"); found {
			if home, err := os.UserHomeDir(); err == nil {
				paths[i] = filepath.Join(home, within)
			}
		}
	}
	named := "kubeconfig " + strings.Join(paths, ", ")
	if !slices.ContainsFunc(paths, func(path string) bool { _, err := os.Stat(path); return err == nil }) {
		return nil, fmt.Errorf("%s does not exist: check config_path, KUBE_CONFIG_PATH or KUBECONFIG", named)
	}
	file, err := (&clientcmd.ClientConfigLoadingRules{Precedence: paths}).Load()
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read: %w", named, err)
	}
	if s.Context != "" {
		file.CurrentContext = s.Context
	}
	switch {
	case file.Contexts[file.CurrentContext] == nil && (file.CurrentContext != "" || s.Cluster == ""):
		return nil, fmt.Errorf("%s has no context %q: set config_context to one of %q", named, file.CurrentContext, slices.Sorted(maps.Keys(file.Contexts)))
	case s.Cluster != "" && file.Clusters[s.Cluster] == nil:
		return nil, fmt.Errorf("%s has no cluster %q: set config_context_cluster (KUBE_CTX_CLUSTER) to one of %q",
			named, s.Cluster, slices.Sorted(maps.Keys(file.Clusters)))
	case s.User != "" && file.AuthInfos[s.User] == nil:
		return nil, fmt.Errorf("%s has no user %q: set config_context_auth_info (KUBE_CTX_AUTH_INFO) to one of %q",
			named, s.User, slices.Sorted(maps.Keys(file.AuthInfos)))
	}
	overrides := &clientcmd.ConfigOverrides{Context: clientcmdapi.Context{Cluster: s.Cluster, AuthInfo: s.User}}
	config, err := clientcmd.NewDefaultClientConfig(*file, overrides).ClientConfig()
	if err != nil {
		return nil, fmt.Errorf("context %q of %s cannot be used: %w", file.CurrentContext, named, err)
	}
	return config, nil
}

func (s Settings) setCredentials(config *rest.Config) error {
	if (s.ClientCertificate == "") != (s.ClientKey == "") {
		return errors.New("client_certificate and client_key must be set together")
	}
	if s.Token != "" || s.ClientKey != "" || s.Exec != nil {
		// The server would prefer a kubeconfig's certificate to the token that was asked for.
		config.CertFile, config.KeyFile, config.BearerTokenFile, config.Username, config.Password = "", "", "", "", ""
		config.CertData, config.KeyData = []byte(s.ClientCertificate), []byte(s.ClientKey)
		config.BearerToken, config.ExecProvider, config.AuthProvider = strings.TrimSpace(s.Token), s.Exec.DeepCopy(), nil
	}
	if config.ExecProvider != nil {
		// A provider's standard input is not the user's terminal.
		config.ExecProvider.InteractiveMode = clientcmdapi.NeverExecInteractiveMode
	}
	return nil
}

func (s Settings) setProxy(config *rest.Config) error {
	if s.ProxyURL == "" {
		return nil
	}
	proxy, err := url.Parse(s.ProxyURL)
	if err != nil || proxy.Host == "" {
		return errors.New("proxy_url is not a URL such as http://proxy.example.com:3128")
	}
	config.Proxy = http.ProxyURL(proxy)
	return nil
}
