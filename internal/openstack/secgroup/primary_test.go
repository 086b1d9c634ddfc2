package secgroup_test

import (
	"strings"
	"testing"
)

func TestReadsFromThePrimaryCostALoneSetOneRequestAndOnlyToDelete(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	s := p.newSet(p.CreateGroup("web"))
	s.mustApply(tcp(22))
	for _, step := range []struct {
		rules   []string
		want    string
		changes int
	}{
		{[]string{tcp(22), tcp(80)}, "GET GET POST GET", 1},
		{[]string{tcp(22)}, "GET PUT DELETE GET", 1},
		{[]string{tcp(443)}, "GET GET POST GET DELETE GET", 2},
	} {
		p.ResetRequests()
		revision := p.Group(s.id).Revision
		s.mustApply(step.rules...)
		var methods []string
		for _, request := range p.Requests() {
			methods = append(methods, request.Method)
		}
		if got, changes := strings.Join(methods, " "), p.Group(s.id).Revision-revision; got != step.want || changes != step.changes {
			t.Errorf("%q took %s and changed the group %d times, want %s and %d", step.rules, got, changes, step.want, step.changes)
		}
	}
}
