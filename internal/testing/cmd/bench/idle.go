package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"terraform-provider-reconcile/internal/provider"
	"terraform-provider-reconcile/internal/testing/idle"
	"terraform-provider-reconcile/internal/testing/sandbox"
)

// installIdle builds the provider that does nothing, and returns the variables under which the CLI takes it for ours.
func installIdle(ctx context.Context, dir string) ([]string, error) {
	dir = filepath.Join(dir, "idle")
	binary, schemasFile := filepath.Join(dir, "provider"), filepath.Join(dir, "schemas")
	if err := build(ctx, "./internal/testing/cmd/idle", binary); err != nil {
		return nil, err
	}
	server, err := provider.NewServer("bench", os.Getenv)
	if err != nil {
		return nil, err
	}
	schemas, err := server.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		return nil, err
	}
	if err := idle.Save(schemasFile, schemas); err != nil {
		return nil, err
	}
	cliConfig, err := sandbox.WriteCLIConfig(ctx, dir, binary)
	return []string{
		"TF_CLI_CONFIG_FILE=" + cliConfig, idle.SchemasVariable + "=" + schemasFile, "TF_LOG_SDK=off", "TF_LOG_SDK_PROTO=off",
	}, err
}

// bothFloors is the least that an everyday step could take: Terraform's own time, one listing, and the writes.
func bothFloors(measured map[side]costs, s step) (cost, bool) {
	terraform, hasTerraform := measured[nothing][s]
	listing, hasListing := measured[floor][plan]
	sum := cost{wall: terraform.wall + listing.wall}
	if s == change {
		sum.wall += measured[floor][change].wall
	}
	return sum, hasTerraform && hasListing && (s == plan || s == change)
}
