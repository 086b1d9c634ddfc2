package sandbox

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

// The provider's address and version in a mirror.
const (
	ProviderSource  = "terraform.local/local/reconcile"
	ProviderVersion = "0.1.0"
)

const cliConfig = `disable_checkpoint = true

provider_installation {
  filesystem_mirror {
    path = %q
  }
  direct {
    exclude = [%s]
  }
}
`

// WriteCLIConfig makes a filesystem mirror in dir, and returns a TF_CLI_CONFIG_FILE under which `init` takes the
// provider binary (if one is given) and the peers from there. OpenTofu's `init` fails under dev_overrides.
func WriteCLIConfig(ctx context.Context, dir, provider string, peers ...toolbox.Peer) (string, error) {
	mirror := filepath.Join(dir, "mirror")
	if err := os.MkdirAll(mirror, 0o750); err != nil {
		return "", err
	}
	mirrored := []string{strconv.Quote(ProviderSource)}
	if provider != "" {
		if err := link(provider, packageDir(mirror, ProviderSource, ProviderVersion), toolbox.ProviderBinary); err != nil {
			return "", err
		}
	}
	for _, peer := range peers {
		binary, err := peer.Path(ctx)
		if err != nil {
			return "", fmt.Errorf("%w: %w", ErrUnavailable, err)
		}
		// Each CLI completes a short source address with its own host.
		for _, host := range []string{"registry.terraform.io", "registry.opentofu.org"} {
			source := host + "/" + peer.Source
			if err := link(binary, packageDir(mirror, source, peer.Version), peer.Name); err != nil {
				return "", err
			}
			mirrored = append(mirrored, strconv.Quote(source))
		}
	}
	file := filepath.Join(dir, "cli.tfrc")
	return file, os.WriteFile(file, fmt.Appendf(nil, cliConfig, mirror, strings.Join(mirrored, ", ")), 0o600)
}

func packageDir(mirror, source, version string) string {
	return filepath.Join(mirror, source, version, runtime.GOOS+"_"+runtime.GOARCH)
}

func link(program, dir, name string) error {
	if err := os.MkdirAll(dir, 0o750); err != nil {
		return err
	}
	return os.Symlink(program, filepath.Join(dir, name))
}
