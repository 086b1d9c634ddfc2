// Command crdgen writes the CRDs of Go API packages into a directory: crdgen DIR PACKAGE...
//
// It is controller-gen's CRD generator alone, which builds in a fraction of the time.
package main

import (
	"log"
	"os"

	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/genall"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 3 {
		log.Fatal("usage: crdgen DIR PACKAGE...")
	}
	var generator genall.Generator = crd.Generator{
		AllowDangerousTypes:        new(true), // ASO has floats
		GenerateEmbeddedObjectMeta: new(true), // Ramen embeds whole objects
	}
	run, err := genall.Generators{&generator}.ForRoots(os.Args[2:]...)
	if err != nil {
		log.Fatal(err)
	}
	run.OutputRules.Default = genall.OutputToDirectory(os.Args[1])
	if failed := run.Run(); failed {
		os.Exit(1)
	}
}
