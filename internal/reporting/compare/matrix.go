package compare

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/assay-project/assay/internal/reporting/folder"
	"github.com/assay-project/assay/internal/reporting/stackitem"
	"github.com/assay-project/assay/reports"
)

// Matrix is the device support table. Each row is one authentic report, failed runs included.
type Matrix struct {
	// Rows are sorted by device and by stack, then hardware evidence first (that with a remark after the rest), then
	// newest first.
	Rows    []MatrixRow `json:"rows"`
	LeftOut []LeftOut   `json:"leftOut"`
}

// MatrixRow is the claim of one report.
type MatrixRow struct {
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
}

// Headline is the median of a measurement: the cold start, the time to the first token of a lone request, or the
// tokens a second at the highest concurrency.
type Headline struct {
	Name        reports.Metric `json:"name"`
	Concurrency int            `json:"concurrency,omitempty"`
	Median      float64        `json:"median"`
	Unit        reports.Unit   `json:"unit"`
}

// LeftOut is a folder that says nothing about support: it is not authentic, or its run had faults injected.
type LeftOut struct {
	Report string `json:"report"`
	Reason string `json:"reason"`
}

// NewMatrix verifies each of dirs with keys. An error means that a folder could not be examined.
func NewMatrix(dirs []string, keys ...*reports.PublicKey) (*Matrix, error) {
	m := &Matrix{Rows: []MatrixRow{}, LeftOut: []LeftOut{}}
	for _, dir := range dirs {
		r, err := folder.Verify(dir, keys)
		switch {
		case errors.As(err, new(*reports.NotAuthenticError)):
			m.LeftOut = append(m.LeftOut, LeftOut{dir, err.Error()})
		case err != nil:
			return nil, err
		case len(r.Run.InjectedFaults) > 0:
			m.LeftOut = append(m.LeftOut, LeftOut{dir, "faults were injected: " + strings.Join(r.Run.InjectedFaults, ", ")})
		default:
			m.Rows = append(m.Rows, newMatrixRow(r))
		}
	}
	slices.SortStableFunc(m.Rows, func(a, b MatrixRow) int {
		return cmp.Or(
			cmp.Compare(a.Device, b.Device),
			cmp.Compare(strings.ToLower(a.Stack.Name), strings.ToLower(b.Stack.Name)),
			cmp.Compare(a.evidence(), b.evidence()), // "hardware" sorts before the other kinds
			b.Ended.Compare(a.Ended),
		)
	})
	return m, nil
}

func newMatrixRow(r *reports.Verified) MatrixRow {
	return MatrixRow{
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
		Report:            r.Dir,
		SchemaVersion:     r.SchemaVersion,
		Remark:            r.HardwareRemark(),
		Profile:           stackitem.Profile.In(r.Report),
		Driver:            stackitem.Driver.In(r.Report),
		Engine:            stackitem.Engine.In(r.Report),
		Model:             stackitem.Model.In(r.Report),
		DevicesPerReplica: stackitem.DevicesPerReplica.In(r.Report),
		Headlines:         headlines(r.Measurements),
	}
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

func (r MatrixRow) evidence() string {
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
