package gate

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/assay-project/assay/internal/reporting/stackitem"
	"github.com/assay-project/assay/reports"
)

// baselines are the authentic reports against which regressions are measured, newest first.
type baselines []*reports.Verified

// sameWork lists the items of the stack that must be equal for two runs to have done the same work. The rest of the
// stack is what a candidate may change.
var sameWork = []stackitem.Key{stackitem.Model, stackitem.Revision, stackitem.Product, stackitem.DevicesPerReplica}

func hasBaseline(against baselines) requirement {
	return requirement{"baseline", func(r *reports.Report) (bool, string) {
		baseline, err := against.choose(r)
		if err != nil {
			return false, err.Error()
		}
		reason := fmt.Sprintf("%s is signed by the key %.19s, and has the same device, stack and model",
			baseline.Dir, baseline.Signer.Fingerprint())
		if stackitem.Revision.In(r) == "" {
			reason += ", though neither run knows the model's revision"
		}
		return true, reason
	}}
}

// choose returns the newest baseline that r can be compared with.
func (all baselines) choose(r *reports.Report) (*reports.Verified, error) {
	if len(all) == 0 {
		return nil, errors.New("maxRegression needs an authentic report of an earlier run that is not waived; " +
			"name one with --baseline")
	}
	for _, baseline := range all {
		if baseline.Run.ID == r.Run.ID && baseline.Run.Started.Equal(r.Run.Started) {
			return nil, fmt.Errorf("the baseline %s is this very run; name an earlier one", baseline.Dir)
		}
	}
	var problems []string
	for _, baseline := range all {
		problem := whyNotComparable(baseline.Report, r)
		if problem == "" {
			return baseline, nil
		}
		problems = append(problems, baseline.Dir+" "+problem)
	}
	return nil, errors.New(strings.Join(problems, "; "))
}

// whyNotComparable returns the rest of a sentence about the baseline, or "" if r can be compared with it.
func whyNotComparable(baseline, r *reports.Report) string {
	passed, outcome := runPassed().test(baseline)
	switch {
	case !sameName(baseline.Device, r.Device):
		return "is for the device " + baseline.Device
	case !onOneStack(baseline.Stack(), r.Stack()):
		return fmt.Sprintf("has %s, and the run has %s", baseline.Stack(), r.Stack())
	case !passed || len(failedChecks(baseline)) > 0:
		return "cannot be a baseline: " + outcome
	case baseline.Observations.Simulated && !r.Observations.Simulated:
		return "was simulated, and the run was not"
	case !baseline.Observations.Simulated && r.Observations.Simulated:
		return "was not simulated, and the run was"
	case r.Claim.Hardware && !baseline.Claim.Hardware, r.Claim.LoadWasSeen() && !baseline.Claim.LoadWasSeen():
		// An engine that fell back to the CPU would make every candidate look fast.
		return "is no hardware evidence, and the run is"
	case stackitem.Model.In(baseline) == "":
		return "does not say which model it served"
	}
	for _, key := range sameWork {
		theirs, ours := key.In(baseline), key.In(r)
		if theirs != ours {
			return fmt.Sprintf("has %s %s, and the run has %s", key, cmp.Or(theirs, "unknown"), cmp.Or(ours, "unknown"))
		}
	}
	return ""
}

// onOneStack lets a run at an endpoint be compared with one on the LLMService API, since a report of version 2 names an
// implementation at an endpoint too. The methods of their figures tell those two apart.
func onOneStack(a, b reports.Stack) bool {
	if a.Name == "" || b.Name == "" {
		return a.FromFiles() == b.FromFiles()
	}
	return a.SameAs(b)
}
