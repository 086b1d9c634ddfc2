package dns

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/provider/adapter"
)

// tagged is the part of a model that zones and links share.
type tagged struct {
	Tags    types.Map `tfsdk:"tags"`
	TagsAll types.Map `tfsdk:"tags_all"`
}

func tagsAttribute(what string) schema.MapAttribute {
	return schema.MapAttribute{
		MarkdownDescription: fmt.Sprintf("Up to %d %s, with keys of letters, digits and `._-` that do not start with a digit. "+
			"Keys that others add are kept, and do not show here.", privatedns.MaxTags, what),
		ElementType: types.StringType, Optional: true, Validators: []validator.Map{tagRules{}},
	}
}

var tagsAllAttribute = schema.MapAttribute{
	MarkdownDescription: "The tags that this resource declares: `tags` over the provider's `default_tags`.",
	ElementType:         types.StringType, Computed: true,
}

// overlay returns base with over on top. Azure ignores the letter case of keys.
func overlay(base, over types.Map) map[string]string {
	merged := adapter.StringMap(base)
	for key, value := range adapter.StringMap(over) {
		maps.DeleteFunc(merged, func(other, _ string) bool { return strings.EqualFold(other, key) })
		merged[key] = value
	}
	return merged
}

func mapValue(entries map[string]string) types.Map {
	return adapter.StringMapValue(types.MapValueMust(types.StringType, nil), entries)
}

// wantedTags goes by tags_all where it can, so that state says what was applied even after the defaults change.
func (f *family) wantedTags(model tagged) map[string]string {
	if model.TagsAll.IsNull() {
		return overlay(f.defaultTags, model.Tags)
	}
	return overlay(model.TagsAll, model.Tags)
}

func (f *family) planTags(ctx context.Context, plan tagged) (tagged, diag.Diagnostics) {
	var diags diag.Diagnostics
	plan.TagsAll = types.MapUnknown(types.StringType)
	if adapter.FullyKnown(ctx, plan.Tags) && adapter.FullyKnown(ctx, f.defaultTags) {
		all := overlay(f.defaultTags, plan.Tags)
		if err := privatedns.CheckTagKeys(slices.Collect(maps.Keys(all))); err != nil {
			diags.AddAttributeError(path.Root("tags"), "Too many tags", fmt.Sprintf("With the provider's default_tags, %v.", err))
		}
		plan.TagsAll = mapValue(all)
	}
	return plan, diags
}

// observedTags keeps the default tags as they were planned. One that has drifted is still put right, since
// the engine sees the difference.
func (f *family) observedTags(prior tagged, live map[string]string, declared []string, imported, leftAlone bool) tagged {
	defaults := privatedns.Tags.Declares(adapter.StringMap(prior.TagsAll))
	declared = slices.DeleteFunc(slices.Clone(declared), func(entry string) bool { return slices.Contains(defaults, entry) })
	visible := privatedns.Tags.Visible(adapter.StringMap(prior.Tags), privatedns.Unmarked(live), declared, imported)
	observed := tagged{Tags: adapter.StringMapValue(prior.Tags, visible), TagsAll: prior.TagsAll}
	if imported {
		observed.TagsAll = mapValue(visible)
	} else if prior.TagsAll.IsNull() {
		observed.TagsAll = mapValue(f.wantedTags(prior))
	} else if own := adapter.StringMap(prior.Tags); !leftAlone && !maps.Equal(own, visible) {
		// Under ignore_changes the plan starts from these tags, and must find nothing to do.
		rest := adapter.StringMap(prior.TagsAll)
		maps.DeleteFunc(rest, func(key, _ string) bool { _, isOwn := own[key]; return isOwn })
		observed.TagsAll = mapValue(overlay(mapValue(rest), observed.Tags))
	}
	return observed
}

// tagRules refuses the tags or metadata that Azure would refuse or drop.
type tagRules struct{}

func (tagRules) ValidateMap(_ context.Context, req validator.MapRequest, resp *validator.MapResponse) {
	var keys []string
	elements := req.ConfigValue.Elements()
	for _, key := range slices.Sorted(maps.Keys(elements)) {
		value, _ := elements[key].(types.String)
		if value.IsNull() {
			continue
		}
		keys = append(keys, key)
		invalid(&resp.Diagnostics, req.Path.AtMapKey(key), req.Path.String(), privatedns.CheckTag(key, value.ValueString()))
	}
	invalid(&resp.Diagnostics, req.Path, req.Path.String(), privatedns.CheckTagKeys(keys))
}

func (tagRules) Description(context.Context) string { return "Private DNS must keep every entry." }

func (r tagRules) MarkdownDescription(ctx context.Context) string { return r.Description(ctx) }
