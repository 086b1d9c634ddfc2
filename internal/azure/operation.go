package azure

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"

	"terraform-provider-reconcile/internal/retry"
	"terraform-provider-reconcile/internal/transport"
)

// Begin starts a long-running write. The operation is nil if the write finished at once.
func Begin[T any](ctx context.Context, start func(context.Context) (*runtime.Poller[T], error)) (retry.Operation, error) {
	var first *http.Response
	poller, err := start(policy.WithCaptureResponse(ctx, &first))
	if err != nil || poller.Done() {
		return nil, err
	}
	return &operation[T]{poller: poller, retryAfter: transport.RetryAfter(first.Header)}, nil
}

type operation[T any] struct {
	poller     *runtime.Poller[T]
	retryAfter time.Duration
}

func (o *operation[T]) RetryAfter() time.Duration { return o.retryAfter }

// Poll reads the outcome from the poll itself. The poller's Result would make another request, and
// take an object that does not show yet for a failure.
func (o *operation[T]) Poll(ctx context.Context) (bool, error) {
	response, err := o.poller.Poll(ctx) //nolint:bodyclose // The SDK has read and closed it.
	switch {
	case NotFound(err):
		return true, retry.Conflict(fmt.Errorf("the operation is no longer known: %s", err.Error()))
	case Forbidden(err):
		// Operations belong to the resource group, which a role on the zone does not cover. The object's own state will tell.
		return true, nil
	case err != nil:
		return false, err
	}
	o.retryAfter = transport.RetryAfter(response.Header)
	if !o.poller.Done() {
		return false, nil
	}
	var outcome struct {
		Status string
		Error  Error
	}
	body, err := runtime.Payload(response)
	if err == nil && len(body) > 0 {
		err = json.Unmarshal(body, &outcome)
	}
	if err != nil || outcome.Status == "" || strings.EqualFold(outcome.Status, "Succeeded") {
		return true, err
	}
	outcome.Error.Code = cmp.Or(outcome.Error.Code, outcome.Status)
	return true, outcome.Error.classed(response.Header)
}
