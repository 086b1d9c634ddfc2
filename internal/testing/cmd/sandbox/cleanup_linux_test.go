package main

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"terraform-provider-reconcile/internal/testing/sandbox"
)

// session is a sandbox in a session of its own, which all its descendants inherit.
type session struct {
	*exec.Cmd
	tempDir string
	output  *bufio.Scanner
}

// The command reports interrupts, and has a child that heeds no signal.
const stubborn = `trap 'echo interrupted; exit 9' INT; (trap '' HUP INT TERM; exec sleep 600) & echo "running with $SANDBOX_BACKENDS"; wait`

func startSession(t *testing.T, terminal *os.File, args ...string) session {
	t.Helper()
	s := session{Cmd: sandboxCommand(t, append([]string{"run"}, args...)...), tempDir: t.TempDir()}
	s.Env = append(s.Env, "TMPDIR="+s.tempDir)
	s.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if terminal != nil {
		s.Stdin, s.SysProcAttr.Setctty = terminal, true
	}
	reader, writer, err := os.Pipe()
	must(t, err)
	defer writer.Close()
	t.Cleanup(func() { _ = reader.Close() })
	s.Stdout, s.Stderr, s.output = writer, writer, bufio.NewScanner(reader)
	must(t, s.Start())
	return s
}

func (s session) await(t *testing.T, text string) string {
	t.Helper()
	var seen []string
	for s.output.Scan() {
		if strings.Contains(s.output.Text(), text) {
			return s.output.Text()
		}
		seen = append(seen, s.output.Text())
	}
	t.Fatalf("it never printed %q, but:\n%s", text, strings.Join(seen, "\n"))
	return ""
}

// processes gives the command line of each live process in the session.
func (s session) processes() []string {
	var commands []string
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range stats {
		stat, _ := os.ReadFile(file)
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:])) // state, parent, group, session
		if len(fields) > 3 && fields[0] != "Z" && fields[3] == strconv.Itoa(s.Process.Pid) {
			command, _ := os.ReadFile(filepath.Join(filepath.Dir(file), "cmdline"))
			commands = append(commands, strings.ReplaceAll(string(command), "\x00", " "))
		}
	}
	return commands
}

func (s session) wantNothingLeft(t *testing.T, status int) {
	t.Helper()
	_ = s.Wait()
	if got := s.ProcessState.ExitCode(); got != status {
		t.Errorf("exit status = %d, want %d", got, status)
	}
	for deadline := time.Now().Add(time.Minute); len(s.processes()) > 0; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("processes left: %q", s.processes())
		}
	}
	if files, err := os.ReadDir(s.tempDir); err != nil || len(files) > 0 {
		t.Errorf("files left: %v, %v", files, err)
	}
}

// useTheHub fails unless the command's kubectl, its kubeconfig and the stand-ins all work.
const useTheHub = `case $SANDBOX_BACKENDS in *kubernetes*)
	echo '{"apiVersion": "ramendr.openshift.io/v1alpha1", "kind": "DRPolicy", "metadata": {"name": "east-west"},
		"spec": {"drClusters": ["east", "west"], "schedulingInterval": "5m"}}' | kubectl create --filename -
	kubectl wait --for condition=Validated drpolicy/east-west
	grep '"method":"POST","path":"/apis/ramendr.openshift.io/v1alpha1/drpolicies","status":201' "$SANDBOX_REQUEST_LOG"
esac
`

func TestAWorkingSandboxLeavesNothingWhenKilled(t *testing.T) {
	t.Parallel()
	s := startSession(t, nil, "-operators", "--", "sh", "-ec", useTheHub+stubborn)
	backends := s.await(t, "running with")
	running := strings.Join(s.processes(), "\n")
	for program, backend := range map[string]string{"etcd": "kubernetes", "kube-apiserver": "kubernetes", "keystone": "openstack", "neutron": "openstack"} {
		if (sandbox.InCI() || strings.Contains(backends, backend)) && !strings.Contains(running, program) {
			t.Errorf("%s is not among the sandbox's processes:\n%s", program, running)
		}
	}
	must(t, s.Process.Kill())
	s.wantNothingLeft(t, -1)
}

func TestAnInterruptReachesTheCommandAndLeavesNothing(t *testing.T) {
	t.Parallel()
	s := startSession(t, nil, "-backends", "azure", "--", "sh", "-c", stubborn)
	s.await(t, "running with")
	must(t, s.Process.Signal(os.Interrupt))
	s.wantNothingLeft(t, 9)
}

func TestCtrlCWhileServersStartLeavesNothing(t *testing.T) {
	t.Parallel()
	keyboard, terminal := openTerminal(t)
	s := startSession(t, terminal, "--", "sleep", "600")
	s.await(t, "starting etcd")
	for !strings.Contains(strings.Join(s.processes(), "\n"), "--data-dir") && len(s.processes()) > 0 {
		time.Sleep(20 * time.Millisecond)
	}
	_, err := keyboard.WriteString("\x03")
	must(t, err)
	s.wantNothingLeft(t, statusInterrupted)
}

func TestACommandOnATerminalCanReadItAndDiesWithTheSandbox(t *testing.T) {
	t.Parallel()
	keyboard, terminal := openTerminal(t)
	s := startSession(t, terminal, "-backends", "azure", "--", "sh", "-c",
		`trap '' HUP; sleep 600 & trap 'echo passed on' TERM; read -r word; echo "read $word"; while :; do sleep 0.1; done`)
	_, err := keyboard.WriteString("hello\n")
	must(t, err)
	s.await(t, "read hello")
	must(t, s.Process.Signal(syscall.SIGTERM))
	s.await(t, "passed on")
	must(t, s.Process.Kill())
	s.wantNothingLeft(t, -1)
}

func openTerminal(t *testing.T) (keyboard, terminal *os.File) {
	t.Helper()
	keyboard, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	must(t, err)
	t.Cleanup(func() { _ = keyboard.Close() })
	must(t, unix.IoctlSetPointerInt(int(keyboard.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keyboard.Fd()), unix.TIOCGPTN)
	must(t, err)
	terminal, err = os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	must(t, err)
	t.Cleanup(func() { _ = terminal.Close() })
	return keyboard, terminal
}
