package azuresim

import "strings"

const preconditionFailed = "PreconditionFailed"

// precondition holds a write's If-Match and If-None-Match against an object's etag, which is empty if
// there is no object. Quotes are optional, an empty header is no header, and an etag in the body is ignored.
func (r *request) precondition(etag, subject string) *errorDetail {
	match := strings.Trim(r.Header.Get("If-Match"), `"`)
	switch {
	case etag != "" && r.Header.Get("If-None-Match") == "*":
		// Azure quotes names in its other message only.
		return problem(preconditionFailed, "The %s exists already and hence cannot be created again.", strings.ReplaceAll(subject, "'", ""))
	case match != "" && match != etag && (match != "*" || etag == ""):
		return problem(preconditionFailed, "The %s has been modified (etag mismatch).", subject)
	}
	return nil
}
