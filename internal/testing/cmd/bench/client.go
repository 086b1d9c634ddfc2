package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-reconcile/internal/testing/sandbox/pki"
)

// client calls an API through the proxy, with no SDK in between.
type client struct {
	transport http.RoundTripper
	base      string
	header    http.Header
}

func newTLSClient(base, caFile, token string) (client, error) {
	transport, err := pki.Trusting(caFile)
	if err != nil {
		return client{}, err
	}
	transport.MaxIdleConnsPerHost = parallelism
	return client{transport: transport, base: base, header: http.Header{"Authorization": {"Bearer " + token}}}, nil
}

// call waits out any 429, and decodes the reply into a value if one is given.
func (c client) call(ctx context.Context, method, path, body string, into any) (http.Header, error) {
	for {
		response, err := c.send(ctx, method, path, body)
		switch {
		case err != nil:
			return nil, err
		case response.status == http.StatusTooManyRequests:
			seconds, _ := strconv.Atoi(response.header.Get("Retry-After"))
			select {
			case <-time.After(time.Duration(seconds) * time.Second):
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		case response.status >= http.StatusMultipleChoices:
			return nil, fmt.Errorf("%s %s: status %d: %s", method, path, response.status, response.body)
		case into == nil:
			return response.header, nil
		default:
			return response.header, json.Unmarshal(response.body, into)
		}
	}
}

type reply struct {
	status int
	header http.Header
	body   []byte
}

func (c client) send(ctx context.Context, method, path, body string) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, strings.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header = c.header.Clone()
	request.Header.Set("Content-Type", "application/json")
	if method == http.MethodPatch {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, text}, err
}

func (c client) write(ctx context.Context, method, path, body string) error {
	_, err := c.call(ctx, method, path, body, nil)
	return err
}

// each calls do for 0 to n-1, as many at once as Terraform would.
func each(n int, do func(i int) error) error {
	var tasks errgroup.Group
	tasks.SetLimit(parallelism)
	for i := range n {
		tasks.Go(func() error { return do(i) })
	}
	return tasks.Wait()
}

// address is cidrhost("10.0.0.0/8", i), as in the configurations.
func address(i int) string { return fmt.Sprintf("10.%d.%d.%d", i>>16, i>>8&0xff, i&0xff) }
