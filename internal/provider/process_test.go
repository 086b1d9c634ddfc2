package provider_test

import (
	"bytes"
	"context"
	"strings"
	"syscall"
	"testing"
	"time"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// onePerBackend runs a test for one resource of each backend.
func onePerBackend(t *testing.T, test func(*testing.T, *stage)) {
	t.Helper()
	for _, name := range []string{"private_dns_zone", "security_group", "dr_policy"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, subjectNamed(name).stage(t))
		})
	}
}

func TestARealRunThatIsSignalledIsFinishedByTheNext(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			onePerBackend(t, func(t *testing.T, s *stage) {
				defer s.plantBystanders()()
				w := acctest.NewWorkspace(t, s.env)
				w.Init(s.resource(first))
				output := signalAfterFirstWrite(t, s, w, signal)
				finishes := "1 added, 0 changed"
				if signal != syscall.SIGKILL {
					// An interrupt leaves the resource in state.
					finishes = "0 added, 1 changed"
					acctest.WantText(t, output, "Interrupted trying to create", "The next apply resumes")
				} else {
					acctest.WantText(t, w.Fails("plan"), "already exists", resuming)
					w.Env = append(w.Env, resuming)
				}
				if s.Inspect().Copies != 1 {
					t.Fatal("the run was ended before it had made anything")
				}

				acctest.WantText(t, w.Apply(), finishes+", 0 destroyed")
				marker := s.Inspect().Marker
				s.check(s.holds(first, claimOf(marker)))
				acctest.WantText(t, w.Read("terraform.tfstate"), claimOf(marker))
				w.WantEmptyPlan()
			})
		})
	}
}

// signalAfterFirstWrite signals an apply's process group, as a terminal or a CI runner does, while the
// answer to its first write is outstanding. The answer never comes, so only the signal can end the run.
func signalAfterFirstWrite(t *testing.T, s *stage, w *acctest.Workspace, signal syscall.Signal) string {
	t.Helper()
	written, wrote := context.WithTimeout(t.Context(), 2*time.Minute)
	defer wrote()
	defer s.env.Intercept(proxy.When(changesBackend, func(req *proxy.Request, next proxy.Next) *proxy.Response {
		next()
		wrote()
		return proxy.Hang(req, next)
	}))()

	var output bytes.Buffer
	cmd := w.Command("apply", "-auto-approve")
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = &output, &output, &syscall.SysProcAttr{Setpgid: true}
	s.check(cmd.Start())
	<-written.Done()
	s.check(syscall.Kill(-cmd.Process.Pid, signal))
	signalled := time.Now()
	if err := cmd.Wait(); err == nil {
		t.Fatalf("the apply succeeded:\n%s", &output)
	}
	t.Logf("ended %v after the signal", time.Since(signalled).Round(time.Millisecond))
	return output.String()
}

func changesBackend(req *proxy.Request) bool { return req.IsWrite() && !req.Query.Has("dryRun") }

func TestTraceLogsHoldNoSecret(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Azure, sandboxtest.OpenStack, sandboxtest.Kubernetes)
	config := []string{acctest.SettingsFor(env, acctest.Owner).Block()}
	for _, subject := range subjects {
		config = append(config, subject.stageIn(t, env).resource(first))
	}
	// A server that repeats a credential in an error must not get it into logs or diagnostics.
	echo := func(status int) proxy.Hook {
		return func(req *proxy.Request, _ proxy.Next) *proxy.Response {
			return proxy.Failure(req.Backend, status, "Echo", "you sent "+req.Header.Get("Authorization")+req.Header.Get("X-Auth-Token"))
		}
	}

	w := acctest.NewWorkspace(t, env)
	w.Init(config...)
	w.Env = append(w.Env, "TF_LOG=trace")
	remove := env.Intercept(proxy.When((*proxy.Request).IsWrite, echo(400)))
	seen := w.Fails("apply", "-auto-approve")
	remove()
	for _, backend := range []proxy.Backend{proxy.Azure, proxy.OpenStack, proxy.Kubernetes} {
		env.Intercept(proxy.When(func(req *proxy.Request) bool { return req.Backend == backend && req.IsWrite() }, proxy.First(1, echo(503))))
	}
	seen += w.Apply() + w.Read("terraform.tfstate")
	acctest.WantText(t, seen, "you sent", "Decided", "action=create")
	acctest.WantText(t, seen, "Waiting", "operation is still under way")

	secrets := map[string]bool{env.Azure.ClientSecret: true, env.OpenStack.Password: true, env.Kubernetes.Token: true}
	for _, request := range env.AllRequests() {
		secrets[strings.TrimPrefix(request.Header.Get("Authorization"), "Bearer ")+request.Header.Get("X-Auth-Token")] = true
	}
	delete(secrets, "")
	if len(secrets) < 5 {
		t.Fatalf("found %d secrets to look for, want the three settings and the tokens", len(secrets))
	}
	for secret := range secrets {
		if at := strings.Index(seen, secret); at >= 0 {
			t.Errorf("a secret shows after: %s", seen[max(0, at-300):at])
		}
	}
}
