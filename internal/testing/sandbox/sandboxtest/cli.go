package sandboxtest

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"terraform-provider-reconcile/internal/testing/sandbox"
	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

// CLIPath is the path of the CLI under test: Terraform, or OpenTofu under TF=tofu. It may be called from TestMain.
// Under -short it is empty, so that nothing is downloaded.
var CLIPath = sync.OnceValues(func() (string, error) {
	if !flag.Parsed() {
		flag.Parse()
	}
	tool, err := toolbox.CLI()
	if err != nil || testing.Short() {
		return "", err
	}
	return tool.Path(context.Background())
})

// buildProvider gives way to SANDBOX_PROVIDER, the path of a binary with the provider's usual name. That shows whether a
// test finds the faults of an earlier build.
var buildProvider = sync.OnceValues(func() (string, error) {
	if binary := os.Getenv("SANDBOX_PROVIDER"); binary != "" {
		return filepath.Abs(binary)
	}
	return toolbox.BuildProvider(context.Background())
})

// CLI is CLIPath for a test.
func CLI(t testing.TB) string {
	t.Helper()
	NeedsProgram(t, "the CLI")
	path, err := CLIPath()
	check(t, "finding the CLI", err)
	return path
}

// IsOpenTofu reports whether the CLI under test is OpenTofu.
func IsOpenTofu() bool {
	tool, err := toolbox.CLI()
	return err == nil && tool.Name == toolbox.OpenTofu.Name
}

// Tool is the path of a tool, whatever TF says.
func Tool(t testing.TB, tool toolbox.Tool) string {
	t.Helper()
	NeedsProgram(t, tool.Name)
	path, err := tool.Path(t.Context())
	if err != nil {
		check(t, tool.Name, fmt.Errorf("%w: %w", sandbox.ErrUnavailable, err))
	}
	return path
}

// CLIConfig returns a TF_CLI_CONFIG_FILE under which `init` finds the peers, and a fresh build of the provider as
// sandbox.ProviderSource. It is for tests that run the provider as a process of its own.
func CLIConfig(t testing.TB, peers ...toolbox.Peer) string {
	t.Helper()
	NeedsProgram(t, "the CLI")
	provider, err := buildProvider()
	check(t, "building the provider", err)
	file, err := sandbox.WriteCLIConfig(t.Context(), t.TempDir(), provider, peers...)
	check(t, "making the mirror", err)
	return file
}

// DevOverrides returns a TF_CLI_CONFIG_FILE under which the CLI runs a fresh build of the provider with no `init`.
// That also spares each command a checksum of the binary.
func DevOverrides(t testing.TB) string {
	t.Helper()
	NeedsProgram(t, "the CLI")
	provider, err := buildProvider()
	check(t, "building the provider", err)
	file := filepath.Join(t.TempDir(), "cli.tfrc")
	config := fmt.Appendf(nil, "provider_installation {\n  dev_overrides {\n    %q = %q\n  }\n}\n", sandbox.ProviderSource, filepath.Dir(provider))
	check(t, "writing the CLI's settings", os.WriteFile(file, config, 0o600))
	return file
}
