package view

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-project/assay/internal/reporting/text"
	"github.com/assay-project/assay/reports"
)

// WriteSummary prints a finished report for a terminal: any warning, the checks that ran, the measurements, the
// verdict, what went wrong and the claim. Paths of evidence start at dir, which is the report's folder or empty.
func WriteSummary(w io.Writer, r *reports.Report, dir string) error {
	const failures = 3
	ran := slices.DeleteFunc(slices.Clone(r.Checks), func(c reports.Check) bool { return !c.Ran() })
	return writeSummary(w, r, dir, ran, failures)
}

// WriteVerdict is WriteSummary for a reader who has seen each check end. It explains only the first failure.
func WriteVerdict(w io.Writer, r *reports.Report, dir string) error {
	return writeSummary(w, r, dir, nil, 1)
}

func writeSummary(w io.Writer, r *reports.Report, dir string, ran []reports.Check, failures int) error {
	var b strings.Builder
	if warning := r.Warning(); warning != "" {
		fmt.Fprintln(&b, warning)
	}
	if len(ran) > 0 {
		if err := checkTable(ran).WriteTerminal(&b); err != nil {
			return err
		}
	}
	if table := measurementTable(r); len(table.Rows) > 0 {
		fmt.Fprintln(&b, figuresTitle(r)+":")
		if err := table.WriteTerminal(&b); err != nil {
			return err
		}
	}
	fmt.Fprintln(&b, r.Opening())
	fmt.Fprintln(&b, r.Headline())
	if reasons := r.BriefShortfalls(); len(reasons) > 0 {
		fmt.Fprintln(&b, "Because:", text.Line(strings.Join(reasons, "; ")))
	}
	for _, f := range requirements(r) {
		fmt.Fprintf(&b, "%s: %s\n", f.Label, text.Line(f.Value))
	}
	writeDiagnoses(&b, r.Diagnoses(), failures, dir)
	var facts []string
	for _, f := range claimFacts(r) {
		facts = append(facts, f.Label+": "+f.Value)
	}
	fmt.Fprintln(&b, strings.Join(facts, "   "))
	_, err := io.WriteString(w, b.String())
	return err
}

// writeDiagnoses leaves those after the first few to the page, so that the verdict stays on the screen.
func writeDiagnoses(b *strings.Builder, all []reports.Diagnosis, most int, dir string) {
	onDisk := func(path string) string { return filepath.Join(dir, filepath.FromSlash(path)) }
	lead := "Fix first"
	for _, d := range all[:min(len(all), most)] {
		fmt.Fprintf(b, "%s: %s\n", lead, text.Line(fmt.Sprintf("%s: %s", d.ID, d.Message)))
		for _, line := range advice(d, onDisk) {
			fmt.Fprintf(b, "  %s: %s\n", line.Label, text.Line(line.Value))
		}
		lead = "Then"
	}
	if len(all) > most {
		fmt.Fprintf(b, "Then: %d more, which %s explains\n", len(all)-most, reports.HTMLFile)
	}
}
