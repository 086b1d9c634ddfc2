package provider_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

func TestTheMockDataLetsAModulesTestsPass(t *testing.T) {
	t.Parallel()
	const file, source = "tests/hosts.tftest.hcl", `source = "./tests/mocks"`
	w := acctest.NewWorkspace(t, sandboxtest.New(t))
	if err := os.CopyFS(w.Dir, os.DirFS(filepath.Dir(acctest.Examples(t, "guides/testing/main.tf")[0]))); err != nil {
		t.Fatal(err)
	}
	test := w.Read(file)
	if sandboxtest.IsOpenTofu() {
		w.Write(file, strings.Replace(test, source, w.Read("tests/mocks/reconcile.tfmock.hcl"), 1))
	}
	w.Init(w.Read("main.tf"))
	acctest.WantText(t, w.Must("test"), "1 passed, 0 failed")

	w.Write(file, strings.Replace(test, source, "", 1))
	acctest.WantText(t, w.Fails("test"), "zone_id")
}
