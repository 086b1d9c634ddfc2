package kubernetes_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/sandbox/standin"
)

func manifest(text string) string { return fmt.Sprintf("manifest = %q", text) }

func TestAnASOResourceFromItsPatchesToItsPause(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	zone, resource := acctest.NewASOZone(t, env), direct(t, env, "aso_resource")
	acctest.NewKubeObject(t, env, schema.GroupVersionResource{Version: "v1", Resource: "secrets"}, "Secret", zone.Namespace, "dns").Create("{}")
	inYAML, credential := manifest(zone.Manifest(soundSpec)), `credential_secret = "dns"`
	const patches = `patches = [jsonencode({ spec = { tags = { tier = "gold" } } }), "spec: {tags: {team: null}}"]`

	mentions(t, resource.Plan(inYAML, `patches = ["{}", "{metadata: {name: other}}"]`).Errors, "patches[1]", "metadata.name")
	resource.Apply(inYAML, patches, credential).Did(t, acctest.Create)
	equal(t, "credential", zone.Field("metadata", "annotations", standin.CredentialAnnotation), `"dns"`)
	equal(t, "reconcile_policy", resource.Attribute("reconcile_policy"), "manage")
	mentions(t, resource.Attribute("object_status"), `"tags":{"tier":"gold"}`, fmt.Sprintf(`"id":%q`, resource.Attribute("azure_id")))

	inJSON := fmt.Sprintf(`manifest = jsonencode({ kind = "PrivateDnsZone", apiVersion = "network.azure.com/v1api20180901",
  metadata = { name = "corp", namespace = %q }, spec = { tags = { team = "dns" }, owner = { name = "sandbox" }, location = "global" } })`, zone.Namespace)
	resource.Plan(inJSON, `patches = ["spec: {tags: {tier: gold}}", "{spec: {tags: {team: ~}}}"]`, credential).Did(t, acctest.NoOp)
	resource.Plan(strings.Replace(inYAML, "name: corp", "name: other", 1), patches, credential).Did(t, acctest.Replace)

	mentions(t, resource.Apply(inYAML, patches, credential, "paused = true").Did(t, acctest.Update).Warnings, "will be paused")
	equal(t, "reconcile_policy", resource.Attribute("reconcile_policy"), "skip")
	equal(t, "warnings", resource.Apply(inYAML, patches, credential, "paused = true").Did(t, acctest.NoOp).Warnings, "")
	mentions(t, resource.Apply(inYAML, patches).Did(t, acctest.Update).Warnings, "operator: is paused, want running")
	equal(t, "reconcile_policy", resource.Attribute("reconcile_policy"), "manage")
	equal(t, "credential", zone.Field("metadata", "annotations", standin.CredentialAnnotation), "")
}

func TestAUsedAzureResourceIsManagedOnlyOnceItIsAdopted(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	zone, resource := acctest.NewASOZone(t, env), direct(t, env, "aso_resource")
	zone.Azure.Plant("PrivateDnsZone", zone.Name, map[string]string{"cost": "42"})
	arguments := manifest(zone.Manifest(soundSpec))

	mentions(t, resource.Apply(arguments).Errors, "already exists", "/PrivateDnsZone/corp", `if_exists = "use"`, `if_exists = "adopt"`)
	resource.Apply(arguments, `if_exists = "use"`).Did(t, acctest.Create)
	resource.Apply(arguments, `if_exists = "use"`).Did(t, acctest.NoOp)
	mentions(t, resource.Attribute("status"), "used, not managed")
	refused(t, env, resource, applying(arguments), "already exists")
	inAzure, _ := zone.InAzure()
	equal(t, "writes to Azure", inAzure.Writes, 0)

	mentions(t, resource.Apply(arguments, `if_exists = "adopt"`).Did(t, acctest.Update).Warnings, "is not managed, want adopted")
	resource.Apply(arguments, `if_exists = "adopt"`).Did(t, acctest.NoOp)
	inAzure, _ = zone.InAzure()
	equal(t, "tags in Azure", fmt.Sprint(inAzure.Tags), "map[cost:42 team:dns]")
}

func TestAnImportFindsTheVersionThatServesItsKind(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	zone, resource := acctest.NewASOZone(t, env), direct(t, env, "aso_resource")
	zone.Plant(acctest.First, "")
	mentions(t, resource.Import(zone.Namespace+"/corp").Errors, "expected <Kind>.<group>/<namespace>/<name>")
	resource.Import(zone.ImportID()).OK(t)
	mentions(t, resource.Attribute("manifest"), `"apiVersion":"network.azure.com/v1api20180901"`, `"content":"first"`)
}

func TestAnAzureResourceGoesWithTheLastObjectThatManagesIt(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	zone, w := acctest.NewASOZone(t, env), acctest.NewWorkspace(t, env)
	object := func(label, name string, lines ...string) string {
		text := strings.Replace(zone.Manifest(soundSpec+", azureName: corp"), "name: corp", "name: "+name, 1)
		return acctest.ResourceBlock("reconcile_aso_resource", label, append(lines, manifest(text))...)
	}
	inAzure := func(want bool) {
		t.Helper()
		_, exists := zone.InAzure()
		equal(t, "the Azure resource exists", exists, want)
	}
	const newFirst = "lifecycle {\ncreate_before_destroy = true\n}"
	w.Init(object("a", "first", newFirst))
	w.Apply()
	w.Write("main.tf", object("a", "renamed", newFirst, adopt))
	w.Apply()
	inAzure(true)

	w.Write("main.tf", object("a", "renamed"), object("b", "second", adopt), object("c", "third", adopt))
	w.Apply()
	w.Write("main.tf", object("a", "renamed"), object("b", "second"))
	acctest.WantText(t, w.Apply(), "Another ASO object manages the same Azure resource")
	inAzure(true)
	w.Must("destroy", "-auto-approve")
	inAzure(false)
}

func TestTheAdviceOnChangingAnAzureNameWorks(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	zone, w := acctest.NewASOZone(t, env), acctest.NewWorkspace(t, env)
	w.Init(acctest.ResourceBlock("reconcile_aso_resource", "a", manifest(zone.Manifest(soundSpec))))
	w.Apply()
	w.Write("main.tf", acctest.ResourceBlock("reconcile_aso_resource", "a", manifest(zone.Manifest(soundSpec+", azureName: other"))))
	acctest.WantText(t, w.Fails("plan"), "cannot be pointed at another Azure resource", "terraform taint")
	w.Must("taint", "reconcile_aso_resource.a")
	w.Apply()
	_, old := zone.InAzure()
	_, made := zone.Azure.Get("PrivateDnsZone", "other")
	equal(t, "the old and the new Azure resource exist", [2]bool{old, made}, [2]bool{false, true})
}

func TestAnAnnotationKeepsTheAzureResourceOfAnObjectThatExists(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	zone, resource := acctest.NewASOZone(t, env), direct(t, env, "aso_resource")
	resource.Apply(manifest(zone.Manifest(soundSpec))).Did(t, acctest.Create)
	zone.Patch(`{metadata: {annotations: {%s: detach-on-delete}}}`, standin.PolicyAnnotation)
	mentions(t, resource.Apply(zone.Arguments(acctest.Second), `if_exists = "use"`).Did(t, acctest.Update).Warnings, "does not give it back")
	resource.Destroy().Did(t, acctest.Delete)
	_, exists := zone.InAzure()
	equal(t, "the Azure resource exists", exists, true)
}

func TestAnAdoptionOverwritesInAzureOnlyWhatAPlanHasShown(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	zone, resource := acctest.NewASOZone(t, env), direct(t, env, "aso_resource")
	arguments := manifest(zone.Manifest(soundSpec))
	inAzure := func(want string) {
		t.Helper()
		found, _ := zone.InAzure()
		equal(t, "tags in Azure", fmt.Sprint(found.Tags), want)
	}
	saved := resource.Plan(arguments, adopt)
	zone.Azure.Plant("PrivateDnsZone", zone.Name, map[string]string{"team": "web", "cost": "42"})
	const web, ops = `tags.team: is "web", want "dns"`, `tags.team: is "ops", want "dns"`
	mentions(t, resource.ApplyPlan(t.Context(), saved).Errors, "would overwrite values in Azure", web, use)
	equal(t, "the object or its state is left", zone.Get() != nil || resource.InState(), false)
	inAzure("map[cost:42 team:web]")

	resource.Apply(arguments, use).Did(t, acctest.Create)
	mentions(t, resource.Attribute("drift"), web)
	saved = resource.Plan(arguments, adopt)
	mentions(t, saved.Warnings, web)
	zone.Azure.Plant("PrivateDnsZone", zone.Name, map[string]string{"team": "ops", "cost": "42"})
	// A new generation has the operator look again.
	zone.Patch(`{spec: {etag: again}}`)
	zone.AwaitAnswer()
	stops(t, env, resource, saved, "has changed since the plan", ops)

	mentions(t, resource.Apply(arguments, adopt).Did(t, acctest.Update).Warnings, ops)
	inAzure("map[cost:42 team:dns]")
	resource.Apply(arguments, adopt).Did(t, acctest.NoOp)
	equal(t, "drift", resource.Attribute("drift"), "")
}

func TestAnAdoptedObjectShowsWhatItOverwritesAndOutlastsTheOperatorsWrites(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	zone, resource := acctest.NewASOZone(t, env), direct(t, env, "aso_resource")
	zone.Plant(acctest.First, "")
	saved := resource.Plan(zone.Arguments(acctest.Second), adopt)
	equal(t, "overwrites", saved.Overwrites(), `spec.tags.content: is "first", want "second"`)
	zone.Patch(`{metadata: {annotations: {serviceoperator.azure.com/operator-namespace: aso}}, spec: {azureName: %s}}`, zone.Name)
	zone.AwaitAnswer()
	resource.ApplyPlan(t.Context(), saved).Did(t, acctest.Create)
	equal(t, "content", zone.Inspect().Content, acctest.Second)
}

func TestAKilledCreateUnderUseEndsWithAnAzureResource(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	zone, killed, resource := acctest.NewASOZone(t, env), direct(t, env, "aso_resource"), direct(t, env, "aso_resource")
	heal := env.Intercept(proxy.On(http.MethodPatch, "", proxy.Status(http.StatusBadRequest)))
	mentions(t, killed.Apply(zone.Arguments(acctest.First), use).Errors, "injected")
	heal()
	stops(t, env, resource, resource.Plan(zone.Arguments(acctest.First), use), "has no Azure resource to use", "RECONCILE_RESUME=true")
	resource.Resume = true
	resource.Apply(zone.Arguments(acctest.First), use).Did(t, acctest.Create)
	equal(t, "content", zone.Inspect().Content, acctest.First)
}

func TestAdoptingAnObjectAtSkipMayOverwriteInAzureWhatItsPlanListed(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	zone, resource := acctest.NewASOZone(t, env), direct(t, env, "aso_resource")
	zone.Plant(acctest.First, "")
	zone.Patch(`{metadata: {annotations: {%s: skip}}}`, standin.PolicyAnnotation)
	saved := resource.Plan(zone.Arguments(acctest.Second), adopt)
	mentions(t, saved.Overwrites(), `is "first", want "second"`)
	resource.ApplyPlan(t.Context(), saved).Did(t, acctest.Create)
	zone.Await(func(*kube.Object) bool { found, _ := zone.InAzure(); return found.Tags["content"] == "second" })
}
