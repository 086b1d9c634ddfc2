package provider_test

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
	"terraform-provider-reconcile/internal/testing/soak"
)

// subject is one resource type. A row in a backend's table puts it through every shared test.
type subject struct {
	name    string
	backend sandboxtest.Option
	object  func(*testing.T, *sandboxtest.Env) acctest.Object
	// pauseWrites is how many writes it takes to pause the object.
	pauseWrites int
	// unproven, where a create that was cut cannot always show what it made, is from the refusal that asks for an adoption.
	unproven string
	// slow says that the backend is, so that only a soak takes every case of a sweep.
	slow bool
}

// stride is the step between the cases that a sweep of the subject takes.
func (s subject) stride() int {
	if !s.slow {
		return 1
	}
	_, step := soak.Stride(0, 2)
	return step
}

var subjects = slices.Concat(azureSubjects, openStackSubjects, kubernetesSubjects)

func subjectNamed(name string) subject {
	return subjects[slices.IndexFunc(subjects, func(s subject) bool { return s.name == name })]
}

// stage is one object on its backend, with a resource for it.
type stage struct {
	acctest.Object
	subject
	t        *testing.T
	env      *sandboxtest.Env
	typeName string
	address  string
	settings acctest.Settings
}

func (s subject) stage(t *testing.T) *stage {
	t.Helper()
	return s.stageIn(t, sandboxtest.New(t, s.backend))
}

func (s subject) stageIn(t *testing.T, env *sandboxtest.Env) *stage {
	t.Helper()
	typeName := "reconcile_" + s.name
	return &stage{
		Object: s.object(t, env), subject: s, t: t, env: env, typeName: typeName, address: typeName + ".test",
		settings: acctest.SettingsFor(env, acctest.Owner),
	}
}

type stageTests = map[string]func(*testing.T, *stage)

// forEachSubject runs the tests in parallel, each on a stage of its own.
func forEachSubject(t *testing.T, tests stageTests) {
	t.Helper()
	forEachOf(t, subjects, tests)
}

func forEachOf(t *testing.T, subjects []subject, tests stageTests) {
	t.Helper()
	for _, subject := range subjects {
		t.Run(subject.name, func(t *testing.T) {
			t.Parallel()
			for name, test := range tests {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					test(t, subject.stage(t))
				})
			}
		})
	}
}

// sweepSubjects is forEachSubject for the costly tests. The whole suite gives each sampled one every third subject,
// and so every backend. A soak, or a run that names its tests, gives it all.
func sweepSubjects(t *testing.T, always, sampled stageTests) {
	t.Helper()
	names := slices.Sorted(maps.Keys(sampled))
	oneIn := 3
	if flag.Lookup("test.run").Value.String() != "" {
		oneIn = 1
	}
	for i := range subjects {
		tests := maps.Clone(always)
		for at, step := soak.Stride(i, oneIn); at < len(names); at += step {
			tests[names[at]] = sampled[names[at]]
		}
		forEachOf(t, subjects[i:i+1], tests)
	}
}

// amongBystanders puts other people's objects beside each stage's own.
func amongBystanders(tests stageTests) stageTests {
	watched := stageTests{}
	for name, test := range tests {
		watched[name] = func(t *testing.T, s *stage) {
			defer s.plantBystanders()()
			test(t, s)
		}
	}
	return watched
}

// config is the provider and the resource, with further arguments.
func (s *stage) config(content acctest.Content, extra ...string) string {
	return s.settings.Block() + s.resource(content, extra...)
}

func (s *stage) resource(content acctest.Content, extra ...string) string {
	return acctest.ResourceBlock(s.typeName, "test", append([]string{s.Arguments(content)}, extra...)...)
}

// direct is the resource in another state.
func (s *stage) direct() *acctest.Direct {
	return acctest.NewDirect(s.t, s.settings, s.typeName)
}

// applied is the resource in another state, once it has created its object with the first content.
func (s *stage) applied(extra ...string) *acctest.Direct {
	s.t.Helper()
	resource := s.direct()
	resource.Apply(append([]string{s.Arguments(first)}, extra...)...).Did(s.t, acctest.Create)
	return resource
}

// takingOverFrom gives the provider a previous owner.
func (s *stage) takingOverFrom(owner string) {
	s.settings = acctest.SettingsFor(s.env, acctest.Owner, fmt.Sprintf("previous_owners = [%q]", owner))
}

// holds checks that the backend has one object with the content, and with our marker for the claim.
func (s *stage) holds(content acctest.Content, claim string) error {
	got := s.Inspect()
	if got.Copies != 1 || got.Content != content || claim == "" || got.Marker != acctest.Owner+"."+claim {
		return fmt.Errorf("the backend has %+v, want one object with the %s content and claim %q", got, content, claim)
	}
	return nil
}

// wantHeld checks that a resource holds its object, and that nothing is left to do.
func (s *stage) wantHeld(resource *acctest.Direct, content acctest.Content, extra ...string) {
	s.t.Helper()
	resource.Apply(append([]string{s.Arguments(content)}, extra...)...).Did(s.t, acctest.NoOp)
	s.check(s.holds(content, resource.Attribute("claim")))
}

func (s *stage) is(want acctest.Snapshot) error {
	if got := s.Inspect(); got != want {
		return fmt.Errorf("the backend has %+v, want %+v", got, want)
	}
	return nil
}

func (s *stage) gone() error { return s.is(acctest.Snapshot{}) }

func (s *stage) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// plantBystanders puts other people's objects beside this one, and checks when the test ends that they are untouched.
func (s *stage) plantBystanders() (check func()) {
	s.t.Helper()
	before := map[acctest.Snapshot]acctest.Object{}
	for _, marker := range []string{"", "team-b.k3v7q2m4xa"} {
		bystander := s.PlantBystander(marker)
		before[bystander.Inspect()] = bystander
	}
	return func() {
		s.t.Helper()
		for want, bystander := range before {
			if got := bystander.Inspect(); got != want || got.Copies != 1 {
				s.t.Errorf("a bystander was %+v and is now %+v", want, got)
			}
		}
	}
}

func claimOf(marker string) string {
	_, claim, _ := strings.Cut(marker, ".")
	return claim
}

const (
	use    = `if_exists = "use"`
	adopt  = `if_exists = "adopt"`
	detach = `on_destroy = "detach"`
	paused = `paused = true`
)
