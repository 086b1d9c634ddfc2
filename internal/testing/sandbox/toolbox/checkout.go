package toolbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
)

// ProviderBinary is the provider's file name.
const ProviderBinary = "terraform-provider-reconcile"

// Checkout finds the root of the source tree, above the working directory or else above this program.
func Checkout() (string, error) {
	workDir, _ := os.Getwd()
	program, _ := os.Executable()
	for _, dir := range []string{workDir, program} {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if exists(filepath.Join(dir, "internal", "testing", "tools", "crdgen")) {
				return dir, nil
			}
		}
	}
	return "", errors.New("cannot find the provider's source tree; run this from inside it")
}

// BuildProvider brings bin/terraform-provider-reconcile up to date, and returns its path.
func BuildProvider(ctx context.Context) (string, error) {
	root, err := Checkout()
	if err != nil {
		return "", err
	}
	unlock, err := lock(ctx, "build")
	if err != nil {
		return "", err
	}
	defer unlock()
	binary := filepath.Join(root, "bin", ProviderBinary)
	_, err = output(exec.CommandContext(ctx, "go", "build", "-C", root, "-o", binary, "."))
	return binary, err
}
