// Package azure is the connection to Azure Resource Manager (ARM): clouds, credentials, pacing and the
// classes of errors. Every error that comes out of an SDK client built on it is classed already.
package azure

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"golang.org/x/sync/semaphore"

	"terraform-provider-reconcile/internal/retry"
	"terraform-provider-reconcile/internal/transport"
)

// Connection reaches ARM. It does nothing until it is first used, unless it has a fixed OIDC token.
type Connection struct {
	settings Settings

	turn    *semaphore.Weighted
	wire    *wire
	tenants *tenants
	options *arm.ClientOptions
}

// NewConnection keeps the settings for later.
func NewConnection(settings Settings) *Connection {
	settings.Secrets.Add(settings.ClientSecret, settings.ClientCertificate, settings.ClientCertificatePassword,
		settings.OIDCToken, settings.OIDCRequestToken)
	c := &Connection{settings: settings, turn: semaphore.NewWeighted(1)}
	if settings.usable() == nil && settings.hasFixedToken() {
		go c.signInEarly()
	}
	return c
}

// signInEarly trades a token that lasts minutes for one that lasts an hour, since the first use may come after a
// slow resource. If it fails, the first use reports that, or tries again.
func (c *Connection) signInEarly() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	_ = new(retry.Loop).Run(ctx, func(ctx context.Context) error {
		_, err := c.ClientOptions(ctx)
		if err == nil {
			_, err = c.tenants.tokens(ctx)
		}
		return err
	})
}

// Subscription returns the subscription of whatever does not name its own.
func (c *Connection) Subscription() (string, error) {
	switch id := c.settings.SubscriptionID; {
	case c.settings.usable() != nil:
		return "", c.settings.usable()
	case id == "":
		return "", errors.New("no Azure subscription is set: set subscription_id in the provider's azure block, or ARM_SUBSCRIPTION_ID")
	default:
		if err := CheckSubscription(id); err != nil {
			return "", fmt.Errorf("subscription_id in the provider's azure block, or ARM_SUBSCRIPTION_ID: %w", err)
		}
		return id, nil
	}
}

// ClientOptions returns what an SDK client needs. Give the client no credential: the options'
// transport signs each request, after checking where it is going.
func (c *Connection) ClientOptions(ctx context.Context) (*arm.ClientOptions, error) {
	if err := c.settings.usable(); err != nil {
		return nil, err
	}
	if err := c.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer c.turn.Release(1)
	if c.options == nil {
		if err := c.open(ctx); err != nil {
			return nil, err
		}
	}
	return c.options, nil
}

func (c *Connection) open(ctx context.Context) error {
	// The wire outlives a failed attempt, since it counts the tries at a host that never answers.
	if c.wire == nil {
		trust, err := c.trust()
		if err != nil {
			return err
		}
		c.wire = newWire(transport.New(trust), c.settings.UserAgent)
	}
	found, err := findCloud(ctx, c.settings, c.wire)
	if err != nil {
		return err
	}
	manager := found.Services[cloud.ResourceManager]
	endpoint, err := url.Parse(manager.Endpoint)
	if err != nil {
		return fmt.Errorf("the cloud's resource manager: %w", err)
	}
	if c.tenants, err = newTenants(c.settings, found, c.wire); err != nil {
		return err
	}
	c.options = &arm.ClientOptions{
		ClientOptions: policy.ClientOptions{
			Cloud: found, Retry: noRetries,
			Transport: &resourceManager{origin: originOf(endpoint), wire: c.wire, tenants: c.tenants, pacer: &pacer{}},
		},
		DisableRPRegistration: true,
	}
	return nil
}

var noRetries = policy.RetryOptions{MaxRetries: -1}

func (c *Connection) trust() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.settings.CAFile == "" {
		return config, nil
	}
	pem, err := os.ReadFile(c.settings.CAFile)
	if err == nil {
		config.RootCAs, err = transport.Trust(pem)
	}
	if err != nil {
		return nil, fmt.Errorf("ca_file %s cannot be used: %w", c.settings.CAFile, err)
	}
	return config, nil
}

// resourceManager is the SDK's transport. It returns only answers that are ARM's and are successes.
type resourceManager struct {
	origin  string
	wire    *wire
	tenants *tenants
	pacer   *pacer
}

func (m *resourceManager) Do(request *http.Request) (*http.Response, error) {
	// Next links and operation URLs come from replies, so they can point anywhere.
	if origin := originOf(request.URL); origin != m.origin {
		return nil, fmt.Errorf("a reply from %s points to %s, which gets no token and no request", m.origin, origin)
	}
	ctx := request.Context()
	if err := m.pacer.admit(ctx, request); err != nil {
		return nil, err
	}
	began := time.Now()
	tokens, err := m.tenants.tokens(ctx)
	if err != nil {
		return nil, err
	}
	request = request.Clone(ctx)
	authorize(request, tokens)
	answer, err := m.wire.exchange(request)
	if answer != nil {
		m.pacer.learn(request, answer.Response)
	}
	switch {
	case err != nil:
		return nil, err
	case answer.StatusCode == http.StatusUnauthorized:
		return nil, m.tenants.refused(began, tokens, answer.problem())
	}
	m.tenants.own.accepted()
	if answer.ok() {
		return answer.Response, nil
	}
	problem := answer.problem()
	if problem.Code == "LinkedAuthorizationFailed" {
		return nil, fmt.Errorf("%w. If the network is in another tenant, add that tenant to auxiliary_tenant_ids", problem)
	}
	return nil, problem.classed(answer.Header)
}

// originOf ignores the default port, which Azure writes in some operation URLs.
func originOf(address *url.URL) string {
	return strings.ToLower(address.Scheme + "://" + strings.TrimSuffix(address.Host, ":443"))
}
