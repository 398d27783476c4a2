package gate

import (
	"cmp"
	"errors"
	"slices"

	"github.com/assay-project/assay/internal/reporting/folder"
	"github.com/assay-project/assay/internal/reporting/stackitem"
	"github.com/assay-project/assay/reports"
)

// Evidence is what the gate reads.
type Evidence struct {
	Reports []Source
	// Baselines are earlier runs, against which maxRegression is measured. They never count for the candidate.
	Baselines []Source
}

// Source is a report that has not been verified yet.
type Source struct {
	// Name is what the output calls it. If it is empty, that is Dir.
	Name string
	Dir  string
	// Damage is a [*reports.NotAuthenticError] if the report was found to be changed before it reached a folder.
	Damage error
}

// Reading is a report that the gate read. One that is not authentic has only Report and Use.
type Reading struct {
	Report string        `json:"report"`
	Use    Use           `json:"use"`
	Run    string        `json:"run,omitempty"`
	Stack  reports.Stack `json:"stack,omitzero"`
	// Device is the name of the profile that ran, and Profile says whether that was the built-in one.
	Device        string          `json:"device,omitempty"`
	Profile       string          `json:"profile,omitempty"`
	ProfileDigest string          `json:"profileDigest,omitempty"`
	Engine        string          `json:"engine,omitempty"`
	Outcome       reports.Outcome `json:"outcome,omitempty"`
	// Summary is the outcome with its cause.
	Summary string `json:"summary,omitempty"`
}

// Use says what a report was to the gate.
type Use string

// The uses. Only a report of the candidate can count for it or against it.
const (
	UseCandidate    Use = "candidate"
	UseBaseline     Use = "baseline"
	UseOtherBuild   Use = "not of the candidate"
	UseOtherDevice  Use = "other device"
	UseOtherStack   Use = "other stack"
	UseWaived       Use = "waived"
	UseInjected     Use = "injected fault"
	UseNotAuthentic Use = "not authentic"
)

// verifyAll returns the authentic reports, newest first. Each other source adds a row that is not met.
func (d *Decision) verifyAll(row string, sources []Source, keys []*reports.PublicKey) ([]*reports.Verified, error) {
	var authentic []*reports.Verified
	for _, source := range sources {
		name := cmp.Or(source.Name, source.Dir)
		var verified *reports.Verified
		err := source.Damage
		if err == nil {
			verified, err = folder.Verify(source.Dir, keys)
		}
		switch {
		case errors.As(err, new(*reports.NotAuthenticError)):
			d.Rows = append(d.Rows, Row{Requirement: row, Reason: name + " is " + err.Error(), Report: name})
			d.Reports = append(d.Reports, Reading{Report: name, Use: UseNotAuthentic})
		case err != nil:
			return nil, err
		default:
			verified.Dir = name // from here on, Dir is only shown
			authentic = append(authentic, verified)
		}
	}
	slices.SortStableFunc(authentic, func(a, b *reports.Verified) int { return b.Run.Ended.Compare(a.Run.Ended) })
	return authentic, nil
}

// list records the authentic reports and the policy's waivers. A report that uses lacks is for another device.
func (d *Decision) list(policy *Policy, authentic []*reports.Verified, uses map[*reports.Verified]Use) {
	for _, r := range authentic {
		use := cmp.Or(uses[r], UseOtherDevice)
		switch {
		case policy.waives(r):
			use = UseWaived
		case len(r.Run.InjectedFaults) > 0:
			use = UseInjected
		case use != UseBaseline && policy.onOtherStack(r):
			use = UseOtherStack
		}
		d.Reports = append(d.Reports, Reading{
			Report:        r.Dir,
			Use:           use,
			Run:           r.Run.ID,
			Stack:         r.Stack(),
			Device:        r.Device,
			Profile:       stackitem.Profile.In(r.Report),
			ProfileDigest: stackitem.ProfileDigest.In(r.Report),
			Engine:        stackitem.Engine.In(r.Report),
			Outcome:       r.Outcome(),
			Summary:       r.OutcomeText(),
		})
	}
	for _, waiver := range policy.Waive {
		if slices.ContainsFunc(authentic, waiver.covers) {
			d.note("The policy waives the run %s: %s", waiver.Run, waiver.Reason)
		} else {
			d.note("The policy waives the run %s, which is not among these reports: %s", waiver.Run, waiver.Reason)
		}
	}
}
