package view_test

import (
	"strings"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

func TestTheViewsOpenWithTheSentenceAndShowTheFiguresBeforeTheCaveats(t *testing.T) {
	r := sample.Measured()
	all := views(t, r)
	for _, name := range []string{reports.HTMLFile, reports.MarkdownFile} {
		rest := all[name]
		for _, next := range []string{r.Opening(), "5.00 s", "42.0 ms", "348 tokens/s", "What this run does not show"} {
			_, after, found := strings.Cut(rest, next)
			if !found {
				t.Fatalf("%s lacks %q, or has it too early", name, next)
			}
			rest = after
		}
		wantIn(t, all[name], "made up for a test")
	}
	wantIn(t, all["terminal"], r.Opening(), "Figures:",
		"│ Tokens a second │ 4 requests │ 348 tokens/s │ 317 tokens/s │ 5 │")
	wantIn(t, all[reports.JUnitFile], `name="tokens-per-second at concurrency 4" value="348 tokens/s"`)
}

func TestFiguresAreNotCalledTheDevicesWithoutProof(t *testing.T) {
	for want, change := range map[string]func(*reports.Report){
		"Figures of a simulated run": func(r *reports.Report) { r.Observations.Simulated = true },
		"Figures, not shown to be":   set(reports.CheckRuntimeOnDevice, reports.StatusNotApplicable),
	} {
		r := sample.Measured()
		change(r)
		all := views(t, r)
		for _, name := range []string{"terminal", reports.HTMLFile, reports.MarkdownFile} {
			wantIn(t, all[name], want)
		}
	}
}

func TestWithoutMeasurementsThePageShowsTheOneColdStartThatItDraws(t *testing.T) {
	wantIn(t, views(t, sample.Hardware())[reports.HTMLFile],
		"<b>5.00 s</b> <small>one sample</small>", `its first token</td><td class="number">5.00 s</td>`)
}
