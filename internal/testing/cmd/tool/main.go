// Command tool gets what the build and the tests need, and prints where each thing is: tool NAME...
package main

import (
	"context"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

func main() {
	log.SetFlags(0)
	known := map[string]func(context.Context) (string, error){
		"crds": toolbox.CRDs, "neutron": toolbox.OpenStackPython, "neutron-21": toolbox.Neutron21.Python, "neutron-26": toolbox.Neutron26.Python,
	}
	for _, tool := range toolbox.Tools() {
		known[tool.Name] = tool.Path
	}
	names := os.Args[1:]
	if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return known[name] == nil }) {
		log.Fatalf("usage: tool NAME...\nnames: %s", strings.Join(slices.Sorted(maps.Keys(known)), " "))
	}
	for _, name := range names {
		path, err := known[name](context.Background())
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(path)
	}
}
