package gate

import (
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/assay-project/assay/internal/reporting/text"
)

// Verdict gives the decision on one line, which names what was not met.
func (d *Decision) Verdict() string {
	if d.Allowed {
		return fmt.Sprintf("ALLOWED: all %d requirements are met", len(d.Rows))
	}
	var names []string
	for _, row := range unmet(d.Rows) {
		names = append(names, row.brief())
	}
	count := fmt.Sprintf("%d of %d", len(names), len(d.Rows))
	return text.Line("REFUSED: " + count + " requirements not met: " + strings.Join(names, "; "))
}

// brief names a row that is not met.
func (row Row) brief() string {
	if row.Device == "" {
		return fmt.Sprintf("%s (%s)", row.Requirement, row.Report)
	}
	name := shortDigests(row.Requirement) + " on " + row.Device
	var failures []string
	for _, failure := range row.Failures {
		failures = append(failures, failure.String())
	}
	if len(failures) > 0 {
		name += " (" + strings.Join(failures, ", ") + ")"
	}
	return name
}

// WriteText prints the decision for a terminal. The last line is the verdict, which is never folded.
func (d *Decision) WriteText(w io.Writer) error {
	if err := d.document().WriteFitted(w); err != nil {
		return err
	}
	_, err := fmt.Fprintln(w, d.Verdict())
	return err
}

// WriteMarkdown prints the decision for a GitHub step summary.
func (d *Decision) WriteMarkdown(w io.Writer) error {
	if err := d.document().WriteMarkdown(w); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "**%s**\n", text.Markdown(d.Verdict()))
	return err
}

var longDigest = regexp.MustCompile(`(sha\d+:[0-9a-f]{12})[0-9a-f]{52,}`)

// shortDigests keeps the first twelve digits of each digest. The JSON form keeps the rest.
func shortDigests(s string) string { return longDigest.ReplaceAllString(s, "$1") }

func (d *Decision) document() text.Document {
	var notes []string
	if d.Simulated {
		notes = append(notes, "SIMULATED: a report below is from a simulated run, and is no hardware evidence.")
	}
	if d.Remark != "" {
		notes = append(notes, d.Remark)
	}
	title := "Assay gate REFUSED"
	if d.Allowed {
		title = "Assay gate ALLOWED"
	}
	return text.Document{
		Notes: append(notes, d.Notes...),
		Sections: []text.Section{
			{Title: title, Table: d.requirementTable()},
			{Title: "Reports read", Table: d.reportTable()},
		},
	}
}

func (d *Decision) requirementTable() text.Table {
	table := text.Table{Header: []string{"Device", "Requirement", "Result", "Reason"}}
	for _, row := range d.Rows {
		result := "NOT MET"
		if row.Met {
			result = "met"
		}
		table.Add(row.Device, shortDigests(row.Requirement), result, row.Reason)
	}
	return table
}

func (d *Decision) reportTable() text.Table {
	table := text.Table{Header: []string{"Report", "Run", "Stack", "Profile", "Engine", "Outcome", "Use"}}
	for _, r := range d.Reports {
		profile := cmp.Or(r.Device, "unknown")
		if r.Profile != "" {
			profile += " (" + r.Profile + ")"
		}
		stack := r.Stack.String()
		if r.Use == UseNotAuthentic {
			stack = "unknown"
		}
		table.Add(r.Report, r.Run, stack, profile, cmp.Or(r.Engine, "unknown"), r.Summary, string(r.Use))
	}
	return table
}
