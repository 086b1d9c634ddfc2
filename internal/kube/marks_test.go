package kube_test

import (
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/util/yaml"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/mark"
)

func TestOtherToolsMarksCountAsOwnersUntilTheyAreClaimed(t *testing.T) {
	t.Parallel()
	const capz = `ownerReferences: [{apiVersion: infrastructure.cluster.x-k8s.io/v1beta1, kind: AzureCluster, name: prod-x7, controller: true}]`
	for metadata, want := range map[string][]string{
		capz: {"capz:prod-x7"},
		capz + `, labels: {cluster.x-k8s.io/cluster-name: prod}`:                                   {"capz:prod"},
		capz + `, labels: {sigs.k8s.io_cluster-api-provider-azure_owned: prod}`:                    {"capz:prod"},
		`ownerReferences: [{apiVersion: a.io/v1, kind: MirrorPeer, name: peer, controller: true}]`: {"mirrorpeer:peer"},
		`ownerReferences: [{apiVersion: resources.azure.com/v1, kind: ResourceGroup, name: rg}]`:   nil,
		`annotations: {argocd.argoproj.io/tracking-id: "hub:a.io/Thing:ns/it"}`:                    {"argocd:hub"},
		`annotations: {argocd.argoproj.io/tracking-id: "hub:a.io/Thing:ns/copied-from"}`:           nil,
		`labels: {argocd.argoproj.io/instance: hub}`:                                               {"argocd:hub"},
		`labels: {app.kubernetes.io/instance: hub}`:                                                nil,
	} {
		object := &kube.Object{}
		if err := yaml.Unmarshal([]byte(`{kind: Thing, metadata: {name: it, `+metadata+`}}`), &object.Object); err != nil {
			t.Fatal(err)
		}
		if got := kube.Observation("it", object).Tools; !slices.Equal(got, want) {
			t.Errorf("%s: tools = %q, want %q", metadata, got, want)
		}
		kube.SetAnnotation(object, mark.PauseKey, "incident")
		kube.Claim(object, mark.Marker{Owner: "us", Claim: "x"})
		if observation := kube.Observation("it", object); len(observation.Tools) > 0 || !slices.Equal(observation.Markers, []string{"us.x"}) || !observation.PauseMark {
			t.Errorf("%s: after a claim, %+v", metadata, observation)
		}
	}
}

func FuzzANamespacedIDIsTwoSafePathSegments(f *testing.F) {
	for _, seed := range []string{"dns/www.example", "www", "a/b/c", "../a", "a/..", "a/b?c", "A/b", "/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, id string) {
		namespace, name, err := kube.ParseNamespaced(id)
		if err == nil && (namespace+"/"+name != id || strings.ContainsAny(namespace+name, "/?#%") || strings.Contains(id, "..")) {
			t.Errorf("%q was read as %q and %q", id, namespace, name)
		}
	})
}
