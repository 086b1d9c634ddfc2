package kube

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"time"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"terraform-provider-reconcile/internal/engine"
)

// Manager is the provider's name in managedFields and in managed-by labels.
const Manager = "terraform-provider-reconcile"

// Create makes an object, and is a conflict if it exists. An unknown field is an error, since the server
// would otherwise drop it without a word.
func (c *Client) Create(ctx context.Context, kind Kind, object *Object) (*Object, error) {
	defer c.noteWrite()
	c.createdAt.Store(kind.of(object), time.Now())
	return c.post(ctx, kind, object, nil)
}

// CreatedAt returns when this run set out to create an object, or zero if it has not.
func (c *Client) CreatedAt(ref Ref) time.Time { return c.createdAt.Load(ref) }

// Rehearse reports why an object could not be created, without creating it. That it exists is no error.
func (c *Client) Rehearse(ctx context.Context, kind Kind, object *Object) error {
	if _, err := c.post(ctx, kind, object, []string{metav1.DryRunAll}); !apierrors.IsAlreadyExists(err) {
		return err
	}
	return nil
}

func (c *Client) post(ctx context.Context, kind Kind, object *Object, dryRun []string) (*Object, error) {
	ref := kind.of(object)
	resource, err := c.resource(ref)
	if err != nil {
		return nil, err
	}
	created, err := resource.Create(ctx, object, metav1.CreateOptions{
		DryRun: dryRun, FieldManager: Manager, FieldValidation: metav1.FieldValidationStrict,
	})
	if dryRun != nil {
		return nil, explain(err, ref)
	}
	return c.answered(ref, created, err)
}

// Patch sends what edit changes in a copy of the object, and nothing if that is nothing. It is a conflict
// unless the object is still as it was read.
func (c *Client) Patch(ctx context.Context, kind Kind, object *Object, edit func(*Object)) (*Object, error) {
	edited := object.DeepCopy()
	if edit(edited); reflect.DeepEqual(object, edited) {
		return object, nil
	}
	patch, err := conditionalPatch(object, edited)
	if err != nil {
		return nil, fmt.Errorf("building a patch: %w", err)
	}
	ref := kind.of(object)
	resource, err := c.resource(ref)
	if err != nil {
		return nil, err
	}
	defer c.noteWrite()
	patched, err := resource.Patch(ctx, ref.Name, types.MergePatchType, patch, metav1.PatchOptions{
		FieldManager: Manager, FieldValidation: metav1.FieldValidationStrict,
	})
	return c.answered(ref, patched, err)
}

func conditionalPatch(object, edited *Object) ([]byte, error) {
	// Left out of the original, the version shows in the patch, where it is a precondition.
	original := object.DeepCopy()
	original.SetResourceVersion("")
	from, err := json.Marshal(original)
	if err != nil {
		return nil, err
	}
	to, err := json.Marshal(edited)
	if err != nil {
		return nil, err
	}
	return jsonpatch.CreateMergePatch(from, to)
}

// Delete is a conflict unless the object is still as it was read. It returns the object if finalizers keep it,
// and nil if it is gone. It sends nothing for one that is terminating.
func (c *Client) Delete(ctx context.Context, kind Kind, object *Object) (*Object, error) {
	if Terminating(object) {
		return object, nil
	}
	connection, err := c.connect()
	if err != nil {
		return nil, err
	}
	defer c.noteWrite()
	ref := kind.of(object)
	options := &metav1.DeleteOptions{Preconditions: &metav1.Preconditions{UID: new(object.GetUID()), ResourceVersion: new(object.GetResourceVersion())}}
	root := "apis"
	if kind.Resource.Group == "" {
		root = "api"
	}
	// The dynamic client would drop the answer.
	body, err := connection.rest.Delete().AbsPath(root, kind.Resource.Group, kind.Resource.Version).
		NamespaceIfScoped(ref.Namespace, ref.Namespace != "").Resource(kind.Resource.Resource).Name(ref.Name).Body(options).DoRaw(ctx)
	answer := &Object{}
	if err == nil {
		err = answer.UnmarshalJSON(body)
	}
	if !Terminating(answer) {
		answer = nil
	}
	return c.answered(ref, answer, err)
}

// Answer returns a function that turns the result of a write into a driver's reply.
func Answer[L any](observe func(*Object) (*engine.Object[L], error)) func(*Object, error) (engine.Reply[L], error) {
	return func(written *Object, err error) (engine.Reply[L], error) {
		reply := engine.Reply[L]{Gone: written == nil && err == nil}
		if written != nil && err == nil {
			reply.Object, err = observe(written)
		}
		return reply, err
	}
}
