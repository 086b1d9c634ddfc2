package process

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/sys/unix"
)

// Foreground runs cmd as a shell would: signals reach it once, and its exit status is returned, as 128 plus the
// signal if one killed it.
func Foreground(cmd *exec.Cmd) (status int, err error) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP)
	defer signal.Stop(signals)

	start := startInGroup
	if holdsTerminal() {
		start = startOnTerminal
	}
	forward, release, err := start(cmd)
	if err != nil {
		return 0, err
	}
	defer release()

	done := make(chan error, 1)
	go func() { done <- cmd.Wait() }()
	for {
		select {
		case sig := <-signals:
			if sig, ok := sig.(syscall.Signal); ok {
				forward(sig)
			}
		case err := <-done:
			if _, failed := errors.AsType[*exec.ExitError](err); err != nil && !failed {
				return 0, err
			}
			if wait, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && wait.Signaled() {
				return 128 + int(wait.Signal()), nil
			}
			return cmd.ProcessState.ExitCode(), nil
		}
	}
}

func startInGroup(cmd *exec.Cmd) (forward func(syscall.Signal), release func(), err error) {
	group, err := NewGroup()
	if err != nil {
		return nil, nil, err
	}
	if err := group.Start(cmd); err != nil {
		group.Kill()
		return nil, nil, err
	}
	return func(sig syscall.Signal) { _ = group.Signal(sig) }, group.Kill, nil
}

// startOnTerminal leaves cmd in our process group, which alone may read the terminal.
func startOnTerminal(cmd *exec.Cmd) (forward func(syscall.Signal), release func(), err error) {
	// Each process is stopped before its children are listed, so that it can start no more.
	const killTree = `end() { kill -s STOP "$1"; for child in $(pgrep -P "$1"); do end "$child"; done; kill -s KILL "$1"; }
		[ -z "$ward" ] || end "$ward"`
	// The guard comes first, since cmd can get far in the time that it takes to start one.
	guard, err := watch(killTree)
	if err != nil {
		return nil, nil, err
	}
	if err := cmd.Start(); err != nil {
		guard.dismiss()
		return nil, nil, err
	}
	guard.entrust(cmd.Process)
	return func(sig syscall.Signal) {
		// The terminal has sent these already, and a second interrupt makes Terraform abandon its work.
		if sig != syscall.SIGINT && sig != syscall.SIGQUIT {
			_ = cmd.Process.Signal(sig)
		}
	}, guard.dismiss, nil
}

func holdsTerminal() bool {
	tty, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer tty.Close()
	group, err := unix.IoctlGetInt(int(tty.Fd()), unix.TIOCGPGRP)
	return err == nil && group == syscall.Getpgrp()
}
