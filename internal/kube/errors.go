package kube

import (
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"terraform-provider-reconcile/internal/retry"
	"terraform-provider-reconcile/internal/transport"
)

// ErrNoNamespace is the cause when an object cannot be created for want of its namespace.
var ErrNoNamespace = errors.New("does not exist or is being deleted")

// MissingCRDError is a kind that the cluster does not serve.
type MissingCRDError struct{ Kind Kind }

func (e *MissingCRDError) Error() string {
	resource := e.Kind.Resource
	crd := "a CRD for " + e.Kind.Name + " in " + resource.Group
	if resource.Resource != "" {
		crd = "the CRD " + resource.GroupResource().String()
	}
	if resource.Version != "" {
		crd += " at version " + resource.Version
	}
	return fmt.Sprintf("the cluster does not have %s. It comes with %s, and this provider never installs it: "+
		"install that first, or check that this is the right cluster", crd, e.Kind.ProvidedBy)
}

// arrival is how long something that this apply makes with another provider may take to show.
const arrival = 3 * time.Second

// NotYet marks an error about something that is missing, which is believed only after a moment.
func NotYet(err error) error { return retry.Lagging(err, arrival) }

func missingCRD(kind Kind) error { return NotYet(&MissingCRDError{Kind: kind}) }

// Unreadable reports whether an error says that the credentials or the cluster do not allow a kind to be read.
func Unreadable(err error) bool {
	_, missing := errors.AsType[*MissingCRDError](err)
	return missing || apierrors.IsForbidden(err)
}

// UnlessUnreadable drops such an error, for a read that the caller can do without.
func UnlessUnreadable(err error) error {
	if Unreadable(err) {
		return nil
	}
	return err
}

// Inadmissible reports whether the server objects to an object's content, by its schema or in admission.
func Inadmissible(err error) bool {
	// An admission webhook or policy may answer 403 as a missing permission does, and says that it denied the request.
	denied := apierrors.IsForbidden(err) && strings.Contains(err.Error(), " denied ")
	return denied || apierrors.IsInvalid(err) || apierrors.IsBadRequest(err)
}

// explain words and classes the error of a request about ref.
func explain(err error, ref Ref) error {
	if err == nil {
		return nil
	}
	if unanswered := transport.Unanswered(err); unanswered != nil {
		return unanswered
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	switch {
	case errors.Is(err, errNotServed):
		return missingCRD(ref.Kind)
	case notFound(err, Namespaces.Named("", ref.Namespace)), apierrors.HasStatusCause(err, "NamespaceTerminating"):
		return NotYet(fmt.Errorf("namespace %q %w: check the name, or create it first", ref.Namespace, ErrNoNamespace))
	case apierrors.IsConflict(err), apierrors.IsAlreadyExists(err), notFound(err, ref):
		return retry.Conflict(err)
	case apierrors.IsResourceExpired(err):
		return retry.Transient(err)
	case apierrors.IsForbidden(err) && !Inadmissible(err) && !strings.Contains(err.Error(), "exceeded quota"):
		return fmt.Errorf("%w. The Kubernetes authentication guide lists the permissions that each resource needs", err)
	default:
		return err
	}
}

// notFound reports whether the API server said that this very object does not exist.
func notFound(err error, ref Ref) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	if !ok || !apierrors.IsNotFound(status) {
		return false
	}
	details := status.ErrStatus.Details
	return details != nil && details.Name == ref.Name && details.Kind == ref.Kind.Resource.Resource
}
