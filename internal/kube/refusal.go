package kube

import (
	"errors"
	"fmt"
)

// refusal is a write that a driver will not make. Its text says why, and what to do.
type refusal string

func (r refusal) Error() string { return string(r) }

// Refuse returns the error of a check that has found a reason not to write.
func Refuse(format string, args ...any) error { return refusal(fmt.Sprintf(format, args...)) }

// IsRefusal reports whether an error is one from Refuse.
func IsRefusal(err error) bool { return errors.As(err, new(refusal)) }
