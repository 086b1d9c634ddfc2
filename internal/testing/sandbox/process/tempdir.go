package process

import "os"

// TempDir makes a private directory that is removed by remove, or else when this process dies.
func TempDir() (dir string, remove func(), err error) {
	dir, err = os.MkdirTemp("", "reconcile-sandbox-")
	if err != nil {
		return "", nil, err
	}
	// A server that is being killed at the same moment can still add a file.
	janitor, err := watch(`rm -rf "$1" || { sleep 1; rm -rf "$1"; }`, dir)
	if err != nil {
		_ = os.Remove(dir)
		return "", nil, err
	}
	return dir, janitor.fire, nil
}
