package provider_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// walk is one world: its backends, its objects, and the teams that manage them.
type walk struct {
	t       *testing.T
	env     *sandboxtest.Env
	random  *rand.Rand
	gate    *cutGate
	things  []*thing
	teams   []*team
	labels  map[string]*thing
	auditor *acctest.Workspace
	// slowState is the address of a state that takes as long to read as its path says.
	slowState string
	// delay is how long a slow dependent or data source takes.
	delay      time.Duration
	steps      []string
	runs, cuts int
	figures    *walkFigures
}

// thing is one object that a configuration may name, and what the walk knows of it.
type thing struct {
	name, typeName string
	arguments      func(acctest.Content) string
	inspect        func() acctest.Snapshot
	// byHand, which is nil within a parent or a shared group, changes the object behind the provider's back.
	byHand acctest.Object
	// part, if set, is in both contents.
	part *commonPart

	// A bystander is never adopted, so nothing may ever change it.
	bystander bool
	// A thing with a parent is within it, and takes its id.
	parent *thing
	// rival, if set, keeps it from being created.
	rival *thing
	// team, if set, has the only configuration that may name it. A parent and what is within it have the same.
	team *team

	// seen is the object after the last run.
	seen acctest.Snapshot
	// doomed says that a run which was cut had planned its deletion, which the backend may still finish.
	doomed bool
	// adopting says that it was someone else's work, and no apply has finished with it since.
	adopting bool
	// abandoned holds the markers that a kill or on_destroy = "keep" has left on it. No other marker may be
	// outside state, and only these give a run the right to RECONCILE_RESUME.
	abandoned []string
}

func markersOf(snapshot acctest.Snapshot) []string {
	return strings.FieldsFunc(snapshot.Marker, func(r rune) bool { return r == ',' })
}

func (x *thing) isAbandoned(marker string) bool { return slices.Contains(x.abandoned, marker) }

func (x *thing) exists() bool { return x.seen.Copies > 0 }

// whole reports whether a snapshot has exactly one of the two contents.
func whole(snapshot acctest.Snapshot) bool {
	return snapshot.Content == first || snapshot.Content == second
}

func opposite(content acctest.Content) acctest.Content {
	return map[acctest.Content]acctest.Content{first: second, second: first}[content]
}

func (x *thing) owner() string {
	owner, _, _ := strings.Cut(x.seen.Marker, ".")
	return owner
}

func (x *thing) isForeignTo(m *team) bool { return x.owner() != "" && x.owner() != m.owner }

// team is one owner, with its configuration and state.
type team struct {
	*acctest.Workspace
	name, owner string
	// strict is true of a team that has no setting.
	strict bool
	// slowDependent says that a resource which is slow to destroy depends on all of its blocks.
	slowDependent bool
	config        configuration
	// applied is the configuration of the last apply that finished. converged holds those of its blocks that
	// nothing has disturbed since, and so must plan no change.
	applied   configuration
	converged map[string]block
	state     map[string]stateEntry
	// unfinished says that its last run left work, and unrefreshed that an object has been changed by hand since.
	unfinished, unrefreshed bool
}

// newWalk has no things yet. Its first team has no setting, and its second has strict = false.
func newWalk(t *testing.T, seed int, figures *walkFigures, backends ...sandboxtest.Option) *walk {
	w := &walk{
		t: t, env: sandboxtest.New(t, backends...), random: rand.New(rand.NewPCG(uint64(seed), 0)), gate: &cutGate{},
		labels: map[string]*thing{}, slowState: serveSlowState(t), delay: 300 * time.Millisecond, figures: figures,
	}
	w.env.Intercept(w.gate.pass)
	w.addTeam("default", sandboxtest.UniqueName("default"), true)
	w.addTeam("lax", sandboxtest.UniqueName("lax"), false)
	t.Cleanup(func() {
		if t.Failed() || os.Getenv("MODEL_STEPS") != "" {
			t.Logf("The steps:\n%s", strings.Join(w.steps, "\n"))
		}
	})
	return w
}

func (w *walk) workspace(owner string) *acctest.Workspace {
	space := acctest.NewWorkspace(w.t, w.env)
	space.Env = append(space.Env, "TF_CLI_CONFIG_FILE="+sandboxtest.DevOverrides(w.t), "GOGC=400", "RECONCILE_OWNER="+owner)
	space.Write("versions.tf", acctest.Requirements)
	return space
}

func (w *walk) addTeam(name, owner string, strict bool) *team {
	m := &team{Workspace: w.workspace(owner), name: name, owner: owner, strict: strict}
	if !strict {
		m.Env = append(m.Env, "RECONCILE_STRICT=false")
	}
	w.teams = append(w.teams, m)
	return m
}

func (w *walk) addThing(x *thing) *thing {
	x.seen = x.inspect()
	w.things = append(w.things, x)
	return x
}

func (w *walk) addObject(s subject, role string, object acctest.Object) *thing {
	return w.addThing(&thing{
		name: s.name + "/" + role, typeName: "reconcile_" + s.name,
		arguments: object.Arguments, inspect: object.Inspect, byHand: object, part: w.commonPartOf(s, object),
	})
}

// addNested adds what can be made within a thing, and gives them all to one team.
func (w *walk) addNested(parent *thing, m *team) (within []*thing) {
	for _, nested := range acctest.NestedIn(parent.byHand) {
		parent.team = m
		within = append(within, w.addThing(&thing{
			name: parent.name + "/" + strings.TrimPrefix(nested.TypeName, "reconcile_"), typeName: nested.TypeName,
			arguments: nested.Arguments, inspect: nested.Inspect, parent: parent, team: m,
		}))
	}
	return within
}

// populate adds a bystander of one type, an object that may be there already, and one that is not.
func (w *walk) populate(s subject) {
	one, other := s.object(w.t, w.env), s.object(w.t, w.env)
	w.addObject(s, "bystander", one.PlantBystander("")).bystander = true
	if w.chance(50) {
		other.Plant(first, "")
	}
	w.addObject(s, "b", other)
	if s.name == "security_group_rules" {
		w.addNamedRuleSets()
	}
	w.addNested(w.addObject(s, "a", one), pick(w, w.teams))
}

func (w *walk) note(format string, args ...any) {
	w.steps = append(w.steps, fmt.Sprintf(format, args...))
}

func (w *walk) chance(percent int) bool { return w.random.IntN(100) < percent }

func pick[T any](w *walk, from []T) T { return from[w.random.IntN(len(from))] }
