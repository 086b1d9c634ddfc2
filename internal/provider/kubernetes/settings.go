package kubernetes

import (
	"cmp"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/objectvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/provider/adapter"
)

const (
	execV1      = "client.authentication.k8s.io/v1"
	execV1Beta1 = "client.authentication.k8s.io/v1beta1"
)

type settingsModel struct {
	ConfigPath        types.String `tfsdk:"config_path"`
	ConfigPaths       []string     `tfsdk:"config_paths"`
	ContextCluster    types.String `tfsdk:"config_context_cluster"`
	ContextUser       types.String `tfsdk:"config_context_auth_info"`
	ConfigContext     types.String `tfsdk:"config_context"`
	Host              types.String `tfsdk:"host"`
	CACertificate     types.String `tfsdk:"cluster_ca_certificate"`
	TLSServerName     types.String `tfsdk:"tls_server_name"`
	Insecure          types.Bool   `tfsdk:"insecure"`
	ProxyURL          types.String `tfsdk:"proxy_url"`
	Token             types.String `tfsdk:"token"`
	ClientCertificate types.String `tfsdk:"client_certificate"`
	ClientKey         types.String `tfsdk:"client_key"`
	Exec              *execModel   `tfsdk:"exec"`
}

type execModel struct {
	APIVersion types.String `tfsdk:"api_version"`
	Command    types.String `tfsdk:"command"`
	Args       []string     `tfsdk:"args"`
	Env        types.Map    `tfsdk:"env"`
}

func settingsBlock() schema.SingleNestedBlock {
	text := func(description string) schema.StringAttribute {
		return schema.StringAttribute{MarkdownDescription: description, Optional: true}
	}
	secret := func(description string) schema.StringAttribute {
		return schema.StringAttribute{MarkdownDescription: description, Optional: true, Sensitive: true}
	}
	return schema.SingleNestedBlock{
		MarkdownDescription: "The cluster for Ramen's resources, Azure Service Operator objects and DNS name resolvers. " +
			"With no kubeconfig and no `host`, a provider that runs in a pod uses the pod's service account.",
		Attributes: map[string]schema.Attribute{
			"config_path": text("A kubeconfig file, or several joined as in `KUBECONFIG`. Unless `host` is set, defaults to " +
				"`KUBE_CONFIG_PATH`, `KUBE_CONFIG_PATHS` or `KUBECONFIG`. `~/.kube/config` is read only if it is named."),
			"config_context": text("The kubeconfig's context, if not its current one. Defaults to `KUBE_CTX`."),
			"config_paths": schema.ListAttribute{
				MarkdownDescription: "Several kubeconfig files, merged as `kubectl` does, in place of `config_path`.",
				ElementType:         types.StringType, Optional: true,
				Validators: []validator.List{listvalidator.NoNullValues(), listvalidator.ConflictsWith(path.MatchRelative().AtParent().AtName("config_path"))},
			},
			"config_context_cluster":   text("The kubeconfig's cluster, if not the context's. Defaults to `KUBE_CTX_CLUSTER`."),
			"config_context_auth_info": text("The kubeconfig's user, if not the context's. Defaults to `KUBE_CTX_AUTH_INFO`."),
			"host":                     text("The API server's URL. Defaults to `KUBE_HOST`, unless the block names a kubeconfig, a context or a cluster. It cannot be empty."),
			"cluster_ca_certificate":   text("The PEM certificates that the API server's must chain to. Defaults to `KUBE_CLUSTER_CA_CERT_DATA`."),
			"tls_server_name":          text("The name to expect in the API server's certificate. Defaults to `KUBE_TLS_SERVER_NAME`."),
			"insecure": schema.BoolAttribute{
				MarkdownDescription: "Turns off the check of the API server's certificate. Defaults to `KUBE_INSECURE`, or `false`.", Optional: true,
			},
			"proxy_url":          text("An HTTP or SOCKS5 proxy for the API server. Defaults to `KUBE_PROXY_URL`."),
			"token":              secret("A bearer token. Defaults to `KUBE_TOKEN`."),
			"client_certificate": text("A PEM client certificate. Defaults to `KUBE_CLIENT_CERT_DATA`."),
			"client_key":         secret("The client certificate's PEM key. Defaults to `KUBE_CLIENT_KEY_DATA`."),
		},
		Blocks: map[string]schema.Block{"exec": schema.SingleNestedBlock{
			MarkdownDescription: "A credential plugin, such as `kubelogin`. It is run again when its token expires.",
			Validators:          []validator.Object{objectvalidator.AlsoRequires(path.MatchRelative().AtName("command"))},
			Attributes: map[string]schema.Attribute{
				"api_version": schema.StringAttribute{
					MarkdownDescription: "The version that the plugin speaks: `" + execV1Beta1 + "` (the default) or `" + execV1 + "`.",
					Optional:            true, Validators: []validator.String{stringvalidator.OneOf(execV1Beta1, execV1)},
				},
				"command": text("The program to run. Required."),
				"args":    schema.ListAttribute{MarkdownDescription: "Its arguments.", ElementType: types.StringType, Optional: true},
				"env": schema.MapAttribute{
					MarkdownDescription: "Variables to add to its environment.", ElementType: types.StringType, Optional: true, Sensitive: true,
				},
			},
		}},
	}
}

func (m settingsModel) settings() kube.Settings {
	// Where the block names a kubeconfig or a context, KUBE_HOST and the variables that go with it
	// describe some other cluster, and neither may get the other's credentials.
	paths := m.ConfigPaths
	if len(paths) == 0 {
		paths = filepath.SplitList(m.ConfigPath.ValueString())
	}
	named := len(paths) > 0 || m.ConfigContext.ValueString() != "" || m.ContextCluster.ValueString() != ""
	elsewhere := named && m.Host.ValueString() == "" && os.Getenv("KUBE_HOST") != ""
	variable := func(name string) string {
		if elsewhere {
			return ""
		}
		return name
	}
	settings := kube.Settings{
		Host:              adapter.Setting(m.Host, variable("KUBE_HOST")),
		CACertificate:     adapter.Setting(m.CACertificate, variable("KUBE_CLUSTER_CA_CERT_DATA")),
		TLSServerName:     adapter.Setting(m.TLSServerName, variable("KUBE_TLS_SERVER_NAME")),
		ProxyURL:          adapter.Setting(m.ProxyURL, variable("KUBE_PROXY_URL")),
		Token:             adapter.Setting(m.Token, variable("KUBE_TOKEN")),
		ClientCertificate: adapter.Setting(m.ClientCertificate, variable("KUBE_CLIENT_CERT_DATA")),
		ClientKey:         adapter.Setting(m.ClientKey, variable("KUBE_CLIENT_KEY_DATA")),
	}
	settings.Insecure, settings.Invalid = adapter.Toggle(os.Getenv, m.Insecure, variable("KUBE_INSECURE"), false)
	if !m.Host.IsNull() && strings.TrimSpace(m.Host.ValueString()) == "" {
		// It is what try(cluster.endpoint, "") gives for a cluster that is not there, and no other was meant.
		settings.Invalid = errors.New("host in the provider's kubernetes block is empty: give the API server's URL, " +
			"or null to use a kubeconfig or the environment")
	}
	for _, name := range []string{"KUBE_PASSWORD", "KUBE_USERNAME", "KUBE_USER"} {
		if os.Getenv(variable(name)) != "" {
			settings.Invalid = errors.New(name + " is set, and the provider does not sign in with a password, " +
				"which Kubernetes dropped in 1.19: unset it. KUBE_CTX_AUTH_INFO chooses a kubeconfig's user")
		}
	}

	// A kubeconfig that happens to be in the environment must not give its credentials to another host.
	if len(paths) == 0 && settings.Host == "" {
		paths = filepath.SplitList(adapter.Setting(m.ConfigPath, "KUBE_CONFIG_PATH", "KUBE_CONFIG_PATHS", "KUBECONFIG"))
	}
	within := func(argument types.String, variable string) string {
		if len(paths) == 0 && settings.Host != "" {
			return argument.ValueString()
		}
		return adapter.Setting(argument, variable)
	}
	settings.ConfigPaths, settings.Context = paths, within(m.ConfigContext, "KUBE_CTX")
	settings.Cluster, settings.User = within(m.ContextCluster, "KUBE_CTX_CLUSTER"), within(m.ContextUser, "KUBE_CTX_AUTH_INFO")
	if exec := m.Exec; exec != nil {
		settings.Exec = &clientcmdapi.ExecConfig{
			APIVersion: cmp.Or(exec.APIVersion.ValueString(), execV1Beta1), Command: exec.Command.ValueString(), Args: exec.Args,
		}
		env := adapter.StringMap(exec.Env)
		for _, name := range slices.Sorted(maps.Keys(env)) {
			settings.Exec.Env = append(settings.Exec.Env, clientcmdapi.ExecEnvVar{Name: name, Value: env[name]})
		}
	}
	return settings
}
