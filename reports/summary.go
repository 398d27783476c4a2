package reports

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/assay-project/assay/internal/reporting/text"
)

// WriteSummary prints a finished report for a terminal: any warning, the checks that ran, the measurements, the
// verdict, what went wrong and the claim. Paths of evidence start at dir, which is the report's folder or empty.
func WriteSummary(w io.Writer, r *Report, dir string) error {
	var b strings.Builder
	if warning := r.Warning(); warning != "" {
		fmt.Fprintln(&b, warning)
	}
	ran := slices.DeleteFunc(slices.Clone(r.Checks), func(c Check) bool { return !c.ran() })
	if len(ran) > 0 {
		if err := checkTable(ran).WriteTerminal(&b); err != nil {
			return err
		}
	}
	if table := r.measurementTable(); len(table.Rows) > 0 {
		fmt.Fprintln(&b, r.figuresTitle()+":")
		if err := table.WriteTerminal(&b); err != nil {
			return err
		}
	}
	fmt.Fprintln(&b, r.Opening())
	fmt.Fprintln(&b, r.Headline())
	if reasons := r.briefShortfalls(); len(reasons) > 0 {
		fmt.Fprintln(&b, "Because:", text.Line(strings.Join(reasons, "; ")))
	}
	writeDiagnoses(&b, r.Diagnoses(), dir)
	var facts []string
	for _, f := range r.claimFacts() {
		facts = append(facts, f.Label+": "+f.Value)
	}
	fmt.Fprintln(&b, strings.Join(facts, "   "))
	_, err := io.WriteString(w, b.String())
	return err
}

// writeDiagnoses leaves those after the first few to the page, so that the verdict stays on the screen.
func writeDiagnoses(b *strings.Builder, all []Diagnosis, dir string) {
	const most = 3
	onDisk := func(path string) string { return filepath.Join(dir, filepath.FromSlash(path)) }
	lead := "Fix first"
	for _, d := range all[:min(len(all), most)] {
		fmt.Fprintf(b, "%s: %s\n", lead, text.Line(fmt.Sprintf("%s: %s", d.ID, d.Message)))
		for _, line := range d.advice(onDisk) {
			fmt.Fprintf(b, "  %s: %s\n", line.Label, text.Line(line.Value))
		}
		lead = "Then"
	}
	if len(all) > most {
		fmt.Fprintf(b, "Then: %d more, which %s explains\n", len(all)-most, HTMLFile)
	}
}

// briefShortfalls is Shortfalls with a count in place of the checks that did not run.
func (r *Report) briefShortfalls() []string {
	if r.Run.Error != "" && !slices.ContainsFunc(r.Checks, Check.ran) {
		return []string{"the run could not start: " + r.Run.Error}
	}
	all := r.Shortfalls()
	notRun := func(reason string) bool { return strings.HasSuffix(reason, ": "+string(StatusNotRun)) }
	brief := slices.DeleteFunc(slices.Clone(all), notRun)
	if count := len(all) - len(brief); count > 0 {
		brief = append(brief, fmt.Sprintf("%d of the core checks did not run", count))
	}
	return brief
}
