package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-project/assay/internal/reporting/text"
)

// This file holds the words that the terminal, Markdown, JUnit and HTML views share.

// Warning returns what every output must say first, or "" for hardware that was shown on the device, in a run with no
// injected fault.
func (r *Report) Warning() string {
	var sentences []string
	switch {
	case r.Observations.Simulated:
		sentences = append(sentences, "SIMULATED RUN: this is no hardware evidence.")
		if r.Observations.RealEngine.holds() {
			sentences = append(sentences, "The engine and its output were real, and the devices were not.")
		}
	case !r.Claim.Hardware:
		sentence := "This is no hardware evidence: the run did not show a real engine serving on a physical device"
		if cause := r.NoHardwareCause(); cause != "" {
			sentence += " (" + cause + ")"
		}
		sentences = append(sentences, sentence+".")
	case r.HardwareRemark() != "":
		sentences = append(sentences, r.HardwareRemark())
	}
	if faults := r.Run.InjectedFaults; len(faults) > 0 {
		sentences = append(sentences, "Faults were injected on purpose: "+strings.Join(faults, ", ")+".")
	}
	return text.Line(strings.Join(sentences, " "))
}

// Headline gives the verdict, the device and the claim on one line.
func (r *Report) Headline() string {
	switch r.Outcome() {
	case OutcomePassed:
		return text.Line(fmt.Sprintf("PASSED: %s on %s%s", r.Claim.Level, r.Device, r.excused()))
	case OutcomePartial:
		return text.Line(fmt.Sprintf("PARTIAL: some checks of %s were left out on %s, and none failed; the claim is %s",
			r.RequestedLevel, r.Device, r.Claim.Level))
	}
	return text.Line(fmt.Sprintf("FAILED: %s on %s; the claim is %s", r.RequestedLevel, r.Device, r.Claim.Level))
}

// troubleTitle heads the diagnoses and [Report.otherShortfalls].
func (r *Report) troubleTitle() string {
	if r.Outcome() == OutcomePartial {
		return "Why it is partial"
	}
	return "Why it failed"
}

// otherShortfalls is briefShortfalls without those that a diagnosis explains.
func (r *Report) otherShortfalls() []string {
	return slices.DeleteFunc(r.briefShortfalls(), func(reason string) bool {
		id, _, _ := strings.Cut(reason, ": ")
		return r.Check(CheckID(id)).WentWrong() && reason != r.Run.Error
	})
}

// String rounds s for reading: "0.25 s", "12.3 s", "4m5s".
func (s Seconds) String() string {
	switch {
	case s < 10:
		return fmt.Sprintf("%.2f s", float64(s))
	case s < 120:
		return fmt.Sprintf("%.1f s", float64(s))
	}
	return (time.Duration(s) * time.Second).String()
}

// Text returns the value, or "unknown" with the reason.
func (b BaselineItem) Text() string {
	if b.Value == "" {
		return "unknown: " + cmp.Or(b.Unknown, "no reason was recorded")
	}
	return b.Value
}

// String returns the kind, with any detail.
func (n ImageNote) String() string {
	if n.Detail == "" {
		return string(n.Kind)
	}
	return fmt.Sprintf("%s (%s)", n.Kind, n.Detail)
}

// fact is a labelled value.
type fact struct{ Label, Value string }

func (r *Report) claimFacts() []fact {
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

func (r *Report) runFacts() []fact {
	all := []fact{
		{"Run", r.Run.ID},
		{"Started", r.Run.Started.UTC().Format("2006-01-02 15:04:05 UTC")},
		{"Took", SecondsOf(r.Run.Ended.Sub(r.Run.Started)).String()},
		{"Implementation", r.Run.Implementation},
		{"Scaler mode", r.Run.ScalerMode},
		{"Integrations used", strings.Join(r.Claim.Integrations, ", ")},
		{"Physical device", r.Observations.PhysicalDevice.text()},
		{"Real engine", r.Observations.RealEngine.text()},
		{"Assay", r.Run.AssayVersion},
	}
	var facts []fact
	for _, f := range all {
		if f.Value != "" {
			facts = append(facts, f)
		}
	}
	return facts
}

func (p *Proof) text() string {
	if !p.holds() {
		return ""
	}
	return fmt.Sprintf("%s (%s)", p.Detail, p.Source)
}

// notShown is the claim's boundary: what a reader might assume, and this run does not show.
func (r *Report) notShown() []string {
	var limits []string
	if !r.Claim.Hardware {
		limits = append(limits, "A real engine on a physical "+r.Device)
	}
	for _, level := range Levels() {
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
		core := r.rules().isCore(check.ID)
		switch {
		case core && check.Status == StatusNotApplicable:
			reason := cmp.Or(check.Message, "no reason was recorded")
			limits = append(limits, fmt.Sprintf("%s, which did not apply: %s", check.ID, reason))
		case !core && check.Status != StatusPassed:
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
