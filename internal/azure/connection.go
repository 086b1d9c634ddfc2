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

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"golang.org/x/sync/semaphore"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/transport"
)

// Connection reaches ARM. It does nothing until it is first used.
type Connection struct {
	settings Settings

	turn    *semaphore.Weighted
	wire    *wire
	options *arm.ClientOptions
}

// NewConnection keeps the settings for later.
func NewConnection(settings Settings) *Connection {
	settings.Secrets.Add(settings.ClientSecret, settings.ClientCertificate, settings.ClientCertificatePassword,
		settings.OIDCToken, settings.OIDCRequestToken)
	return &Connection{settings: settings, turn: semaphore.NewWeighted(1)}
}

// Subscription returns the subscription of whatever does not name its own.
func (c *Connection) Subscription() (string, error) {
	switch id := c.settings.SubscriptionID; {
	case c.settings.Unknown:
		return "", engine.ErrSettingsUnknown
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
	if c.settings.Unknown {
		return nil, engine.ErrSettingsUnknown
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
	signer, err := newSigner(c.settings, found, c.wire)
	if err != nil {
		return err
	}
	c.options = &arm.ClientOptions{
		ClientOptions: policy.ClientOptions{
			Cloud: found, Retry: noRetries,
			Transport: &resourceManager{origin: originOf(endpoint), wire: c.wire, signer: signer, pacer: &pacer{}},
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
	origin string
	wire   *wire
	signer *signer
	pacer  *pacer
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
	token, err := m.signer.token(ctx)
	if err != nil {
		return nil, err
	}
	request = request.Clone(ctx)
	request.Header.Set("Authorization", "Bearer "+token)
	answer, err := m.wire.exchange(request)
	if answer != nil {
		m.pacer.learn(request, answer.Response)
	}
	switch {
	case err != nil:
		return nil, err
	case answer.StatusCode == http.StatusUnauthorized:
		return nil, m.signer.refused(token, answer.problem())
	}
	m.signer.accepted()
	if !answer.ok() {
		return nil, answer.problem().classed(answer.Header)
	}
	return answer.Response, nil
}

// originOf ignores the default port, which Azure writes in some operation URLs.
func originOf(address *url.URL) string {
	return strings.ToLower(address.Scheme + "://" + strings.TrimSuffix(address.Host, ":443"))
}
