// Command idle is a provider that does nothing, for the benchmark's floor. Its schemas come from the file that
// the variable IDLE_SCHEMAS names.
package main

import (
	"log"
	"os"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"terraform-provider-reconcile/internal/testing/idle"
)

func main() {
	server, err := idle.Load(os.Getenv(idle.SchemasVariable))
	if err == nil {
		err = tf6server.Serve("terraform.local/local/reconcile", func() tfprotov6.ProviderServer { return server })
	}
	if err != nil {
		log.Fatal(err)
	}
}
