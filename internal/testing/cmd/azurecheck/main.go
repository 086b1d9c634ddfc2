// Command azurecheck tries the provider on a real Azure subscription, and reports where Azure differs from the
// simulator that the tests rely on.
package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"

	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

const usage = `Usage: azurecheck -resource-group NAME [flags]

Creates private DNS zones named check-*.internal and test-*.internal in a resource group
of yours, and deletes them again. It signs in with az login, or with ARM_TENANT_ID,
ARM_CLIENT_ID and ARM_CLIENT_SECRET, and needs ARM_SUBSCRIPTION_ID.

`

// Exit statuses.
const (
	statusDiffers = 1
	statusFailed  = 2
)

type options struct{ group, network, scenarios string }

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:], os.Stdout)
	stop()
	os.Exit(status)
}

func run(ctx context.Context, args []string, out io.Writer) int {
	var o options
	flags := flag.NewFlagSet("azurecheck", flag.ContinueOnError)
	flags.SetOutput(out)
	flags.Usage = func() {
		fmt.Fprint(out, usage)
		flags.PrintDefaults()
	}
	flags.StringVar(&o.group, "resource-group", "", "`name` of a resource group that exists (required)")
	flags.StringVar(&o.network, "virtual-network", "", "`ID` of a virtual network to link; without it no link is made")
	flags.StringVar(&o.scenarios, "scenarios", ".", "`pattern` for the scenarios to run after the comparison; empty for none")
	if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
		return 0
	} else if err != nil {
		return statusFailed
	}
	if o.group == "" || flags.NArg() > 0 {
		flags.Usage()
		return statusFailed
	}

	agrees, err := compare(ctx, o, out)
	if err == nil && o.scenarios != "" {
		var passed bool
		passed, err = runScenarios(ctx, o, out)
		agrees = agrees && passed
	}
	switch {
	case err != nil:
		fmt.Fprintln(out, "azurecheck:", err)
		return statusFailed
	case !agrees:
		return statusDiffers
	default:
		return 0
	}
}

// compare sends the same requests to Azure and to a simulator, and prints the answers.
func compare(ctx context.Context, o options, out io.Writer) (agrees bool, err error) {
	name := "check-" + strings.ToLower(rand.Text()[:12]) + ".internal"
	live, err := liveZone(ctx, o.group, name)
	if err != nil {
		return false, err
	}
	simulated, stop, err := simulatedZone(ctx, name)
	if err != nil {
		return false, err
	}
	defer stop()

	fmt.Fprintf(out, "Comparing %s with the simulator.\n", live.id)
	defer func() { err = errors.Join(err, live.remove(ctx)) }()
	all, differences := steps(o.network), 0
	for _, s := range all {
		got, liveErr := live.try(ctx, s)
		want, simulatedErr := simulated.try(ctx, s)
		if err := cmp.Or(liveErr, simulatedErr); err != nil {
			return false, fmt.Errorf("%s: %w", s.name, err)
		}
		if got == want {
			fmt.Fprintf(out, "same     %s: %s\n", s.name, got)
			continue
		}
		differences++
		fmt.Fprintf(out, "DIFFERS  %s\n           Azure:     %s\n           simulator: %s\n", s.name, got, want)
	}
	fmt.Fprintf(out, "Azure differs from the simulator in %d of %d requests.\n", differences, len(all))
	return differences == 0, nil
}

// runScenarios runs the tests that drive Terraform and the provider, which pass on the simulator.
func runScenarios(ctx context.Context, o options, out io.Writer) (passed bool, err error) {
	root, err := toolbox.Checkout()
	if err != nil {
		return false, err
	}
	fmt.Fprintln(out, "Running the provider's scenarios. If you interrupt them, delete any zone named test-*.internal.")
	var printed strings.Builder
	cmd := exec.CommandContext(ctx, "go", "test", "-C", root, "-v", "-count=1", "-vet=off", "-timeout=90m",
		"-run", "^TestAzure.*("+o.scenarios+")", "./internal/provider/dns")
	const optIn = "RECONCILE_TEST_AZURE_"
	cmd.Stdout, cmd.Env = io.MultiWriter(out, &printed), append(os.Environ(), optIn+"RESOURCE_GROUP="+o.group, optIn+"VIRTUAL_NETWORK_ID="+o.network)
	cmd.Stderr = cmd.Stdout
	cmd.Env = append(cmd.Env, optIn+"CONFIG_DIR="+os.Getenv("AZURE_CONFIG_DIR"))
	for _, name := range settingNames {
		cmd.Env = append(cmd.Env, optIn+name+"="+os.Getenv("ARM_"+name))
	}
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case strings.Contains(printed.String(), "--- FAIL"):
		return false, nil
	case err != nil:
		return false, err
	case !strings.Contains(printed.String(), "--- PASS"):
		return false, fmt.Errorf("no scenario matches %q", o.scenarios)
	default:
		return true, nil
	}
}
