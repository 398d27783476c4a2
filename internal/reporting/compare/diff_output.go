package compare

import (
	"cmp"
	"fmt"
	"io"
	"slices"

	"github.com/assay-project/assay/internal/reporting/text"
	"github.com/assay-project/assay/reports"
)

const absent = "(absent)"

// WriteText prints the diff for a terminal.
func (d *Diff) WriteText(w io.Writer) error { return d.document().WriteFitted(w) }

// WriteMarkdown prints the diff in GitHub's syntax.
func (d *Diff) WriteMarkdown(w io.Writer) error { return d.document().WriteMarkdown(w) }

func (d *Diff) document() text.Document {
	timings := text.Table{Header: []string{"Timing, from one sample", "Before", "After", "Change"}}
	for _, timing := range d.Timings {
		timings.Add(timing.Item, secondsText(timing.Before), secondsText(timing.After), timing.delta())
	}
	document := text.Document{Notes: slices.Clone(d.Notes), Sections: []text.Section{
		{Title: "Stack", Table: changeTable(d.Stack)},
		{Title: "Results", Table: changeTable(d.Results)},
		{Title: "Timings", Table: timings},
	}}
	for _, section := range document.Sections {
		if len(section.Table.Rows) == 0 {
			document.Notes = append(document.Notes, section.Title+": no change.")
		}
	}
	profile := text.Section{Title: "Profile", Table: changeTable(d.Profile)}
	document.Sections = slices.Insert(document.Sections, 1, profile)
	measurements := text.Table{Header: []string{"Measurement", "Before", "After", "Change"}}
	for _, change := range d.Measurements {
		measurements.Add(change.cells()...)
	}
	document.Sections = append(document.Sections, text.Section{
		Title: "Measurements: medians with their lowest and highest samples, and changes with their intervals",
		Table: measurements,
	})
	return document
}

func changeTable(changes []Change) text.Table {
	table := text.Table{Header: []string{"Item", "Before", "After"}}
	for _, change := range changes {
		table.Add(change.Item, cmp.Or(change.Before, absent), cmp.Or(change.After, absent))
	}
	return table
}

func secondsText(s *reports.Seconds) string {
	if s == nil {
		return absent
	}
	return s.String()
}

func (t TimingChange) delta() string {
	if t.Before == nil || t.After == nil {
		return ""
	}
	before, change := float64(*t.Before), float64(*t.After-*t.Before)
	direction := "slower"
	if change < 0 {
		direction = "faster"
	}
	if before == 0 {
		return fmt.Sprintf("%s: %+.2f s", direction, change)
	}
	return fmt.Sprintf("%s: %+.2f s (%+.0f%%)", direction, change, 100*change/before)
}
