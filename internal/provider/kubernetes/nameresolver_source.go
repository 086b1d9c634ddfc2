package kubernetes

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/nameresolver"
	"terraform-provider-reconcile/internal/provider/adapter"
	"terraform-provider-reconcile/internal/retry"
)

// A data source's whole read may take no longer than longestWait.
const (
	defaultWait = 2 * time.Minute
	longestWait = 10 * time.Minute
)

type resolverSourceModel struct {
	DNSName     types.String `tfsdk:"dns_name"`
	Namespace   types.String `tfsdk:"namespace"`
	Name        types.String `tfsdk:"name"`
	Wait        types.Bool   `tfsdk:"wait_for_addresses"`
	WaitTimeout types.String `tfsdk:"wait_timeout"`

	ID        types.String `tfsdk:"id"`
	Owner     types.String `tfsdk:"owner"`
	Status    types.String `tfsdk:"status"`
	Addresses types.List   `tfsdk:"addresses"`
	IPv4      types.List   `tfsdk:"ipv4_addresses"`
	IPv6      types.List   `tfsdk:"ipv6_addresses"`
}

func (f *family) nameResolverSource() *adapter.DataSource[resolverSourceModel] {
	addresses := func(description string) schema.ListAttribute {
		return schema.ListAttribute{MarkdownDescription: description, ElementType: types.StringType, Computed: true}
	}
	return &adapter.DataSource[resolverSourceModel]{
		Name: "dns_name_resolver", Noun: "DNS name resolver",
		Schema: schema.Schema{
			MarkdownDescription: "Finds a `DNSNameResolver` by its DNS name, and returns its addresses. They are sorted and carry no TTLs " +
				"or times, so what depends on them changes only when they do. A wildcard gives the addresses of every name that it has matched.",
			Attributes: map[string]schema.Attribute{
				"dns_name": schema.StringAttribute{MarkdownDescription: dnsNameDescription, Required: true, Validators: checked(nameresolver.CheckDNSName)},
				"namespace": schema.StringAttribute{
					MarkdownDescription: "The namespace to look in. The resolver's operator watches only one, but all are searched by default.",
					Optional:            true, Computed: true, Validators: checked(kube.CheckNamespace),
				},
				"name": schema.StringAttribute{
					MarkdownDescription: "The object's name, which is needed only if several have the DNS name.",
					Optional:            true, Computed: true, Validators: checked(kube.CheckName),
				},
				"wait_for_addresses": schema.BoolAttribute{
					MarkdownDescription: "Waits until the resolver exists and has an address. Defaults to `false`.", Optional: true,
				},
				"wait_timeout": schema.StringAttribute{
					MarkdownDescription: fmt.Sprintf("How long to wait, up to `%.0fm`. Defaults to `%.0fm`.", longestWait.Minutes(), defaultWait.Minutes()),
					Optional:            true, Validators: checked(func(text string) error { _, err := parseWait(text); return err }),
				},
				"id":             schema.StringAttribute{MarkdownDescription: "The resolver's import ID.", Computed: true},
				"owner":          schema.StringAttribute{MarkdownDescription: "Whose the resolver is, or null if it is unmarked.", Computed: true},
				"status":         schema.StringAttribute{MarkdownDescription: "Whether it has addresses, or why not.", Computed: true},
				"addresses":      addresses("The IPv4 addresses and then the IPv6 addresses."),
				"ipv4_addresses": addresses("The IPv4 addresses, in numerical order."),
				"ipv6_addresses": addresses("The IPv6 addresses, in numerical order."),
			},
		},
		Subject: func(config resolverSourceModel) string {
			if config.Namespace.IsNull() {
				return config.DNSName.ValueString()
			}
			return config.DNSName.ValueString() + " in namespace " + config.Namespace.ValueString()
		},
		Read: f.readResolver,
	}
}

func parseWait(text string) (time.Duration, error) {
	if text == "" {
		return defaultWait, nil
	}
	wait, err := time.ParseDuration(text)
	if err != nil || wait <= 0 || wait > longestWait {
		return 0, fmt.Errorf(`%q is not a duration of up to %.0fm, such as "90s"`, text, longestWait.Minutes())
	}
	return wait, nil
}

func (f *family) readResolver(ctx context.Context, e *engine.Engine, model resolverSourceModel) (resolverSourceModel, error) {
	waits := model.Wait.ValueBool()
	if waits {
		limit, err := parseWait(model.WaitTimeout.ValueString())
		if err != nil {
			return model, err
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, limit)
		defer cancel()
	}
	want := nameresolver.Spec{Namespace: model.Namespace.ValueString(), Name: model.Name.ValueString(), DNSName: model.DNSName.ValueString()}
	var found *engine.Object[nameresolver.Resolver]
	err := e.Retry(ctx, "DNS name resolver for "+want.DNSName, func(ctx context.Context) (err error) {
		found, err = nameresolver.Find(ctx, f.client, want)
		switch {
		case waits && errors.Is(err, nameresolver.ErrNoResolver):
			return retry.Transient(err)
		case waits && err == nil && len(found.Live.Addresses) == 0:
			return retry.Transient(errors.New(found.Status))
		default:
			return err
		}
	})
	if err != nil {
		return model, err
	}

	var ipv4, ipv6 []string
	for _, address := range found.Live.Addresses {
		if address.Is4() {
			ipv4 = append(ipv4, address.String())
		} else {
			ipv6 = append(ipv6, address.String())
		}
	}
	model.IPv4, model.IPv6, model.Addresses = stringList(ipv4), stringList(ipv6), stringList(append(ipv4, ipv6...))
	model.Namespace, model.Name = types.StringValue(found.Live.Object.GetNamespace()), types.StringValue(found.Live.Object.GetName())
	model.ID, model.Status = types.StringValue(found.ID), types.StringValue(found.Status)
	model.Owner = adapter.OwnerValue(e.Owners().OwnershipOf(&found.Observation))
	return model, nil
}
