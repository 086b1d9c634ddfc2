package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"terraform-provider-reconcile/internal/testing/sandbox"
	"terraform-provider-reconcile/internal/testing/sandbox/azuresim"
	"terraform-provider-reconcile/internal/testing/sandbox/proxy"
	"terraform-provider-reconcile/internal/testing/sandbox/toolbox"
)

const usage = `Usage: sandbox run [flags] [-- COMMAND...]

Starts local backends, runs the command (or your shell) with their settings in
its environment, stops them, and exits with the command's status.

`

// parseArgs explains any error on out.
func parseArgs(args []string, out io.Writer) (config sandbox.Config, command []string, err error) {
	config = sandbox.Config{Backends: sandbox.Backends(), Lenient: !sandbox.InCI()}
	flags := flag.NewFlagSet("sandbox run", flag.ContinueOnError)
	flags.SetOutput(out)
	flags.Usage = func() {
		fmt.Fprint(out, usage)
		flags.PrintDefaults()
	}
	flags.Func("backends", "`list` of backends that must start: azure,openstack,kubernetes (default: all that can be had)",
		func(list string) (err error) {
			config.Lenient = false
			config.Backends, err = choose(list, sandbox.Backends(), func(b proxy.Backend) string { return string(b) })
			return err
		})
	flags.Func("peers", "`list` of other providers for init to find offline: azurerm,kubernetes,openstack",
		func(list string) (err error) {
			config.Peers, err = choose(list, toolbox.Peers(), func(p toolbox.Peer) string { return strings.TrimPrefix(p.Name, "terraform-provider-") })
			return err
		})
	flags.BoolVar(&config.Operators, "operators", false, "run stand-ins for Ramen, Azure Service Operator and the DNS name resolver")
	flags.StringVar(&config.Ramen, "ramen", "", "`path` of a Ramen hub operator to run in place of its stand-in")
	azureFlags(flags, &config.Azure)
	neutron := flags.String("neutron", "", "`version` of Neutron: 21, from Debian 12, or 26, from Debian 13 (default: "+toolbox.NeutronVariable+", or 21)")
	flags.Func("neutron-quirks", "`list` of ways in which Neutron answers as some clouds do; the sandbox guide lists them", func(list string) (err error) {
		config.Quirks, err = choose(list, proxy.Quirks(), func(q proxy.Quirk) string { return q.Name })
		return err
	})

	if len(args) > 0 && args[0] == "run" {
		if err = flags.Parse(args[1:]); err != nil {
			return config, nil, err
		}
		if config.OpenStack, err = toolbox.OpenStackRelease(*neutron); err != nil {
			fmt.Fprintln(out, err)
		}
		return config, flags.Args(), err
	}
	flags.Usage()
	if len(args) > 0 && slices.Contains([]string{"help", "-h", "-help", "--help"}, args[0]) {
		return config, nil, flag.ErrHelp
	}
	return config, nil, errors.New("no such command")
}

func azureFlags(flags *flag.FlagSet, switches *azuresim.Switches) {
	duration := func(name, help string, targets ...*time.Duration) {
		flags.Func(name, help, func(text string) error {
			value, err := time.ParseDuration(text)
			if err != nil || value < 0 {
				return errors.New("want a duration such as 100ms or 30s")
			}
			for _, target := range targets {
				*target = value
			}
			return nil
		})
	}
	duration("azure-latency", "`time` added to each answer from Azure", &switches.Latency)
	duration("azure-operation-time", "`time` that a write to a zone or a link takes", &switches.OperationTime)
	duration("azure-retry-after", "`time` that Azure asks a client to wait between polls", &switches.RetryAfter)
	duration("azure-lag", "`time` for which reads and lists lag behind a write",
		&switches.AbsentAfterCreate, &switches.VisibleAfterDelete, &switches.LinksLinger, &switches.ListLag)
	flags.BoolVar(&switches.ThrottleARM, "azure-throttle-arm", false, "enforce Azure Resource Manager's limits on reads, writes and deletes")
	flags.BoolVar(&switches.ThrottleDNS, "azure-throttle-dns", false, "enforce Private DNS's limits for each zone, such as 60 record creates a minute")
}

// choose picks the items that a comma-separated list names, each once.
func choose[T any](list string, items []T, nameOf func(T) string) ([]T, error) {
	var known []string
	for _, item := range items {
		known = append(known, nameOf(item))
	}
	names := strings.Split(strings.ReplaceAll(list, " ", ""), ",")
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(known, ", "))
		}
	}
	return slices.DeleteFunc(items, func(item T) bool { return !slices.Contains(names, nameOf(item)) }), nil
}
