package provider_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"terraform-provider-reconcile/internal/testing/acctest"
)

// twist is a way to write or run a configuration that hides something from the provider, or changes the order of events.
type twist string

const (
	serial       twist = "-parallelism=1"
	noRefresh    twist = "-refresh=false"
	laggingReads twist = "lagging reads"
	// conditions has an apply load the resources that it does not change.
	conditions twist = "conditions"
	protected  twist = "prevent_destroy"
	// aliased, unknownNames and lateCreates are for the blocks that are not in state.
	aliased      twist = "an alias"
	unknownNames twist = "unknown names"
	lateCreates  twist = "creates behind a slow data source"
	// lateRemovals has what is removed leave by a count that waits for a data source.
	lateRemovals   twist = "removals behind a slow data source"
	unknownParents twist = "unknown parents"
	unknownText    twist = "an unknown zone file"
	// literalParents hides from Terraform that a block is within another.
	literalParents twist = "literal parents"
)

const (
	slowData = "data.terraform_remote_state.slow"
	// lateValue is empty, and unknown in every plan.
	lateValue = "terraform_data.late.output"
)

var (
	nameArgument   = argumentPattern("name")
	parentArgument = argumentPattern("zone_id|security_group_id")
	textArgument   = argumentPattern("zone_file")
)

func argumentPattern(names string) *regexp.Regexp {
	return regexp.MustCompile(`(?m)^ *(` + names + `) *= *(.+)$`)
}

// hcl writes a team's configuration for one run.
func (w *walk) hcl(m *team, r run) []string {
	text := []string{"provider \"reconcile\" {\nalias = \"other\"\n}"}
	var addresses []string
	for _, b := range m.config.blocks {
		lines := slices.Concat([]string{w.ownArguments(m, r, b)}, lifecycleArguments(m, r, b), w.metaArguments(m, r, b))
		text, addresses = append(text, acctest.ResourceBlock(b.typeName, b.label, lines...)), append(addresses, b.address())
	}
	for _, move := range m.config.moves {
		text = append(text, fmt.Sprintf("moved {\nfrom = %s.%s\nto = %[1]s.%[3]s\n}", w.labels[move[0]].typeName, move[0], move[1]))
	}
	for label := range m.state {
		if _, kept := m.config.labelled(label); r.has(lateRemovals) && !kept && m.config.current(label) == label {
			x := w.labels[label]
			text = append(text, acctest.ResourceBlock(x.typeName, label, "count = length("+slowData+".outputs)", x.arguments(first)))
		}
	}

	everyRun := fmt.Sprint("triggers_replace = ", w.runs)
	if r.has(unknownNames, unknownParents, unknownText) {
		text = append(text, acctest.ResourceBlock("terraform_data", "late", everyRun, `input = ""`))
	}
	if r.has(lateCreates, lateRemovals) {
		text = append(text, fmt.Sprintf("data \"terraform_remote_state\" \"slow\" {\nbackend = \"http\"\nconfig = { address = \"%s/%v\" }\n}", w.slowState, w.delay))
	}
	if m.slowDependent {
		text = append(text, acctest.ResourceBlock("terraform_data", "dependent", everyRun, "depends_on = ["+strings.Join(addresses, ", ")+"]",
			fmt.Sprintf("provisioner \"local-exec\" {\nwhen = destroy\ncommand = \"sleep %g\"\n}", w.delay.Seconds())))
	}
	return text
}

func (w *walk) ownArguments(m *team, r run, b block) string {
	text := b.arguments(b.content)
	if parent, nested := m.config.blockFor(b.parent); b.parentID != "" {
		text = parentArgument.ReplaceAllString(text, "$1 = "+strconv.Quote(b.parentID))
	} else if nested && !r.has(literalParents) {
		text = parentArgument.ReplaceAllString(text, "$1 = "+parent.address()+".id")
	}
	_, inState := w.entryOf(m, b)
	for argument, unknown := range map[*regexp.Regexp]bool{
		nameArgument: r.has(unknownNames) && !inState, parentArgument: r.has(unknownParents), textArgument: r.has(unknownText),
	} {
		if unknown {
			text = argument.ReplaceAllString(text, `$1 = join("", [`+lateValue+`, $2])`)
		}
	}
	return text
}

func lifecycleArguments(m *team, r run, b block) (lines []string) {
	if b.ifExists != "" {
		lines = append(lines, fmt.Sprintf("if_exists = %q", b.ifExists))
	}
	if b.onDestroy != "" {
		lines = append(lines, fmt.Sprintf("on_destroy = %q", b.onDestroy))
	}
	if r.cut == cutTimeout && m.converged[b.label] != b {
		lines = append(lines, "timeouts {\ncreate = \"3s\"\nupdate = \"3s\"\n}")
	} else if b.touched {
		lines = append(lines, "timeouts {\nupdate = \"19m\"\n}")
	}
	return lines
}

func (w *walk) metaArguments(m *team, r run, b block) (lines []string) {
	_, inState := w.entryOf(m, b)
	if r.has(aliased) && !inState {
		lines = append(lines, "provider = reconcile.other")
	}
	if r.has(lateCreates) && !inState {
		lines = append(lines, "depends_on = ["+slowData+"]")
	}
	lines = append(lines, "lifecycle {")
	if r.has(conditions) {
		lines = append(lines, "postcondition {\ncondition = self.id != null\nerror_message = \"It has no ID.\"\n}")
	}
	replaced := w.labels[r.replace]
	goes := replaced != nil && slices.Contains([]*thing{b.thing, b.parent}, replaced)
	if r.has(protected) && !m.unfinished && w.holds(m, b) && !goes {
		lines = append(lines, "prevent_destroy = true")
	}
	return append(lines, "}")
}

// serveSlowState serves a state with no outputs, after the time that the request's path gives.
func serveSlowState(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		delay, _ := time.ParseDuration(strings.TrimPrefix(r.URL.Path, "/"))
		time.Sleep(delay)
		_, _ = w.Write([]byte(`{"version": 4, "terraform_version": "1.0.0", "serial": 1, "lineage": "slow", "outputs": {}}`))
	}))
	t.Cleanup(server.Close)
	return server.URL
}
