package toolbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// OpenStack is the Keystone and Neutron of one Debian release.
type OpenStack struct {
	// Neutron is Neutron's major version.
	Neutron int
	suite   string
}

// The releases.
var (
	Neutron21 = OpenStack{Neutron: 21, suite: "bookworm"}
	Neutron26 = OpenStack{Neutron: 26, suite: "trixie"}
)

// NeutronVariable chooses the release where no flag does.
const NeutronVariable = "SANDBOX_NEUTRON"

// OpenStackRelease returns the release that has that version of Neutron. "" is the default one.
func OpenStackRelease(neutron string) (OpenStack, error) {
	switch version := cmp.Or(neutron, os.Getenv(NeutronVariable)); version {
	case "", "21":
		return Neutron21, nil
	case "26":
		return Neutron26, nil
	default:
		return OpenStack{}, fmt.Errorf("-neutron (%s) is %q, and must be 21 or 26", NeutronVariable, version)
	}
}

// OpenStackPython is [OpenStack.Python] for the default release.
func OpenStackPython(ctx context.Context) (string, error) {
	release, err := OpenStackRelease("")
	if err != nil {
		return "", err
	}
	return release.Python(ctx)
}

// Python returns a Python that has Keystone, Neutron and openstacksdk. That is the system's if it has this
// release. Otherwise Debian's packages are unpacked into the cache, which needs no root and installs nothing.
func (o OpenStack) Python(ctx context.Context) (string, error) {
	if o.installed(ctx) {
		return "/usr/bin/python3", nil
	}
	dir, err := cached(ctx, "openstack-"+o.suite, func(dir string) error { return o.unpack(ctx, dir) })
	if err != nil {
		return "", fmt.Errorf("cannot get Neutron %d from Debian %s: %w", o.Neutron, o.suite, err)
	}
	return filepath.Join(dir, "python"), nil
}

func (o OpenStack) installed(ctx context.Context) bool {
	found, err := output(exec.CommandContext(ctx, "dpkg-query", "--show",
		"--showformat=${db:Status-Status} ${source:Upstream-Version} ", "python3-keystone", "python3-neutron"))
	return err == nil && regexp.MustCompile(fmt.Sprintf(`^installed \S+ installed %d\.`, o.Neutron)).MatchString(found)
}

// The release's own loader and C library run its Python, so the host's may be older or newer.
const pythonScript = `#!/bin/sh
root=$(dirname "$0")/root
libraries=
for dir in "$root"/usr/lib/*-linux-gnu "$root"/lib/*-linux-gnu; do
	libraries=$libraries:$dir
	for file in "$dir"/ld-linux*; do [ -f "$file" ] && loader=$file; done
done
PYTHONHOME=$root/usr exec "$loader" --library-path "${libraries#:}" "$root/usr/bin/python3" "$@"
`

// aptConfig gives apt a state of its own, in which nothing is installed, and turns off the host's hooks.
const aptConfig = `Dir::State "%[1]s";
Dir::State::status "/dev/null";
Dir::Cache "%[1]s";
Dir::Etc::SourceList "%[1]s/sources.list";
Dir::Etc::SourceParts "-";
Dir::Etc::Preferences "-";
Dir::Etc::PreferencesParts "-";
APT::Default-Release "";
Acquire::Languages "none";
Acquire::IndexTargets::deb::DEP-11::DefaultEnabled "false";
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
`

const debianKeyring = "/usr/share/keyrings/debian-archive-keyring.gpg"

func (o OpenStack) unpack(ctx context.Context, dir string) error {
	say("unpacking Neutron %d and Keystone from Debian %s into the cache, which takes a minute", o.Neutron, o.suite)
	state := filepath.Join(dir, "apt")
	packages, err := o.download(ctx, state)
	if err != nil {
		return err
	}
	for _, file := range packages {
		if _, err := output(exec.CommandContext(ctx, "dpkg-deb", "--extract", file, filepath.Join(dir, "root"))); err != nil {
			return err
		}
	}
	return errors.Join(os.RemoveAll(state), os.WriteFile(filepath.Join(dir, "python"), []byte(pythonScript), 0o700))
}

// download returns the files of the two packages and of all that they depend on.
func (o OpenStack) download(ctx context.Context, state string) ([]string, error) {
	if os.Getenv("SANDBOX_NO_APT") != "" {
		return nil, errors.New("SANDBOX_NO_APT is set")
	}
	if _, err := exec.LookPath("apt-get"); err != nil {
		return nil, errors.New("this system has no apt-get")
	}
	mirror, err := debianMirror(ctx)
	if err != nil {
		return nil, err
	}
	config := filepath.Join(state, "apt.conf")
	if err := errors.Join(
		os.MkdirAll(filepath.Join(state, "lists", "partial"), 0o750),
		os.MkdirAll(filepath.Join(state, "archives", "partial"), 0o750),
		os.WriteFile(config, fmt.Appendf(nil, aptConfig, state), 0o600),
		os.WriteFile(filepath.Join(state, "sources.list"), fmt.Appendf(nil, "deb [signed-by=%s] %s %s main\n", debianKeyring, mirror, o.suite), 0o600),
	); err != nil {
		return nil, err
	}
	apt := []string{"--quiet", "--yes", "--config-file", config}
	for _, args := range [][]string{
		{"update", "--error-on=any"},
		{"install", "--download-only", "--no-install-recommends", "python3-keystone", "python3-neutron"},
	} {
		if _, err := output(exec.CommandContext(ctx, "apt-get", slices.Concat(apt, args)...)); err != nil {
			return nil, err
		}
	}
	return filepath.Glob(filepath.Join(state, "archives", "*.deb"))
}

// debianMirror is where the host gets its own Debian from.
func debianMirror(ctx context.Context) (string, error) {
	if mirror := os.Getenv("SANDBOX_DEBIAN_MIRROR"); mirror != "" {
		return mirror, nil
	}
	sources, err := output(exec.CommandContext(ctx, "apt-get", "indextargets", "--no-release-info", "--format", "$(RELEASE) $(REPO_URI)"))
	if err != nil {
		return "", err
	}
	for source := range strings.Lines(sources) {
		suite, mirror, _ := strings.Cut(strings.TrimSpace(source), " ")
		if slices.Contains([]string{Neutron21.suite, Neutron26.suite, "stable", "oldstable"}, suite) && strings.HasSuffix(mirror, "/debian/") {
			return mirror, nil
		}
	}
	return "", errors.New("apt's sources name no Debian mirror: set SANDBOX_DEBIAN_MIRROR to one, and install debian-archive-keyring")
}
