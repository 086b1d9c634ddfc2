package adapter

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-reconcile/internal/engine"
)

const (
	privateKey    = "reconcile"
	recordsKey    = "records"
	privateFormat = 1
	// successorKey holds an [engine.Successor]. Terraform passes a replacement's delete the private state of the plan's
	// last call, which for a tainted resource is that of a create. It never reaches state.
	successorKey = "successor"
)

// private is what a resource keeps in private state. It is a stored format: every later release must read it.
type private struct {
	Format    int      `json:"format"`
	NextClaim string   `json:"next_claim,omitempty"`
	Scope     string   `json:"scope,omitempty"`
	Imported  bool     `json:"imported,omitempty"`
	Declared  []string `json:"declared,omitempty"`

	Version string   `json:"version,omitempty"`
	Marks   []string `json:"marks,omitempty"`
	Parts   []string `json:"parts,omitempty"`
	Leaving bool     `json:"leaving,omitempty"`
	// Absent says that the object is gone and the resource stays in state because it is paused.
	Absent bool `json:"absent,omitempty"`
	// PauseMark says that the object carried the pause mark.
	PauseMark bool `json:"pause_mark,omitempty"`
	// Pending says that there is work to do which the attributes do not show.
	Pending bool `json:"pending,omitempty"`
	// Unapplied says that the attributes came from an import or a move, and not from a configuration.
	Unapplied bool `json:"unapplied,omitempty"`
	// Moved says that the resource came from another provider's, and its object has not been seen yet.
	Moved bool `json:"moved,omitempty"`

	// Creating says that the create has not finished.
	Creating bool `json:"creating,omitempty"`
	// Differences is [engine.Seen.Differences], and Restorable says that the object has lost its marker and nothing else.
	Differences []string `json:"differences,omitempty"`
	Restorable  bool     `json:"restorable,omitempty"`
	// Overridden is [engine.Record.Overridden], and Lasting says that drift holds something that no update clears.
	Overridden []string `json:"overridden,omitempty"`
	Lasting    bool     `json:"lasting,omitempty"`
	// Configured holds, as MessagePack, the configured value of each attribute that shows a difference which is left alone.
	Configured map[string][]byte `json:"configured,omitempty"`
	// Ignoring names the attributes that ignore_changes is known to cover, and Edited those that it cannot, since they
	// have been edited during this pause.
	Ignoring []string `json:"ignoring,omitempty"`
	Edited   []string `json:"edited,omitempty"`
	// Unedited tells an update which of the values in Configured still stand.
	Unedited []string `json:"unedited,omitempty"`
	// Ignored and Copied carry those fields of [engine.Request] from a plan to its update.
	Ignored []string `json:"ignored,omitempty"`
	Copied  bool     `json:"copied,omitempty"`
	// Members is for a collection.
	Members *engine.Membership `json:"members,omitempty"`
}

// formerRecords is what earlier releases kept for a zone file, under recordsKey.
type formerRecords struct {
	engine.Membership
	Imported bool `json:"imported"`
	Pending  bool `json:"pending"`
}

func loadFormerRecords(ctx context.Context, store privateStore, diags *diag.Diagnostics) private {
	data, found := store.GetKey(ctx, recordsKey)
	diags.Append(found...)
	var former formerRecords
	if len(data) == 0 || !unmarshalPrivate(data, &former, diags) {
		return private{}
	}
	return private{Format: privateFormat, Members: &former.Membership, Imported: former.Imported, Unapplied: former.Imported, Pending: former.Pending}
}

func unmarshalPrivate[T private | formerRecords | engine.Successor](data []byte, into *T, diags *diag.Diagnostics) bool {
	err := json.Unmarshal(data, into)
	if err != nil {
		diags.AddError("Could not read private state", fmt.Sprintf("%v. Remove the resource from state and import it again.", err))
	}
	return err == nil
}

// privateStore is the framework's private state, whose type is internal to it.
type privateStore interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

func loadPrivate(ctx context.Context, store privateStore, diags *diag.Diagnostics) private {
	var p private
	data, found := store.GetKey(ctx, privateKey)
	diags.Append(found...)
	if len(data) == 0 {
		return loadFormerRecords(ctx, store, diags)
	}
	if unmarshalPrivate(data, &p, diags) && p.Format > privateFormat {
		diags.AddError("State is from a newer provider",
			fmt.Sprintf("It has format %d, and this release reads up to format %d. Upgrade the provider.", p.Format, privateFormat))
	}
	return p
}

func saveSuccessor(ctx context.Context, store privateStore, successor engine.Successor, diags *diag.Diagnostics) {
	if successor != "" {
		data, _ := json.Marshal(successor) // A string cannot fail.
		diags.Append(store.SetKey(ctx, successorKey, data)...)
	}
}

// takeSuccessor removes it, since a delete that fails would leave it in state.
func takeSuccessor(ctx context.Context, store privateStore, diags *diag.Diagnostics) (successor engine.Successor) {
	data, found := store.GetKey(ctx, successorKey)
	if diags.Append(found...); len(data) > 0 && unmarshalPrivate(data, &successor, diags) {
		diags.Append(store.SetKey(ctx, successorKey, nil)...)
	}
	return successor
}

func (p *private) save(ctx context.Context, store privateStore, diags *diag.Diagnostics) {
	p.Format = privateFormat
	data, err := json.Marshal(p)
	if err != nil {
		diags.AddError("Could not write private state", err.Error())
		return
	}
	diags.Append(store.SetKey(ctx, privateKey, data)...)
	if p.Members != nil {
		diags.Append(store.SetKey(ctx, recordsKey, nil)...)
	}
}

func (p *private) record(state *lifecycle) engine.Record {
	return engine.Record{
		ID: state.ID.ValueString(), Claim: state.Claim.ValueString(), Members: p.Members,
		NextClaim: p.NextClaim, Scope: p.Scope, Imported: p.Imported, Declared: p.Declared, Overridden: p.Overridden, Creating: p.Creating,
		Seen: engine.Seen{
			Version: p.Version, Marks: p.Marks, Parts: p.Parts, Differences: p.Differences, Leaving: p.Leaving, Absent: p.Absent, PauseMark: p.PauseMark,
		},
	}
}

func (p *private) setRecord(record engine.Record) {
	p.NextClaim, p.Scope, p.Imported, p.Declared = record.NextClaim, record.Scope, record.Imported, record.Declared
	p.Version, p.Marks, p.Parts, p.Leaving = record.Seen.Version, record.Seen.Marks, record.Seen.Parts, record.Seen.Leaving
	p.Overridden, p.Creating, p.Members = record.Overridden, record.Creating, record.Members
	p.Absent, p.PauseMark, p.Differences = record.Seen.Absent, record.Seen.PauseMark, record.Seen.Differences
}
