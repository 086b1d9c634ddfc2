// Package toolbox gets the programs and files that the sandbox and the build need, and caches them.
// It uses the standard library alone, so that it can fetch while everything else is still compiling.
package toolbox

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Tool is a program, and the places where it can be had.
type Tool struct {
	Name    string
	Version string // the version that is fetched

	oldest      string   // the oldest version accepted from PATH; "" to never look there
	versionArgs []string // make it print its version
	conda       string   // its conda-forge package
	release     release  // its maker's download
	goPackage   string   // for `go install`
}

// Path finds the tool: on PATH if that one is recent enough, else in the cache, fetching it the first time.
func (t Tool) Path(ctx context.Context) (string, error) {
	if path, ok := t.onPath(ctx); ok {
		return path, nil
	}
	dir, err := cached(ctx, t.Name+"-"+t.Version, func(dir string) error { return t.fetch(ctx, dir) })
	if err != nil {
		return "", fmt.Errorf("cannot get %s %s: %w", t.Name, t.Version, err)
	}
	return filepath.Join(dir, t.Name), nil
}

func (t Tool) onPath(ctx context.Context) (string, bool) {
	path, err := exec.LookPath(t.Name)
	if t.oldest == "" || err != nil {
		return "", false
	}
	// The Google Cloud SDK's kubectl is a dispatcher, which calls the current cluster before it does anything.
	if path, err = filepath.Abs(path); err != nil || isDispatcher(path) {
		return "", false
	}
	cmd := exec.CommandContext(ctx, path, t.versionArgs...)
	cmd.Env = append(os.Environ(), "CHECKPOINT_DISABLE=1")
	printed, err := output(cmd)
	return path, err == nil && slices.Compare(firstVersion(printed), firstVersion(t.oldest)) >= 0
}

func isDispatcher(path string) bool {
	resolved, _ := filepath.EvalSymlinks(path)
	dispatched, _ := filepath.Glob(resolved + ".1.*")
	return len(dispatched) > 0
}

var versionPattern = regexp.MustCompile(`\d+\.\d+(\.\d+)?`)

func firstVersion(text string) []int {
	var numbers []int
	for part := range strings.SplitSeq(versionPattern.FindString(text), ".") {
		n, _ := strconv.Atoi(part)
		numbers = append(numbers, n)
	}
	return numbers
}

// A source puts the tool somewhere below a scratch directory.
type source struct {
	name  string
	fetch func(ctx context.Context, scratch string) error
}

func (t Tool) sources() []source {
	var sources []source
	if client, ok := condaClient(); ok && t.conda != "" {
		sources = append(sources, source{"conda-forge", func(ctx context.Context, scratch string) error {
			return condaInstall(ctx, client, t.conda+"="+t.Version, scratch)
		}})
	}
	if t.release.file != "" {
		sources = append(sources, source{"its maker's release", func(ctx context.Context, scratch string) error {
			return t.release.download(ctx, t, scratch)
		}})
	}
	if t.goPackage != "" {
		sources = append(sources, source{"source, which takes a few minutes", t.goInstall})
	}
	return sources
}

func (t Tool) fetch(ctx context.Context, dir string) error {
	var failures []error
	for _, source := range t.sources() {
		say("getting %s %s from %s", t.Name, t.Version, source.name)
		scratch := filepath.Join(dir, "scratch")
		err := source.fetch(ctx, scratch)
		if err == nil {
			err = t.keep(scratch, dir)
		}
		if err = errors.Join(err, os.RemoveAll(scratch)); err == nil || ctx.Err() != nil {
			return err
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// keep moves the program out of scratch. All of these tools are single files that link no library of conda's.
func (t Tool) keep(scratch, dir string) error {
	kept := filepath.Join(dir, t.Name)
	err := filepath.WalkDir(scratch, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || !t.isProgram(entry.Name()) {
			return err
		}
		if info, err := entry.Info(); err != nil || info.Mode()&0o100 == 0 {
			return err // a shell completion of the same name
		}
		if err := os.Rename(path, kept); err != nil {
			return err
		}
		return fs.SkipAll
	})
	if err == nil && !exists(kept) {
		return fmt.Errorf("the download holds no program named %s", t.Name)
	}
	return err
}

// isProgram allows for the version that a Terraform provider has in its file name.
func (t Tool) isProgram(file string) bool {
	return file == t.Name || strings.HasPrefix(file, t.Name+"_v")
}

func (t Tool) goInstall(ctx context.Context, scratch string) error {
	cmd := exec.CommandContext(ctx, "go", "install", t.goPackage+"@v"+t.Version)
	cmd.Env = append(os.Environ(), "GOBIN="+scratch)
	_, err := output(cmd)
	return err
}

func condaClient() (string, bool) {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, true
		}
	}
	return "", false
}

func condaInstall(ctx context.Context, client, spec, prefix string) error {
	unlock, err := lock(ctx, "conda") // clients share a package cache, and do not all lock it
	if err != nil {
		return err
	}
	defer unlock()
	_, err = output(exec.CommandContext(ctx, client,
		"create", "--quiet", "--yes", "--no-deps", "--override-channels", "--channel", "conda-forge", "--prefix", prefix, spec))
	return err
}
