package kube

import (
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// CanonicalSelector spells a selector so that two which mean the same are equal. An empty one gives "".
func CanonicalSelector(selector metav1.LabelSelector) string {
	var terms []string
	for key, value := range selector.MatchLabels {
		terms = append(terms, key+"="+value)
	}
	for _, expression := range selector.MatchExpressions {
		values := slices.Compact(slices.Sorted(slices.Values(expression.Values)))
		switch {
		case len(values) == 0:
			terms = append(terms, fmt.Sprintf("%s %s", expression.Key, expression.Operator))
		case len(values) == 1 && expression.Operator == metav1.LabelSelectorOpIn:
			terms = append(terms, expression.Key+"="+values[0])
		default:
			terms = append(terms, fmt.Sprintf("%s %s (%s)", expression.Key, expression.Operator, strings.Join(values, ", ")))
		}
	}
	slices.Sort(terms)
	return strings.Join(slices.Compact(terms), ", ")
}
