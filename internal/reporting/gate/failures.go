package gate

import (
	"fmt"
	"strings"

	"github.com/assay-project/assay/reports"
)

// Failure is a check that saw the candidate behave wrongly.
type Failure struct {
	Run     string          `json:"run"`
	Report  string          `json:"report"`
	Check   reports.CheckID `json:"check"`
	Message string          `json:"message"`
}

// noFailedCheck is met if no check failed in any of the candidate's runs on the device. A pass does not undo a
// failure, or a fault that shows only now and then could be retried away.
func noFailedCheck(device string, runs []*reports.Verified) Row {
	row := Row{Device: device, Requirement: "no failed check"}
	var reasons []string
	for _, r := range runs {
		for _, check := range failedChecks(r.Report) {
			failure := Failure{Run: r.Run.ID, Report: r.Dir, Check: check.ID, Message: check.Message}
			row.Failures = append(row.Failures, failure)
			reasons = append(reasons, fmt.Sprintf("%s: %s", failure, shortened(check.Message)))
		}
	}
	if len(reasons) > 0 {
		row.Reason = strings.Join(reasons, "; ")
		return row
	}
	row.Met, row.Reason = true, "no run of the candidate on this device failed a check"
	return row
}

// failedChecks leaves out what says nothing against a build: a check that could not observe, and every check of a run
// in which a fault was injected.
func failedChecks(r *reports.Report) []reports.Check {
	var failed []reports.Check
	for _, check := range r.Checks {
		if check.Status == reports.StatusFailed && len(r.Run.InjectedFaults) == 0 {
			failed = append(failed, check)
		}
	}
	return failed
}

// String names the check and its run.
func (f Failure) String() string { return fmt.Sprintf("%s failed in the run %s", f.Check, f.Run) }

// shortened cuts a message to what a table can hold.
func shortened(message string) string {
	start := fmt.Sprintf("%.500s", message)
	if start != message {
		return start + "…"
	}
	return message
}
