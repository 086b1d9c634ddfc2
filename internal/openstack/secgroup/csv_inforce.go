package secgroup

import (
	"regexp"
	"slices"
	"strings"
)

const (
	invisiblePrefix = `^[\s\pZ\p{Cf}]*`
	offWords        = `disabled|inactive|removed|deleted|retired|revoked|expired|obsolete|decommissioned|rejected`
	leaveOutAdvice  = "To leave the row out, delete it or put # before its name"
)

var (
	commentMark  = regexp.MustCompile(invisiblePrefix + `(#|＃|//|--|;)`)
	markedNumber = regexp.MustCompile(`^# ?\d+$`)
	// notOnlyAComment is a spreadsheet's error or a dash for nothing, which start as comments do.
	notOnlyAComment = regexp.MustCompile(`^(#N/A|#[A-Z/0]+[!?]|--+)$`)
	// doubtfulMark is how some people strike a row out, and how others might name one.
	doubtfulMark = regexp.MustCompile(`(?i)` + invisiblePrefix + `([!%~']|/\*|<!--|(?-i:REM |DISABLED )|(` + offWords + `)(:| - ))|[(\[](` + offWords + `)[)\]]|\x{0336}`)

	offStatus    = regexp.MustCompile(`^(off|` + offWords + `)$`)
	contraryNote = regexp.MustCompile(`(?i)^(deny|denied|drop|reject|block|blocked|` + offWords + `)\.?$`)
)

// isInForce reports whether the row is meant to allow traffic. Where that is in doubt, the row has a problem.
func (r *sheetRow) isInForce() bool {
	if r.isCommentedOut() {
		return false
	}
	if r.filled() == 1 {
		r.refuseAt(r.firstFilled(), "is alone in its row. If it is a heading or a note, put # before it")
		return false
	}
	if !r.cellsAreInPlace() || r.isSwitchedOff() {
		return false
	}
	r.checkConditions()
	return true
}

func (r *sheetRow) firstFilled() int {
	return slices.IndexFunc(r.cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// isCommentedOut looks where an editor puts a mark, at the row's start, and where a spreadsheet's user does, at its name.
func (r *sheetRow) isCommentedOut() bool {
	for _, i := range slices.Compact([]int{r.header.position[nameColumn] - 1, r.firstFilled()}) {
		if i < 0 || i >= len(r.cells) {
			continue
		}
		cell := oneLine(r.cells[i])
		isMarked := commentMark.MatchString(cell)
		if !isMarked && !doubtfulMark.MatchString(cell) {
			continue
		}
		// Free text, such as a ticket's number, can start with a mark by chance.
		isFreeText := isAmong(r.columnAt(i), remarkColumn, descriptionColumn) && !isAmong(cell, "#", "//")
		isNumbered := isAmong(r.columnAt(i), nameColumn, idColumn) && markedNumber.MatchString(cell)
		isDoubtful := isFreeText || isNumbered || notOnlyAComment.MatchString(cell)
		isNote := directionOf(r.cell(directionColumn)) == ""
		isComment := isNote || !isDoubtful
		if !isMarked || !isComment {
			r.refuseAt(i, "may or may not mark the row as left out. To keep the row, reword the cell. "+leaveOutAdvice)
		}
		return true
	}
	return false
}

func (r *sheetRow) isSwitchedOff() bool {
	isYes := func(c column) bool { return isAmong(r.value(c), "yes", "y", "true", "1", "on") }
	isNo := func(c column) bool { return isAmong(r.value(c), "no", "n", "false", "0", "off") }
	isOn := func(c column) bool {
		return isAmong(r.value(c), "active", "enabled", "approved", "applied", "implemented", "live", "on")
	}
	isOff := func(c column) bool { return offStatus.MatchString(r.value(c)) }
	isEnabled := isYes(enabledColumn) || isOn(enabledColumn)

	if isNo(enabledColumn) || isOff(enabledColumn) || isYes(disabledColumn) || isOff(statusColumn) {
		return true
	}
	const unclear = "does not say whether the rule is in force: write %s"
	if r.header.has(enabledColumn) && !isEnabled {
		r.refuse(enabledColumn, unclear, "yes or no")
	}
	if r.value(disabledColumn) != "" && !isNo(disabledColumn) {
		r.refuse(disabledColumn, unclear, "yes or no")
	}
	if r.header.has(statusColumn) && !isOn(statusColumn) {
		r.refuse(statusColumn, unclear, "active or disabled")
	}
	return false
}

// checkConditions refuses what a security group cannot do. Leaving a denial out would not do: another row may allow that traffic.
func (r *sheetRow) checkConditions() {
	if r.header.has(actionColumn) && !isAmong(r.value(actionColumn), "allow", "allowed", "permit", "accept", "pass") {
		r.refuse(actionColumn, `is not "allow": a security group can only allow, and drops the rest. Remove the row, and narrow any other that allows its traffic`)
	}
	if !isAmong(r.value(expiryColumn), "", "never", "none", "no", "permanent") {
		r.refuse(expiryColumn, `cannot be enforced, since a rule does not expire. Clear the cell, or title the column "Note: %.60s"`, r.header.title(expiryColumn))
	}
	for i, cell := range r.cells {
		if isAmong(r.columnAt(i), remarkColumn, labelColumn) && contraryNote.MatchString(strings.TrimSpace(cell)) {
			r.refuseAt(i, "suggests that the traffic is not to be allowed. To keep the row, reword the cell. "+leaveOutAdvice)
		}
	}
}
