package view

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-project/assay/internal/reporting/text"
	"github.com/assay-project/assay/reports"
)

// This file holds the words that several views share.

// troubleTitle heads the diagnoses and otherShortfalls.
func troubleTitle(r *reports.Report) string {
	if r.Outcome() == reports.OutcomePartial {
		return "Why it is partial"
	}
	return "Why it failed"
}

// otherShortfalls is BriefShortfalls without those that a diagnosis explains.
func otherShortfalls(r *reports.Report) []string {
	return slices.DeleteFunc(r.BriefShortfalls(), func(reason string) bool {
		id, _, _ := strings.Cut(reason, ": ")
		return r.Check(reports.CheckID(id)).WentWrong() && reason != r.Run.Error
	})
}

// fact is a labelled value.
type fact struct{ Label, Value string }

func claimFacts(r *reports.Report) []fact {
	var counts []string
	for _, n := range r.Claim.Lifecycle {
		counts = append(counts, strconv.Itoa(n))
	}
	facts := []fact{{"Hardware", text.YesNo(r.Claim.Hardware)}}
	if r.Claim.Hardware {
		facts = append(facts, fact{"Device proof", cmp.Or(string(r.Claim.DeviceProof), "none (version 1)")})
	}
	facts = append(facts,
		fact{"End to end", text.YesNo(r.Claim.EndToEnd)},
		fact{"Multi-replica", text.YesNo(r.Claim.MultiReplica)},
		fact{"Multi-device", text.YesNo(r.Claim.MultiDevice)},
	)
	if r.Claim.DevicesPerReplica > 1 {
		facts = append(facts, fact{"Devices per replica", strconv.Itoa(r.Claim.DevicesPerReplica)})
	}
	return append(facts, fact{"Lifecycle", cmp.Or(strings.Join(counts, " → "), "not observed")})
}

func runFacts(r *reports.Report) []fact {
	stack := r.Stack()
	all := []fact{
		{"Run", r.Run.ID},
		{"Started", r.Run.Started.UTC().Format("2006-01-02 15:04:05 UTC")},
		{"Took", reports.SecondsOf(r.Run.Ended.Sub(r.Run.Started)).String()},
		{"Stack", stack.Name},
		{"Stack version", stack.Version},
		{"Stack digest", stack.Digest},
		{"Scaler mode", r.Run.ScalerMode},
		{"Integrations used", strings.Join(r.Claim.Integrations, ", ")},
		{"Physical device", r.Observations.PhysicalDevice.String()},
		{"Real engine", r.Observations.RealEngine.String()},
		{"Assay", r.Run.AssayVersion},
	}
	return withValues(all)
}

func withValues(facts []fact) []fact {
	return slices.DeleteFunc(facts, func(f fact) bool { return f.Value == "" })
}

// notShown is the claim's boundary: what a reader might assume, and this run does not show.
func notShown(r *reports.Report) []string {
	var limits []string
	if !r.Claim.Hardware {
		limits = append(limits, "A real engine on a physical "+r.Device)
	}
	for _, level := range reports.Levels() {
		if !r.Claim.Level.Reaches(level) {
			limits = append(limits, fmt.Sprintf("The %s level", level))
		}
	}
	if !r.Claim.MultiReplica {
		limits = append(limits, "Several replicas serving at once")
	}
	if !r.Claim.MultiDevice {
		limits = append(limits, "Replicas on distinct physical devices")
	}
	for _, check := range r.Checks {
		core := check.ID.Core()
		switch {
		case core && check.Status == reports.StatusNotApplicable:
			reason := cmp.Or(check.Message, "no reason was recorded")
			limits = append(limits, fmt.Sprintf("%s, which did not apply: %s", check.ID, reason))
		case !core && check.Status != reports.StatusPassed:
			limits = append(limits, fmt.Sprintf("%s, whose status is %s", check.ID, check.Status))
		}
	}
	var unused []string
	for _, integration := range r.Observations.Integrations {
		if !integration.Used {
			unused = append(unused, integration.String())
		}
	}
	if len(unused) > 0 {
		limits = append(limits, "Untested integrations: "+strings.Join(unused, ", "))
	}
	for _, scenario := range r.Untested {
		limits = append(limits, "Untested: "+scenario)
	}
	return append(limits, "Any other device, topology or software stack")
}
