package matrix

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-project/assay/internal/reporting/text"
)

// The columns of a row. A terminal is too narrow for all, so it gets a table of each part, with numbered rows.
var (
	claimColumns = []string{"Device", "Engine", "Stack", "Evidence", "Level"}
	runColumns   = []string{"Driver", "Date", "Model", "Figures"}
)

func (r Row) claimCells() []string {
	level := qualified(string(r.Claim.Level), r.Problem(), r.OtherFailures())
	return []string{qualified(r.Title, r.Setup()), r.EngineText(), r.Stack.String(), r.Evidence(), level}
}

func (r Row) runCells() []string {
	return []string{r.DriverText(), r.Date(), cmp.Or(r.Model, "unknown"), strings.Join(r.Figures(), ", ")}
}

// qualified puts those of remarks that are not empty after value, in brackets.
func qualified(value string, remarks ...string) string {
	remarks = slices.DeleteFunc(remarks, func(remark string) bool { return remark == "" })
	if len(remarks) == 0 {
		return value
	}
	return fmt.Sprintf("%s (%s)", value, strings.Join(remarks, "; "))
}

// WriteMarkdown prints the matrix in GitHub's syntax.
func (m *Matrix) WriteMarkdown(w io.Writer) error {
	table := text.Table{Header: slices.Concat(claimColumns, runColumns)}
	for _, row := range m.Rows {
		table.Add(slices.Concat(row.claimCells(), row.runCells())...)
	}
	return m.document(text.Section{Title: "Device support", Table: table}).WriteMarkdown(w)
}

// WriteText prints the matrix for a terminal.
func (m *Matrix) WriteText(w io.Writer) error {
	claims := text.Section{Title: "Device support"}
	claims.Table.Header = slices.Concat([]string{"#"}, claimColumns)
	runs := text.Section{Title: "The run of each row"}
	runs.Table.Header = slices.Concat([]string{"#"}, runColumns)
	for i, row := range m.Rows {
		number := []string{strconv.Itoa(i + 1)}
		claims.Table.Add(slices.Concat(number, row.claimCells())...)
		runs.Table.Add(slices.Concat(number, row.runCells())...)
	}
	return m.document(claims, runs).WriteFitted(w)
}

// document puts the notes before the sections, and after them each failure that no row spells out.
func (m *Matrix) document(sections ...text.Section) text.Document {
	failures := text.Table{Header: []string{"Device", "Engine", "Stack", "Date", "Result"}}
	for _, row := range m.Rows {
		for _, run := range row.Others {
			if run.Failed {
				failures.Add(run.Title, run.EngineText(), run.Stack.String(), run.Date(), run.Summary)
			}
		}
	}
	neverStarted := text.Table{Header: []string{"Device", "Date", "Result"}}
	for _, run := range m.NeverStarted {
		neverStarted.Add(run.Title, run.Date(), run.Summary)
	}
	leftOut := text.Table{Header: []string{"Report", "Reason"}}
	for _, report := range m.LeftOut {
		leftOut.Add(report.Report, report.Reason)
	}
	notes := m.Notes()
	if m.simulatedLeftOut > 0 {
		notes = append(notes, fmt.Sprintf("Simulated runs left out: %d. --simulated shows them.", m.simulatedLeftOut))
	}
	return text.Document{Notes: notes, Sections: append(sections,
		text.Section{Title: "Other runs that failed", Table: failures},
		text.Section{Title: "Runs that never started", Table: neverStarted},
		text.Section{Title: "Left out", Table: leftOut},
	)}
}
