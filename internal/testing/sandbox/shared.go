package sandbox

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"terraform-provider-reconcile/internal/testing/sandbox/apiserver"
	"terraform-provider-reconcile/internal/testing/sandbox/neutron"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
)

const (
	dirVariable = "SANDBOX_DIR"
	sharedFile  = "servers.json"
)

// Shared is what a running sandbox tells the tests under it, so that they use its servers and start none.
type Shared struct {
	OpenStack  *neutron.Cloud
	Kubernetes *apiserver.Server
	// LeftOut holds the reason for each backend that was wanted and did not start.
	LeftOut map[proxy.Backend]string
}

func (s Shared) save(dir string) error {
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, sharedFile), text, 0o600)
}

// Enclosing describes the sandbox that this process runs under. It is empty if there is none.
func Enclosing() (Shared, error) {
	var shared Shared
	dir := os.Getenv(dirVariable)
	if dir == "" {
		return shared, nil
	}
	text, err := os.ReadFile(filepath.Join(dir, sharedFile))
	if err != nil {
		return shared, fmt.Errorf("%s names a sandbox that has stopped; unset it: %w", dirVariable, err)
	}
	return shared, json.Unmarshal(text, &shared)
}
