package kubernetes_test

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"k8s.io/client-go/rest"

	"terraform-provider-reconcile/internal/engine"
	"terraform-provider-reconcile/internal/kube"
	"terraform-provider-reconcile/internal/kube/drpolicy"
	"terraform-provider-reconcile/internal/testing/acctest"
	"terraform-provider-reconcile/internal/testing/sandbox/pki"
	"terraform-provider-reconcile/internal/testing/sandbox/sandboxtest"
)

const (
	rounds = 200
	// Rounds run side by side, each lane on clusters of its own, so that back-off costs no time.
	lanes = 4
)

// These two run alone, since every release lists all the policies that other tests have made.

func TestSharedRolesSurviveAnyInterleaving(t *testing.T) {
	tally := interleave(t, func(*http.Request) {})
	for _, fault := range tally.faults {
		t.Error(fault)
	}
	if tally.kills < rounds/2 || tally.conflicts == 0 {
		t.Errorf("%d kills and %d lost races are too few to show anything", tally.kills, tally.conflicts)
	}
	t.Logf("%d rounds, %d requests, %d kills, %d lost races", tally.rounds, tally.requests, tally.kills, tally.conflicts)
}

func TestInterleavingCatchesADeleteWithoutItsPrecondition(t *testing.T) {
	tally := interleave(t, func(request *http.Request) {
		if request.Method == http.MethodDelete && strings.Contains(request.URL.Path, "manifestworks") {
			request.Body, request.ContentLength = io.NopCloser(strings.NewReader("{}")), 2
		}
	})
	if len(tally.faults) == 0 {
		t.Fatalf("%d rounds found nothing wrong", tally.rounds)
	}
	mentions(t, tally.faults[0], "has no roles")
	t.Logf("found within %d rounds", tally.rounds)
}

type tally struct {
	rounds, requests, kills, conflicts int
	faults                             []string
}

// interleave plays seeded rounds until one goes wrong. tamper may change each request.
func interleave(t *testing.T, tamper func(*http.Request)) tally {
	t.Helper()
	env := sandboxtest.New(t, sandboxtest.Kubernetes)
	transport, err := pki.Trusting(env.Kubernetes.Server.CAFile)
	must(t, err)
	var (
		mu    sync.Mutex
		total tally
		seeds atomic.Uint64
		all   sync.WaitGroup
	)
	for range lanes {
		clusters := []string{env.Kubernetes.NewNamespace(t), env.Kubernetes.NewNamespace(t), env.Kubernetes.NewNamespace(t)}
		all.Go(func() {
			for seed := seeds.Add(1); seed <= rounds; seed = seeds.Add(1) {
				r := round{t: t, env: env, transport: transport, tamper: tamper, random: rand.New(rand.NewPCG(seed, 0)), clusters: clusters}
				fault := r.play()
				mu.Lock()
				total.rounds, total.requests = total.rounds+1, total.requests+len(r.history)
				total.kills, total.conflicts = total.kills+r.kills, total.conflicts+r.conflicts
				if fault != "" {
					total.faults = append(total.faults, fmt.Sprintf("seed %d: %s, after:\n%s", seed, fault, strings.Join(r.history, "\n")))
					seeds.Store(rounds)
				}
				mu.Unlock()
			}
		})
	}
	all.Wait()
	return total
}

// round lets independent processes create and destroy overlapping policies, one request at a time.
type round struct {
	t         *testing.T
	env       *sandboxtest.Env
	transport http.RoundTripper
	tamper    func(*http.Request)
	random    *rand.Rand
	clusters  []string

	history          []string
	kills, conflicts int
}

// process is a run of the provider, which starts afresh whenever it is killed.
type process struct {
	policy   acctest.DRPolicy
	owner    string
	destroys bool
	// parked yields each time that the process waits to send a request, and is closed when it ends.
	parked chan struct{}
	fates  chan fate
	err    error
}

type fate int

const (
	answered fate = iota
	killedBefore
	killedAfter
)

func (r *round) play() (fault string) {
	// One process destroys and one creates. A third, in half of the rounds, does either.
	processes := []*process{{destroys: true}, {}}
	if r.random.IntN(2) == 0 {
		processes = append(processes, &process{destroys: r.random.IntN(2) == 0})
	}
	for i, p := range processes {
		left := r.random.IntN(len(r.clusters))
		pair := slices.Delete(slices.Clone(r.clusters), left, left+1)
		p.policy, p.owner = acctest.DRPolicyOn(r.t, r.env, pair[0], pair[1]), fmt.Sprintf("owner-%d", i)
		p.parked, p.fates = make(chan struct{}), make(chan fate)
		if p.destroys {
			p.policy.Plant(acctest.First, p.owner+".claim")
		}
	}
	for _, p := range processes {
		go r.live(p)
		<-p.parked
	}

	// Bursts, because a race needs one process to stand still while another takes many steps.
	for running, turn := slices.Clone(processes), 0; len(running) > 0; {
		if r.random.IntN(5) == 0 || turn >= len(running) {
			turn = r.random.IntN(len(running))
		}
		next := answered
		if r.random.IntN(30) == 0 {
			next, r.kills = killedBefore+fate(r.random.IntN(2)), r.kills+1
		}
		running[turn].fates <- next
		if _, alive := <-running[turn].parked; !alive {
			running = slices.Delete(running, turn, turn+1)
		}
	}
	return r.check(processes)
}

func (r *round) live(p *process) {
	defer close(p.parked)
	request := policyRequest(p.policy)
	for killed := true; killed && r.t.Context().Err() == nil; {
		ctx, kill := context.WithCancel(r.t.Context())
		config := &rest.Config{Host: r.env.Kubernetes.Server.URL, BearerToken: r.env.Kubernetes.Server.AdminToken, Transport: turnstile{r, p, ctx, kill}}
		run := engine.Reconciler[drpolicy.Spec, drpolicy.Policy]{
			Engine: engine.New(engine.Owners{Current: p.owner}, nil),
			Type:   drpolicy.Type(kube.New(func() (*rest.Config, error) { return config, nil }, "test", nil)),
		}
		if p.destroys {
			_, p.err = run.Destroy(ctx, request)
		} else {
			_, p.err = run.Create(ctx, request)
		}
		killed, request.Policy.Resume = ctx.Err() != nil, true
		kill()
	}
}

// turnstile holds each of a process's requests until the round lets it through.
type turnstile struct {
	*round
	process *process
	life    context.Context
	kill    context.CancelFunc
}

func (s turnstile) RoundTrip(request *http.Request) (*http.Response, error) {
	if strings.HasSuffix(request.URL.Path, "/kube-system") {
		return s.transport.RoundTrip(request)
	}
	if request.URL.Query().Has("watch") {
		// A watch ends with its process. Hundreds that went on would each be sent every later change.
		request = request.WithContext(s.life)
	}
	s.process.parked <- struct{}{}
	fate := <-s.process.fates
	var response *http.Response
	status, err := 0, context.Canceled
	if fate != killedBefore {
		s.tamper(request)
		if response, err = s.transport.RoundTrip(request); err == nil {
			status = response.StatusCode
		}
	}
	s.history = append(s.history, fmt.Sprintf("%s %s %s %d %s",
		s.process.owner, request.Method, request.URL.RequestURI(), status, [...]string{"", "killed before", "killed after"}[fate]))
	if status == http.StatusConflict {
		s.conflicts++
	}
	if fate == answered {
		return response, err
	}
	if response != nil {
		_ = response.Body.Close()
	}
	s.kill()
	return nil, context.Canceled
}

// check also clears the clusters for the next round.
func (r *round) check(processes []*process) (fault string) {
	needed := map[string]bool{}
	for _, p := range processes {
		switch exists := p.policy.Get() != nil; {
		case p.err != nil:
			fault = fmt.Sprintf("%s failed: %v", p.owner, p.err)
		case exists == p.destroys:
			fault = fmt.Sprintf("the policy of %s exists: %t", p.owner, exists)
		case exists:
			needed[p.policy.Clusters[0]], needed[p.policy.Clusters[1]] = true, true
		}
		if !p.destroys || fault != "" {
			p.policy.KubeObject.Remove()
		}
	}
	for _, cluster := range r.clusters {
		work := acctest.Work(r.t, r.env, cluster, "ramendr-roles")
		exists := work.Get() != nil
		if needed[cluster] && !exists {
			fault = "a policy's cluster " + cluster + " has no roles"
		} else if exists && !needed[cluster] {
			fault = "the work of " + cluster + " is left over"
		}
		if exists {
			work.Delete()
		}
	}
	return fault
}
