package reports

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"
)

// CheckID names a check. IDs outside the core catalogue start with "extended." or with a vendor's own prefix.
// Such checks never change the claim, but a run in which one goes wrong does not pass.
type CheckID string

// The core checks. Which of them a report needs depends on its schema version.
const (
	CheckRenderingWorkload      CheckID = "rendering.workload"
	CheckRenderingResources     CheckID = "rendering.resources"
	CheckRenderingMounts        CheckID = "rendering.mounts"
	CheckRenderingProbes        CheckID = "rendering.probes"
	CheckRuntimeInventory       CheckID = "runtime.inventory"
	CheckRuntimeServes          CheckID = "runtime.serves"
	CheckRuntimeStreams         CheckID = "runtime.streams"
	CheckRuntimeOnDevice        CheckID = "runtime.on-device"
	CheckIntegratedAllocation   CheckID = "integrated.allocation"
	CheckIntegratedIsolation    CheckID = "integrated.isolation"
	CheckIntegratedInference    CheckID = "integrated.inference"
	CheckIntegratedOnDevice     CheckID = "integrated.on-device"
	CheckScalePrewarm           CheckID = "scale.prewarm"
	CheckScaleIdle              CheckID = "scale.idle"
	CheckScaleCold              CheckID = "scale.cold"
	CheckScaleOut               CheckID = "scale.out"
	CheckScaleRelease           CheckID = "scale.release"
	CheckScaleDrain             CheckID = "scale.drain"
	CheckScaleAdmission         CheckID = "scale.admission"
	CheckScaleActivationFailure CheckID = "scale.activation-failure"
)

// Checks returns the core checks that belong to l itself, without those of lower levels, in a new report.
func (l Level) Checks() []CheckID { return slices.Clone(currentRules().checks[l]) }

// CoreChecks returns the core checks that a new run at level must pass, lowest level first.
func CoreChecks(level Level) []CheckID { return currentRules().coreChecks(level) }

// Core reports whether id is a core check in a new report. A stored report may have had other core checks.
func (id CheckID) Core() bool { return currentRules().isCore(id) }

// reservedPrefixes belong to Assay's own checks and levels, those of later releases included.
var reservedPrefixes = []string{"rendering", "runtime", "integrated", "scale", "scale-to-zero", "extended", "assay"}

var customID = regexp.MustCompile(`^[a-z][a-z0-9-]*\.[a-z0-9][a-z0-9-]*$`)

// Custom reports whether id is a valid name for a check that a user added, such as "acme.ecc": a prefix that is not
// Assay's, a dot and a name, in lower-case letters, digits and dashes, and at most 63 characters in all.
func (id CheckID) Custom() bool {
	prefix, _, _ := strings.Cut(string(id), ".")
	return len(id) <= 63 && customID.MatchString(string(id)) && !slices.Contains(reservedPrefixes, prefix)
}

// Status is the outcome of a check.
type Status string

// The statuses. Every check starts as StatusNotRun.
const (
	StatusNotRun Status = "not-run"
	StatusPassed Status = "passed"
	// StatusFailed means that the check observed the wrong behaviour.
	StatusFailed Status = "failed"
	// StatusError means that the check could not observe.
	StatusError Status = "error"
	// StatusSkipped carries its reason in the message.
	StatusSkipped Status = "skipped"
	// StatusNotApplicable counts towards a level only for scale.prewarm with prewarming off and, from version 2 on,
	// for the on-device checks and integrated.isolation where the device or the host cannot show them.
	StatusNotApplicable Status = "not-applicable"
)

func statuses() []Status {
	return []Status{StatusPassed, StatusFailed, StatusError, StatusSkipped, StatusNotApplicable, StatusNotRun}
}

// Check is the result of one check.
type Check struct {
	ID     CheckID `json:"id"`
	Status Status  `json:"status"`
	// Message says what was observed, or why nothing was.
	Message string `json:"message"`
	// Started is zero for a check that never began, and in a report of version 1 or 2.
	Started  time.Time `json:"started,omitzero"`
	Duration Seconds   `json:"durationSeconds,omitempty"`
	// Evidence holds slash-separated paths of files or folders, from the report folder: "evidence/...".
	Evidence []string `json:"evidence,omitempty"`
}

// WentWrong reports whether the check failed, or could not observe.
func (c Check) WentWrong() bool { return c.Status == StatusFailed || c.Status == StatusError }

// Ran reports whether the check has any result.
func (c Check) Ran() bool { return c.Status != StatusNotRun }

// Title names the check and its status: "scale.drain failed".
func (c Check) Title() string {
	if c.Status == StatusError {
		return fmt.Sprintf("%s could not observe", c.ID)
	}
	return fmt.Sprintf("%s %s", c.ID, c.Status)
}
