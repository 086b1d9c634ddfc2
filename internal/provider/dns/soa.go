package dns

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/azure/privatedns"
	"terraform-provider-reconcile/internal/provider/adapter"
)

type soaModel struct {
	Email       types.String `tfsdk:"email"`
	TTL         types.Int64  `tfsdk:"ttl"`
	RefreshTime types.Int64  `tfsdk:"refresh_time"`
	RetryTime   types.Int64  `tfsdk:"retry_time"`
	ExpireTime  types.Int64  `tfsdk:"expire_time"`
	MinimumTTL  types.Int64  `tfsdk:"minimum_ttl"`
}

var sameDomain = adapter.SameMeaning(privatedns.SameDomain)

func soaBlock() schema.SingleNestedBlock {
	initial := privatedns.DefaultSOA
	seconds := func(what string, initial *int64) schema.Int64Attribute {
		return schema.Int64Attribute{
			MarkdownDescription: fmt.Sprintf("%s, in seconds. A new zone has %d.", what, *initial),
			Optional:            true, Validators: []validator.Int64{int64validator.Between(0, privatedns.MaxTTL)},
		}
	}
	return schema.SingleNestedBlock{
		MarkdownDescription: "Settings of the zone's SOA. One that is left out, or removed, stays as it is in Azure.",
		Attributes: map[string]schema.Attribute{
			"email": schema.StringAttribute{
				MarkdownDescription: "The contact address, with a dot for its `@`, as in `hostmaster.corp.internal`.",
				Optional:            true,
				Validators:          []validator.String{adapter.Check(privatedns.CheckEmail)}, PlanModifiers: []planmodifier.String{sameDomain},
			},
			"ttl":          seconds("The SOA's own time to live", initial.TTL),
			"refresh_time": seconds("The refresh interval", initial.RefreshTime),
			"retry_time":   seconds("The retry interval", initial.RetryTime),
			"expire_time":  seconds("The expiry time", initial.ExpireTime),
			"minimum_ttl":  seconds("How long resolvers may remember that a name does not exist", initial.MinimumTTL),
		},
	}
}

func (m *soaModel) numbers() []*types.Int64 {
	return []*types.Int64{&m.TTL, &m.RefreshTime, &m.RetryTime, &m.ExpireTime, &m.MinimumTTL}
}

func (m *soaModel) settings() *privatedns.SOASettings {
	return &privatedns.SOASettings{
		Email: m.Email.ValueStringPointer(), TTL: m.TTL.ValueInt64Pointer(),
		RefreshTime: m.RefreshTime.ValueInt64Pointer(), RetryTime: m.RetryTime.ValueInt64Pointer(),
		ExpireTime: m.ExpireTime.ValueInt64Pointer(), MinimumTTL: m.MinimumTTL.ValueInt64Pointer(),
	}
}

func wholeSOA(live privatedns.SOASettings) *soaModel {
	return &soaModel{
		Email: types.StringPointerValue(live.Email), TTL: types.Int64PointerValue(live.TTL),
		RefreshTime: types.Int64PointerValue(live.RefreshTime), RetryTime: types.Int64PointerValue(live.RetryTime),
		ExpireTime: types.Int64PointerValue(live.ExpireTime), MinimumTTL: types.Int64PointerValue(live.MinimumTTL),
	}
}

// observed returns the live values of the settings that m declares.
func (m *soaModel) observed(live privatedns.SOASettings) *soaModel {
	found := wholeSOA(live)
	if found.Email = sameDomain.Keep(m.Email, found.Email.ValueString()); m.Email.IsNull() {
		found.Email = m.Email
	}
	for i, declared := range m.numbers() {
		if declared.IsNull() {
			*found.numbers()[i] = *declared
		}
	}
	return found
}

// customSOA returns the settings that someone has changed, or nil if there are none, so that an import
// shows only what a configuration has reason to hold.
func customSOA(live privatedns.SOASettings) *soaModel {
	found, initial := wholeSOA(live), wholeSOA(privatedns.DefaultSOA)
	if sameDomain(found.Email.ValueString(), initial.Email.ValueString()) {
		found.Email = types.StringNull()
	}
	for i, number := range found.numbers() {
		if number.Equal(*initial.numbers()[i]) {
			*number = types.Int64Null()
		}
	}
	if *found.settings() == (privatedns.SOASettings{}) {
		return nil
	}
	return found
}
