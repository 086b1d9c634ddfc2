package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
)

// cost is what one step took.
type cost struct {
	// throttled counts the requests that got a 429.
	requests, throttled int
	writes              int
	remark              string
	wall                time.Duration
	resources
}

type costs map[step]cost

// median returns a whole run, so that its figures belong together. Of two in the middle, it takes the slower.
func median(runs []cost) cost {
	return slices.SortedFunc(slices.Values(runs), func(a, b cost) int { return cmp.Compare(a.wall, b.wall) })[len(runs)/2]
}

func (c cost) String() string {
	text := fmt.Sprintf("%d requests in %.2f s", c.requests, c.wall.Seconds())
	if c.provider.peak > 0 {
		text += fmt.Sprintf("; the provider used %.2f s and %.0f MB", c.provider.cpu.Seconds(), megabytes(c.provider.peak))
	}
	return text
}

func megabytes(bytes int64) float64 { return float64(bytes) / 1e6 }

// columns are the figures of a cost. Zero is one that was not measured.
var columns = []struct {
	title, format string
	of            func(cost) float64
}{
	{"Requests", "%.0f", func(c cost) float64 { return float64(c.requests) }},
	{"Wall", "%.2f s", func(c cost) float64 { return c.wall.Seconds() }},
	{"Provider CPU", "%.2f s", func(c cost) float64 { return c.provider.cpu.Seconds() }},
	{"Provider peak", "%.0f MB", func(c cost) float64 { return megabytes(c.provider.peak) }},
	{"CLI CPU", "%.2f s", func(c cost) float64 { return c.cli.cpu.Seconds() }},
	{"CLI peak", "%.0f MB", func(c cost) float64 { return megabytes(c.cli.peak) }},
}

func (c cost) cells() []string {
	cells := make([]string, len(columns))
	for i, column := range columns {
		if value := column.of(c); value > 0 {
			cells[i] = fmt.Sprintf(column.format, value)
		}
	}
	if c.throttled > 0 {
		cells[0] += " (" + strconv.Itoa(c.throttled) + " throttled)"
	}
	return cells
}

func (c cost) over(base cost) []string {
	cells := make([]string, len(columns))
	for i, column := range columns {
		if column.of(c) > 0 && column.of(base) > 0 {
			cells[i] = fmt.Sprintf("%.2f×", column.of(c)/column.of(base))
		}
	}
	return cells
}

func printComparison(out io.Writer, w work, size int, measured map[side]costs) {
	names := map[side]string{ours: string(ours), peer: strings.TrimPrefix(w.peer.Name, "terraform-provider-"), floor: string(floor), nothing: string(nothing)}
	printHead(out, w, size)
	for _, s := range steps() {
		for _, who := range sides() {
			if spent, ok := measured[who][s]; ok {
				printRow(out, string(s), names[who], spent.cells())
			}
		}
		for _, pair := range [][2]side{{peer, ours}, {ours, floor}} {
			above, hasAbove := measured[pair[0]][s]
			below, hasBelow := measured[pair[1]][s]
			if hasAbove && hasBelow {
				printRow(out, string(s), "*"+names[pair[0]]+" ÷ "+names[pair[1]]+"*", above.over(below))
			}
		}
		if least, ok := bothFloors(measured, s); ok && measured[ours] != nil {
			printRow(out, string(s), "*reconcile ÷ both floors*", measured[ours][s].over(least))
		}
	}
	printRemarks(out, measured[ours])
}

func printGrowth(out io.Writer, w work, size int, base, grown costs) {
	printHead(out, w, size)
	for _, s := range steps() {
		if spent, ok := grown[s]; ok {
			printRow(out, string(s), string(ours), spent.cells())
			printRow(out, string(s), "*growth*", spent.over(base[s]))
		}
	}
	printRemarks(out, grown)
}

// printRemarks ends a table.
func printRemarks(out io.Writer, spent costs) {
	var remarks []string
	for _, s := range steps() {
		if spent[s].remark != "" {
			remarks = append(remarks, fmt.Sprintf("- This provider's %s: %s", s, spent[s].remark))
		}
	}
	if len(remarks) > 0 {
		fmt.Fprintln(out, "\n"+strings.Join(remarks, "\n"))
	}
	fmt.Fprintln(out)
}

func printHead(out io.Writer, w work, size int) {
	var titles []string
	for _, column := range columns {
		titles = append(titles, column.title)
	}
	fmt.Fprintf(out, "### "+w.title+"\n\n", size)
	printRow(out, "Step", "Side", titles)
	fmt.Fprintln(out, "|---|---|"+strings.Repeat("--:|", len(columns)))
}

func printRow(out io.Writer, step, side string, cells []string) {
	fmt.Fprintf(out, "| %s | %s | %s |\n", step, side, strings.Join(cells, " | "))
}
