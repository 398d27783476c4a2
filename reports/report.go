package reports

import (
	"fmt"
	"time"
)

// SchemaVersion is the version of report.json that this package writes.
const SchemaVersion = 3

// The names in a report folder.
const (
	ReportFile      = "report.json"
	HTMLFile        = "report.html"
	MarkdownFile    = "report.md"
	JUnitFile       = "junit.xml"
	AttestationFile = "attestation.sigstore.json"
	EvidenceDir     = "evidence"
)

// Report is the content of report.json: one run, on one device profile, with one stack.
// [Finish] sets SchemaVersion, Notice, Claim and Files; the runner sets the rest.
type Report struct {
	SchemaVersion int `json:"schemaVersion"`
	// Notice warns a reader of the raw file that the run is no hardware evidence. Programs read Claim.
	Notice string `json:"notice,omitempty"`
	// Device is the name of the device profile.
	Device         string `json:"device"`
	RequestedLevel Level  `json:"requestedLevel"`
	Claim          Claim  `json:"claim"`

	Run    Run     `json:"run"`
	Checks []Check `json:"checks"`
	// Observations and Checks are what the claim is computed from.
	Observations Observations `json:"observations"`

	Baseline []BaselineItem `json:"baseline,omitempty"`
	Images   []Image        `json:"images"`
	Timings  []Timing       `json:"timings,omitempty"`
	// ColdStart holds the phases of one cold request, in order.
	ColdStart []Phase `json:"coldStart,omitempty"`
	// Measurements are taken only by a run with -measure.
	Measurements []Measurement `json:"measurements,omitempty"`

	// Workarounds are declared by the user.
	Workarounds []string `json:"workarounds,omitempty"`
	// Untested names the scenarios of which this run says nothing.
	Untested []string `json:"untested,omitempty"`

	// Files lists every file of the folder but report.json and the attestation, sorted by path.
	Files []File `json:"files"`
}

// Run says who ran what, and when.
type Run struct {
	ID           string `json:"id"`
	AssayVersion string `json:"assayVersion"`
	// Stack is the serving stack under test. A run at an endpoint has none. Read it through [Report.Stack].
	Stack *Stack `json:"stack,omitempty"`
	// Implementation names the operator of the LLMService API under test. It is empty for any other stack.
	Implementation string    `json:"implementation,omitempty"`
	ScalerMode     string    `json:"scalerMode,omitempty"`
	Started        time.Time `json:"started"`
	Ended          time.Time `json:"ended"`
	// Interrupted is true if a signal or a deadline ended the run. Such a run never earns its requested level.
	Interrupted bool `json:"interrupted,omitempty"`
	// Error says what went wrong outside any check, such as a cluster that did not start. Such a run never passes.
	Error string `json:"error,omitempty"`
	// Command reproduces the run in a POSIX shell.
	Command string `json:"command,omitempty"`
	// InjectedFaults lists the faults that the run was told to cause. With any, no gate accepts the report.
	InjectedFaults []string `json:"injectedFaults,omitempty"`
}

// File pins the content of one file of the report folder.
type File struct {
	// Path is slash-separated and starts at the report folder.
	Path string `json:"path"`
	// SHA256 is lower-case hexadecimal.
	SHA256 string `json:"sha256"`
	Size   int64  `json:"size"`
}

// Seconds is a duration, stored as a JSON number.
type Seconds float64

// SecondsOf converts d, to the millisecond.
func SecondsOf(d time.Duration) Seconds {
	return Seconds(d.Round(time.Millisecond).Milliseconds()) / 1000
}

// Timing is one named measurement, such as "cold start".
type Timing struct {
	Name     string  `json:"name"`
	Duration Seconds `json:"seconds"`
}

// Phase is one bar of the cold-start waterfall: "wake", "schedule", "pull and start", "load" or "first token".
// From version 2 on, the phases add up to the timing "cold start".
type Phase struct {
	Name string `json:"name"`
	// Start counts from when the cold request was sent.
	Start    Seconds `json:"startSeconds"`
	Duration Seconds `json:"seconds"`
}

// New returns a report in which every core check up to level is not-run.
func New(device string, level Level) *Report {
	r := &Report{SchemaVersion: SchemaVersion, Device: device, RequestedLevel: level}
	for _, id := range CoreChecks(level) {
		r.Checks = append(r.Checks, Check{ID: id, Status: StatusNotRun})
	}
	return r
}

// Record stores a result in place of the one with the same ID, or after the others if there is none.
func (r *Report) Record(check Check) {
	for i := range r.Checks {
		if r.Checks[i].ID == check.ID {
			r.Checks[i] = check
			return
		}
	}
	r.Checks = append(r.Checks, check)
}

// Check returns the result of id. A check that the report lacks is not-run.
func (r *Report) Check(id CheckID) Check {
	for _, check := range r.Checks {
		if check.ID == id {
			return check
		}
	}
	return Check{ID: id, Status: StatusNotRun}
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
