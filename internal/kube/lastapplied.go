package kube

import (
	"encoding/json"
	"slices"

	"terraform-provider-reconcile/internal/diff"
)

// Some fields are orders to an operator, which anyone may give in an emergency. They are written when the
// configuration changes them and never to undo a difference, so the object records what was last applied. The
// record is written together with the fields, and so holds after any run that is cut short.
const lastAppliedAnnotation = Prefix + "last-applied"

// LastApplied returns the values that the configuration had when it was last applied, if they are recorded.
func LastApplied[T any](object *Object) (values T, recorded bool) {
	err := json.Unmarshal([]byte(object.GetAnnotations()[lastAppliedAnnotation]), &values)
	return values, err == nil
}

// SetLastApplied records values, which must be a struct of plain fields.
func SetLastApplied[T any](object *Object, values T) {
	SetAnnotation(object, lastAppliedAnnotation, encode(values))
}

// ClearLastApplied removes the record.
func ClearLastApplied(object *Object) { SetAnnotation(object, lastAppliedAnnotation, "") }

// DeclareApplied returns the entry for [engine.Spec.Declares] that stands in for a record that someone removes.
func DeclareApplied[T any](values T) string { return "last-applied " + encode(values) }

// Baseline returns what want must differ from to count as an edit. Where nothing has been applied, that is live.
func Baseline[T any](want, live T, object *Object, declared []string) T {
	if applied, recorded := LastApplied[T](object); recorded {
		return applied
	}
	if slices.Contains(declared, DeclareApplied(want)) {
		return want
	}
	return live
}

// RecordDiffers returns the change that brings the record up to date, for an apply that writes none of the fields.
func RecordDiffers[T comparable](want, live T, object *Object) []diff.Change {
	if applied := Baseline(want, live, object, nil); applied != want {
		return []diff.Change{{Field: "last applied", From: encode(applied), To: encode(want), Bookkeeping: true}}
	}
	return nil
}

func encode[T any](values T) string {
	encoded, _ := json.Marshal(values) // Plain fields cannot fail.
	return string(encoded)
}
