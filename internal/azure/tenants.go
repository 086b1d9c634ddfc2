package azure

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
)

// MaxAuxiliaryTenants is ARM's limit.
const MaxAuxiliaryTenants = 3

// tenants holds a signer for the subscription's tenant, and one for each tenant whose networks may be linked.
type tenants struct {
	own       *signer
	auxiliary []*signer
}

func newTenants(settings Settings, found cloud.Configuration, w *wire) (*tenants, error) {
	own, err := newSigner(settings, found, w)
	if err != nil {
		return nil, err
	}
	const setting = "auxiliary_tenant_ids (ARM_AUXILIARY_TENANT_IDS)"
	switch count := len(settings.AuxiliaryTenantIDs); {
	case count > MaxAuxiliaryTenants:
		return nil, fmt.Errorf("%s has %d tenants, and Azure takes up to %d", setting, count, MaxAuxiliaryTenants)
	case count > 0 && own.method.oneTenant:
		return nil, errors.New(setting + " is set, and " + own.method.name + " cannot sign in to another tenant: " +
			"unset it, or sign in as a multi-tenant application")
	}
	t := &tenants{own: own}
	// The CLI would take the subscription's tenant in place of the one that is asked for.
	settings.SubscriptionID = ""
	for _, settings.TenantID = range settings.AuxiliaryTenantIDs {
		other, err := newSigner(settings, found, w)
		if err != nil {
			return nil, err
		}
		other.method.advice = "check " + setting + ", and that tenant " + settings.TenantID + " has consented to the application"
		t.auxiliary = append(t.auxiliary, other)
	}
	return t, nil
}

// tokens returns a token for each tenant, the subscription's first.
func (t *tenants) tokens(ctx context.Context) ([]string, error) {
	var tokens []string
	for _, signer := range append([]*signer{t.own}, t.auxiliary...) {
		token, err := signer.token(ctx)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, token)
	}
	return tokens, nil
}

func authorize(request *http.Request, tokens []string) {
	request.Header.Set("Authorization", "Bearer "+tokens[0])
	if len(tokens) > 1 {
		request.Header.Set("X-Ms-Authorization-Auxiliary", "Bearer "+strings.Join(tokens[1:], ", Bearer "))
	}
}

// refused drops all the tokens of a request that ARM answered with 401, and classes that answer.
func (t *tenants) refused(began time.Time, tokens []string, problem *Error) error {
	t.own.drop(tokens[0])
	for i, signer := range t.auxiliary {
		signer.drop(tokens[1+i])
	}
	return t.own.refused(began, problem)
}
