package kubernetes_test

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/drpolicy"
	"terraform-provider-reconcile/internal/redact"
	"terraform-provider-reconcile/internal/retry"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

func readFile(t testing.TB, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func reach(ctx context.Context, settings kube.Settings, secrets *redact.Secrets) error {
	client := kube.New(settings.Load, "test", secrets)
	return newEngine().Retry(ctx, "the cluster", func(ctx context.Context) error {
		_, err := client.Scope(ctx)
		return err
	})
}

// plugin hands out the given tokens in turn, and the last one from then on.
func plugin(t testing.TB, tokens ...string) *clientcmdapi.ExecConfig {
	queue := filepath.Join(t.TempDir(), "tokens")
	must(t, os.WriteFile(queue, []byte(strings.Join(tokens, "\n")+"\n"), 0o600))
	const script = `token=$(head -n 1 "$QUEUE"); rest=$(tail -n +2 "$QUEUE"); [ -z "$rest" ] || echo "$rest" > "$QUEUE"
echo "{\"apiVersion\":\"client.authentication.k8s.io/v1\",\"kind\":\"ExecCredential\",\"status\":{\"token\":\"$token\"}}"`
	return &clientcmdapi.ExecConfig{
		APIVersion: "client.authentication.k8s.io/v1", Command: "sh", Args: []string{"-c", script},
		Env: []clientcmdapi.ExecEnvVar{{Name: "QUEUE", Value: queue}},
	}
}

func TestEachFormOfCredentialsConnectsAndIsKeptSecret(t *testing.T) {
	t.Parallel()
	access := sandboxtest.New(t, sandboxtest.Kubernetes).Kubernetes
	ca := readFile(t, access.CAFile)
	for name, settings := range map[string]kube.Settings{
		"kubeconfig":          {ConfigPaths: []string{filepath.Join(t.TempDir(), "absent"), access.Kubeconfig}, Context: access.Context},
		"host, token and CA":  {Host: strings.TrimPrefix(access.Host, "https://"), Token: access.Token + "\n", CACertificate: ca},
		"insecure":            {Host: access.Server.URL, Token: access.Token, Insecure: true},
		"exec":                {Host: access.Host, CACertificate: ca, Exec: plugin(t, access.Token)},
		"exec, token expired": {Host: access.Host, CACertificate: ca, Exec: plugin(t, "an-expired-token", access.Token)},
	} {
		var secrets redact.Secrets
		if err := reach(bounded(t), settings, &secrets); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		equal(t, name+": the token in a message", secrets.Hide(access.Token), "***")
	}
}

func TestTheExecBlockRunsItsPlugin(t *testing.T) {
	t.Parallel()
	access := sandboxtest.New(t, sandboxtest.Kubernetes).Kubernetes
	exec := plugin(t, access.Token)
	settings := acctest.Settings(fmt.Sprintf(`owner = "us"
kubernetes {
  host                   = %q
  cluster_ca_certificate = %q
  exec {
    api_version = %q
    command     = "sh"
    args        = ["-c", %q]
    env         = { QUEUE = %q }
  }
}`, access.Host, readFile(t, access.CAFile), exec.APIVersion, exec.Args[1], exec.Env[0].Value))
	acctest.NewDirect(t, settings, "reconcile_dns_name_resolver").
		Apply(fmt.Sprintf("namespace = %q", access.NewNamespace(t)), `name = "www"`, `dns_name = "www.example.com"`).Did(t, acctest.Create)
}

func TestBadSettingsNameTheirCause(t *testing.T) {
	t.Parallel()
	access := sandboxtest.New(t, sandboxtest.Kubernetes).Kubernetes
	ca, kubeconfig := readFile(t, access.CAFile), []string{access.Kubeconfig}
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for connection, err := listener.Accept(); err == nil; connection, err = listener.Accept() {
			_ = connection.Close()
		}
	}()

	for want, settings := range map[string]kube.Settings{
		"no Kubernetes cluster is set":      {},
		"but no kubeconfig is set":          {Context: "hub"},
		"does not exist: check config_path": {ConfigPaths: []string{filepath.Join(t.TempDir(), "absent")}},
		`has no context "hbu"`:              {ConfigPaths: kubeconfig, Context: "hbu"},
		"rejected the credentials":          {ConfigPaths: kubeconfig, Token: "wrong"},
		"401 Unauthorized":                  {Host: access.Host, CACertificate: ca, Exec: plugin(t, "always-wrong")},
		"is not trusted":                    {Host: access.Host, CACertificate: ca, TLSServerName: "other.invalid", Token: access.Token},
		"check cluster_ca_certificate":      {Host: access.Host, CACertificate: "not PEM"},
		"must be set together":              {Host: access.Host, ClientKey: "key"},
		"cannot reach":                      {Host: listener.Addr().String()},
		"no-such-plugin": {
			Host: access.Host, CACertificate: ca,
			Exec: &clientcmdapi.ExecConfig{APIVersion: "client.authentication.k8s.io/v1", Command: "no-such-plugin"},
		},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			err := reach(bounded(t), settings, nil)
			failsWith(t, err, want)
			if _, gaveUp := errors.AsType[*retry.UnfinishedError](err); gaveUp {
				t.Errorf("it went on until the timeout: %v", err)
			}
		})
	}
}

func TestA401ToTheFirstRequestIsNotFinal(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	env.InterceptAll(proxy.First(1, proxy.ExpiredToken))
	access := env.Kubernetes
	if err := reach(bounded(t), kube.Settings{Host: access.Host, CACertificate: readFile(t, access.CAFile), Token: access.Token}, nil); err != nil {
		t.Error(err)
	}
}

func TestAPluginsOwnErrorIsShown(t *testing.T) {
	t.Parallel()
	access := sandboxtest.New(t, sandboxtest.Kubernetes).Kubernetes
	runs := filepath.Join(t.TempDir(), "runs")
	exec := plugin(t, access.Token)
	exec.Env = append(exec.Env, clientcmdapi.ExecEnvVar{Name: "RUNS", Value: runs})
	settings, working := kube.Settings{Host: access.Host, CACertificate: readFile(t, access.CAFile), Exec: exec}, exec.Args[1]

	exec.Args[1] = `echo >>"$RUNS"; echo half-a-token; echo "the session has expired: run login" >&2; exit 3`
	client := kube.New(settings.Load, "test", nil)
	for range 3 {
		_, err := client.Scope(t.Context())
		if failsWith(t, err, "exit code 3", "the session has expired: run login"); strings.Contains(fmt.Sprint(err), "half-a-token") {
			t.Errorf("the plugin's standard output is shown: %v", err)
		}
	}
	equal(t, "runs of the plugin", len(readFile(t, runs)), 2)

	exec.Args[1] = `[ -e "$RUNS.once" ] || { : >"$RUNS.once"; exit 1; }; ` + working
	if err := reach(bounded(t), settings, nil); err != nil {
		t.Errorf("a plugin that fails once: %v", err)
	}
}

func TestTheClusterAndUserOfAKubeconfigCanBeChosen(t *testing.T) {
	t.Parallel()
	current := sandboxtest.New(t, sandboxtest.Kubernetes)
	chosen := current.Fork(t)
	second := filepath.Join(t.TempDir(), "second")
	must(t, os.WriteFile(second, []byte(strings.ReplaceAll(readFile(t, chosen.Kubernetes.Kubeconfig), "name: sandbox", "name: second")), 0o600))
	apply := func(lines string) acctest.Outcome {
		settings := fmt.Sprintf("owner = \"us\"\nkubernetes {\nconfig_paths = [%q, %q]\n%s\n}", current.Kubernetes.Kubeconfig, second, lines)
		return acctest.NewDirect(t, acctest.Settings(settings), "reconcile_dns_name_resolver").
			Apply(fmt.Sprintf("namespace = %q", current.Kubernetes.NewNamespace(t)), `name = "www"`, `dns_name = "www.example.com"`)
	}

	acctest.WantText(t, apply(`host = ""`).Errors, "host in the provider's kubernetes block is empty")
	acctest.WantText(t, apply(`config_context_cluster = "third"`).Errors, `one of ["sandbox" "second"]`)
	acctest.WantText(t, apply(`config_context_auth_info = "third"`).Errors, `has no user "third"`)
	apply("host = null\nconfig_context_cluster = \"second\"\nconfig_context_auth_info = \"second\"").Did(t, acctest.Create)
	if len(current.AllRequests()) > 0 || len(chosen.Writes()) == 0 {
		t.Errorf("the current context's cluster got %v, and the chosen one %v", current.AllRequests(), chosen.AllRequests())
	}
}

func TestNoFailureReadsAsAbsentOrIsRetriedByTheClient(t *testing.T) {
	t.Parallel()
	page := func(status int, header http.Header, body string) proxy.Hook {
		return func(*proxy.Request, proxy.Next) *proxy.Response {
			return &proxy.Response{Status: status, Header: header, Body: []byte(body)}
		}
	}
	html, elsewhere := http.Header{"Content-Type": {"text/html"}}, sandboxtest.New(t, sandboxtest.Kubernetes)
	for name, fault := range map[string]proxy.Hook{
		"HTML 404":     page(http.StatusNotFound, html, "<html>Not Found</html>"),
		"HTML 200":     page(http.StatusOK, html, "<html>Sign in</html>"),
		"JSON 404":     page(http.StatusNotFound, http.Header{"Content-Type": {"application/json"}}, `{"message":"no route"}`),
		"nameless 404": proxy.Status(http.StatusNotFound),
		"redirect":     page(http.StatusTemporaryRedirect, http.Header{"Location": {elsewhere.Kubernetes.Host + "/apis"}}, ""),
		"403":          proxy.Status(http.StatusForbidden),
		"429":          proxy.Status(http.StatusTooManyRequests),
		"cut body":     proxy.CutBody,
		"dropped":      proxy.Drop,
	} {
		env := sandboxtest.New(t, sandboxtest.Kubernetes)
		env.Intercept(fault)
		driver := drpolicy.Type(connect(env.Kubernetes.KubernetesAccess)).Driver
		if _, err := driver.Observe(t.Context(), engine.Query[drpolicy.Spec]{Spec: drpolicy.Spec{Name: "absent"}}); err == nil {
			t.Errorf("%s reads as absent", name)
		}
		equal(t, name+": requests", len(env.Requests()), 1)
	}
	equal(t, "requests that followed the redirect", len(elsewhere.AllRequests()), 0)
}

func TestANameCannotAddressAnotherObject(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	policy := newPolicy(t, env)
	policy.Plant(acctest.First, "")
	driver := drpolicy.Type(connect(env.Kubernetes.KubernetesAccess)).Driver
	for _, form := range []string{"x/../%s", "%s/status", "%s?a=b", "%s#a", "..%%2F%s"} {
		name := fmt.Sprintf(form, policy.Name)
		if found, _ := driver.Observe(t.Context(), engine.Query[drpolicy.Spec]{Spec: drpolicy.Spec{Name: name}}); found != nil {
			t.Errorf("%s found %s", name, found.ID)
		}
	}
}
