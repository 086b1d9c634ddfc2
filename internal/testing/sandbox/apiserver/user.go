package apiserver

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Rule is an RBAC rule, granted in one namespace or, if that is empty, in the whole cluster.
type Rule struct {
	Namespace     string   `json:"-"`
	APIGroups     []string `json:"apiGroups"`
	Resources     []string `json:"resources"`
	ResourceNames []string `json:"resourceNames,omitempty"`
	Verbs         []string `json:"verbs"`
}

// userNamespace always exists, and holds the service accounts that stand for users.
const userNamespace = "kube-system"

// AddUser creates a service account that may do what rules allow and no more, and returns its token.
func (a Admin) AddUser(ctx context.Context, name string, rules ...Rule) (string, error) {
	if _, err := a.create(ctx, "serviceaccounts", fmt.Sprintf(
		`{apiVersion: v1, kind: ServiceAccount, metadata: {name: %q, namespace: %q}}`, name, userNamespace)); err != nil {
		return "", err
	}
	user := "system:serviceaccount:" + userNamespace + ":" + name
	for i, rule := range rules {
		if err := a.grant(ctx, user, fmt.Sprintf("%s-%d", name, i), rule); err != nil {
			return "", err
		}
	}
	request := &unstructured.Unstructured{Object: map[string]any{
		"apiVersion": "authentication.k8s.io/v1", "kind": "TokenRequest", "metadata": map[string]any{"name": name},
	}}
	reply, err := a.Resource(schema.GroupVersionResource{Version: "v1", Resource: "serviceaccounts"}).
		Namespace(userNamespace).Create(ctx, request, metav1.CreateOptions{}, "token")
	if err != nil {
		return "", fmt.Errorf("requesting a token: %w", err)
	}
	token, _, err := unstructured.NestedString(reply.Object, "status", "token")
	return token, err
}

func (a Admin) grant(ctx context.Context, user, name string, rule Rule) error {
	encoded, err := json.Marshal(rule)
	if err != nil {
		return err
	}
	kind := "ClusterRole"
	if rule.Namespace != "" {
		kind = "Role"
	}
	head := fmt.Sprintf(`apiVersion: rbac.authorization.k8s.io/v1, metadata: {name: %q, namespace: %q}`, name, rule.Namespace)
	if _, err := a.create(ctx, strings.ToLower(kind)+"s", fmt.Sprintf(`{%s, kind: %s, rules: [%s]}`, head, kind, encoded)); err != nil {
		return err
	}
	if _, err := a.create(ctx, strings.ToLower(kind)+"bindings", fmt.Sprintf(
		`{%s, kind: %[2]sBinding, roleRef: {kind: %[2]s, name: %q}, subjects: [{kind: User, name: %q}]}`, head, kind, name, user)); err != nil {
		return err
	}
	return eventually(ctx, func() error { return a.allows(ctx, user, rule) })
}

// allows asks the authorizer for one thing that rule grants. The server has checked that its lists are not empty.
func (a Admin) allows(ctx context.Context, user string, rule Rule) error {
	var name string
	if len(rule.ResourceNames) > 0 {
		name = rule.ResourceNames[0]
	}
	review, err := a.create(ctx, "subjectaccessreviews", fmt.Sprintf(
		`{apiVersion: authorization.k8s.io/v1, kind: SubjectAccessReview,
 spec: {user: %q, resourceAttributes: {namespace: %q, group: %q, resource: %q, name: %q, verb: %q}}}`,
		user, rule.Namespace, rule.APIGroups[0], rule.Resources[0], name, rule.Verbs[0]))
	if err != nil {
		return err
	}
	if allowed, _, _ := unstructured.NestedBool(review.Object, "status", "allowed"); !allowed {
		return fmt.Errorf("%s was not granted %+v", user, rule)
	}
	return nil
}
