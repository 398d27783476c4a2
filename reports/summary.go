package reports

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/assay-project/assay/reports/internal/text"
)

// WriteSummary prints a finished report for a terminal: any warning, the checks, the verdict and the claim.
// A run that could not start has only its reason in place of the checks.
func WriteSummary(w io.Writer, r *Report) error {
	var b strings.Builder
	if warning := r.Warning(); warning != "" {
		fmt.Fprintln(&b, warning)
	}
	reasons := r.Shortfalls()
	if r.Run.Error != "" && !slices.ContainsFunc(r.Checks, func(c Check) bool { return c.Status != StatusNotRun }) {
		reasons = []string{"the run could not start: " + r.Run.Error}
	} else if err := r.checkTable().WriteTerminal(&b); err != nil {
		return err
	}
	fmt.Fprintln(&b, r.Headline())
	if len(reasons) > 0 {
		fmt.Fprintln(&b, "Because:", text.Line(strings.Join(reasons, "; ")))
	}
	if i := slices.IndexFunc(r.Checks, func(c Check) bool { return c.Status == StatusFailed || c.Status == StatusError }); i >= 0 {
		fmt.Fprintf(&b, "Mend first: %s\n", text.Line(fmt.Sprintf("%s: %s", r.Checks[i].ID, r.Checks[i].Message)))
	}
	var facts []string
	for _, f := range r.claimFacts() {
		facts = append(facts, f.Label+": "+f.Value)
	}
	fmt.Fprintln(&b, strings.Join(facts, "   "))
	_, err := io.WriteString(w, b.String())
	return err
}
