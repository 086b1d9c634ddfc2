package sandbox

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"net/http"
	"os"
	"strings"

	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/neutron"
	"terraform-provider-reconcile/internal/testing/sandbox/pki"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

// Front puts backends behind one proxy, and says how a client reaches each through it.
type Front struct {
	// ReuseTokens has Keystone issue one token for all sign-ins that are alike.
	ReuseTokens bool

	proxy  *proxy.Proxy
	dir    string
	caFile string
	tls    *tls.Config
}

// NewFront serves cert, and writes kubeconfigs into dir.
func NewFront(p *proxy.Proxy, cert pki.Certificate, dir string) (*Front, error) {
	config, err := cert.ServerConfig()
	return &Front{proxy: p, dir: dir, caFile: cert.CertFile, tls: config}, err
}

// Azure opens a route to a simulator.
func (f *Front) Azure(sim *azuresim.Server) (AzureAccess, error) {
	url, err := f.proxy.Listen(proxy.Route{Backend: proxy.Azure, Upstream: sim, IsAPI: azuresim.IsARM, TLS: f.tls})
	return AzureAccess{
		URL: url, MetadataHost: strings.TrimPrefix(url, "https://"), CAFile: f.caFile,
		SubscriptionID: azuresim.SubscriptionID, ResourceGroup: azuresim.ResourceGroup,
		TenantID: azuresim.TenantID, ClientID: azuresim.ClientID, ClientSecret: sim.ClientSecret(),
	}, err
}

// OpenStack opens routes to Keystone and Neutron, over TLS if secure.
func (f *Front) OpenStack(cloud *neutron.Cloud, account neutron.Account, secure bool) (OpenStackAccess, error) {
	access := OpenStackAccess{Account: account, Region: neutron.Region, DomainID: neutron.DomainID, DomainName: neutron.DomainName}
	route := proxy.Route{Backend: proxy.OpenStack}
	if secure {
		route.TLS, access.CAFile = f.tls, f.caFile
	}

	// The catalog, version documents and next-page links name the servers. A client that followed them as they are
	// would go round the proxy.
	var identityURL string
	opened := make(chan struct{})
	defer close(opened)
	redirect := func(body []byte) []byte {
		<-opened
		body = bytes.ReplaceAll(body, []byte(cloud.IdentityURL), []byte(identityURL))
		return bytes.ReplaceAll(body, []byte(cloud.NetworkURL), []byte(access.NetworkURL))
	}
	open := func(server string, isAPI func(string) bool) (url string, err error) {
		route.IsAPI = isAPI
		if route.Upstream, err = proxy.Remote(server, &http.Transport{DisableKeepAlives: true}, redirect); err != nil {
			return "", err
		}
		if f.ReuseTokens && server == cloud.IdentityURL {
			route.Upstream = reusingTokens(route.Upstream)
		}
		return f.proxy.Listen(route)
	}

	var err error
	if identityURL, err = open(cloud.IdentityURL, func(string) bool { return false }); err != nil {
		return access, err
	}
	access.AuthURL = identityURL + "/v3"
	access.NetworkURL, err = open(cloud.NetworkURL, isNeutronAPI)
	return access, err
}

func isNeutronAPI(path string) bool { return strings.Contains(strings.Trim(path, "/"), "/") }

// Kubernetes opens a route to a kube-apiserver, for its administrator.
func (f *Front) Kubernetes(server *apiserver.Server) (KubernetesAccess, error) {
	transport, err := pki.Trusting(server.CAFile)
	if err != nil {
		return KubernetesAccess{}, err
	}
	upstream, err := proxy.Remote(server.URL, transport, nil)
	if err != nil {
		return KubernetesAccess{}, err
	}
	url, err := f.proxy.Listen(proxy.Route{Backend: proxy.Kubernetes, Upstream: upstream, IsAPI: isKubernetesAPI, TLS: f.tls})
	if err != nil {
		return KubernetesAccess{}, err
	}
	return f.KubernetesAs(url, server.AdminToken)
}

// isKubernetesAPI leaves out discovery, whose paths end at the version, and the OpenAPI documents.
func isKubernetesAPI(path string) bool {
	parts := strings.Split(strings.Trim(path, "/"), "/")
	return parts[0] == "api" && len(parts) > 2 || parts[0] == "apis" && len(parts) > 3
}

const kubeconfig = `apiVersion: v1
kind: Config
current-context: sandbox
contexts:
  - {name: sandbox, context: {cluster: sandbox, user: sandbox}}
clusters:
  - {name: sandbox, cluster: {server: %q, certificate-authority: %q}}
users:
  - {name: sandbox, user: {token: %q}}
`

// KubernetesAs writes a kubeconfig for the holder of token, on a route that is open already.
func (f *Front) KubernetesAs(host, token string) (KubernetesAccess, error) {
	file, err := os.CreateTemp(f.dir, "kubeconfig-")
	if err != nil {
		return KubernetesAccess{}, err
	}
	defer file.Close()
	_, err = fmt.Fprintf(file, kubeconfig, host, f.caFile, token)
	return KubernetesAccess{Host: host, CAFile: f.caFile, Token: token, Kubeconfig: file.Name(), Context: "sandbox"}, err
}
