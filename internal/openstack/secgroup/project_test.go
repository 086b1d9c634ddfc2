package secgroup_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/openstack"
	"terraform-provider-reconcile/internal/openstack/secgroup"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

func TestMain(m *testing.M) { sandboxtest.Main(m) }

// project is a project of the test's own on the real Neutron.
type project struct {
	*sandboxtest.Env
	acctest.Neutron
	t          *testing.T
	connection *openstack.Connection
}

func newProject(t *testing.T) project {
	t.Helper()
	env := sandboxtest.New(t, sandboxtest.OpenStack)
	access := env.OpenStack
	return project{Env: env, Neutron: acctest.NeutronOf(t, env), t: t, connection: openstack.Connect(openstack.Options{Settings: openstack.Settings{
		AuthURL: access.AuthURL, User: openstack.Named{ID: access.UserID}, Password: access.Password, Project: openstack.Named{ID: access.ProjectID},
	}})}
}

// groups and sets each start a new run.
func (p project) groups(owner string) engine.Reconciler[secgroup.GroupSpec, secgroup.Group] {
	return engine.Reconciler[secgroup.GroupSpec, secgroup.Group]{
		Engine: engine.New(engine.Owners{Current: owner}, nil), Type: secgroup.NewRuleSets(p.connection).Groups().Type(),
	}
}

func (p project) sets() engine.Reconciler[secgroup.RuleSetSpec, secgroup.RuleSet] {
	return engine.Reconciler[secgroup.RuleSetSpec, secgroup.RuleSet]{
		Engine: engine.New(engine.Owners{Current: "us"}, nil), Type: secgroup.NewRuleSets(p.connection).Type(),
	}
}

// set is a rule set resource of the owner "us", with its state.
type set struct {
	project
	engine.Request[secgroup.RuleSetSpec]
	id string
}

func (p project) newSet(groupID string) *set {
	s := &set{project: p, id: groupID}
	s.Spec = secgroup.RuleSetSpec{GroupID: groupID, Exclusive: true}
	return s
}

// apply creates or updates the set, with no refresh before it.
func (s *set) apply(rules ...string) error {
	s.Spec.Rules = []secgroup.NamedRule{}
	for i, text := range rules {
		rule, problems := secgroup.Parse(fields(text))
		if !problems.Valid() {
			s.t.Fatalf("%q: %v", text, problems)
		}
		s.Spec.Rules = append(s.Spec.Rules, secgroup.NamedRule{Name: fmt.Sprintf(`rules["r%d"]`, i), Rule: rule})
	}
	operation := s.sets().Update
	if s.Record.ID == "" {
		operation = s.sets().Create
	}
	result, err := operation(s.t.Context(), s.Request)
	if err == nil {
		s.Record = result.Record
	}
	return err
}

func (s *set) mustApply(rules ...string) {
	s.t.Helper()
	if err := s.apply(rules...); err != nil {
		s.t.Fatal(err)
	}
}

func (s *set) refresh() {
	s.t.Helper()
	result, err := s.sets().Refresh(s.t.Context(), s.Request)
	if err != nil {
		s.t.Fatal(err)
	}
	s.Record = result.Record
}

func (s *set) destroy() error {
	_, err := s.sets().Destroy(s.t.Context(), s.Request)
	return err
}

// wantPorts checks the whole of the group, which must hold rules that differ in their first port.
func (s *set) wantPorts(want ...int) {
	s.t.Helper()
	var got []int
	for _, rule := range s.Group(s.id).Rules {
		port := -1
		if rule.Min != nil {
			port = *rule.Min
		}
		got = append(got, port)
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		s.t.Errorf("the group has rules for ports %v, want %v", got, want)
	}
}

// writes lists the methods of the writes since the last call.
func (p project) writes() string {
	var methods []string
	for _, write := range p.Writes() {
		if !isEmptyUpdate(write) {
			methods = append(methods, write.Method)
		}
	}
	p.ResetRequests()
	return strings.Join(methods, " ")
}

// isEmptyUpdate reports whether a request only reads a group from the primary.
func isEmptyUpdate(request proxy.Entry) bool { return string(request.Body) == `{"security_group":{}}` }

func tcp(port int) string { return fmt.Sprintf("ingress,,tcp,%d", port) }

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got %v, want an error with %q", err, word)
		}
	}
}
