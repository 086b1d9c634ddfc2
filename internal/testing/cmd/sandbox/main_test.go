package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

const actAsSandbox = "SANDBOX_TEST_MAIN"

func TestMain(m *testing.M) {
	if os.Getenv(actAsSandbox) != "" {
		main()
	}
	os.Exit(m.Run())
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// sandboxCommand runs this test binary as the sandbox.
func sandboxCommand(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self, args...)
	cmd.Env = append(os.Environ(), actAsSandbox+"=1")
	return cmd
}

func wantOutcome(t *testing.T, cmd *exec.Cmd, status int, printed ...string) {
	t.Helper()
	out, _ := cmd.CombinedOutput()
	if got := cmd.ProcessState.ExitCode(); got != status {
		t.Errorf("exit status = %d, want %d; it printed:\n%s", got, status, out)
	}
	for _, want := range printed {
		if !strings.Contains(string(out), want) {
			t.Errorf("it did not print %q, but:\n%s", want, out)
		}
	}
}

func TestTheExitStatusTellsWhatHappened(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		args    []string
		status  int
		printed string
	}{
		"the command's own":  {[]string{"run", "-backends", "azure", "--", "sh", "-c", "exit 7"}, 7, "azure is ready"},
		"a killed command":   {[]string{"run", "-backends", "azure", "--", "sh", "-c", "kill -s KILL $$"}, 137, "azure is ready"},
		"a missing command":  {[]string{"run", "-backends", "azure", "--", "no-such-program"}, 127, "no-such-program"},
		"an unknown backend": {[]string{"run", "-backends", "aws"}, 2, `"aws" is not one of azure, openstack, kubernetes`},
		"a bad duration":     {[]string{"run", "-azure-latency", "100"}, 2, "want a duration"},
		"an unknown Neutron": {[]string{"run", "-neutron", "25"}, 2, "must be 21 or 26"},
		"an unknown quirk":   {[]string{"run", "-neutron-quirks", "slow"}, 2, "no-tags"},
		"no subcommand":      {nil, 2, "Usage:"},
		"help":               {[]string{"--help"}, 0, "-azure-operation-time"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantOutcome(t, sandboxCommand(t, c.args...), c.status, c.printed)
		})
	}
}

func TestTheCommandInheritsNoCloudSettings(t *testing.T) {
	t.Parallel()
	cmd := sandboxCommand(t, "run", "-backends", "azure", "--", "sh", "-c", `echo "[$OS_CLOUD|$ARM_USE_MSI|$KUBECONFIG|$SANDBOX_BACKENDS|$OTHER]"`)
	cmd.Env = append(cmd.Env, "OS_CLOUD=production", "ARM_USE_MSI=true", "KUBECONFIG=/production", "OTHER=kept")
	wantOutcome(t, cmd, 0, "[||/dev/null|azure|kept]")
}

// This test and the next are not parallel: a fork while an executable is being written makes it "text file busy".
func TestABackendThatCannotBeHadIsLeftOutUnlessItIsRequired(t *testing.T) {
	// A system with no apt-get, whose etcd crashes.
	bin := t.TempDir()
	for name, version := range map[string]string{"terraform": "1.15.0", "tofu": "1.11.0", "kubectl": "1.34.0", "kube-apiserver": "1.34.0", "etcd": "3.5.0"} {
		must(t, os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\necho "+version+"\n"), 0o700))
	}
	must(t, os.Symlink("/bin/rm", filepath.Join(bin, "rm")))
	run := func(ci string, flags ...string) *exec.Cmd {
		cmd := sandboxCommand(t, append(append([]string{"run"}, flags...), "--", "/bin/sh", "-c", `echo "[$SANDBOX_BACKENDS]"`)...)
		cmd.Env = append(cmd.Env, "PATH="+bin, "CI="+ci, "SANDBOX_CACHE="+t.TempDir())
		return cmd
	}
	wantOutcome(t, run(""), 0, "[azure]", "leaving out openstack", "no apt-get", "leaving out kubernetes", "etcd: 3.5.0")
	wantOutcome(t, run("true"), statusFailed)
	wantOutcome(t, run("", "-backends", "openstack"), statusFailed, "no apt-get")
}

func TestBothCLIsFindTheProviderBesideTheSandbox(t *testing.T) {
	provider, err := toolbox.BuildProvider(t.Context())
	must(t, err)
	cmd := sandboxCommand(t, "run", "-backends", "azure", "--", "sh", "-ec",
		`for cli in terraform tofu; do $cli init -no-color; $cli providers schema -json | grep -q previous_owners; rm -r .terraform*; done`)
	self, err := os.ReadFile(cmd.Path)
	must(t, err)
	cmd.Dir = t.TempDir()
	cmd.Path = filepath.Join(cmd.Dir, "sandbox")
	must(t, os.WriteFile(cmd.Path, self, 0o700))
	must(t, os.Symlink(provider, filepath.Join(cmd.Dir, toolbox.ProviderBinary)))
	must(t, os.WriteFile(filepath.Join(cmd.Dir, "main.tf"), []byte(`terraform {
  required_providers {
    reconcile = { source = "terraform.local/local/reconcile" }
  }
}`), 0o600))
	wantOutcome(t, cmd, 0, "Terraform has been successfully initialized", "OpenTofu has been successfully initialized")
}
