package kubernetes

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/kube"
)

// Every variable of the kubernetes provider 3.1, with what it leads to. Its kubeconfigs are read by the same library.
func TestEveryVariableOfTheKubernetesProviderIsObeyedOrRefused(t *testing.T) {
	const kubeconfig = `{current-context: a,
contexts: [{name: a, context: {cluster: a, user: a}}, {name: b, context: {cluster: b, user: b}}],
clusters: [{name: a, cluster: {server: "https://a.invalid"}}, {name: b, cluster: {server: "https://b.invalid"}}],
users: [{name: a, user: {token: of-a}}, {name: b, user: {token: of-b}}]}`
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{"first": kubeconfig, "second": strings.Replace(kubeconfig, "context: a,", "context: b,", 1)} {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for variables, want := range map[string]string{
		"KUBE_HOST=c.invalid":                            "host https://c.invalid token ;",
		"KUBECONFIG=second":                              "host https://b.invalid token of-b;",
		"KUBE_CONFIG_PATH=second":                        "host https://b.invalid token of-b;",
		"KUBE_CONFIG_PATHS=second:first":                 "host https://b.invalid token of-b;",
		"KUBE_CTX=b":                                     "host https://b.invalid token of-b;",
		"KUBE_CTX_CLUSTER=b":                             "host https://b.invalid token of-a;",
		"KUBE_CTX_AUTH_INFO=b":                           "host https://a.invalid token of-b;",
		"KUBE_TOKEN=own":                                 "host https://a.invalid token own;",
		"KUBE_CLIENT_CERT_DATA=c KUBE_CLIENT_KEY_DATA=k": "token ; cert c k;",
		"KUBE_CLUSTER_CA_CERT_DATA=own":                  "CA own;",
		"KUBE_TLS_SERVER_NAME=own":                       "name own;",
		"KUBE_INSECURE=1":                                "insecure true;",
		"KUBE_PROXY_URL=http://proxy.invalid":            "proxy true",

		"KUBE_INSECURE=yes":              `KUBE_INSECURE is "yes"`,
		"KUBE_USER=ann":                  "KUBE_USER is set",
		"KUBE_USERNAME=ann":              "KUBE_USERNAME is set",
		"KUBE_PASSWORD=secret":           "KUBE_PASSWORD is set",
		"KUBECONFIG= KUBE_CTX=b":         `KUBE_CTX_AUTH_INFO) is "b", but no kubeconfig is set`,
		"KUBECONFIG= KUBE_CTX_CLUSTER=b": `KUBE_CTX_AUTH_INFO) is "b", but no kubeconfig is set`,
	} {
		t.Run(variables, func(t *testing.T) {
			t.Setenv("KUBECONFIG", "first")
			for variable := range strings.FieldsSeq(variables) {
				name, value, _ := strings.Cut(variable, "=")
				t.Setenv(name, value)
			}
			c, err := settingsModel{}.settings().Load()
			got := fmt.Sprint(err)
			if err == nil {
				got = fmt.Sprintf("host %s token %s; cert %s %s; CA %s; name %s; insecure %t; proxy %t",
					c.Host, c.BearerToken, c.CertData, c.KeyData, c.CAData, c.ServerName, c.Insecure, c.Proxy != nil)
			}
			if !strings.Contains(got, want) {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func TestAHostInTheEnvironmentNeverMixesWithANamedKubeconfig(t *testing.T) {
	t.Setenv("KUBE_HOST", "127.0.0.1:1")
	t.Setenv("KUBE_TOKEN", "token")
	t.Setenv("KUBE_INSECURE", "true")
	t.Setenv("KUBE_CONFIG_PATH", "ambient")
	for want, model := range map[string]settingsModel{
		`[] "127.0.0.1:1" "token" true`:      {},
		`[named] "" "" false`:                {ConfigPath: types.StringValue("named")},
		`[ambient] "" "" false`:              {ConfigContext: types.StringValue("hub")},
		`[named] "127.0.0.1:2" "token" true`: {ConfigPath: types.StringValue("named"), Host: types.StringValue("127.0.0.1:2")},
	} {
		settings := model.settings()
		if got := fmt.Sprintf("%v %q %q %t", settings.ConfigPaths, settings.Host, settings.Token, settings.Insecure); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAKubeconfigsUserIsObeyedOrRefused(t *testing.T) {
	// The cluster is named after whom the request was from.
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"apiVersion":"v1","kind":"Namespace","metadata":{"uid":%q}}`,
			r.Header.Get("Authorization")+" as "+cmp.Or(r.Header.Get("Impersonate-User"), "itself"))
	}))
	defer server.Close()
	t.Chdir(t.TempDir())
	for user, want := range map[string]string{
		"tokenFile: token":            "Bearer filed as itself",
		"token: own, as: ann":         "Bearer own as ann",
		"auth-provider: {name: oidc}": `no Auth Provider found for name "oidc"`,
	} {
		kubeconfig := fmt.Sprintf(`{current-context: a, contexts: [{name: a, context: {cluster: a, user: a}}],
clusters: [{name: a, cluster: {server: %q, insecure-skip-tls-verify: true}}], users: [{name: a, user: {%s}}]}`, server.URL, user)
		if err := cmp.Or(os.WriteFile("config", []byte(kubeconfig), 0o600), os.WriteFile("token", []byte("filed"), 0o600)); err != nil {
			t.Fatal(err)
		}
		scope, err := kube.New(settingsModel{ConfigPath: types.StringValue("config")}.settings().Load, "test", nil).Scope(t.Context())
		if !strings.Contains(fmt.Sprint(scope, err), want) {
			t.Errorf("%s: got %q and %v, want %s", user, scope, err, want)
		}
	}
}
