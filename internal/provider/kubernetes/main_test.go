package kubernetes_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/drpolicy"
	"terraform-provider-reconcile/internal/kube/ramen"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/sandbox/standin"
)

func TestMain(m *testing.M) { acctest.Main(m) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// mentions ignores how the CLI wraps its lines.
func mentions(t testing.TB, text string, parts ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(text), " ")
	for _, part := range parts {
		if !strings.Contains(flat, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}

func failsWith(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	mentions(t, err.Error(), parts...)
}

// bounded ends what would otherwise be retried for ever.
func bounded(t testing.TB) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	return ctx
}

// until returns a context that ends once the engine has begun to wait for the given cause, and an engine to use it with.
func until(t testing.TB, cause string) (context.Context, *engine.Engine) {
	ctx, cancel := context.WithCancel(bounded(t))
	t.Cleanup(cancel)
	return ctx, engine.New(engine.Owners{Current: "us"}, func(_ context.Context, _ string, fields map[string]string) {
		if strings.Contains(fields["cause"], cause) {
			cancel()
		}
	})
}

func connect(access sandbox.KubernetesAccess) *kube.Client {
	return kube.New(kube.Settings{ConfigPaths: []string{access.Kubeconfig}}.Load, "test", nil)
}

func newEngine(previous ...string) *engine.Engine {
	return engine.New(engine.Owners{Current: "us", Previous: previous}, nil)
}

// policyRun is one run of the provider, without Terraform.
func policyRun(access sandbox.KubernetesAccess) engine.Reconciler[drpolicy.Spec, drpolicy.Policy] {
	return engine.Reconciler[drpolicy.Spec, drpolicy.Policy]{Engine: newEngine(), Type: drpolicy.Type(connect(access))}
}

// policyRequest asks for the policy with its first content, as a resource whose marker is us.claim.
func policyRequest(policy acctest.DRPolicy) engine.Request[drpolicy.Spec] {
	return engine.Request[drpolicy.Spec]{
		Spec: drpolicy.Spec{
			Name: policy.Name, Roles: drpolicy.RolesByProvider, Labels: map[string]string{"content": "first"},
			Content: drpolicy.Content{Clusters: policy.Clusters[:], Interval: "5m", NetworkMapping: ramen.Reference{Name: "first"}},
		},
		Record: engine.Record{ID: policy.Name, Claim: "claim"},
	}
}

func newPolicy(t testing.TB, env *sandboxtest.Env) acctest.DRPolicy {
	return acctest.DRPolicyOn(t, env, env.Kubernetes.NewNamespace(t), env.Kubernetes.NewNamespace(t))
}

func direct(t testing.TB, env *sandboxtest.Env, name string) *acctest.Direct {
	return acctest.NewDirect(t, acctest.SettingsFor(env, acctest.Owner), "reconcile_"+name)
}

// standIns runs the operators that start asks for, for the length of the test.
func standIns(t testing.TB, env *sandboxtest.Env, scope standin.Scope, start func(*standin.Group)) {
	group := standin.NewGroup(env.Kubernetes.Client, scope)
	start(group)
	t.Cleanup(group.Stop)
}
