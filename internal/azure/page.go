package azure

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
)

// Page fetches one page with a new pager: the first, or the one at nextLink. A pager that has met an
// error is spent, so this is what lets a long listing go on from the page that failed.
func Page[T any](ctx context.Context, pager *runtime.Pager[T], nextLink string) (page T, err error) {
	if nextLink != "" {
		// A pager that is given a page returns that one first, without a request.
		seed, err := json.Marshal(map[string]string{"nextLink": nextLink})
		if err == nil {
			err = pager.UnmarshalJSON(seed)
		}
		if err == nil {
			_, err = pager.NextPage(ctx)
		}
		if err != nil {
			return page, err
		}
	}
	return pager.NextPage(ctx)
}

// PageAt is [Page] for a type of the caller's own. path is the first page's, escaped and with its query.
func PageAt[T any](ctx context.Context, c *Connection, path, nextLink string) (page T, _ error) {
	options, err := c.ClientOptions(ctx)
	if err != nil {
		return page, err
	}
	client, err := arm.NewClient("reconcile", "v1.0.0", nil, options)
	if err != nil {
		return page, err
	}
	response, err := runtime.FetcherForNextLink(ctx, client.Pipeline(), nextLink, func(ctx context.Context) (*policy.Request, error) {
		request, err := runtime.NewRequest(ctx, http.MethodGet, runtime.JoinPaths(client.Endpoint(), path))
		if err == nil {
			request.Raw().Header.Set("Accept", "application/json")
		}
		return request, err
	}, nil)
	if err != nil {
		return page, err
	}
	defer response.Body.Close()
	err = runtime.UnmarshalAsJSON(response, &page)
	return page, err
}
