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

func TestAMeasuredRunShowsOneColdStart(t *testing.T) {
	r := sample.Measured()
	r.Timings[1].Duration, r.ColdStart[4].Duration = 6.2, 1.3
	all := views(t, r)
	before, rest, _ := strings.Cut(all[reports.HTMLFile], "<details><summary>The start that the check scale.cold made")
	folded, after, _ := strings.Cut(rest, "</details>")
	wantIn(t, folded, "6.20 s", "The figure to quote is the measured one")
	if strings.Contains(before+after+all[reports.MarkdownFile], "6.20 s") {
		t.Error("the check's own cold start stands beside the measured one")
	}
}

func TestThePageOpensWithWhatWasTestedAndExplainsItsClaim(t *testing.T) {
	r := sample.Simulated()
	r.Baseline = append(r.Baseline, reports.Known("model", "engine", "vllm 0.25.1", "a test"))
	header, rest, _ := strings.Cut(views(t, r)[reports.HTMLFile], "</header>")
	wantIn(t, header, "2026-01-15", "ascend-910b3 (simulated)", "<dd>24.10", "vllm 0.25.1", "<dd>assay v1.2.0")
	wantIn(t, rest, `End to end</dt><dd>not claimed</dd><dd class="meaning">Needs all four levels, on real hardware`)
	if strings.Contains(views(t, sample.Spanning())[reports.HTMLFile], `class="meaning"></dd>`) {
		t.Error("a part of the claim has no meaning")
	}
}
