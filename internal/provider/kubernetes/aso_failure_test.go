package kubernetes_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/aso"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/sandbox/standin"
)

func createFails(t *testing.T, err error, code string) {
	t.Helper()
	refusedFor(t, err, engine.ReasonFailed)
	refusal, _ := engine.IsRefusal(err)
	mentions(t, refusal.Decision.Notice.Detail, code)
}

// awaitFound waits until the operator has seen a resource in Azure.
func awaitFound(zone acctest.ASOZone) {
	zone.Await(func(*kube.Object) bool { return strings.Contains(zone.Field("status"), "Succeeded") })
}

func untouched(t *testing.T, zone acctest.ASOZone) {
	t.Helper()
	found, exists := zone.InAzure()
	equal(t, "the other team's zone", fmt.Sprint(exists, found), "true {map[team:theirs] 0}")
}

// This uses no provider. It holds the stand-in to the habit that makes a failed create dangerous.
func TestTheServiceOperatorRepeatsARefusedCreateOverWhateverHasItsName(t *testing.T) {
	t.Parallel()
	zone := acctest.NewASOZone(t, sandboxtest.New(t, sandboxtest.Kubernetes))
	zone.Azure.Refuse("BadRequest")
	zone.Plant(acctest.First, "")
	mentions(t, zone.Field("status"), `"reason":"BadRequest","severity":"Warning"`)
	zone.Azure.Refuse("")
	zone.Azure.Plant("PrivateDnsZone", zone.Name, map[string]string{"team": "theirs"})
	zone.Azure.PassAnHour()
	awaitFound(zone)
	equal(t, "content", zone.Inspect().Content, acctest.First)
}

func TestAFailedCreateNeitherAdoptsNorDeletesWhatIsMadeLater(t *testing.T) {
	t.Parallel()
	for _, code := range []string{"BadRequest", "RequestDisallowedByPolicy", "InvalidRequestContent"} {
		env := sandboxtest.New(t, sandboxtest.Kubernetes)
		zone, resource := acctest.NewASOZone(t, env), direct(t, env, "aso_resource")
		zone.Azure.Refuse(code)
		mentions(t, resource.Apply(zone.Arguments(acctest.First)).Errors, code, "Fix the cause and apply again")
		zone.Azure.Refuse("")
		zone.Azure.Plant("PrivateDnsZone", zone.Name, map[string]string{"team": "theirs"})
		zone.Azure.PassAnHour()
		awaitFound(zone)
		untouched(t, zone)

		mentions(t, resource.Apply(zone.Arguments(acctest.Second)).Errors, "a resource that already exists")
		untouched(t, zone)
		zone.Azure.Remove("PrivateDnsZone", zone.Name)
		resource.Apply(zone.Arguments(acctest.Second)).Did(t, acctest.Create)
		equal(t, "content", zone.Inspect().Content, acctest.Second)
	}
}

func TestACreateThatFailedAfterItsRunDiedIsStoppedByWhateverComesNext(t *testing.T) {
	t.Parallel()
	for name, next := range map[string]func(*asoWalk){
		"destroy": (*asoWalk).destroy,
		"detach": func(w *asoWalk) {
			w.request.Policy.OnDestroy = engine.OnDestroyDetach
			w.destroy()
			awaitFound(w.ASOZone)
		},
		"apply": func(w *asoWalk) { refusedFor(w.t, w.apply(), aso.ReasonExternalExists) },
		"pause": func(w *asoWalk) {
			w.request.Policy.Paused = true
			must(w.t, w.apply())
			awaitFound(w.ASOZone)
			w.request.Policy.Paused = false
			refusedFor(w.t, w.apply(), aso.ReasonExternalExists)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newASOWalk(t, engine.IfExistsFail)
			w.Azure.Refuse("BadRequest")
			w.Create(`{metadata: {labels: {reconcile_owner: us.claim}, annotations: {%s: manage, %sfields: "[]"}}, spec: {%s}}`,
				standin.PolicyAnnotation, kube.Prefix, soundSpec)
			w.AwaitAnswer()
			w.request.Record = engine.Record{ID: w.ImportID(), Claim: "claim"}
			w.Azure.Refuse("")
			w.plantInAzure(map[string]string{"team": "theirs"})
			next(w)
			untouched(t, w.ASOZone)
		})
	}
}

func TestACreateIsTriedAgainThroughALookWhileItsCauseMayPass(t *testing.T) {
	t.Parallel()
	for _, taken := range []bool{false, true} {
		t.Run(fmt.Sprint("taken=", taken), func(t *testing.T) {
			t.Parallel()
			w := newASOWalk(t, engine.IfExistsFail)
			w.Azure.Refuse("PrincipalNotFound")
			// This comes in the pause between two tries, after the operator has found nothing once more.
			w.env.Intercept(proxy.On(http.MethodPost, "", proxy.At(2, proxy.Before(func(*proxy.Request) {
				if w.Azure.Refuse(""); taken {
					w.plantInAzure(map[string]string{"team": "theirs"})
				}
			}))))
			if err := w.apply(); taken {
				refusedFor(t, err, aso.ReasonExternalExists)
				untouched(t, w.ASOZone)
			} else {
				must(t, err)
				w.expect("manage", "map[team:dns]")
			}
		})
	}
}

func TestACreateThatKeepsFailingSaysWhyAtItsTimeout(t *testing.T) {
	t.Parallel()
	w := newASOWalk(t, engine.IfExistsFail)
	w.Azure.Refuse("PrincipalNotFound")
	failsWith(t, w.applyIn(until(t, "has failed for now")), "PrincipalNotFound")
}

func TestAFailedUpdateFailsAgainUntilItsCauseIsFixed(t *testing.T) {
	t.Parallel()
	for _, code := range []string{"BadRequest", "PropertyChangeNotAllowed"} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			env := sandboxtest.New(t, sandboxtest.Kubernetes)
			zone, resource := acctest.NewASOZone(t, env), direct(t, env, "aso_resource")
			resource.Apply(zone.Arguments(acctest.First)).Did(t, acctest.Create)
			zone.Azure.Refuse(code)
			for range 2 {
				mentions(t, resource.Apply(zone.Arguments(acctest.Second)).Errors, "it has failed", code)
				equal(t, "ready", resource.Attribute("ready"), "false")
			}
			zone.Azure.Refuse("")
			resource.Apply(zone.Arguments(acctest.Second)).Did(t, acctest.Update)
			equal(t, "content", zone.Inspect().Content, acctest.Second)
			resource.Apply(zone.Arguments(acctest.Second)).Did(t, acctest.NoOp)
		})
	}
}

func TestAnUpdateThatTimedOutIsWaitedForAgain(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	zone, resource := acctest.NewASOZone(t, env), direct(t, env, "aso_resource")
	resource.Apply(zone.Arguments(acctest.First)).Did(t, acctest.Create)
	zone.Azure.Refuse("AuthorizationFailed")
	lines := []string{zone.Arguments(acctest.Second), "timeouts {\nupdate = \"3s\"\n}"}
	for range 2 {
		mentions(t, resource.Apply(lines...).Errors, "AuthorizationFailed")
	}
	mentions(t, resource.Plan(lines...).Did(t, acctest.Update).Warnings, "is not ready", "AuthorizationFailed")
	zone.Azure.Refuse("")
	zone.Azure.PassAnHour()
	awaitFound(zone)
	resource.Apply(lines...).Did(t, acctest.NoOp)
}

func TestAnAdoptionIsNotDoneUntilTheOperatorHasWritten(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	namespace := env.Kubernetes.NewNamespace(t)
	w := &asoWalk{t: t, env: env, ASOZone: acctest.ASOZone{
		KubeObject: acctest.NewKubeObject(t, env, standin.Zones, "PrivateDnsZone", namespace, "corp"), Azure: standin.NewAzure(),
	}}
	operator := func() *standin.Group {
		group := standin.NewGroup(env.Kubernetes.Client, standin.Scope{Namespace: namespace})
		group.ServiceOperator(w.Azure, standin.Zones)
		t.Cleanup(group.Stop)
		return group
	}
	first := operator()
	w.plantInAzure(nil)
	w.want(soundSpec)
	w.request.Policy.IfExists = engine.IfExistsUse
	must(t, w.apply())
	first.Stop()

	w.request.Policy.IfExists = engine.IfExistsAdopt
	for range 2 {
		failsWith(t, w.applyIn(until(t, "has not written")), "has not written to Azure yet")
	}
	operator()
	must(t, w.apply())
	w.expect("manage", "map[team:dns]")
}

func TestTheOwnersARMIDIsLockedAsTheAzureNameIs(t *testing.T) {
	t.Parallel()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	zone, resource := acctest.NewASOZone(t, env), direct(t, env, "aso_resource")
	const group = "armId: /subscriptions/00000000-0000-0000-0000-000000000000/resourceGroups/"
	ownedBy := func(owner, location string) string {
		return manifest(zone.Manifest(fmt.Sprintf("location: %s, owner: {%s}", location, owner)))
	}
	mentions(t, resource.Apply(ownedBy(group+"wrong", "westus")).Errors, "LocationNotAvailableForResourceType")
	resource.Apply(ownedBy(group+"a", "global")).Did(t, acctest.Replace)
	for _, owner := range []string{group + "b", "name: sandbox"} {
		refused(t, env, resource, applying(ownedBy(owner, "global")), "cannot be pointed at another Azure resource", "spec.owner.armId")
	}
}

// Under skip the operator calls an object ready. That stands from its note of the next write until its report on it.
func TestAReadyFromBeforeTheOperatorsWriteIsNotBelieved(t *testing.T) {
	t.Parallel()
	const code = "PropertyChangeNotAllowed"
	for name, prepare := range map[string]func(*asoWalk){
		"adoption": func(w *asoWalk) {
			w.plantInAzure(nil)
			w.request.Policy.IfExists = engine.IfExistsUse
			must(w.t, w.apply())
			w.request.Policy.IfExists = engine.IfExistsAdopt
		},
		"end of a pause after a failed update": func(w *asoWalk) {
			must(w.t, w.apply())
			w.Azure.Refuse(code)
			w.want("location: global, owner: {name: sandbox}, tags: {team: web}")
			failsWith(w.t, w.apply(), code)
			w.request.Policy.Paused = true
			must(w.t, w.apply())
			w.Await(func(zone *kube.Object) bool {
				ready, _ := kube.CurrentCondition(zone, "Ready")
				return ready.True()
			})
			w.request.Policy.Paused = false
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			env := sandboxtest.New(t, sandboxtest.Kubernetes)
			namespace := env.Kubernetes.NewNamespace(t)
			w := &asoWalk{t: t, env: env, ASOZone: acctest.ASOZone{
				KubeObject: acctest.NewKubeObject(t, env, standin.Zones, "PrivateDnsZone", namespace, "corp"), Azure: standin.NewAzure(),
			}}
			config, err := clientcmd.BuildConfigFromFlags("", env.Kubernetes.Kubeconfig)
			must(t, err)
			config.QPS = -1
			operator := standin.NewGroup(dynamic.NewForConfigOrDie(config), standin.Scope{Namespace: namespace})
			operator.ServiceOperator(w.Azure, standin.Zones)
			t.Cleanup(operator.Stop)
			w.want(soundSpec)
			prepare(w)

			w.Azure.Refuse(code)
			noteRead, report := context.WithCancel(t.Context())
			defer report()
			env.Intercept(proxy.On(http.MethodPut, "/status", proxy.Before(func(*proxy.Request) { <-noteRead.Done() })))
			env.Intercept(proxy.On(http.MethodGet, "/corp", proxy.After(func(_ *proxy.Request, reply *proxy.Response) {
				if body := string(reply.Body); strings.Contains(body, `latest-reconciled-generation":"`) && strings.Contains(body, `policy":"manage"`) {
					report()
				}
			})))
			failsWith(t, w.apply(), code)
		})
	}
}
