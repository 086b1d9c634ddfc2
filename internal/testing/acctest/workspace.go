package acctest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/provider"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

// Requirements is the terraform block that a Workspace's configuration needs.
var Requirements = fmt.Sprintf("terraform {\n  required_providers {\n    reconcile = { source = %q }\n  }\n}\n", provider.Address)

// Workspace is a folder in which the real CLI runs the provider's real binary, as a user would.
// It shows what a test case hides: warnings, logs, signals and other providers.
type Workspace struct {
	Dir string
	// Env is added to the environment of each command.
	Env []string
	t   testing.TB
}

// NewWorkspace returns an empty workspace whose environment reaches env's backends as [Owner].
func NewWorkspace(t testing.TB, env *sandboxtest.Env, peers ...toolbox.Peer) *Workspace {
	t.Helper()
	// The certificates for the plugin's socket are made anew by each start of a provider, which is slow.
	return &Workspace{t: t, Dir: t.TempDir(), Env: append(env.Environ(), "TF_DISABLE_PLUGIN_TLS=1",
		"TF_CLI_CONFIG_FILE="+sandboxtest.CLIConfig(t, peers...), "RECONCILE_OWNER="+Owner, "TF_INPUT=0", "TF_IN_AUTOMATION=1")}
}

// Write sets a file's content.
func (w *Workspace) Write(name string, content ...string) {
	w.t.Helper()
	if err := os.WriteFile(filepath.Join(w.Dir, name), []byte(strings.Join(content, "\n")), 0o600); err != nil {
		w.t.Fatal(err)
	}
}

// Clear removes configuration and state, and leaves the workspace initialised.
func (w *Workspace) Clear() {
	w.t.Helper()
	for _, file := range must(filepath.Glob(filepath.Join(w.Dir, "[^.]*")))(w.t) {
		if err := os.Remove(file); err != nil {
			w.t.Fatal(err)
		}
	}
}

// CopyExamples copies in the files under examples/ that match the patterns.
func (w *Workspace) CopyExamples(patterns ...string) {
	w.t.Helper()
	for _, pattern := range patterns {
		for _, file := range Examples(w.t, pattern) {
			w.Write(filepath.Base(file), string(must(os.ReadFile(file))(w.t)))
		}
	}
}

// Examples returns the paths under examples/ that match a pattern. There must be one at least.
func Examples(t testing.TB, pattern string) []string {
	t.Helper()
	_, source, _, _ := runtime.Caller(0)
	files := must(filepath.Glob(filepath.Join(filepath.Dir(source), "..", "..", "..", "examples", pattern)))(t)
	if len(files) == 0 {
		t.Fatalf("no example matches %s", pattern)
	}
	return files
}

// Read returns a file's content, or nothing if there is no such file.
func (w *Workspace) Read(name string) string {
	w.t.Helper()
	content, err := os.ReadFile(filepath.Join(w.Dir, name))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		w.t.Fatal(err)
	}
	return string(content)
}

// Init writes main.tf, with [Requirements] before it, and initialises the workspace.
func (w *Workspace) Init(config ...string) {
	w.t.Helper()
	w.Write("versions.tf", Requirements)
	w.Write("main.tf", config...)
	w.Must("init")
}

// Command returns the CLI, ready to start.
func (w *Workspace) Command(args ...string) *exec.Cmd {
	w.t.Helper()
	cmd := exec.CommandContext(w.t.Context(), sandboxtest.CLI(w.t), args...)
	cmd.Dir, cmd.Env = w.Dir, slices.Concat(os.Environ(), []string{"TF_CLI_ARGS=-no-color"}, w.Env)
	return cmd
}

// Run returns all that the CLI printed, and its exit status.
func (w *Workspace) Run(args ...string) (string, int) {
	w.t.Helper()
	cmd := w.Command(args...)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		w.t.Fatal(err)
	}
	return string(output), cmd.ProcessState.ExitCode()
}

// Must is Run for a command that has to succeed.
func (w *Workspace) Must(args ...string) string {
	w.t.Helper()
	output, status := w.Run(args...)
	if status != 0 {
		w.t.Fatalf("%v ended with status %d:\n%s", args, status, output)
	}
	return output
}

// Fails is Run for a command that has to end in an error.
func (w *Workspace) Fails(args ...string) string {
	w.t.Helper()
	output, status := w.Run(args...)
	if status != 1 {
		w.t.Fatalf("%v ended with status %d, want an error:\n%s", args, status, output)
	}
	return output
}

// Apply applies the configuration, which has to succeed.
func (w *Workspace) Apply() string {
	w.t.Helper()
	return w.Must("apply", "-auto-approve")
}

// WantEmptyPlan plans, and fails the test if there is anything to do.
func (w *Workspace) WantEmptyPlan() string {
	w.t.Helper()
	return w.Must("plan", "-detailed-exitcode")
}
