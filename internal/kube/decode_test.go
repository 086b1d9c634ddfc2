package kube

import (
	"slices"
	"testing"
)

func TestASharedDecodingFollowsEachChange(t *testing.T) {
	type counter struct {
		Count int64 `json:"count"`
	}
	var client Client
	counting := func(count int64) *Object { return &Object{Object: map[string]any{"count": count}} }
	steady := counting(-1)
	var first *counter
	for version := range int64(10) {
		all, err := DecodeShared[counter](t.Context(), &client, []*Object{steady, counting(version)})
		if err != nil {
			t.Fatal(err)
		}
		if version == 0 {
			first = all[0]
		}
		if got := []int64{all[0].Count, all[1].Count}; !slices.Equal(got, []int64{-1, version}) {
			t.Fatalf("version %d was decoded as %v", version, got)
		}
		if all[0] != first {
			t.Fatalf("at version %d, the unchanged object was decoded again", version)
		}
	}
}
