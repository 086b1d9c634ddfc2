package main

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"terraform-provider-reconcile/internal/testing/sandbox"
	"terraform-provider-reconcile/internal/testing/sandbox/standin"
)

type kubernetes struct {
	access sandbox.KubernetesAccess
	client
}

func startKubernetes(ctx context.Context, l *lab) (backend, error) {
	server, err := l.servers.StartKubernetes(ctx)
	if err != nil {
		return nil, err
	}
	admin, err := server.Admin()
	if err != nil {
		return nil, err
	}
	operator := standin.NewGroup(admin.Interface, standin.Scope{})
	operator.Ramen()
	context.AfterFunc(ctx, operator.Stop)

	var k kubernetes
	if k.access, err = l.front.Kubernetes(server); err != nil {
		return nil, err
	}
	k.client, err = newTLSClient(k.access.Host+"/apis/ramendr.openshift.io/v1alpha1/drpolicies", k.access.CAFile, k.access.Token)
	return k, err
}

func (k kubernetes) environ() []string { return k.access.Environ() }

func (kubernetes) rest() {}

// count leaves out a policy that is terminating, since the floor does not wait for the operator.
func (k kubernetes) count(ctx context.Context, j job) (tally, error) {
	var list metav1.PartialObjectMetadataList
	_, err := k.call(ctx, http.MethodGet, "", "", &list)
	var found tally
	for _, policy := range list.Items {
		if strings.HasPrefix(policy.Name, j.name+"-") && policy.DeletionTimestamp == nil {
			found.add(policy.Labels["tier"] == "gold")
		}
	}
	return found, err
}

func (k kubernetes) floor(j job) func(context.Context, step) error {
	return func(ctx context.Context, s step) error {
		switch s {
		case apply:
			return each(j.size, func(i int) error {
				return k.write(ctx, http.MethodPost, "", fmt.Sprintf(`{"apiVersion":"ramendr.openshift.io/v1alpha1","kind":"DRPolicy",`+
					`"metadata":{"name":"%s-%d","labels":{"tier":"silver"}},"spec":{"drClusters":["east","west"],"schedulingInterval":"5m"}}`, j.name, i))
			})
		case change:
			return k.write(ctx, http.MethodPatch, "/"+j.name+"-0", `{"metadata":{"labels":{"tier":"gold"}}}`)
		default:
			return each(j.size, func(i int) error { return k.write(ctx, http.MethodDelete, fmt.Sprintf("/%s-%d", j.name, i), "") })
		}
	}
}
