package adapter

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

func (r *managed[M, S, L]) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	resp.IdentitySchema = identityschema.Schema{Attributes: map[string]identityschema.Attribute{
		"id": identityschema.StringAttribute{Description: "The object's import ID.", RequiredForImport: true},
	}}
}

func setIdentity(ctx context.Context, identity *tfsdk.ResourceIdentity, id types.String, diags *diag.Diagnostics) {
	if identity != nil {
		diags.Append(identity.SetAttribute(ctx, path.Root("id"), id)...)
	}
}

// ImportState makes no request. The refresh that follows reads the object, and the next apply adopts it.
func (r *managed[M, S, L]) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	id := req.ID
	if id == "" && req.Identity != nil && !req.Identity.Raw.IsNull() {
		resp.Diagnostics.Append(req.Identity.GetAttribute(ctx, path.Root("id"), &id)...)
	}
	kept := r.enter(ctx, id, &resp.State, resp.Identity, &resp.Diagnostics)
	kept.save(ctx, resp.Private, &resp.Diagnostics)
}

// MoveState treats a move as an import of the source's id, the one attribute that other providers
// keep the same from version to version.
func (r *managed[M, S, L]) MoveState(context.Context) []resource.StateMover {
	move := func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
		if r.kind.Members != nil {
			// Terraform lets no more than one resource move to an address.
			resp.Diagnostics.AddError("Record sets cannot be moved into a zone file", fmt.Sprintf("Drop each %s with a removed block that has destroy = false, "+
				`list its record set in the file, and set if_exists = "adopt".`, req.SourceTypeName))
		}
		if !slices.Contains(r.kind.MovesFrom, req.SourceTypeName) || req.SourceRawState == nil {
			return
		}
		var source struct {
			ID string `json:"id"`
		}
		if err := json.Unmarshal(req.SourceRawState.JSON, &source); err != nil {
			resp.Diagnostics.AddError("Could not move "+req.SourceTypeName, fmt.Sprintf("Its state cannot be read: %v.", err))
			return
		}
		// The refresh sets the identity, in the backend's spelling. After a move it could not change one.
		kept := r.enter(ctx, source.ID, &resp.TargetState, nil, &resp.Diagnostics)
		kept.Moved = true
		kept.save(ctx, resp.TargetPrivate, &resp.Diagnostics)
	}
	return []resource.StateMover{{StateMover: move}}
}

func (r *managed[M, S, L]) enter(ctx context.Context, id string, state *tfsdk.State, identity *tfsdk.ResourceIdentity, diags *diag.Diagnostics) private {
	c := r.kind.codec(ctx, diags)
	whole := state.Schema.Type().TerraformType(ctx)
	in := r.addressed(ctx, c, id, whole)
	if !diags.HasError() {
		state.Raw = c.join(ctx, in, whole)
		setIdentity(ctx, identity, in.ID, diags)
	}
	return private{Imported: true, Unapplied: true, Pending: true}
}

// addressed returns a resource that holds only its defaults and what its ID says.
func (r *managed[M, S, L]) addressed(ctx context.Context, c codec[M], id string, whole tftypes.Type) *instance {
	id = strings.TrimSpace(id)
	in := c.split(ctx, tftypes.NewValue(whole, nil))
	address, err := r.kind.ParseID(id)
	if err != nil {
		c.diags.AddError("Malformed import ID", sentence(fmt.Sprintf("%q is not the ID of a %s: %v", id, r.kind.typeName(), err)))
		return in
	}
	for name, value := range address {
		in.own[name] = tftypes.NewValue(tftypes.String, value)
	}
	in.ID, in.Managed = types.StringValue(id), types.BoolValue(false)
	in.setPolicy(in.policy())
	return in
}
