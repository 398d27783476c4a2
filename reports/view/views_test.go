package view_test

import (
	"encoding/xml"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

// views finishes r and returns every output by name.
func views(t *testing.T, r *reports.Report) map[string]string {
	dir := sample.Folder(t, r, sample.Key(t))
	var summary strings.Builder
	sample.Must(t, view.WriteSummary(&summary, r, ""))
	all := map[string]string{"terminal": summary.String()}
	for _, name := range []string{reports.ReportFile, reports.MarkdownFile, reports.JUnitFile, reports.HTMLFile} {
		all[name] = sample.Read(t, dir, name)
	}
	return all
}

func TestEveryOutputOfASimulatedRunSaysSoFirst(t *testing.T) {
	for name, view := range views(t, sample.Simulated()) {
		if _, body, ok := strings.Cut(view, "<body>"); ok {
			view = body
		}
		if !strings.Contains(view[:130], "SIMULATED RUN: this is no hardware evidence") {
			t.Errorf("%s starts with %q", name, view[:130])
		}
	}
	for name, view := range views(t, sample.Hardware()) {
		if strings.Contains(view, "no hardware evidence") {
			t.Errorf("%s disowns a hardware run", name)
		}
	}
}

func TestHostileTextStaysText(t *testing.T) {
	wantOnlyText(t, views(t, sample.WithHostileText()))
	wantOnlyText(t, views(t, sample.OnFiles(sample.WithHostileText(), sample.Hostile)))
}

func wantOnlyText(t *testing.T, all map[string]string) {
	delete(all, reports.ReportFile)
	for name, view := range all {
		if !utf8.ValidString(view) || strings.ContainsAny(view, "\x1b\x00\r\u202e") || !strings.Contains(view, `x1b`) {
			t.Errorf("%s has raw control characters, or lost them", name)
		}
	}
	if page := all[reports.HTMLFile]; strings.Contains(page, "<script") || strings.Contains(page, "<img") {
		t.Error("the page has live markup")
	}
	if strings.Contains(all["terminal"], "\n::error") {
		t.Error("the terminal output has a workflow command")
	}

	markdown, command, _ := strings.Cut(all[reports.MarkdownFile], "### Reproduce\n\n")
	if !strings.HasPrefix(command, "``````\n") {
		t.Errorf("the command can close its own fence: %q", command)
	}
	live := strings.NewReplacer(`\\`, "", `\|`, "", `\<`, "", `\[`, "", "\\`", "").Replace(markdown)
	if i := strings.IndexAny(live, "<[`"); i >= 0 {
		t.Errorf("live markup: %.60q", live[i:])
	}
	columns := 0
	for line := range strings.Lines(live) {
		pipes := strings.Count(line, "|")
		if pipes > 0 && columns > 0 && pipes != columns {
			t.Errorf("this row breaks its table: %q", line)
		}
		columns = pipes
	}
}

func TestJUnitIsRedUnlessTheRunPassed(t *testing.T) {
	skipped := sample.Simulated()
	set(reports.CheckScaleDrain, reports.StatusSkipped)(skipped)
	type counts struct {
		Tests    int `xml:"tests,attr"`
		Failures int `xml:"failures,attr"`
		Skipped  int `xml:"skipped,attr"`
	}
	for r, want := range map[*reports.Report]counts{
		sample.Simulated(): {21, 0, 0}, skipped: {21, 1, 1}, sample.WithHostileText(): {22, 2, 1},
	} {
		var got struct {
			Suite counts `xml:"testsuite"`
		}
		junit := views(t, r)[reports.JUnitFile]
		sample.Must(t, xml.Unmarshal([]byte(junit), &got))
		if got.Suite != want || strings.Count(junit, "<failure ") != want.Failures {
			t.Errorf("got %+v, want %+v", got.Suite, want)
		}
	}
}

func set(id reports.CheckID, status reports.Status) func(*reports.Report) {
	return func(r *reports.Report) { r.Record(reports.Check{ID: id, Status: status}) }
}
