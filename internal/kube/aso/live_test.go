package aso

import (
	"testing"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
)

func TestTheReadyConditionCountsOnlyAtTheCurrentGeneration(t *testing.T) {
	t.Parallel()
	const notFound = `status: "False", severity: Warning, reason: AzureResourceNotFound`
	for _, c := range []struct {
		policy, ready string
		phase         engine.Phase
		backing       engine.BackingState
	}{
		{"skip", `observedGeneration: 2, status: "True"`, engine.Ready, engine.BackingFound},
		{"skip", `observedGeneration: 1, status: "True"`, engine.Pending, engine.BackingUnknown},
		{"skip", `observedGeneration: 2, ` + notFound, engine.Pending, engine.BackingAbsent},
		{"skip", `observedGeneration: 1, ` + notFound, engine.Pending, engine.BackingUnknown},
		{"skip", `observedGeneration: 2, status: "False", severity: Warning, reason: SecretNotFound`, engine.Pending, engine.BackingUnknown},
		{"manage", `observedGeneration: 2, ` + notFound, engine.Pending, engine.BackingEngaged},
		{"manage", `observedGeneration: 2, status: "False", severity: Info, reason: Reconciling`, engine.Pending, engine.BackingEngaged},
		{"manage", `observedGeneration: 2, status: "False", severity: Error`, engine.Failed, engine.BackingEngaged},
		{"manage", `observedGeneration: 1, status: "False", severity: Error`, engine.Pending, engine.BackingEngaged},
		{"Skip", `observedGeneration: 2, status: "True"`, engine.Ready, engine.BackingEngaged},
	} {
		document, err := parse(`{metadata: {generation: 2, annotations: {` + policyAnnotation + `: ` + c.policy + `}},
 status: {tags: [not, a, map], conditions: [{type: Ready, ` + c.ready + `}]}}`)
		if err != nil {
			t.Fatal(err)
		}
		observed, err := observe(&kube.Object{Object: document})
		if err != nil || observed.Phase != c.phase || observed.Backing.State != c.backing {
			t.Errorf("%s with %s: got %+v, %v", c.policy, c.ready, observed, err)
		}
	}
}
