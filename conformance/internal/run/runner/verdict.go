package runner

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/reports"
)

// failureOf is nil if a run did what was asked of it. A user who picked checks asked whether those pass. Any other
// user asked for the level, which a run that left out one of its core checks has not earned.
func failureOf(c config.Config, report *reports.Report) error {
	switch {
	case c.Picked:
		return failureOfPicked(c, report)
	case report.Passed():
		return nil
	case !report.Claim.Level.Reaches(report.RequestedLevel):
		return fmt.Errorf("the run earned %s, not %s", report.Claim.Level, report.RequestedLevel.Claim())
	case report.Run.Error != "":
		return fmt.Errorf("the run earned its level, but went wrong outside its checks: %s", report.Run.Error)
	}
	return fmt.Errorf("the run earned its level, but %s did not pass", prose.List(wentWrong(report)))
}

func failureOfPicked(c config.Config, report *reports.Report) error {
	var unmet []reports.CheckID
	passed := 0
	for _, check := range c.Chosen() {
		result := report.Check(check.ID)
		switch {
		case result.Status == reports.StatusPassed:
			passed++
		case result.WentWrong() || result.Status == reports.StatusNotRun:
			unmet = append(unmet, check.ID)
		}
	}
	switch {
	case report.Run.Interrupted:
		return errors.New("the run was interrupted")
	case report.Run.Error != "":
		return fmt.Errorf("the run went wrong outside its checks: %s", report.Run.Error)
	case len(unmet) > 0:
		return fmt.Errorf("%s did not pass", prose.List(unmet))
	case passed == 0:
		return errors.New("none of the chosen checks applied to this run")
	}
	return nil
}

func wentWrong(report *reports.Report) (ids []string) {
	for _, check := range report.Checks {
		if check.WentWrong() {
			ids = append(ids, string(check.ID))
		}
	}
	return ids
}

// rerunAdvice tells the user how to run just the checks that went wrong. It is empty if none did.
func (r *Run) rerunAdvice(report *reports.Report) string {
	options := r.config.Options
	options.Only, options.Skip, options.Out = wentWrong(report), nil, ""
	if len(options.Only) == 0 {
		return ""
	}
	// The fault of an extended check that is not among them could not be noticed, and would be refused.
	if fault := r.config.Fault; fault.Name != "" && !fault.First().ID.Core() {
		if !slices.Contains(options.Only, string(fault.First().ID)) {
			options.Inject = ""
		}
	}
	r.target.Rerun(&options)

	isCustom := func(id string) bool { return reports.CheckID(id).Custom() }
	if slices.ContainsFunc(options.Only, isCustom) {
		// Only the user's own program has those checks, and nothing says how that takes its options.
		return "Rerun: start your program again with the options " + options.Arguments("-")
	}
	return "Rerun:  " + strings.TrimSpace(r.spell(options))
}
