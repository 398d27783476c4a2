package matrix

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/assay-project/assay/internal/reporting/figure"
	"github.com/assay-project/assay/internal/reporting/stackitem"
	"github.com/assay-project/assay/reports"
)

// This file holds the words for a run that the terminal, Markdown and the site share.

// Date is the day on which the run ended, in UTC.
func (r *Run) Date() string { return r.Ended.UTC().Format(time.DateOnly) }

// EngineText names the engine with its version.
func (r *Run) EngineText() string { return cmp.Or(r.Engine, "unknown") }

// DriverText is the driver's version.
func (r *Run) DriverText() string { return cmp.Or(r.Driver, "unknown") }

// Evidence says what the run shows of real hardware.
func (r *Run) Evidence() string {
	switch {
	case r.Claim.DeviceProof == reports.MethodOpenFiles:
		return "hardware (no load seen)"
	case r.Remark != "":
		return "hardware (version 1)"
	case r.Claim.Hardware:
		return "hardware"
	case r.Simulated:
		return "simulated"
	}
	return "no hardware"
}

// Setup names the profile, and the devices of a replica that has several. A number that was only asked for does not
// pass for one that was shown.
func (r *Run) Setup() string {
	var parts []string
	if r.Title != r.Device {
		parts = append(parts, r.Device)
	}
	if strings.HasPrefix(r.Profile, stackitem.Derived) {
		parts = append(parts, "derived")
	}
	asked, _ := strconv.Atoi(r.DevicesPerReplica) // 0 if it is unknown
	switch shown := r.Claim.DevicesPerReplica; {
	case shown > 1:
		parts = append(parts, fmt.Sprintf("%d per replica", shown))
	case asked > 1:
		parts = append(parts, fmt.Sprintf("%d per replica asked for, not shown", asked))
	}
	return strings.Join(parts, ", ")
}

// Problem is the outcome with its cause. It is empty if the run passed, and nothing went wrong.
func (r *Run) Problem() string {
	if r.Summary == string(reports.OutcomePassed) {
		return ""
	}
	return r.Summary
}

// Figures puts the headlines into words.
func (r *Run) Figures() []string {
	var figures []string
	measuredCold := len(r.Headlines) > 0 && r.Headlines[0].Name == reports.MetricColdStart
	if !measuredCold && r.coldStart > 0 {
		figures = append(figures, fmt.Sprintf("cold start %s (one sample)", r.coldStart))
	}
	for _, h := range r.Headlines {
		median := figure.Format(h.Name, h.Median)
		switch h.Name {
		case reports.MetricColdStart:
			figures = append(figures, "cold start "+median)
		case reports.MetricTimeToFirstToken:
			figures = append(figures, "first token "+median)
		default:
			figures = append(figures, fmt.Sprintf("%s at concurrency %d", median, h.Concurrency))
		}
	}
	if len(figures) == 0 {
		return []string{"not measured"}
	}
	return figures
}
