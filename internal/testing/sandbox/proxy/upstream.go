package proxy

import (
	"bytes"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
)

// Remote is the upstream of a server at base. If rewrite is not nil, every reply's body passes through it.
func Remote(base string, transport http.RoundTripper, rewrite func([]byte) []byte) (http.Handler, error) {
	target, err := url.Parse(base)
	if err != nil {
		return nil, err
	}
	remote := &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.SetURL(target) },
		Transport: transport,
		ErrorLog:  log.New(io.Discard, "", 0),
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			http.Error(w, "the sandbox's server did not answer: "+err.Error(), http.StatusBadGateway)
		},
	}
	if rewrite != nil {
		remote.ModifyResponse = func(resp *http.Response) error {
			defer resp.Body.Close()
			body, err := io.ReadAll(resp.Body)
			resp.Body = io.NopCloser(bytes.NewReader(rewrite(body)))
			resp.Header.Del("Content-Length")
			return err
		}
	}
	return remote, nil
}
