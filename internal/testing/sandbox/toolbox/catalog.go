package toolbox

import (
	"fmt"
	"os"
)

// The command-line tools and servers.
var (
	Terraform = Tool{
		Name: "terraform", Version: "1.15.5", oldest: "1.14", versionArgs: []string{"version"}, conda: "terraform",
		release: hashicorp,
	}
	OpenTofu = Tool{
		Name: "tofu", Version: "1.11.5", oldest: "1.11", versionArgs: []string{"version"}, conda: "opentofu",
		release: github("opentofu/opentofu", "tofu_{version}_{os}_{arch}.zip", "tofu_{version}_SHA256SUMS"),
	}
	Kubectl = Tool{
		Name: "kubectl", Version: "1.34.3", oldest: "1.33", versionArgs: []string{"version", "--client"}, conda: "kubernetes-client",
		release: kubernetes,
	}
	KubeAPIServer = Tool{
		Name: "kube-apiserver", Version: "1.34.3", oldest: "1.33", versionArgs: []string{"--version"}, conda: "kubernetes-server",
		release: kubernetes,
	}
	Etcd = Tool{
		Name: "etcd", Version: "3.4.16", oldest: "3.4.16", versionArgs: []string{"--version"}, conda: "etcd",
		release: github("etcd-io/etcd", "etcd-v{version}-{os}-{arch}.tar.gz", "SHA256SUMS"),
	}
	GolangciLint = Tool{
		Name: "golangci-lint", Version: "2.12.2", oldest: "2.12", versionArgs: []string{"version"}, conda: "golangci-lint",
		release: github("golangci/golangci-lint", "golangci-lint-{version}-{os}-{arch}.tar.gz", "golangci-lint-{version}-checksums.txt"),
	}
	GoReleaser = Tool{
		Name: "goreleaser", Version: "2.11.2", oldest: "2.11", versionArgs: []string{"--version"}, conda: "goreleaser",
		release: github("goreleaser/goreleaser", "goreleaser_{Os}_{machine}.tar.gz", "checksums.txt"),
	}
	Actionlint = Tool{
		Name: "actionlint", Version: "1.7.12", oldest: "1.7", versionArgs: []string{"-version"}, conda: "actionlint",
		release: github("rhysd/actionlint", "actionlint_{version}_{os}_{arch}.tar.gz", "actionlint_{version}_checksums.txt"),
	}
)

// Peer is another Terraform provider, which tests migrate from and benchmarks compare with.
type Peer struct {
	Tool
	Source string // as in required_providers
}

// The peers.
var (
	AzureRM = Peer{Source: "hashicorp/azurerm", Tool: Tool{
		Name: "terraform-provider-azurerm", Version: "4.74.0", conda: "terraform-provider-azurerm", release: hashicorp,
	}}
	KubernetesProvider = Peer{Source: "hashicorp/kubernetes", Tool: Tool{
		Name: "terraform-provider-kubernetes", Version: "3.1.0", conda: "terraform-provider-kubernetes", release: hashicorp,
	}}
	OpenStackProvider = Peer{Source: "terraform-provider-openstack/openstack", Tool: Tool{
		Name: "terraform-provider-openstack", Version: "3.4.0",
		goPackage: "github.com/terraform-provider-openstack/terraform-provider-openstack/v3",
	}}
)

// Peers lists the peers.
func Peers() []Peer { return []Peer{AzureRM, KubernetesProvider, OpenStackProvider} }

// Tools lists everything that can be fetched by name.
func Tools() []Tool {
	tools := []Tool{Terraform, OpenTofu, Kubectl, KubeAPIServer, Etcd, GolangciLint, GoReleaser, Actionlint}
	for _, peer := range Peers() {
		tools = append(tools, peer.Tool)
	}
	return tools
}

// CLI is the CLI that the TF variable chooses.
func CLI() (Tool, error) {
	switch name := os.Getenv("TF"); name {
	case "", Terraform.Name:
		return Terraform, nil
	case OpenTofu.Name:
		return OpenTofu, nil
	default:
		return Tool{}, fmt.Errorf("TF is %q, and must be terraform or tofu", name)
	}
}

var (
	hashicorp = release{
		base: "https://releases.hashicorp.com/{name}/{version}/",
		file: "{name}_{version}_{os}_{arch}.zip", checksums: "{name}_{version}_SHA256SUMS",
	}
	kubernetes = release{base: "https://dl.k8s.io/release/v{version}/bin/{os}/{arch}/", file: "{name}", checksums: "{name}.sha256"}
)

func github(repository, file, checksums string) release {
	return release{base: "https://github.com/" + repository + "/releases/download/v{version}/", file: file, checksums: checksums}
}
