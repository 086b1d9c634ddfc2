package toolbox

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// emptySystem gives the test an empty cache, and a PATH of one empty directory, which it returns.
func emptySystem(t *testing.T) string {
	t.Helper()
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	t.Setenv("SANDBOX_CACHE", t.TempDir())
	return bin
}

func script(t *testing.T, dir, name, body string) {
	t.Helper()
	must(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+body+"\n"), 0o700))
}

// published is a tool whose maker serves these files.
func published(t *testing.T, file string, content []byte, sums string) (Tool, *httptest.Server) {
	t.Helper()
	maker := httptest.NewServer(http.FileServerFS(fstest.MapFS{"1.15.0/" + file: {Data: content}, "1.15.0/SUMS": {Data: []byte(sums)}}))
	t.Cleanup(maker.Close)
	return Tool{
		Name: "widget", Version: "1.15.0", oldest: "1.14", conda: "widget",
		release: release{base: maker.URL + "/{version}/", file: file, checksums: "SUMS"},
	}, maker
}

func plainRelease(t *testing.T) Tool {
	t.Helper()
	tool, _ := published(t, "widget", []byte("released"), fmt.Sprintf("%x", sha256.Sum256([]byte("released"))))
	return tool
}

func contentOf(t *testing.T, tool Tool) string {
	t.Helper()
	path, err := tool.Path(t.Context())
	must(t, err)
	content, err := os.ReadFile(path)
	must(t, err)
	return string(content)
}

func TestAToolOnPathIsUsedOnlyIfItIsRecentEnough(t *testing.T) {
	for printed, used := range map[string]bool{"v1.14.0": true, "v2.0.1": true, "v1.9.8": false, "v1.13.5": false, "unknown": false} {
		script(t, emptySystem(t), "widget", "echo Widget "+printed)
		if got := contentOf(t, plainRelease(t)); (got != "released") != used {
			t.Errorf("with %s on PATH, got %q", printed, got)
		}
	}
}

func TestADispatcherOnPathIsPassedOver(t *testing.T) {
	bin := emptySystem(t)
	script(t, bin, "widget", "echo v1.15.0")
	script(t, bin, "widget.1.15", "")
	if got := contentOf(t, plainRelease(t)); got != "released" {
		t.Errorf("got %q", got)
	}
}

func TestCondaForgeIsTriedBeforeTheMakersRelease(t *testing.T) {
	const install = `PATH=/usr/bin:/bin; args="$*"; while [ "$1" != --prefix ]; do shift; done
		mkdir -p "$2/bin"; echo "$args" >"$2/bin/widget"; chmod +x "$2/bin/widget"`
	for body, want := range map[string]string{install: "--override-channels --channel conda-forge", "exit 1": "released"} {
		script(t, emptySystem(t), "mamba", body)
		if got := contentOf(t, plainRelease(t)); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAReleaseIsUnpackedAndCached(t *testing.T) {
	files := fstest.MapFS{"dist/LICENSE": {Data: []byte("terms")}, "dist/widget_v1.15.0": {Data: []byte("released")}}
	var zipped, tarball bytes.Buffer
	zipWriter, gzipWriter := zip.NewWriter(&zipped), gzip.NewWriter(&tarball)
	tarWriter := tar.NewWriter(gzipWriter)
	must(t, errors.Join(zipWriter.AddFS(files), zipWriter.Close(), tarWriter.AddFS(files), tarWriter.Close(), gzipWriter.Close()))

	for file, archive := range map[string][]byte{"widget.zip": zipped.Bytes(), "widget.tar.gz": tarball.Bytes()} {
		emptySystem(t)
		tool, maker := published(t, file, archive, fmt.Sprintf("00  other.zip\n%x  %s\n", sha256.Sum256(archive), file))
		first := contentOf(t, tool)
		maker.Close()
		if second := contentOf(t, tool); first != "released" || second != first {
			t.Errorf("%s gave %q and then %q", file, first, second)
		}
	}
}

func TestAReleaseThatFailsItsChecksumIsNeverCached(t *testing.T) {
	emptySystem(t)
	for _, sums := range []string{fmt.Sprintf("%x  widget\n", sha256.Sum256([]byte("released"))), ""} {
		tool, _ := published(t, "widget", []byte("corrupted"), sums)
		if _, err := tool.Path(t.Context()); err == nil || !strings.Contains(err.Error(), "does not match its checksum") {
			t.Errorf("with sums %q, got %v", sums, err)
		}
	}
	if got := contentOf(t, plainRelease(t)); got != "released" {
		t.Errorf("a good release after them gave %q", got)
	}
}

func TestAReleaseIsDownloadedFromTheHostsMirrorUnlessInstalledOrRefused(t *testing.T) {
	bin := emptySystem(t)
	calls := filepath.Join(bin, "calls")
	// A Debian 13 host, which has Neutron 26.
	script(t, bin, "dpkg-query", `echo installed 27.0.0 installed 26.0.3`)
	script(t, bin, "apt-get", `case $1 in
indextargets) echo "trixie-security http://mirror.invalid/debian-security/"; echo "trixie http://mirror.invalid/debian/";;
*) read -r source <"${4%/*}/sources.list"; echo "$source: $*" >>`+calls+`;;
esac`)
	if python, err := Neutron26.Python(t.Context()); python != "/usr/bin/python3" {
		t.Errorf("the installed release is at %q (%v)", python, err)
	}

	t.Setenv("SANDBOX_DEBIAN_MIRROR", "")
	t.Setenv("SANDBOX_NO_APT", "1")
	if _, err := Neutron21.Python(t.Context()); err == nil || exists(calls) {
		t.Fatalf("under SANDBOX_NO_APT, got %v, and apt-get ran: %t", err, exists(calls))
	}
	t.Setenv("SANDBOX_NO_APT", "")
	_, err := Neutron21.Python(t.Context())
	must(t, err)
	got, err := os.ReadFile(calls)
	must(t, err)
	if !bytes.Contains(got, []byte("http://mirror.invalid/debian/ bookworm main")) || !bytes.Contains(got, []byte(" install --download-only ")) {
		t.Errorf("apt-get was called with:\n%s", got)
	}
}
