package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"golang.org/x/sync/semaphore"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"terraform-provider-reconcile/internal/redact"
	"terraform-provider-reconcile/internal/retry"
)

// plugin finds out why a credential plugin failed. client-go reports only the exit status, and sends what the plugin
// printed to standard error, which Terraform does not show. So the plugin is run once more, and listened to.
type plugin struct {
	config  *clientcmdapi.ExecConfig
	secrets *redact.Secrets

	turn *semaphore.Weighted
	// failure is kept so that a sign-in which cannot work is not repeated for each resource.
	failure error
	flaky   retry.Host
}

const (
	pluginTimeout = 30 * time.Second
	// pluginLines is how much of the end of a plugin's output is shown.
	pluginLines = 20
)

// failedForGood returns the plugin's failure, if it has had one.
func (p *plugin) failedForGood(ctx context.Context) error {
	if err := p.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.turn.Release(1)
	return p.failure
}

// explain returns any other error of a request as it is.
func (p *plugin) explain(ctx context.Context, began time.Time, err error) error {
	if p.config == nil || !strings.Contains(err.Error(), "failed with exit code") {
		return err
	}
	if err := p.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer p.turn.Release(1)
	if p.failure != nil {
		return p.failure
	}
	said, failed := p.run(ctx)
	switch {
	case ctx.Err() != nil:
		return err
	case !failed && !p.flaky.Failed(began):
		return retry.Transient(err)
	case said == "":
		p.failure = err
	default:
		p.failure = fmt.Errorf("%w, and said:\n\n%s", err, p.secrets.Hide(said))
	}
	return p.failure
}

// run discards standard output, which is where a credential would be.
func (p *plugin) run(ctx context.Context) (said string, failed bool) {
	ctx, cancel := context.WithTimeout(ctx, pluginTimeout)
	defer cancel()
	info, _ := json.Marshal(map[string]any{ // strings and booleans always marshal
		"apiVersion": p.config.APIVersion, "kind": "ExecCredential", "spec": map[string]bool{"interactive": false},
	})
	var stderr strings.Builder
	cmd := exec.CommandContext(ctx, p.config.Command, p.config.Args...) //nolint:gosec // The user names the plugin.
	cmd.Stderr, cmd.WaitDelay, cmd.Env = &stderr, time.Second, append(os.Environ(), "KUBERNETES_EXEC_INFO="+string(info))
	for _, variable := range p.config.Env {
		cmd.Env = append(cmd.Env, variable.Name+"="+variable.Value)
	}
	err := cmd.Run()
	lines := strings.Split(strings.TrimSpace(stderr.String()), "\n")
	return strings.Join(lines[max(0, len(lines)-pluginLines):], "\n"), err != nil && !errors.Is(err, exec.ErrWaitDelay)
}
