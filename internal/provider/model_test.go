package provider_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

// typesPerWalk keeps a run short. The first seeds cover every subject between them.
const typesPerWalk = 4

// TestModel walks two owners' configurations through random edits with the real CLI, cuts their runs short, and
// checks the backends after each run. model_check_test.go has the rules.
//
// A seed fixes the walk's choices but not the order of Terraform's parallel writes, so a failure may need a few
// tries to show again. MODEL_SEED is the first seed, and MODEL_STEPS=1 prints the steps of walks that pass.
func TestModel(t *testing.T) {
	t.Parallel()
	covering := (len(walkSubjects) + typesPerWalk - 1) / typesPerWalk
	walks, cuts := covering, 6
	if rounds(1) > 1 {
		walks, cuts = max(covering, rounds(1)), 12
	}
	firstSeed, _ := strconv.Atoi(os.Getenv("MODEL_SEED"))
	figures := &walkFigures{counts: map[string]int{}}
	t.Cleanup(func() { t.Log(figures) })
	for seed := firstSeed; seed < firstSeed+walks; seed++ {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			var chosen []subject
			for i, at := range random.Perm(len(walkSubjects)) {
				if seed < covering && at%covering == seed || seed >= covering && i < typesPerWalk {
					chosen = append(chosen, walkSubjects[at])
				}
			}
			w := newWalk(t, random, chosen, figures)
			defer func() {
				if t.Failed() || os.Getenv("MODEL_STEPS") != "" {
					t.Logf("The steps:\n%s\n\nTo repeat: MODEL_SEED=%d SOAK_FACTOR=%d make test PKG=./internal/provider RUN='TestModel/seed=%[2]d$'",
						strings.Join(w.steps, "\n"), seed, rounds(1))
				}
			}()
			w.walk(cuts)
			figures.add("walks that passed", 1)
		})
	}
}

// walk is one seed's world.
type walk struct {
	t       *testing.T
	random  *rand.Rand
	gate    *cutGate
	things  []*thing
	teams   []*team
	labels  map[string]*thing
	auditor *acctest.Workspace
	steps   []string
	cuts    int
	figures *walkFigures
}

// thing is one object that a configuration may name, and what the walk knows of it.
type thing struct {
	name, typeName string
	arguments      func(acctest.Content) string
	inspect        func() acctest.Snapshot
	// byHand, which is nil within a parent or a shared group, changes the object behind the provider's back.
	byHand acctest.Object

	// A bystander is never adopted, so nothing may ever change it.
	bystander bool
	// A thing with a parent is within it, and takes its id in parentArgument.
	parent         *thing
	parentArgument string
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

func (x *thing) owner() string {
	owner, _, _ := strings.Cut(x.seen.Marker, ".")
	return owner
}

func (x *thing) isForeignTo(m *team) bool { return x.owner() != "" && x.owner() != m.owner }

// team is one owner, with its configuration and state.
type team struct {
	*acctest.Workspace
	name, owner string
	strict      bool
	config      configuration
	// applied is the configuration of the last apply that finished. converged holds those of its blocks that
	// nothing has disturbed since, and so must plan no change.
	applied   configuration
	converged map[string]block
	state     map[string]stateEntry
	// unfinished says that its last run was cut.
	unfinished bool
}

func newWalk(t *testing.T, random *rand.Rand, chosen []subject, figures *walkFigures) *walk {
	env := sandboxtest.New(t, sandboxtest.Azure, sandboxtest.OpenStack, sandboxtest.Kubernetes)
	w := &walk{t: t, random: random, gate: &cutGate{}, labels: map[string]*thing{}, figures: figures}
	env.Intercept(w.gate.pass)
	workspace := func(owner string, strict bool) *acctest.Workspace {
		space := acctest.NewWorkspace(t, env)
		space.Env = append(space.Env, "TF_CLI_CONFIG_FILE="+sandboxtest.DevOverrides(t), "GOGC=400",
			"RECONCILE_OWNER="+owner, fmt.Sprint("RECONCILE_STRICT=", strict))
		space.Write("versions.tf", acctest.Requirements)
		return space
	}
	for _, name := range []string{"strict", "lax"} {
		owner := sandboxtest.UniqueName(name)
		w.teams = append(w.teams, &team{Workspace: workspace(owner, name == "strict"), name: name, owner: owner, strict: name == "strict"})
	}
	w.auditor = workspace("auditor", true)

	for _, subject := range chosen {
		add := func(role string, object acctest.Object) *thing {
			x := &thing{
				name: subject.name + "/" + role, typeName: "reconcile_" + subject.name,
				arguments: object.Arguments, inspect: object.Inspect, byHand: object,
			}
			w.things = append(w.things, x)
			return x
		}
		one, other := subject.object(t, env), subject.object(t, env)
		add("bystander", one.PlantBystander("")).bystander = true
		if add("b", other); random.IntN(2) == 0 {
			other.Plant(first, "")
		}
		if subject.name == "security_group_rules" {
			w.addNamedRuleSets(env)
		}
		parent, team := add("a", one), pick(w, w.teams)
		for _, nested := range acctest.NestedIn(one) {
			parent.team = team
			w.things = append(w.things, &thing{
				name: parent.name + "/" + strings.TrimPrefix(nested.TypeName, "reconcile_"), typeName: nested.TypeName,
				arguments: nested.Arguments, inspect: nested.Inspect, parent: parent, parentArgument: nested.ParentArgument, team: team,
			})
		}
	}
	for _, x := range w.things {
		x.seen = x.inspect()
	}
	return w
}

func (w *walk) walk(cuts int) {
	for runs := 0; w.cuts < cuts; runs++ {
		if runs > 20*cuts {
			w.t.Fatalf("%d runs gave only %d cuts", runs, w.cuts)
		}
		// A team usually tries again at once, but the other may come between.
		m := pick(w, w.teams)
		if at := slices.IndexFunc(w.teams, func(m *team) bool { return m.unfinished }); at >= 0 && w.chance(85) {
			m = w.teams[at]
		}
		w.step(m)
	}
	for _, m := range w.teams {
		w.clear(m)
	}
}

// step edits a team's configuration and runs it.
func (w *walk) step(m *team) {
	var r run
	switch {
	case m.unfinished && w.chance(40):
	case m.unfinished:
		r.cut = pick(w, []cutKind{"", cutKill, cutKill, cutInterrupt, cutFailure})
	default:
		r.cut = pick(w, []cutKind{cutKill, cutKill, cutKill, cutKill, cutInterrupt, cutInterrupt, cutTimeout, cutTimeout, cutFailure})
	}
	w.edit(m, r.cut == cutTimeout)
	w.runRename(m)
	w.dropRefused(m)
	switch {
	case r.cut == cutTimeout:
	case w.chance(15):
		w.provokeRefusal(m)
	case w.chance(10) && len(m.state) > 0:
		r.destroy = true
	case w.chance(35):
		r.replace = w.replaceable(m)
	}
	// With a leftover in the way, a plain run may be refused. It must do no harm, and then a resume must finish.
	if w.meetsLeftover(m) {
		if w.chance(25) && w.run(m, run{destroy: r.destroy, mayFail: true}) {
			return
		}
		r.resume, r.replace = true, ""
		w.dropRefused(m)
	}
	w.run(m, r)
}

// clear destroys all that a team has, and then the leftovers that the inventory has shown it.
func (w *walk) clear(m *team) {
	w.dropRefused(m)
	w.run(m, run{destroy: true, resume: w.meetsLeftover(m)})
	if leftovers := w.leftovers(m); len(leftovers) > 0 {
		w.checkInventory(m)
		for _, x := range leftovers {
			w.declare(m, x)
		}
		w.dropRefused(m)
		w.run(m, run{resume: true})
		w.run(m, run{destroy: true})
	}
	if leftovers := w.leftovers(m); len(leftovers) > 0 {
		w.t.Fatalf("%s outlived the last destroy: %+v", leftovers[0].name, leftovers[0].seen)
	}
}

func (w *walk) note(format string, args ...any) {
	w.steps = append(w.steps, fmt.Sprintf(format, args...))
}

func (w *walk) chance(percent int) bool { return w.random.IntN(100) < percent }

func pick[T any](w *walk, from []T) T { return from[w.random.IntN(len(from))] }

// walkFigures counts what all the walks did.
type walkFigures struct {
	mu     sync.Mutex
	counts map[string]int
}

func (f *walkFigures) add(what string, n int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.counts[what] += n
}

func (f *walkFigures) String() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	lines := []string{"The model test's figures:"}
	for _, what := range slices.Sorted(maps.Keys(f.counts)) {
		lines = append(lines, fmt.Sprintf("%6d %s", f.counts[what], what))
	}
	return strings.Join(lines, "\n")
}
