package toolbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

const systemPython = "/usr/bin/python3"

// OpenStackPython returns a Python that has Keystone and Neutron, installing Debian's packages if they are missing.
// These two packages hold libraries only, and start no service.
func OpenStackPython(ctx context.Context) (string, error) {
	if hasOpenStack(ctx) {
		return systemPython, nil
	}
	unlock, err := lock(ctx, "apt")
	if err != nil {
		return "", err
	}
	defer unlock()
	if !hasOpenStack(ctx) {
		if err := aptInstall(ctx, "python3-keystone", "python3-neutron"); err != nil {
			return "", fmt.Errorf("cannot get Debian's python3-keystone and python3-neutron: %w", err)
		}
	}
	return systemPython, nil
}

func hasOpenStack(ctx context.Context) bool {
	// Files appear before dpkg has finished with them, so its word is what counts.
	states, err := output(exec.CommandContext(ctx, "dpkg-query", "--show", "--showformat=${db:Status-Status} ", "python3-keystone", "python3-neutron"))
	return err == nil && states == "installed installed"
}

func aptInstall(ctx context.Context, packages ...string) error {
	if _, err := exec.LookPath("apt-get"); err != nil {
		return errors.New("this system has no apt-get")
	}
	if os.Getenv("SANDBOX_NO_APT") != "" {
		return errors.New("SANDBOX_NO_APT is set")
	}
	apt := []string{"env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "--quiet", "--yes", "-o", "DPkg::Lock::Timeout=300"}
	if os.Geteuid() != 0 {
		apt = append([]string{"sudo"}, apt...)
	}
	install := append([]string{"install", "--no-install-recommends", "--no-remove", "-o", "Dpkg::Options::=--force-unsafe-io"}, packages...)
	say("installing the system packages %s as root with apt-get, which takes a minute or two.\n"+
		"         They start no service. To go without OpenStack instead, set SANDBOX_NO_APT=1.", strings.Join(packages, " and "))

	run := func(args ...string) error {
		_, err := output(exec.CommandContext(ctx, apt[0], slices.Concat(apt[1:], args)...))
		return err
	}
	// One broken source fails the update, and yet the packages may install.
	updateErr := run("update")
	if err := run(install...); err != nil {
		return errors.Join(updateErr, err)
	}
	return nil
}
