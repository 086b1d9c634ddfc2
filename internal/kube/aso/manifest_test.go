package aso

import (
	"errors"
	"strings"
	"testing"
)

const zone = `
apiVersion: network.azure.com/v1api20180901
kind: PrivateDnsZone
metadata: {name: corp, namespace: dns, uid: copied}
spec:
  location: global
  etag: null
  tags: {team: dns, tier: gold}
status: {id: copied}
`

func TestPatchesApplyInOrder(t *testing.T) {
	t.Parallel()
	built, err := Build(zone, []string{`{"spec":{"tags":{"team":"a","tier":null}}}`, "spec:\n  tags: {team: b}\n  size: 9007199254740993"})
	if err != nil {
		t.Fatal(err)
	}
	if got, want := spell(built.fields["spec"]), `{"location":"global","size":9007199254740993,"tags":{"team":"b"}}`; got != want {
		t.Errorf("spec = %s, want %s", got, want)
	}
}

func TestABadPatchIsNamedByItsIndex(t *testing.T) {
	t.Parallel()
	for patch, want := range map[string]string{
		`{"spec":`:                         "neither YAML nor JSON",
		`[{"op":"remove","path":"/spec"}]`: "JSON merge patch",
		``:                                 "holds 0",
		`{metadata: {name: other}}`:        "metadata.name",
		`{metadata: {namespace: null}}`:    "metadata.namespace",
		`{kind: ResourceGroup}`:            "it sets kind",
		`{metadata: {labels: {a: 1}}}`:     "put it in quotes",
		`{metadata: {labels: {reconcile_owner: them.x}}}`:                               "cannot be declared",
		`{metadata: {annotations: {serviceoperator.azure.com/reconcile-policy: null}}}`: "use if_exists",
		`{metadata: {annotations: {serviceoperator.azure.com/credential-from: admin}}}`: "use credential_secret",
	} {
		_, err := Build(zone, []string{"{}", patch})
		if bad, ok := errors.AsType[*PatchError](err); !ok || bad.Index != 1 || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want patches[1] and %q", patch, err, want)
		}
	}
}

func TestABadManifestSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	withMetadata := func(entry string) string { return strings.Replace(zone, "uid: copied", entry, 1) }
	for manifest, want := range map[string]string{
		zone + "---" + zone:                             "holds 2",
		zone + "spec: {}":                               "already set",
		zone + "sepc: {}":                               "it sets sepc",
		"{apiVersion: v1, kind: Secret}":                "not Azure Service Operator's",
		strings.Replace(zone, "corp", "../x", 1):        "not a Kubernetes name",
		withMetadata("finalizers: [a]"):                 "metadata.finalizers",
		withMetadata("labels: {reconcile_owner: them}"): "cannot be declared",
		withMetadata("annotations: {serviceoperator.azure.com/reconcile-policy: manage}"): "use if_exists",
	} {
		if _, err := Build(manifest, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %q", manifest, err, want)
		}
	}
}

func TestAManifestCannotOverrideTheNameArgument(t *testing.T) {
	t.Parallel()
	built, err := Build(strings.Replace(zone, "namespace: dns, ", "", 1), nil)
	if err != nil {
		t.Fatal(err)
	}
	if address, err := built.Locate("web", ""); err != nil || address.ImportID() != "PrivateDnsZone.network.azure.com/web/corp" {
		t.Errorf("got %v, %v", address, err)
	}
	for _, arguments := range [][2]string{{"web", "other"}, {"", "corp"}} {
		if _, err := built.Locate(arguments[0], arguments[1]); err == nil {
			t.Errorf("namespace and name %q were accepted", arguments)
		}
	}
}

func FuzzAManifestThatBuildsMatchesTheObjectMadeFromIt(f *testing.F) {
	f.Add(zone, `{"spec":{"rules":[{"a":[],"b":null},1.5,null],"a/b~":{}}}`)
	f.Add("\ufeff---"+strings.ReplaceAll(zone, "\n", "\r\n"), `{metadata: null, spec: null}`)
	f.Add("a: &a [*a]", "]")
	f.Fuzz(func(t *testing.T, manifest, patch string) {
		built, err := Build(manifest, []string{patch})
		if err != nil {
			return
		}
		want := Spec{Manifest: built, Credential: "secret"}
		made, _ := merge(want.fields(), tree{}, nil)
		if _, changes := merge(want.fields(), made, want.Declares()); len(changes) > 0 {
			t.Errorf("it differs from itself: %v", changes)
		}
	})
}

func FuzzAnImportIDNamesOneObject(f *testing.F) {
	for _, seed := range []string{"PrivateDnsZone.network.azure.com/dns/corp", "Secret/a/b", "A.b.azure.com/a/../b", "A.b.azure.com//b", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, id string) {
		if address, err := ParseID(id); err == nil && (address.ImportID() != id || strings.Count(id, "/") != 2) {
			t.Errorf("%q was read as %+v", id, address)
		}
	})
}

func TestADocumentNestedTooDeeplyIsRefused(t *testing.T) {
	nested := func(depth int) string {
		return strings.Repeat(`{"spec":`, depth) + "1" + strings.Repeat("}", depth)
	}
	if err := CheckPatch(nested(maxDepth)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	for _, text := range []string{nested(maxDepth + 1), nested(9000), `{"spec":{"a":` + strings.Repeat("[", 9000) + strings.Repeat("]", 9000) + "}}"} {
		if _, err := Build(text, nil); err == nil || !strings.Contains(err.Error(), "more than 100 levels") {
			t.Errorf("%.20s: got %v", text, err)
		}
	}
}
