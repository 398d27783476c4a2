package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/assay-project/assay/reports"
)

// Decision is the gate's answer.
type Decision struct {
	// Simulated is true if a row rests on a simulated run, which is no hardware evidence.
	Simulated bool `json:"simulated"`
	// Allowed is true if every row is met.
	Allowed bool  `json:"allowed"`
	Rows    []Row `json:"requirements"`
}

// Row is one requirement, and why it is met or not.
type Row struct {
	// Device is empty in the row of a folder that is not authentic.
	Device      string `json:"device,omitempty"`
	Requirement string `json:"requirement"`
	Met         bool   `json:"met"`
	Reason      string `json:"reason"`
	// Report is the folder that was judged, if there was one.
	Report string `json:"report,omitempty"`
}

// Check verifies each of dirs with the policy's keys, and judges them at the time now. A folder that is not authentic
// refuses the candidate, whatever the others show. An error means that the gate could not run.
func Check(policy *Policy, dirs []string, now time.Time) (*Decision, error) {
	if err := policy.validate(); err != nil {
		return nil, fmt.Errorf("policy: %w", err)
	}
	keys, err := policy.trustedKeys()
	if err != nil {
		return nil, err
	}
	decision := &Decision{}
	var authentic []*reports.Verified
	for _, dir := range dirs {
		verified, err := reports.Verify(dir, keys...)
		if refused, ok := errors.AsType[*reports.NotAuthenticError](err); ok {
			decision.Rows = append(decision.Rows, Row{Requirement: "authentic", Reason: dir + " is " + refused.Error(), Report: dir})
			continue
		} else if err != nil {
			return nil, err
		}
		authentic = append(authentic, verified)
	}
	for _, device := range policy.Devices {
		requirements, err := policy.requirementsFor(device, now)
		if err != nil {
			return nil, err
		}
		rows, judged := closest(device.Name, requirements, authentic)
		decision.Rows = append(decision.Rows, rows...)
		decision.Simulated = decision.Simulated || judged != nil && judged.Observations.Simulated
	}
	decision.Allowed = unmet(decision.Rows) == 0
	return decision, nil
}

// closest judges each report of the device on its own, and returns the newest of those that miss the least.
func closest(device string, requirements []requirement, authentic []*reports.Verified) ([]Row, *reports.Verified) {
	rows := []Row{{Device: device, Requirement: "signed report", Reason: "no authentic report is for this device"}}
	var best *reports.Verified
	var others []string
	newestFirst := func(a, b *reports.Verified) int { return b.Run.Ended.Compare(a.Run.Ended) }
	for _, report := range slices.SortedStableFunc(slices.Values(authentic), newestFirst) {
		if !sameName(report.Device, device) {
			others = append(others, report.Device)
			continue
		}
		signed := fmt.Sprintf("%s is signed by the key %.19s", report.Dir, report.Signer.Fingerprint())
		judged := []Row{{report.Device, "signed report", true, signed, report.Dir}}
		for _, requirement := range requirements {
			met, reason := requirement.test(report.Report)
			judged = append(judged, Row{report.Device, requirement.name, met, reason, report.Dir})
		}
		if best == nil || unmet(judged) < unmet(rows) {
			rows, best = judged, report
		}
	}
	if slices.Sort(others); best == nil && len(others) > 0 {
		rows[0].Reason += ", only for " + strings.Join(slices.Compact(others), ", ")
	}
	return rows, best
}

func unmet(rows []Row) int {
	n := 0
	for _, row := range rows {
		if !row.Met {
			n++
		}
	}
	return n
}
