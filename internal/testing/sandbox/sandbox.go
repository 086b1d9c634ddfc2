package sandbox

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/pki"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/ramenhub"
	"terraform-provider-reconcile/internal/testing/sandbox/standin"
	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

// Backends lists every backend.
func Backends() []proxy.Backend {
	return []proxy.Backend{proxy.Azure, proxy.OpenStack, proxy.Kubernetes}
}

// Config says what a sandbox holds.
type Config struct {
	Backends []proxy.Backend
	// Lenient leaves out a backend that does not start, where otherwise Start fails.
	Lenient   bool
	Azure     azuresim.Switches
	OpenStack toolbox.OpenStack
	// Quirks make Neutron answer as some clouds are reported to.
	Quirks []proxy.Quirk
	// Operators runs stand-ins for the Kubernetes operators.
	Operators bool
	// Ramen is the path of a real hub operator, if one is to run.
	Ramen string
	// Provider is the binary that `init` finds, if any.
	Provider string
	Peers    []toolbox.Peer
	// Log gets the progress.
	Log *log.Logger
}

// Sandbox is a set of backends behind one proxy, for a command to use.
type Sandbox struct {
	config     Config
	servers    *Servers
	requestLog *os.File
	proxy      *proxy.Proxy
	front      *Front
	operators  *standin.Group
	ramen      *ramenhub.Hub
	shared     Shared
	env        []string
}

// Start gets what is missing and starts the backends. The caller must Stop the sandbox.
func Start(ctx context.Context, config Config) (*Sandbox, error) {
	servers, err := NewServers()
	if err != nil {
		return nil, err
	}
	requestLog, err := os.OpenFile(filepath.Join(servers.Dir, "requests.jsonl"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		servers.Stop()
		return nil, err
	}
	s := &Sandbox{config: config, servers: servers, requestLog: requestLog, proxy: proxy.New(requestLog)}
	if err := s.start(ctx); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// Stop ends the backends and removes their files.
func (s *Sandbox) Stop() {
	if s.operators != nil {
		s.operators.Stop()
	}
	if s.ramen != nil {
		s.ramen.Stop()
	}
	s.proxy.Close()
	_ = s.requestLog.Close()
	s.servers.Stop()
}

// Environ is this process's environment, with the sandbox's settings in place of any real cloud's.
func (s *Sandbox) Environ() []string {
	return append(slices.DeleteFunc(os.Environ(), IsCloudSetting), s.env...)
}

// BinDir holds terraform, tofu and kubectl. It is first on the sandbox's PATH.
func (s *Sandbox) BinDir() string { return filepath.Join(s.servers.Dir, "bin") }

func (s *Sandbox) start(ctx context.Context) error {
	dir := s.servers.Dir
	cert, err := pki.New(dir)
	if err != nil {
		return err
	}
	if s.front, err = NewFront(s.proxy, cert, dir); err != nil {
		return err
	}

	var cliConfig string
	settings, failures := make([][]string, len(s.config.Backends)), make([]error, len(s.config.Backends))
	tasks, ctx := errgroup.WithContext(ctx)
	tasks.Go(func() error { return s.linkCLIs(ctx) })
	tasks.Go(func() (err error) {
		cliConfig, err = WriteCLIConfig(ctx, dir, s.config.Provider, s.config.Peers...)
		return err
	})
	for i, backend := range s.config.Backends {
		tasks.Go(func() error {
			settings[i], failures[i] = s.startBackend(ctx, backend)
			return s.tolerate(ctx, string(backend), failures[i])
		})
	}
	if err := tasks.Wait(); err != nil {
		return err
	}

	var running []string
	s.shared.LeftOut = map[proxy.Backend]string{}
	for i, backend := range s.config.Backends {
		if failures[i] != nil {
			s.shared.LeftOut[backend] = failures[i].Error()
			continue
		}
		running, s.env = append(running, string(backend)), append(s.env, settings[i]...)
	}
	if !slices.Contains(running, string(proxy.Kubernetes)) {
		s.env = append(s.env, "KUBECONFIG="+os.DevNull) // or kubectl would use ~/.kube/config
	}
	s.env = append(s.env,
		"PATH="+s.BinDir()+string(os.PathListSeparator)+os.Getenv("PATH"),
		"TF_CLI_CONFIG_FILE="+cliConfig,
		"CHECKPOINT_DISABLE=1",
		"SANDBOX_BACKENDS="+strings.Join(running, ","),
		"SANDBOX_REQUEST_LOG="+s.requestLog.Name(),
		dirVariable+"="+dir,
	)
	return s.shared.save(dir)
}

// tolerate turns the failure of one part into a notice, if the sandbox is lenient.
func (s *Sandbox) tolerate(ctx context.Context, part string, err error) error {
	if err == nil {
		return nil
	}
	if !s.config.Lenient || ctx.Err() != nil {
		return fmt.Errorf("%s: %w", part, err)
	}
	s.config.Log.Printf("leaving out %s: %v", part, err)
	return nil
}

func (s *Sandbox) linkCLIs(ctx context.Context) error {
	chosen, err := toolbox.CLI()
	if err != nil {
		return err
	}
	for _, tool := range []toolbox.Tool{toolbox.Terraform, toolbox.OpenTofu, toolbox.Kubectl} {
		path, err := tool.Path(ctx)
		if err == nil {
			err = link(path, s.BinDir(), tool.Name)
		}
		if tool.Name != chosen.Name {
			err = s.tolerate(ctx, tool.Name, err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Sandbox) startBackend(ctx context.Context, backend proxy.Backend) (env []string, err error) {
	began := time.Now()
	switch backend {
	case proxy.Azure:
		env, err = s.startAzure()
	case proxy.OpenStack:
		env, err = s.startOpenStack(ctx)
	case proxy.Kubernetes:
		env, err = s.startKubernetes(ctx)
	default:
		err = errors.New("no such backend")
	}
	if err == nil {
		s.config.Log.Printf("%s is ready (%.0f s)", backend, time.Since(began).Seconds())
	}
	return env, err
}

func (s *Sandbox) startAzure() ([]string, error) {
	access, err := s.front.Azure(azuresim.New(azuresim.Options{Switches: s.config.Azure}))
	if err != nil {
		return nil, err
	}
	access.CAFile, err = WithSystemRoots(access.CAFile)
	return access.Environ(), err
}

func (s *Sandbox) startOpenStack(ctx context.Context) ([]string, error) {
	s.config.Log.Printf("starting Keystone and Neutron %d", s.config.OpenStack.Neutron)
	cloud, err := s.servers.StartOpenStackRelease(ctx, s.config.OpenStack)
	if err != nil {
		return nil, err
	}
	admin, err := cloud.SignIn(ctx, cloud.Admin())
	if err != nil {
		return nil, err
	}
	member, err := cloud.NewMember(ctx, admin)
	if err != nil {
		return nil, err
	}
	s.shared.OpenStack = cloud
	for _, quirk := range s.config.Quirks {
		s.proxy.Intercept(proxy.When(func(r *proxy.Request) bool { return r.Backend == proxy.OpenStack }, quirk.Hook(cloud.NetworkURL)))
	}
	access, err := s.front.OpenStack(cloud, member, false)
	return append(access.Environ(), fmt.Sprint(toolbox.NeutronVariable, "=", cloud.Neutron)), err
}

func (s *Sandbox) startKubernetes(ctx context.Context) ([]string, error) {
	s.config.Log.Print("starting etcd and kube-apiserver")
	server, err := s.servers.StartKubernetes(ctx)
	if err != nil {
		return nil, err
	}
	startOperators := standin.StartAll
	if s.config.Ramen != "" {
		if s.ramen, err = ramenhub.Start(ctx, s.servers.group, server, s.config.Ramen, s.servers.Dir); err != nil {
			return nil, err
		}
		startOperators = standin.StartAllButRamen
	}
	if s.config.Operators {
		admin, err := server.Admin()
		if err != nil {
			return nil, err
		}
		s.operators = startOperators(admin.Interface)
	}
	s.shared.Kubernetes = server
	access, err := s.front.Kubernetes(server)
	return access.Environ(), err
}
