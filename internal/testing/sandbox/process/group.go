// Package process runs programs that cannot outlive this one, however it ends.
package process

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// A watchdog is a shell that waits on a pipe from this process. The kernel closes the pipe when this process
// dies, so the shell's script runs even after SIGKILL.
type watchdog struct {
	cmd      *exec.Cmd
	lifeline io.WriteCloser
	once     sync.Once
}

func watch(script string, args ...string) (*watchdog, error) {
	script = `trap '' INT TERM HUP QUIT; echo; ward=; while read -r word; do [ -n "$word" ] || exit; ward=$word; done; ` + script
	cmd := exec.Command("/bin/sh", append([]string{"-c", script, "sandbox-watchdog"}, args...)...) //nolint:noctx // Its pipe ends it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	armed, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	w := &watchdog{cmd: cmd, lifeline: lifeline}
	if _, err := armed.Read(make([]byte, 1)); err != nil {
		w.dismiss()
		return nil, err
	}
	return w, nil
}

// entrust gives the script a process's ID, as $ward.
func (w *watchdog) entrust(ward *os.Process) {
	_, _ = fmt.Fprintln(w.lifeline, ward.Pid)
}

// fire runs the script now, and waits for it.
func (w *watchdog) fire() {
	w.once.Do(func() {
		_ = w.lifeline.Close()
		_ = w.cmd.Wait()
	})
}

// dismiss ends the watchdog without running its script.
func (w *watchdog) dismiss() {
	_, _ = io.WriteString(w.lifeline, "\n")
	w.fire()
}

// Group is a process group that dies with this process, descendants included.
type Group struct {
	leader *watchdog
	// Launchers read lifeline, which ends when holdfast is closed.
	lifeline, holdfast *os.File
}

// NewGroup starts an empty group. The caller must Kill it.
func NewGroup() (*Group, error) {
	leader, err := watch("kill -s KILL 0")
	if err != nil {
		return nil, err
	}
	g := &Group{leader: leader}
	if g.lifeline, g.holdfast, err = os.Pipe(); err != nil {
		leader.dismiss()
		return nil, err
	}
	return g, nil
}

// Start starts cmd in the group.
func (g *Group) Start(cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: g.leader.cmd.Process.Pid}
	return cmd.Start()
}

// Signal sends sig to every process in the group, as a terminal does.
func (g *Group) Signal(sig syscall.Signal) error {
	return syscall.Kill(-g.leader.cmd.Process.Pid, sig)
}

// Kill ends every process in the group. It may be repeated.
func (g *Group) Kill() {
	_ = g.holdfast.Close()
	g.leader.fire()
}
