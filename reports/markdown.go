package reports

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/assay-project/assay/internal/reporting/text"
)

// writeMarkdown writes report.md. It has no links, so that it reads the same when pasted elsewhere.
func writeMarkdown(w io.Writer, r *Report) error {
	var page markdownPage
	if warning := r.Warning(); warning != "" {
		fmt.Fprintf(&page, "> **%s**\n\n", text.Markdown(warning))
	}
	fmt.Fprintf(&page, "## %s\n\n%s\n", text.Markdown(r.Headline()), text.Markdown(r.Opening()))
	page.trouble(r)
	figuresErr := page.table(r.figuresTitle(), r.measurementTable())
	page.WriteString("\n### The claim and the run\n\n")
	page.facts(append(r.claimFacts(), r.runFacts()...))
	page.list("What this run does not show", r.notShown())
	page.list("Workarounds", r.Workarounds)
	err := errors.Join(
		figuresErr,
		page.table("Checks", checkTable(r.Checks)),
		page.table("Replicas serving at once", r.deviceTable()),
		page.table("Device proof", r.deviceProofTable()),
		page.table("Single timings", r.timingTable()),
		page.table("How the figures were measured", r.methodTable()),
		page.table("Images", r.imageTable()),
		page.table("Baseline", r.baselineTable()),
	)
	if err != nil {
		return err
	}
	if r.Run.Command != "" {
		fmt.Fprintf(&page, "\n### Reproduce\n\n%s", text.Fenced(r.Run.Command))
	}
	page.WriteString("\nThis text proves nothing by itself. `assay verify DIR --key PUB` checks the signed folder that it came from.\n")
	_, err = io.WriteString(w, page.String())
	return err
}

// markdownPage leaves out sections that have nothing in them.
type markdownPage struct{ strings.Builder }

func (p *markdownPage) trouble(r *Report) {
	diagnoses, others := r.Diagnoses(), r.otherShortfalls()
	if len(diagnoses) > 0 && len(others) == 0 {
		fmt.Fprintf(p, "\n### %s\n", r.troubleTitle())
	}
	p.list(r.troubleTitle(), others)
	for _, d := range diagnoses {
		fmt.Fprintf(p, "\n#### %s\n\n", text.Markdown(d.title()))
		p.facts(append([]fact{{"Seen", d.Message}}, d.advice(inFolder)...))
	}
}

func (p *markdownPage) facts(facts []fact) {
	for _, f := range facts {
		fmt.Fprintf(p, "- **%s:** %s\n", f.Label, text.Markdown(f.Value))
	}
}

func (p *markdownPage) list(title string, items []string) {
	if len(items) > 0 {
		fmt.Fprintf(p, "\n### %s\n\n", title)
	}
	for _, item := range items {
		fmt.Fprintf(p, "- %s\n", text.Markdown(item))
	}
}

func (p *markdownPage) table(title string, table text.Table) error {
	if len(table.Rows) == 0 {
		return nil
	}
	fmt.Fprintf(p, "\n### %s\n\n", title)
	return table.WriteMarkdown(p)
}
