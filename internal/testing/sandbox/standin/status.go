package standin

import (
	"context"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
)

// status is a copy of an object's status, to edit and save.
type status struct {
	of     *object
	fields map[string]any
}

func statusOf(found *object) status {
	fields, _, _ := unstructured.NestedMap(found.Object, "status")
	if fields == nil {
		fields = map[string]any{}
	}
	return status{of: found, fields: fields}
}

func (s status) text(field string) string {
	value, _ := s.fields[field].(string)
	return value
}

func (s status) conditions() []any {
	conditions, _ := s.fields["conditions"].([]any)
	return conditions
}

// condition returns nil if there is none of the type.
func (s status) condition(conditionType string) map[string]any {
	for _, entry := range s.conditions() {
		if found, _ := entry.(map[string]any); found["type"] == conditionType {
			return found
		}
	}
	return nil
}

func (s status) holds(conditionType string) bool {
	return s.condition(conditionType)["status"] == "True"
}

func (s status) set(conditionType string, holds bool, reason, message string) {
	conditions, old := s.conditions(), s.condition(conditionType)
	entry := condition(s.of, conditionType, holds, reason, message)
	if at := slices.IndexFunc(conditions, func(other any) bool { return reflect.DeepEqual(other, old) }); at >= 0 {
		conditions[at] = entry
	} else {
		s.fields["conditions"] = append(conditions, entry)
	}
}

func (s status) save(ctx context.Context, api dynamic.ResourceInterface) error {
	return setStatus(ctx, api, s.of, s.fields)
}
