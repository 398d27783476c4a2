package compare

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/assay-project/assay/internal/reporting/figure"
	"github.com/assay-project/assay/internal/reporting/stackitem"
	"github.com/assay-project/assay/internal/reporting/text"
	"github.com/assay-project/assay/reports"
)

// column is one column of the matrix.
type column struct {
	title string
	cell  func(MatrixRow) string
}

var (
	leadColumns = []column{
		{"Device", MatrixRow.device},
		{"Stack", func(r MatrixRow) string { return r.Stack.String() }},
		{"Evidence", MatrixRow.evidence},
	}
	claimColumns = []column{
		{"Claim", MatrixRow.claim},
		{"Multi-replica", func(r MatrixRow) string { return text.YesNo(r.Claim.MultiReplica) }},
		{"Multi-device", func(r MatrixRow) string { return text.YesNo(r.Claim.MultiDevice) }},
	}
	softwareColumns = []column{
		{"Driver", func(r MatrixRow) string { return cmp.Or(r.Driver, "unknown") }},
		{"Engine", func(r MatrixRow) string { return cmp.Or(r.Engine, "unknown") }},
		{"Model", func(r MatrixRow) string { return cmp.Or(r.Model, "unknown") }},
		{"Devices per replica", MatrixRow.devicesPerReplica},
	}
	figureColumns = []column{
		{"Cold start", headlineCell(reports.MetricColdStart)},
		{"First token", headlineCell(reports.MetricTimeToFirstToken)},
		{"Throughput", headlineCell(reports.MetricTokensPerSecond)},
	}
	runColumns = []column{
		{"Tested with", func(r MatrixRow) string { return strings.Join(r.Claim.Integrations, ", ") }},
		{"Date", func(r MatrixRow) string { return r.Ended.UTC().Format(time.DateOnly) }},
		{"Report", func(r MatrixRow) string { return r.Report }},
	}
)

// WriteMarkdown prints the table in GitHub's syntax.
func (m *Matrix) WriteMarkdown(w io.Writer) error {
	table := m.table(leadColumns, claimColumns, softwareColumns, m.ifMeasured(figureColumns), runColumns)
	return m.document(text.Section{Title: "Device support", Table: table}).WriteMarkdown(w)
}

// WriteText prints the table for a terminal. It is too wide for one, so it comes in parts whose rows are numbered.
func (m *Matrix) WriteText(w io.Writer) error {
	var parts []text.Section
	add := func(title string, columns []column) {
		if len(columns) > 0 {
			parts = append(parts, text.Section{Title: title, Table: numbered(m.table(leadColumns, columns))})
		}
	}
	add("Device support", claimColumns)
	add("Software", softwareColumns)
	add("Medians", m.ifMeasured(figureColumns))
	add("Runs", runColumns)
	return m.document(parts...).WriteFitted(w)
}

func (m *Matrix) ifMeasured(columns []column) []column {
	if slices.ContainsFunc(m.Rows, func(row MatrixRow) bool { return len(row.Headlines) > 0 }) {
		return columns
	}
	return nil
}

func (m *Matrix) table(groups ...[]column) text.Table {
	table := text.Table{Rows: make([][]string, len(m.Rows))}
	for _, column := range slices.Concat(groups...) {
		table.Header = append(table.Header, column.title)
		for i, row := range m.Rows {
			table.Rows[i] = append(table.Rows[i], column.cell(row))
		}
	}
	return table
}

func numbered(table text.Table) text.Table {
	table.Header = slices.Insert(table.Header, 0, "#")
	for i, row := range table.Rows {
		table.Rows[i] = slices.Insert(row, 0, strconv.Itoa(i+1))
	}
	return table
}

// document puts the notes before the sections, and the folders that were left out after them.
func (m *Matrix) document(sections ...text.Section) text.Document {
	leftOut := text.Table{Header: []string{"Report", "Reason"}}
	for _, folder := range m.LeftOut {
		leftOut.Add(folder.Report, folder.Reason)
	}
	document := text.Document{Sections: append(sections, text.Section{Title: "Left out", Table: leftOut})}
	if slices.ContainsFunc(m.Rows, func(row MatrixRow) bool { return row.Simulated }) {
		document.Notes = []string{"SIMULATED: rows marked simulated are no hardware evidence."}
	}
	for _, row := range m.Rows {
		if row.Remark != "" && !slices.Contains(document.Notes, row.Remark) {
			document.Notes = append(document.Notes, row.Remark)
		}
	}
	return document
}

func (r MatrixRow) device() string {
	if strings.HasPrefix(r.Profile, stackitem.Derived) {
		return r.Device + " (derived)"
	}
	return r.Device
}

// claim is the level alone only if nothing went wrong.
func (r MatrixRow) claim() string {
	if r.Summary == string(reports.OutcomePassed) {
		return string(r.Claim.Level)
	}
	return fmt.Sprintf("%s (%s)", r.Claim.Level, r.Summary)
}

// devicesPerReplica keeps a number that was only asked for from passing for one that was shown.
func (r MatrixRow) devicesPerReplica() string {
	switch {
	case r.Claim.DevicesPerReplica > 0:
		return strconv.Itoa(r.Claim.DevicesPerReplica)
	case r.DevicesPerReplica == "" || r.DevicesPerReplica == "1":
		return cmp.Or(r.DevicesPerReplica, "unknown")
	}
	return r.DevicesPerReplica + " (not shown)"
}

func headlineCell(name reports.Metric) func(MatrixRow) string {
	return func(r MatrixRow) string {
		i := slices.IndexFunc(r.Headlines, func(h Headline) bool { return h.Name == name })
		if i < 0 {
			return "not measured"
		}
		headline := r.Headlines[i]
		if name.HigherIsBetter() {
			return fmt.Sprintf("%s at concurrency %d", figure.Format(name, headline.Median), headline.Concurrency)
		}
		return figure.Format(name, headline.Median)
	}
}
