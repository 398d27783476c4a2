package gate

import (
	"cmp"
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
	// Reports lists every report that the gate read, whether it counted or not.
	Reports []Reading `json:"reports"`
	// Remark is set if a row rests on an older report that claims hardware, with no load seen on the device.
	Remark string `json:"remark,omitempty"`
	// Notes name what the gate did not check: the build, the hardware, or a run that the policy waives.
	Notes []string `json:"notes,omitempty"`
}

// Row is one requirement, and why it is met or not.
type Row struct {
	// Device is empty in the row of a folder that is not authentic.
	Device      string `json:"device,omitempty"`
	Requirement string `json:"requirement"`
	Met         bool   `json:"met"`
	Reason      string `json:"reason"`
	// Report is the one that was judged, if there was one.
	Report string `json:"report,omitempty"`
	// Failures are set in the row "no failed check", if it is not met.
	Failures []Failure `json:"failures,omitempty"`
}

// Check verifies the evidence with the policy's keys, and judges it at the time now. A report that is not authentic
// refuses the candidate, whatever the others show. An error means that the gate could not run.
func Check(policy *Policy, evidence Evidence, now time.Time) (*Decision, error) {
	if err := policy.validate(); err != nil {
		return nil, fmt.Errorf("policy: %w", err)
	}
	if len(evidence.Baselines) > 0 && !slices.ContainsFunc(policy.Devices, policy.needsBaseline) {
		return nil, errors.New("a baseline was given, but the policy compares nothing with it: " +
			"add, for example, measurements: [{name: cold-start, maxRegression: 20%}]")
	}
	keys, err := policy.LoadKeys()
	if err != nil {
		return nil, err
	}
	decision := &Decision{Reports: []Reading{}}
	authentic, err := decision.verifyAll("authentic", evidence.Reports, keys)
	if err != nil {
		return nil, err
	}
	earlier, err := decision.verifyAll("authentic baseline", evidence.Baselines, keys)
	if err != nil {
		return nil, fmt.Errorf("baseline: %w", err)
	}
	if err := decision.judge(policy, authentic, earlier, now); err != nil {
		return nil, err
	}
	return decision, nil
}

// judge completes the decision from the authentic reports and baselines, each newest first. It reads no file.
func (d *Decision) judge(policy *Policy, authentic, earlier []*reports.Verified, now time.Time) error {
	requirements, err := policy.requirements(now, policy.withoutWaived(earlier))
	if err != nil {
		return err
	}
	uses := map[*reports.Verified]Use{}
	for i, device := range policy.Devices {
		onDevice := slices.DeleteFunc(slices.Clone(authentic), func(r *reports.Verified) bool {
			return !sameName(r.Device, device.Name)
		})
		onStack := slices.DeleteFunc(slices.Clone(onDevice), policy.onOtherStack)
		images := slices.Concat(policy.Images, device.Images)
		own, err := ofCandidate(images, onStack)
		if err != nil {
			return err
		}
		for _, report := range onDevice {
			uses[report] = cmp.Or(uses[report], UseOtherBuild)
		}
		for _, report := range own {
			uses[report] = UseCandidate
		}
		if len(images) == 0 {
			d.note("No image was named for %s, so the gate did not check which build ran.", device.Name)
		}

		rows, judged := closest(requirements[i], policy.withoutWaived(onStack))
		if judged == nil {
			d.Rows = append(d.Rows, policy.noReport(device.Name, onStack, onDevice, authentic))
			continue
		}
		d.Rows = append(d.Rows, rows...)
		d.Rows = append(d.Rows, noFailedCheck(judged.Device, policy.withoutWaived(own)))
		d.qualify(judged)
	}
	for _, report := range earlier {
		uses[report] = UseBaseline
	}
	d.list(policy, slices.Concat(authentic, earlier), uses)
	d.Allowed = len(unmet(d.Rows)) == 0
	return nil
}

// qualify says so if the report that the rows rest on shows less about hardware than a reader might assume.
func (d *Decision) qualify(judged *reports.Verified) {
	d.Simulated = d.Simulated || judged.Observations.Simulated
	d.Remark = cmp.Or(d.Remark, judged.HardwareRemark())
	alreadySaid := judged.Observations.Simulated || judged.HardwareRemark() != ""
	if !alreadySaid && judged.Claim.Level.Reaches(reports.LevelRuntime) && !judged.Claim.LoadWasSeen() {
		d.note("The run %s did not show load on a physical %s.", judged.Run.ID, judged.Device)
	}
}

func (d *Decision) note(format string, args ...any) {
	note := fmt.Sprintf(format, args...)
	if !slices.Contains(d.Notes, note) {
		d.Notes = append(d.Notes, note)
	}
}

// closest judges each report on its own, and returns the first of those that miss the least.
func closest(requirements []requirement, onDevice []*reports.Verified) (rows []Row, best *reports.Verified) {
	for _, report := range onDevice {
		var judged []Row
		add := func(name string, met bool, reason string) {
			row := Row{Device: report.Device, Requirement: name, Met: met, Reason: reason, Report: report.Dir}
			judged = append(judged, row)
		}
		add("signed report", true, fmt.Sprintf("%s is signed by the key %.19s", report.Dir, report.Signer.Fingerprint()))
		for _, requirement := range requirements {
			met, reason := requirement.test(report.Report)
			add(requirement.name, met, reason)
		}
		if best == nil || len(unmet(judged)) < len(unmet(rows)) {
			rows, best = judged, report
		}
	}
	return rows, best
}

// noReport is the only row of a device that has no report to judge. Any that are onStack are waived.
func (p *Policy) noReport(device string, onStack, onDevice, authentic []*reports.Verified) Row {
	row := Row{Device: device, Requirement: "signed report", Reason: "no authentic report is for this device"}
	switch {
	case len(onStack) > 0:
		row.Reason = "the policy waives every run on this device"
	case len(onDevice) > 0:
		wanted := cmp.Or(strings.TrimSpace(p.Stack+" "+p.StackDigest), "the LLMService API, since it names no stack")
		row.Reason = fmt.Sprintf("the runs on this device have %s, and the policy asks for %s",
			distinct(onDevice, func(r *reports.Verified) string { return r.Stack().String() }), wanted)
	case len(authentic) > 0:
		row.Reason += ", only for " + distinct(authentic, func(r *reports.Verified) string { return r.Device })
	}
	return row
}

// distinct lists each name of the reports once.
func distinct(all []*reports.Verified, name func(*reports.Verified) string) string {
	var names []string
	for _, report := range all {
		names = append(names, name(report))
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}

func unmet(rows []Row) []Row {
	return slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return row.Met })
}
