// Package apiserver runs a real etcd and kube-apiserver on loopback, through envtest. No controller runs, so nothing
// collects garbage or finishes the deletion of a namespace.
package apiserver

import (
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// Server is all that is needed to use a running kube-apiserver, from any process.
type Server struct {
	URL        string
	CAFile     string
	AdminToken string
	// RealRamen says that the Ramen hub operator runs against it, so that no stand-in should.
	RealRamen bool
}

// Programs holds the paths of the two programs.
type Programs struct{ Etcd, APIServer string }

// Config connects straight to the server as its administrator, with no rate limit.
func (s *Server) Config() *rest.Config {
	return &rest.Config{
		Host: s.URL, BearerToken: s.AdminToken, TLSClientConfig: rest.TLSClientConfig{CAFile: s.CAFile},
		QPS: -1, WarningHandler: rest.NoWarnings{},
	}
}

// Admin returns the administrator's client.
func (s *Server) Admin() (Admin, error) {
	client, err := dynamic.NewForConfig(s.Config())
	return Admin{client}, err
}
