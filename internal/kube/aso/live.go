package aso

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"terraform-provider-reconcile/internal/azuretag"
	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/mark"
)

const (
	operatorPrefix       = "serviceoperator.azure.com/"
	policyAnnotation     = operatorPrefix + "reconcile-policy"
	credentialAnnotation = operatorPrefix + "credential-from"
	claimAnnotation      = operatorPrefix + "resource-id"
	// triedAnnotation comes with the outcome of each write that the operator sends to Azure.
	triedAnnotation = operatorPrefix + "latest-reconciled-generation"

	// pollerAnnotation is there while Azure is still working on a write.
	pollerAnnotation = operatorPrefix + "poller-resume-token"

	// An object without a policy takes its namespace's, and then the operator's default, which is usually manage.
	policyManage = "manage"
	policySkip   = "skip"
	policyDetach = "detach-on-delete"
	// policyInherited stands for no policy in pausedAnnotation.
	policyInherited = "inherited"

	// pausedAnnotation holds the policy from before a pause, as capzPausedAnnotation does for Cluster API Azure.
	pausedAnnotation     = kube.Prefix + "policy-before-pause"
	capzPausedAnnotation = "sigs.k8s.io/cluster-api-provider-azure-pre-pause-reconcile-policy"
	// observeAnnotation is on an object from Create for as long as it is observe-only. It is observeUsed once a
	// resource uses what the operator found.
	observeAnnotation       = kube.Prefix + "probe"
	observeNew, observeUsed = "true", "used"
	// creatingAnnotation says that the operator was told to create the Azure resource, and that no run saw it do so.
	creatingAnnotation = kube.Prefix + "creating"
	// fieldsAnnotation lists the fields that were set. A create that is killed leaves no state to list them
	// in, and taking one out again may be the cure.
	fieldsAnnotation = kube.Prefix + "fields"

	entraGroup = "entra.azure.com"

	statusUnwritten = "Azure Service Operator has not written to Azure yet"
)

// Live is a live object.
type Live struct {
	Object  *kube.Object
	status  status
	address Address
	azure   external
	// namespacePolicy is read only for an object that has none of its own.
	namespacePolicy string
}

type status struct {
	// ready is nil until the operator has reported on the current generation.
	ready *kube.Condition
	// id and tags are the Azure resource's, as the operator last saw it.
	id   string
	tags map[string]string
	// entraID is what an Entra object has in place of id.
	entraID string
	// tagsField is what the kind calls its tags: DNS record sets, for one, have metadata instead.
	tagsField string
}

func observe(found *kube.Object) (*engine.Object[Live], error) {
	ready, err := kube.CurrentCondition(found, "Ready")
	if err != nil {
		return nil, err
	}
	live := Live{Object: found, status: status{ready: ready}}
	// A few kinds mean something else by these names.
	live.status.id, _, _ = unstructured.NestedString(found.Object, "status", "id")
	live.status.entraID, _, _ = unstructured.NestedString(found.Object, "status", "entraID")
	for _, field := range []string{"tags", "metadata"} {
		if tags, _, _ := unstructured.NestedStringMap(found.Object, "status", field); len(tags) > 0 {
			live.status.tags, live.status.tagsField = tags, field
			break
		}
	}
	address := addressOf(found)
	observation := kube.Observation(address.ImportID(), found)
	switch {
	case observation.Phase == engine.Terminating:
		if ready != nil && !ready.True() {
			observation.Status += "; " + ready.String()
		}
	case ready == nil:
		observation.Phase, observation.Status = engine.Pending, "Azure Service Operator has not reported on this generation yet"
	case ready.True() && live.unwritten():
		observation.Phase, observation.Status = engine.Pending, statusUnwritten
	case ready.True():
	case live.failed():
		observation.Phase, observation.Status = engine.Failed, ready.String()
	default:
		observation.Phase, observation.Status = engine.Pending, ready.String()
	}
	live.address, live.azure = address, live.external(ready)
	observation.Drift = live.azure.overwrites
	for _, change := range live.azure.overwrites {
		observation.Parts = append(observation.Parts, partOf(change))
	}
	return &engine.Object[Live]{Observation: observation, Live: live}, nil
}

func (l Live) external(ready *kube.Condition) external {
	azure := external{name: strings.TrimSpace("Azure resource " + l.status.id), neverProvisioned: l.neverProvisioned(), policyDrifted: l.policyDrifted()}
	switch {
	case l.unpausedPolicy() != policySkip:
		azure.state, azure.paused = externalManaged, l.ownPolicy() == policySkip
	case ready.True():
		azure.state, azure.overwrites = externalFound, l.overwrites()
		azure.unchecked = l.inEntra() && l.status.entraID == ""
		for _, key := range slices.Sorted(maps.Keys(l.status.tags)) {
			if value := l.status.tags[key]; strings.EqualFold(key, mark.OwnerKey) {
				azure.markers = append(azure.markers, value)
			} else if tool, ok := azuretag.Tool(key, value); ok {
				azure.tools = append(azure.tools, tool)
			}
		}
	case ready != nil && ready.Reason == reasonNotFound:
		azure.state = externalAbsent
	default:
		azure.state = externalUnknown
	}
	return azure
}

// isMark reports whether an Azure tag says whose its resource is.
func isMark(key, value string) bool {
	_, tool := azuretag.Tool(key, value)
	return tool || strings.EqualFold(key, mark.OwnerKey)
}

func (l Live) neverProvisioned() bool {
	if l.observeOnly() {
		return l.annotation(observeAnnotation) != observeUsed
	}
	return l.annotation(fieldsAnnotation) != "" && l.status.id+l.status.entraID == "" && !l.status.ready.True()
}

func (l Live) neverReady() bool {
	return l.neverProvisioned() && l.status.id+l.status.entraID == "" && !l.status.ready.True()
}

func (l Live) inEntra() bool { return l.Object.GroupVersionKind().Group == entraGroup }

func (l Live) observeOnly() bool { return l.annotation(observeAnnotation) != "" }

// policyDrifted reports whether someone has taken an observe-only object off skip.
func (l Live) policyDrifted() bool { return l.observeOnly() && l.ownPolicy() != policySkip }

func (l Live) annotation(key string) string { return l.Object.GetAnnotations()[key] }

// Policy is the reconcile policy in force, unless the operator has a default of its own.
func (l Live) Policy() string { return cmp.Or(l.ownPolicy(), l.namespacePolicy, policyManage) }

// ownPolicy is empty where the object inherits its policy.
func (l Live) ownPolicy() string { return l.annotation(policyAnnotation) }

// unpausedPolicy is the ownPolicy that the object is to have while no pause holds.
func (l Live) unpausedPolicy() string {
	if l.observeOnly() {
		return policySkip
	}
	if l.ownPolicy() != policySkip {
		return l.ownPolicy()
	}
	if before, paused := l.Object.GetAnnotations()[capzPausedAnnotation]; paused {
		return before
	}
	if l.annotation(pausedAnnotation) == policyInherited {
		return ""
	}
	return cmp.Or(l.annotation(pausedAnnotation), policySkip)
}

// claimed reports whether the operator's webhook refuses a change of the Azure name or the owner.
func (l Live) claimed() bool { return l.annotation(claimAnnotation) != "" }

// Credential names the secret that the operator signs in with, or is empty for its default.
func (l Live) Credential() string { return l.annotation(credentialAnnotation) }

// AzureID is empty until the operator has seen the Azure resource.
func (l Live) AzureID() string { return l.status.id }

// Status is the object's whole status, in JSON.
func (l Live) Status() string {
	if l.Object.Object["status"] == nil {
		return "{}"
	}
	return spell(l.Object.Object["status"])
}
