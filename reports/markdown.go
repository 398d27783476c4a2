package reports

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/assay-project/assay/reports/internal/text"
)

// writeMarkdown writes report.md. It has no links, so that it reads the same when pasted elsewhere.
func writeMarkdown(w io.Writer, r *Report) error {
	var page markdownPage
	if warning := r.Warning(); warning != "" {
		fmt.Fprintf(&page, "> **%s**\n\n", text.Markdown(warning))
	}
	fmt.Fprintf(&page, "## %s\n\n", text.Markdown(r.Headline()))
	for _, f := range append(r.claimFacts(), r.runFacts()...) {
		fmt.Fprintf(&page, "- **%s:** %s\n", f.Label, text.Markdown(f.Value))
	}
	page.list("Why it failed", r.Shortfalls())
	page.list("What this run does not show", r.notShown())
	page.list("Workarounds", r.Workarounds)
	err := errors.Join(
		page.table("Checks", r.checkTable()),
		page.table("Replicas serving at once", r.deviceTable()),
		page.table("Timings", r.timingTable()),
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
