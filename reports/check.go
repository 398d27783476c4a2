package reports

import "slices"

// CheckID names a check. IDs outside the core catalogue start with "extended." and never change the level.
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
	CheckIntegratedAllocation   CheckID = "integrated.allocation"
	CheckIntegratedInference    CheckID = "integrated.inference"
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
	// StatusNotApplicable counts towards a level only for scale.prewarm with prewarming off.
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
	Message  string  `json:"message"`
	Duration Seconds `json:"durationSeconds,omitempty"`
	// Evidence holds slash-separated paths of files or folders, from the report folder: "evidence/...".
	Evidence []string `json:"evidence,omitempty"`
}
