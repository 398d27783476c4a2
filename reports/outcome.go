package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-project/assay/internal/reporting/text"
)

// Outcome is the one word that every view gives for a run.
type Outcome string

// The outcomes.
const (
	// OutcomePassed means exactly that [Report.Passed] is true.
	OutcomePassed Outcome = "PASSED"
	// OutcomePartial means that the run fell short only because the user left out core checks.
	OutcomePartial Outcome = "PARTIAL"
	OutcomeFailed  Outcome = "FAILED"
)

// Outcome says whether the run passed.
func (r *Report) Outcome() Outcome {
	leftOut := func(id CheckID) bool { return r.Check(id).Status == StatusNotRun }
	core := r.rules().coreChecks(r.RequestedLevel)
	switch {
	case r.Passed():
		return OutcomePassed
	case r.Run.Error != "" || r.Run.Interrupted || slices.ContainsFunc(r.Checks, Check.WentWrong):
		return OutcomeFailed
	case slices.ContainsFunc(r.Checks, Check.Ran) && slices.ContainsFunc(core, leftOut):
		return OutcomePartial
	}
	return OutcomeFailed
}

// OutcomeText is the outcome with its cause, short enough for a table: "FAILED: scale.drain failed".
func (r *Report) OutcomeText() string {
	switch r.Outcome() {
	case OutcomePassed:
		return string(OutcomePassed) + r.excused()
	case OutcomePartial:
		return fmt.Sprintf("%s: some checks of %s were left out", OutcomePartial, r.RequestedLevel)
	}
	causes := r.wrongChecks()
	if len(causes) == 0 {
		causes = r.BriefShortfalls()
	}
	return text.Line(fmt.Sprintf("%s: %.1000s", OutcomeFailed, strings.Join(causes, ", ")))
}

// excused ends the verdict of a run that passed although a check went wrong. Versions 1 and 2 allow that for a check
// that is not core. For any other run that passed, it is empty.
func (r *Report) excused() string {
	wrong := r.wrongChecks()
	if len(wrong) == 0 {
		return ""
	}
	return text.Line(fmt.Sprintf(", by the rules of version %d, although %s", r.SchemaVersion, joinWords(wrong, "and")))
}

// wrongChecks names each check that went wrong, but not those that another one kept from running.
func (r *Report) wrongChecks() []string {
	var titles []string
	for _, diagnosis := range r.Diagnoses() {
		titles = append(titles, diagnosis.Title())
	}
	return titles
}

// Headline gives the verdict, the device, the stack and the claim on one line.
func (r *Report) Headline() string {
	place := r.Device
	if stack := r.Stack(); stack.Name != "" {
		place += " with " + stack.String()
	}
	switch r.Outcome() {
	case OutcomePassed:
		return text.Line(fmt.Sprintf("PASSED: %s on %s%s", r.Claim.Level, place, r.excused()))
	case OutcomePartial:
		return text.Line(fmt.Sprintf("PARTIAL: some checks of %s were left out on %s, and none failed; the claim is %s",
			r.RequestedLevel, place, r.Claim.Level))
	}
	return text.Line(fmt.Sprintf("FAILED: %s on %s; the claim is %s", r.RequestedLevel, place, r.Claim.Level))
}

// BriefShortfalls is Shortfalls with a count in place of the checks that did not run.
func (r *Report) BriefShortfalls() []string {
	if r.Run.Error != "" && !slices.ContainsFunc(r.Checks, Check.Ran) {
		return []string{"the run could not start: " + r.Run.Error}
	}
	all := r.Shortfalls()
	notRun := func(reason string) bool { return strings.HasSuffix(reason, ": "+string(StatusNotRun)) }
	brief := slices.DeleteFunc(slices.Clone(all), notRun)
	if count := len(all) - len(brief); count > 0 {
		brief = append(brief, fmt.Sprintf("%d of the core checks did not run", count))
	}
	return brief
}
