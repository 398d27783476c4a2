package view

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/assay-project/assay/internal/reporting/text"
	"github.com/assay-project/assay/reports"
)

// writeMarkdown writes report.md. It has no links, so that it reads the same when pasted elsewhere.
func writeMarkdown(w io.Writer, r *reports.Report) error {
	var page markdownPage
	if warning := r.Warning(); warning != "" {
		fmt.Fprintf(&page, "> **%s**\n\n", text.Markdown(warning))
	}
	fmt.Fprintf(&page, "## %s\n\n%s\n", text.Markdown(r.Headline()), text.Markdown(r.Opening()))
	if all := requirements(r); len(all) > 0 {
		page.WriteString("\n")
		page.facts(all)
	}
	page.trouble(r)
	figuresErr := page.table(figuresTitle(r), measurementTable(r))
	page.WriteString("\n### The claim and the run\n\n")
	page.facts(append(claimFacts(r), runFacts(r)...))
	page.list("What this run does not show", notShown(r))
	page.list("Workarounds", r.Workarounds)
	err := errors.Join(
		figuresErr,
		page.table("Checks", checkTable(r.Checks)),
		page.table("Replicas serving at once", deviceTable(r)),
		page.table("Device proof", deviceProofTable(r)),
		page.table("Single timings", timingTable(r)),
		page.table("How the figures were measured", methodTable(r)),
		page.table("Images", imageTable(r)),
		page.table("Environment", baselineTable(r)),
	)
	if err != nil {
		return err
	}
	if r.Run.Command != "" {
		fmt.Fprintf(&page, "\n### Reproduce\n\n%s", text.Fenced(r.Run.Command))
	}
	page.WriteString("\nThis text proves nothing by itself. " +
		"`assay verify DIR --key PUB` checks the signed folder that it came from.\n")
	_, err = io.WriteString(w, page.String())
	return err
}

// markdownPage leaves out sections that have nothing in them.
type markdownPage struct{ strings.Builder }

func (p *markdownPage) trouble(r *reports.Report) {
	diagnoses, others := r.Diagnoses(), otherShortfalls(r)
	if len(diagnoses) > 0 && len(others) == 0 {
		fmt.Fprintf(p, "\n### %s\n", troubleTitle(r))
	}
	p.list(troubleTitle(r), others)
	for _, d := range diagnoses {
		fmt.Fprintf(p, "\n#### %s\n\n", text.Markdown(d.Title()))
		p.facts(append([]fact{{"Seen", d.Message}}, advice(d, inFolder)...))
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
