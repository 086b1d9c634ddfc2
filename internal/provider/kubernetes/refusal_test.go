package kubernetes_test

import (
	"fmt"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

type planner func(*acctest.Direct) acctest.Plan

func applying(lines ...string) planner {
	return func(resource *acctest.Direct) acctest.Plan { return resource.Plan(lines...) }
}

func destroying(resource *acctest.Direct) acctest.Plan { return resource.PlanDestroy() }

// refused checks that the plan fails, and that an apply which strict = false lets through writes nothing.
func refused(t *testing.T, env *sandboxtest.Env, resource *acctest.Direct, plan planner, parts ...string) {
	t.Helper()
	mentions(t, plan(resource).Errors, parts...)
	lenient := *resource
	lenient.Settings += "\nstrict = false"
	refusedByTheApply(t, env, &lenient, plan, parts...)
}

// refusedByTheApply checks that the plan only warns, and that the apply then writes nothing.
func refusedByTheApply(t *testing.T, env *sandboxtest.Env, resource *acctest.Direct, plan planner, parts ...string) {
	t.Helper()
	saved := plan(resource)
	mentions(t, saved.OK(t).Warnings, parts...)
	stops(t, env, resource, saved, parts...)
}

// stops checks that the apply of a plan that passed fails, and writes nothing.
func stops(t *testing.T, env *sandboxtest.Env, resource *acctest.Direct, saved acctest.Plan, parts ...string) {
	t.Helper()
	saved.OK(t)
	env.ResetRequests()
	mentions(t, resource.ApplyPlan(t.Context(), saved).Errors, parts...)
	equal(t, "writes", fmt.Sprint(env.Writes()), "[]")
}
