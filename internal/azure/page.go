package azure

import (
	"context"
	"encoding/json"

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
