package process

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// StartTimeout is how long a server may take to start.
const StartTimeout = 3 * time.Minute

// Server describes a program that serves HTTP.
type Server struct {
	Name     string
	Command  []string
	Dir      string   // its working directory and home, which also gets NAME.log
	Env      []string // it inherits nothing but PATH
	ReadyURL string   // answers 200 once it is up
}

// Serve starts s in the group and waits until it is ready. An error quotes the end of its log.
func (g *Group) Serve(ctx context.Context, s Server) error {
	log, err := os.Create(filepath.Join(s.Dir, s.Name+".log"))
	if err != nil {
		return err
	}
	defer log.Close()

	cmd := exec.Command(s.Command[0], s.Command[1:]...) //nolint:noctx // The group ends it; ctx covers only the start.
	cmd.Dir, cmd.Stdout, cmd.Stderr = s.Dir, log, log
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + s.Dir, "TMPDIR=" + s.Dir}, s.Env...)
	if err := g.Start(cmd); err != nil {
		return fmt.Errorf("starting %s: %w", s.Name, err)
	}
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()

	deadline := time.After(StartTimeout)
	for !s.ready(ctx) {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-exited:
			return fmt.Errorf("%s ended while starting (%s):\n%s", s.Name, cmd.ProcessState, tail(log.Name()))
		case <-deadline:
			return fmt.Errorf("%s was not ready after %s:\n%s", s.Name, StartTimeout, tail(log.Name()))
		case <-time.After(100 * time.Millisecond):
		}
	}
	return nil
}

func (s Server) ready(ctx context.Context) bool {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, s.ReadyURL, nil)
	if err != nil {
		return false
	}
	resp, err := (&http.Client{Timeout: 5 * time.Second}).Do(req)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	return resp.StatusCode == http.StatusOK
}

func tail(file string) string {
	text, err := os.ReadFile(file)
	if err != nil || len(text) == 0 {
		return "(no output)"
	}
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-15):], "\n")
}

// FreePorts finds n unused loopback ports. They lie below the range that the kernel hands out, where an outgoing
// connection could take one in the seconds before its server binds it.
func FreePorts(ctx context.Context, n int) ([]int, error) {
	var ports []int
	for range 1000 {
		port := 10000 + rand.IntN(22000)
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprintf("127.0.0.1:%d", port))
		if err != nil {
			continue
		}
		defer listener.Close()
		if ports = append(ports, port); len(ports) == n {
			return ports, nil
		}
	}
	return nil, errors.New("found no free port on 127.0.0.1")
}
