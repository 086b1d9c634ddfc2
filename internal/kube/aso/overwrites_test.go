package aso

import (
	"slices"
	"testing"

	"terraform-provider-reconcile/internal/diff"
)

func TestOnlyAValueThatAzureHasOtherwiseIsOverwritten(t *testing.T) {
	t.Parallel()
	spec, errSpec := parse(`{location: West US, owner: {name: a}, sku: {name: small}, rules: [{port: 22}], tags: {team: dns, new: a}}`)
	status, errStatus := parse(`{location: westus, id: x, sku: {name: big, tier: b}, rules: [{port: 22, etag: c}], tags: {Team: web, cost: d}}`)
	if errSpec != nil || errStatus != nil {
		t.Fatal(errSpec, errStatus)
	}
	want := []string{`sku.name: is "big", want "small"`, `tags.team: is "web", want "dns"`}
	if got := diff.Describe(overwritten("", spec, status)); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
