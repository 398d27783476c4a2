package compare

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/internal/text"
)

// Matrix is the device support table. Each row is one authentic report, failed runs included.
type Matrix struct {
	// Rows are sorted by device, hardware evidence first, then newest first.
	Rows    []MatrixRow `json:"rows"`
	LeftOut []LeftOut   `json:"leftOut"`
}

// MatrixRow is the claim of one report.
type MatrixRow struct {
	Device         string        `json:"device"`
	Simulated      bool          `json:"simulated"`
	Passed         bool          `json:"passed"`
	RequestedLevel reports.Level `json:"requestedLevel"`
	Claim          reports.Claim `json:"claim"`
	Implementation string        `json:"implementation,omitempty"`
	Ended          time.Time     `json:"ended"`
	Report         string        `json:"report"`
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
		r, err := reports.Verify(dir, keys...)
		switch {
		case errors.As(err, new(*reports.NotAuthenticError)):
			m.LeftOut = append(m.LeftOut, LeftOut{dir, err.Error()})
		case err != nil:
			return nil, err
		case len(r.Run.InjectedFaults) > 0:
			m.LeftOut = append(m.LeftOut, LeftOut{dir, "faults were injected: " + strings.Join(r.Run.InjectedFaults, ", ")})
		default:
			m.Rows = append(m.Rows, MatrixRow{
				Device: r.Device, Simulated: r.Observations.Simulated, Passed: r.Passed(), RequestedLevel: r.RequestedLevel,
				Claim: r.Claim, Implementation: r.Run.Implementation, Ended: r.Run.Ended, Report: dir,
			})
		}
	}
	slices.SortStableFunc(m.Rows, func(a, b MatrixRow) int {
		// "hardware" sorts before the other kinds.
		return cmp.Or(cmp.Compare(a.Device, b.Device), cmp.Compare(a.evidence(), b.evidence()), b.Ended.Compare(a.Ended))
	})
	return m, nil
}

func (r MatrixRow) evidence() string {
	switch {
	case r.Claim.Hardware:
		return "hardware"
	case r.Simulated:
		return "simulated"
	}
	return "no hardware"
}

// WriteText prints the table for a terminal.
func (m *Matrix) WriteText(w io.Writer) error { return m.document().WriteTerminal(w) }

// WriteMarkdown prints the table in GitHub's syntax.
func (m *Matrix) WriteMarkdown(w io.Writer) error { return m.document().WriteMarkdown(w) }

func (m *Matrix) document() text.Document {
	support := text.Table{Header: []string{"Device", "Evidence", "Claim", "Multi-replica", "Multi-device", "Tested with", "Date", "Report"}}
	for _, row := range m.Rows {
		claim := string(row.Claim.Level)
		if !row.Passed {
			claim += " (failed " + string(row.RequestedLevel) + ")"
		}
		with := append([]string{row.Implementation}, row.Claim.Integrations...)
		with = slices.DeleteFunc(with, func(s string) bool { return s == "" })
		support.Add(row.Device, row.evidence(), claim, text.YesNo(row.Claim.MultiReplica), text.YesNo(row.Claim.MultiDevice),
			strings.Join(with, ", "), row.Ended.UTC().Format(time.DateOnly), row.Report)
	}
	leftOut := text.Table{Header: []string{"Report", "Reason"}}
	for _, folder := range m.LeftOut {
		leftOut.Add(folder.Report, folder.Reason)
	}
	document := text.Document{Sections: []text.Section{{Title: "Device support", Table: support}, {Title: "Left out", Table: leftOut}}}
	if slices.ContainsFunc(m.Rows, func(row MatrixRow) bool { return row.Simulated }) {
		document.Notes = []string{"SIMULATED: rows marked simulated are no hardware evidence."}
	}
	return document
}
