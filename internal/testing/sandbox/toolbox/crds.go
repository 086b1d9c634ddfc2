package toolbox

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
)

// crdSource is an API package that internal/testing/tools pins, and the CRD files that are taken from it.
type crdSource struct {
	pkg       string
	generated bool // the module ships Go types but no YAML
	files     []string
}

var crdSources = []crdSource{
	{"github.com/ramendr/ramen/api/v1alpha1", true, []string{"*_drpolicies.yaml", "*_drclusters.yaml", "*_drplacementcontrols.yaml"}},
	{"github.com/Azure/azure-service-operator/v2/api/network/v1api20180901", true, []string{"*_privatednszones.yaml"}},
	{"github.com/Azure/azure-service-operator/v2/api/network/v1api20200601", true, []string{"*_privatednszones?*.yaml"}},
	{"open-cluster-management.io/api/cluster/v1", false, []string{"*_managedclusters.crd.yaml"}},
	{"open-cluster-management.io/api/cluster/v1beta1", false, []string{"*_placements.crd.yaml", "*_placementdecisions.crd.yaml"}},
	{"open-cluster-management.io/api/work/v1", false, []string{"*_manifestworks.crd.yaml"}},
	{"github.com/openshift/api/network/v1alpha1", false, []string{"*dnsnameresolver*-techpreview.crd.yaml"}},
}

// CRDs returns a directory with one YAML file for each CRD that the provider uses.
func CRDs(ctx context.Context) (string, error) {
	root, err := Checkout()
	if err != nil {
		return "", err
	}
	module := filepath.Join(root, "internal", "testing", "tools")
	pins, err := os.ReadFile(filepath.Join(module, "go.mod"))
	if err != nil {
		return "", err
	}
	key := sha256.Sum256(fmt.Append(pins, crdSources))
	dir, err := cached(ctx, fmt.Sprintf("crds-%x", key[:6]), func(dir string) error { return writeCRDs(ctx, module, dir) })
	if err != nil {
		return "", fmt.Errorf("cannot get the CRDs: %w", err)
	}
	return dir, nil
}

func writeCRDs(ctx context.Context, module, dir string) error {
	say("generating CRDs from their Go modules, which takes a minute or two the first time")
	generated := filepath.Join(dir, "generated")
	defer os.RemoveAll(generated)
	generate := []string{"run", "-C", module, "./crdgen", generated}
	for _, source := range crdSources {
		if source.generated {
			generate = append(generate, source.pkg)
		}
	}
	if _, err := output(exec.CommandContext(ctx, "go", generate...)); err != nil {
		return err
	}

	for _, source := range crdSources {
		from := generated
		if !source.generated {
			var err error
			if from, err = output(exec.CommandContext(ctx, "go", "list", "-C", module, "-find", "-f", "{{.Dir}}", source.pkg)); err != nil {
				return err
			}
		}
		if err := copyMatches(from, source.files, dir); err != nil {
			return fmt.Errorf("%s: %w", source.pkg, err)
		}
	}
	return nil
}

func copyMatches(from string, patterns []string, to string) error {
	for _, pattern := range patterns {
		files, err := fs.Glob(os.DirFS(from), pattern)
		if err != nil || len(files) == 0 {
			return fmt.Errorf("no file matches %s", pattern)
		}
		for _, file := range files {
			content, err := os.ReadFile(filepath.Join(from, file))
			if err != nil {
				return err
			}
			if err := os.WriteFile(filepath.Join(to, file), content, 0o600); err != nil {
				return err
			}
		}
	}
	return nil
}
