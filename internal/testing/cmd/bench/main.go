// Command bench measures this provider, its peers and direct API calls against the same local backends.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

const usage = `Usage: bench [flags]

Does each piece of work with this provider, with its peer, by direct API calls
(the floor) and with a provider that does nothing (idle), and prints the cost of each step as Markdown.

`

type options struct {
	works    []work
	sides    []side
	steps    []step
	size     int
	grow     int
	runs     int
	provider string
}

func main() {
	log.SetFlags(0)
	log.SetPrefix("bench: ")
	opts, err := parseArgs(os.Args[1:], os.Stderr)
	if errors.Is(err, flag.ErrHelp) {
		return
	} else if err != nil {
		os.Exit(2)
	}
	if runtime.GOOS != "linux" {
		log.Fatal("the benchmark reads CPU time and memory from /proc, so it runs on Linux only")
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	err = benchmark(ctx, opts, os.Stdout)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

// parseArgs explains any error on out.
func parseArgs(args []string, out io.Writer) (options, error) {
	opts := options{works: works(), sides: sides(), steps: steps()}
	flags := flag.NewFlagSet("bench", flag.ContinueOnError)
	flags.SetOutput(out)
	flags.Usage = func() {
		fmt.Fprint(out, usage)
		flags.PrintDefaults()
	}
	listFlag(flags, "work", "what to measure", &opts.works)
	listFlag(flags, "sides", "who does the work", &opts.sides)
	listFlag(flags, "steps", "what to do, of which apply is needed", &opts.steps)
	flags.IntVar(&opts.size, "size", 0, "`number` of rules, record sets or policies (default: each work's own)")
	flags.IntVar(&opts.grow, "grow", 1, "also run this provider at this `multiple` of the size, and print how its cost grows")
	flags.IntVar(&opts.runs, "runs", 1, "do everything this `number` of times, and print each step's run of median wall time")
	flags.StringVar(&opts.provider, "provider", "", "provider `binary` to measure (default: a fresh build)")
	if err := flags.Parse(args); err != nil {
		return opts, err
	}
	err := opts.check(flags.Args())
	if err != nil {
		fmt.Fprintln(out, err)
	}
	return opts, err
}

func (o options) check(extra []string) error {
	switch {
	case len(extra) > 0:
		return fmt.Errorf("unexpected argument %q; -h lists the flags", extra[0])
	case o.size < 0 || o.grow < 1 || o.runs < 1:
		return errors.New("-size, -grow and -runs must be positive")
	case !slices.Contains(o.steps, apply):
		return errors.New("-steps must include apply, which makes what the others work on")
	case o.grow > 1 && !slices.Contains(o.sides, ours):
		return fmt.Errorf("-grow measures this provider, so -sides must include %s", ours)
	}
	return nil
}

// listFlag narrows items to those that a comma-separated list names, and keeps their order.
func listFlag[T fmt.Stringer](flags *flag.FlagSet, name, help string, items *[]T) {
	all := *items
	var known []string
	for _, item := range all {
		known = append(known, item.String())
	}
	flags.Func(name, fmt.Sprintf("`list` of %s (default %s)", help, strings.Join(known, ",")), func(list string) error {
		names := strings.Split(list, ",")
		for _, name := range names {
			if !slices.Contains(known, name) {
				return fmt.Errorf("%q is not one of %s", name, strings.Join(known, ", "))
			}
		}
		*items = slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !slices.Contains(names, item.String()) })
		return nil
	})
}
