package matrix

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"time"

	"github.com/assay-project/assay/internal/reporting/folder"
	"github.com/assay-project/assay/internal/reporting/input"
	"github.com/assay-project/assay/internal/reporting/stackitem"
	"github.com/assay-project/assay/reports"
)

// Run is the claim of one report.
type Run struct {
	Device         string        `json:"device"`
	Stack          reports.Stack `json:"stack,omitzero"`
	Simulated      bool          `json:"simulated"`
	Passed         bool          `json:"passed"`
	RequestedLevel reports.Level `json:"requestedLevel"`
	Claim          reports.Claim `json:"claim"`
	Implementation string        `json:"implementation,omitempty"`
	Ended          time.Time     `json:"ended"`
	Report         string        `json:"report"`
	// Summary is the outcome with its cause, such as the checks that failed.
	Outcome reports.Outcome `json:"outcome"`
	Summary string          `json:"summary"`
	// SchemaVersion is that of the report.
	SchemaVersion int `json:"schemaVersion"`
	// Remark is set if an older report claims hardware, with no load seen on the device.
	Remark string `json:"remark,omitempty"`

	// Profile says whether the device's profile was built in, derived or the user's own.
	Profile string `json:"profile,omitempty"`
	// Driver, Engine, Model and DevicesPerReplica are as the report has them, and empty where it does not know.
	Driver            string `json:"driver,omitempty"`
	Engine            string `json:"engine,omitempty"`
	Model             string `json:"model,omitempty"`
	DevicesPerReplica string `json:"devicesPerReplica,omitempty"`
	// Headlines are empty for a run without -measure.
	Headlines []Headline `json:"headlines,omitempty"`

	// Name is the run's date and a digest of its report. It is safe as the name of a file.
	Name string `json:"name"`
	// Title is the product as the run's profile names it, or else that profile's name.
	Title string `json:"title"`
	// Signer is the fingerprint of the key.
	Signer string `json:"signer"`
	// Failed is also true for an older report that passed although a check went wrong.
	Failed bool `json:"-"`

	dir string
	// statuses has the checks that ran.
	statuses map[reports.CheckID]reports.Status
	// coldStart is the one sample that a run without -measure has, or 0.
	coldStart reports.Seconds
}

// Headline is the median of a measurement: the cold start, the time to the first token of a lone request, or the
// tokens a second at the highest concurrency.
type Headline struct {
	Name        reports.Metric `json:"name"`
	Concurrency int            `json:"concurrency,omitempty"`
	Median      float64        `json:"median"`
	Unit        reports.Unit   `json:"unit"`
}

func newRun(r *reports.Verified, source string) (*Run, error) {
	content, err := json.Marshal(r.Report)
	if err != nil {
		return nil, err
	}
	run := &Run{
		Device:            r.Device,
		Stack:             r.Stack(),
		Simulated:         r.Observations.Simulated,
		Passed:            r.Passed(),
		Outcome:           r.Outcome(),
		Summary:           r.OutcomeText(),
		RequestedLevel:    r.RequestedLevel,
		Claim:             r.Claim,
		Implementation:    r.Run.Implementation,
		Ended:             r.Run.Ended,
		Report:            source,
		SchemaVersion:     r.SchemaVersion,
		Remark:            r.HardwareRemark(),
		Profile:           stackitem.Profile.In(r.Report),
		Driver:            stackitem.Driver.In(r.Report),
		Engine:            stackitem.Engine.In(r.Report),
		Model:             stackitem.Model.In(r.Report),
		DevicesPerReplica: stackitem.DevicesPerReplica.In(r.Report),
		Headlines:         headlines(r.Measurements),

		Title:    cmp.Or(folder.Values(r.Dir, folder.ProfileFile)["title"], r.Device),
		Signer:   r.Signer.Fingerprint(),
		Failed:   r.Outcome() == reports.OutcomeFailed,
		dir:      input.FromHome(r.Dir),
		statuses: map[reports.CheckID]reports.Status{},
	}
	run.Name = fmt.Sprintf("%s-%.10x", run.Date(), sha256.Sum256(content))
	for _, check := range r.Checks {
		if check.Ran() {
			run.statuses[check.ID] = check.Status
		}
		run.Failed = run.Failed || check.WentWrong()
	}
	for _, timing := range r.Timings {
		if timing.Name == "cold start" {
			run.coldStart = timing.Duration
		}
	}
	return run, nil
}

func (r *Run) wentWrong(id reports.CheckID) bool {
	return reports.Check{Status: r.statuses[id]}.WentWrong()
}

func headlines(measurements []reports.Measurement) []Headline {
	var all []Headline
	add := func(name reports.Metric, concurrency int) {
		for _, m := range measurements {
			if m.Name == name && m.Concurrency == concurrency {
				all = append(all, Headline{m.Name, m.Concurrency, m.Median, m.Unit})
			}
		}
	}
	highest := 0
	for _, m := range measurements {
		if m.Name == reports.MetricTokensPerSecond {
			highest = max(highest, m.Concurrency)
		}
	}
	add(reports.MetricColdStart, 0)
	add(reports.MetricTimeToFirstToken, 1)
	add(reports.MetricTokensPerSecond, highest)
	return all
}
