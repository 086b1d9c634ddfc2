package transport

import (
	"net/http"
	"strconv"
	"time"

	"terraform-provider-reconcile/internal/retry"
)

// ByStatus classes err by the HTTP status alone. Connections call it for whatever their backend's
// own error codes do not cover.
func ByStatus(err error, status int, header http.Header) error {
	switch {
	case status == http.StatusPreconditionFailed:
		return retry.Conflict(err)
	case status == http.StatusRequestTimeout, status == http.StatusTooManyRequests,
		status >= http.StatusInternalServerError && status != http.StatusNotImplemented:
		return retry.TransientAfter(err, RetryAfter(header))
	default:
		return err
	}
}

// RetryAfter returns the pause that a reply asks for, or zero.
func RetryAfter(header http.Header) time.Duration {
	value := header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(value, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if at, err := http.ParseTime(value); err == nil {
		return max(time.Until(at), 0)
	}
	return 0
}
