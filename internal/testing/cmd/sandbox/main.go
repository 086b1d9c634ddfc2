// Command sandbox runs a command against local Azure, OpenStack and Kubernetes backends.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"

	"terraform-provider-reconcile/internal/testing/sandbox"
	"terraform-provider-reconcile/internal/testing/sandbox/process"
	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

// Exit statuses of the sandbox itself, as env(1) and shells use them.
const (
	statusUsage       = 2
	statusFailed      = 125
	statusCannotRun   = 126
	statusNotFound    = 127
	statusInterrupted = 130
)

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) int {
	config, command, err := parseArgs(args, os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return statusUsage
	}
	config.Log = log.New(os.Stderr, "sandbox: ", 0)
	if config.Provider, err = builtProvider(); err != nil {
		config.Log.Printf("`init` will not find the provider until you run `make build`: %v", err)
	}

	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	box, err := sandbox.Start(ctx, config)
	if err == nil {
		defer box.Stop()
	}
	if ctx.Err() != nil {
		return statusInterrupted
	} else if err != nil {
		config.Log.Print(err)
		return statusFailed
	}

	if len(command) == 0 {
		command = []string{cmp.Or(os.Getenv("SHELL"), "/bin/sh")}
		config.Log.Printf("starting %s; leave it to stop the sandbox", command[0])
	}
	status, err := runIn(box, command)
	if err == nil {
		return status
	}
	config.Log.Print(err)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return statusNotFound
	}
	return statusCannotRun
}

func builtProvider() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return exec.LookPath(filepath.Join(filepath.Dir(self), toolbox.ProviderBinary))
}

func runIn(box *sandbox.Sandbox, command []string) (int, error) {
	// exec.Command searches our PATH, not the command's.
	program := command[0]
	if own, err := exec.LookPath(filepath.Join(box.BinDir(), program)); err == nil && filepath.Base(program) == program {
		program = own
	}
	cmd := exec.Command(program, command[1:]...) //nolint:noctx // Signals are passed on to it, and it decides when to end.
	cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.Env = os.Stdin, os.Stdout, os.Stderr, box.Environ()
	return process.Foreground(cmd)
}
