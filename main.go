// Command terraform-provider-reconcile serves the provider to Terraform and OpenTofu.
package main

import (
	"flag"
	"log"

	"terraform-provider-reconcile/internal/provider"
)

// version is set by the release build.
var version = "dev"

func main() {
	debug := flag.Bool("debug", false, "wait for a debugger, and print how Terraform attaches")
	flag.Parse()

	if err := provider.Serve(version, *debug); err != nil {
		log.Fatal(err)
	}
}
