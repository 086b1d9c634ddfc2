// Package firewall gives a stored security group to Neutron's own iptables driver, and sends packets through what
// that builds. All of it happens in a network namespace that has no link to any other.
//
//	host := firewall.New(t, toolbox.Neutron26)
//	group, err := firewall.ReadGroup(ctx, env.OpenStack.Network, id, nil)
//	passed := host.Probe(t, group, firewall.Packet{Remote: address, Protocol: firewall.TCP, Port: 22})
package firewall

import (
	"bytes"
	_ "embed"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"sync"
	"testing"

	"terraform-provider-reconcile/internal/testing/sandbox"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

//go:embed host.py
var hostScript string

// Host is a compute host with one port. It serves one caller at a time.
type Host struct {
	mu       sync.Mutex
	cmd      *exec.Cmd
	requests io.WriteCloser
	replies  *json.Decoder
	stderr   bytes.Buffer
}

type request struct {
	Group  Group   `json:"group"`
	Probes []probe `json:"probes"`
}

type probe struct {
	Egress bool   `json:"egress"`
	Frame  string `json:"frame"`
}

type reply struct {
	Unavailable string `json:"unavailable"`
	Passed      []bool `json:"passed"`
}

// New starts a host with the release's driver, for the length of the test. Without root it skips the test. So it does
// on a system that lacks something else, except in CI.
func New(t testing.TB, release toolbox.OpenStack) *Host {
	t.Helper()
	sandboxtest.NeedsProgram(t, "iptables")
	if runtime.GOOS != "linux" || os.Geteuid() != 0 {
		t.Skip("no packet is sent: making a network namespace and loading iptables rules needs root on Linux")
	}
	host := &Host{}
	err := host.start(t, release)
	if errors.Is(err, sandbox.ErrUnavailable) && !sandbox.InCI() {
		t.Skipf("no packet is sent: %v", err)
	} else if err != nil {
		t.Fatalf("starting Neutron %d's iptables driver: %v", release.Neutron, err)
	}
	return host
}

func (h *Host) start(t testing.TB, release toolbox.OpenStack) error {
	for _, program := range []string{"ip", "iptables-restore", "ip6tables-restore"} {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("%s is %w; install iproute2 and iptables", program, sandbox.ErrUnavailable)
		}
	}
	python, err := release.Python(t.Context())
	if err != nil {
		return fmt.Errorf("%w: %w", sandbox.ErrUnavailable, err)
	}
	guest := fmt.Sprintf(`{"mac": %q, "addresses": [%q, %q]}`, guestMAC, guestIPv4, guestIPv6)
	// The script also ends with its input, so it cannot outlive this process.
	h.cmd = exec.CommandContext(t.Context(), python, "-W", "ignore", "-c", hostScript, guest)
	h.cmd.Dir, h.cmd.Env, h.cmd.Stderr = t.TempDir(), append(os.Environ(), "EVENTLET_NO_GREENDNS=yes"), &h.stderr
	if h.requests, err = h.cmd.StdinPipe(); err != nil {
		return err
	}
	stdout, err := h.cmd.StdoutPipe()
	if err != nil {
		return err
	}
	if err := h.cmd.Start(); err != nil {
		return err
	}
	t.Cleanup(h.stop)
	h.replies = json.NewDecoder(stdout)
	if _, err := h.receive(); err != nil {
		return err
	}
	return h.checkFiltering()
}

func (h *Host) stop() {
	_ = h.requests.Close()
	_ = h.cmd.Wait()
}

// checkFiltering tells a kernel that does not filter on bridges from a rule that leaks.
func (h *Host) checkFiltering() error {
	passed, err := h.probe(Group{ID: "empty", Stateful: true}, []Packet{{Remote: netip.MustParseAddr("192.0.2.1"), Protocol: TCP, Port: 22}})
	if err == nil && passed[0] {
		return fmt.Errorf("filtering on bridges is %w; load the kernel module br_netfilter", sandbox.ErrUnavailable)
	}
	return err
}

// Probe puts the port in the group alone, sends each packet as a new connection, and reports which ones came through.
func (h *Host) Probe(t testing.TB, group Group, packets ...Packet) []bool {
	t.Helper()
	passed, err := h.probe(group, packets)
	if err != nil {
		t.Fatalf("sending packets: %v", err)
	}
	return passed
}

func (h *Host) probe(group Group, packets []Packet) ([]bool, error) {
	probes := make([]probe, len(packets))
	for i, packet := range packets {
		probes[i] = probe{Egress: packet.Egress, Frame: hex.EncodeToString(packet.frame())}
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if err := json.NewEncoder(h.requests).Encode(request{group, probes}); err != nil {
		return nil, h.failure(err)
	}
	return h.receive()
}

func (h *Host) receive() ([]bool, error) {
	var r reply
	if err := h.replies.Decode(&r); err != nil {
		return nil, h.failure(err)
	}
	if r.Unavailable != "" {
		return nil, fmt.Errorf("%w: %s", sandbox.ErrUnavailable, r.Unavailable)
	}
	return r.Passed, nil
}

func (h *Host) failure(cause error) error {
	h.stop()
	return fmt.Errorf("%w; the host printed:\n%s", cause, &h.stderr)
}
