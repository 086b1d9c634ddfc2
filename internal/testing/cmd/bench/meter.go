package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"terraform-provider-reconcile/internal/testing/sandbox/process"
)

const (
	sampleEvery = 20 * time.Millisecond
	// tick is the unit of CPU time in /proc, on every architecture that Go supports.
	tick = 10 * time.Millisecond
)

// footprint is user and system CPU time, and peak resident memory in bytes.
type footprint struct {
	cpu  time.Duration
	peak int64
}

// resources is what a command used. The CLI starts a provider several times, so the provider's CPU time is
// the sum over the command's children, and its peak is the highest of theirs.
type resources struct {
	cli, provider footprint
	// printed counts the lines of its output.
	printed int
}

// meter runs a command and watches it from outside. A wrapper round the provider would be simpler, but
// would spare the CLI its checksum of the real binary.
func meter(ctx context.Context, cmd *exec.Cmd) (resources, error) {
	var used resources
	group, err := process.NewGroup()
	if err != nil {
		return used, err
	}
	defer group.Kill()
	if err := group.Start(cmd); err != nil {
		return used, err
	}
	dir := filepath.Join("/proc", strconv.Itoa(cmd.Process.Pid))
	// The process is not waited for until it has ended, since its final times go when it is.
	for ended := false; !ended && err == nil; {
		select {
		case <-ctx.Done():
			err = ctx.Err()
		case <-time.After(sampleEvery):
			used.samplePeaks(dir)
			ended, err = used.sampleTimes(dir)
		}
	}
	if err != nil {
		group.Kill()
		_ = cmd.Wait()
		return used, err
	}
	return used, cmd.Wait()
}

func (r *resources) sampleTimes(dir string) (ended bool, err error) {
	stat, err := os.ReadFile(filepath.Join(dir, "stat"))
	if err != nil {
		return false, err
	}
	return r.parseStat(string(stat))
}

// parseStat follows proc_pid_stat(5).
func (r *resources) parseStat(stat string) (ended bool, err error) {
	fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
	if len(fields) < 15 {
		return false, fmt.Errorf("cannot read the process status %q", stat)
	}
	var user, system, childUser, childSystem int64
	if _, err := fmt.Sscan(strings.Join(fields[11:15], " "), &user, &system, &childUser, &childSystem); err != nil {
		return false, fmt.Errorf("cannot read the process status %q: %w", stat, err)
	}
	r.cli.cpu, r.provider.cpu = time.Duration(user+system)*tick, time.Duration(childUser+childSystem)*tick
	return fields[0] == "Z", nil
}

// samplePeaks reads the kernel's high-water marks, so it misses only what a process gains after its last sample.
func (r *resources) samplePeaks(dir string) {
	r.cli.peak = max(r.cli.peak, highWater(dir))
	program, _ := os.Readlink(filepath.Join(dir, "exe"))
	threads, _ := os.ReadDir(filepath.Join(dir, "task"))
	for _, thread := range threads {
		children, _ := os.ReadFile(filepath.Join(dir, "task", thread.Name(), "children"))
		for pid := range strings.FieldsSeq(string(children)) {
			child := filepath.Join("/proc", pid)
			// Until it has called exec, a child shows its parent's memory.
			if own, err := os.Readlink(filepath.Join(child, "exe")); err == nil && own != program {
				r.provider.peak = max(r.provider.peak, highWater(child))
			}
		}
	}
}

// highWater is zero for a process that has ended.
func highWater(dir string) int64 {
	status, _ := os.ReadFile(filepath.Join(dir, "status"))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes int64
	_, _ = fmt.Sscan(rest, &kibibytes)
	return kibibytes << 10
}
