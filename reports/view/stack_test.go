package view_test

import (
	"strings"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

func TestEveryViewNamesTheStackAndItsVersion(t *testing.T) {
	for want, r := range map[string]*reports.Report{
		"on ascend-910b3 with assay v1.2.0":                   sample.Hardware(),
		"on ascend-910b3 with kserve 0.15.0 (files ffffffff)": sample.OnFiles(sample.Hardware(), "kserve"),
	} {
		all := views(t, r)
		for _, name := range []string{"terminal", reports.HTMLFile, reports.MarkdownFile, reports.JUnitFile} {
			wantIn(t, all[name], want)
		}
	}
	all := views(t, sample.OnFiles(sample.Hardware(), "kserve"))
	wantIn(t, all[reports.HTMLFile], "<dt>Stack</dt><dd>kserve 0.15.0 (files", sample.Digest("f"))
	wantIn(t, all[reports.JUnitFile], `classname="assay.ascend-910b3.kserve"`, `name="Stack version" value="0.15.0"`)
	for name, view := range views(t, sample.Endpoint()) {
		if strings.Contains(view, "no stack") || strings.Contains(view, "Stack") {
			t.Errorf("%s of a run at an endpoint speaks of a stack", name)
		}
	}
}

func TestARunThatFellShortSaysFirstWhatHeld(t *testing.T) {
	r := sample.OnFiles(sample.Hardware(), "keda-http")
	set(reports.CheckScaleAdmission, reports.StatusFailed)(r)
	set(reports.CheckScaleActivationFailure, reports.StatusError)(r)
	all := views(t, r)
	for name, between := range map[string]string{
		"terminal": ": ", reports.MarkdownFile: ":** ", reports.HTMLFile: "</dt><dd>",
	} {
		top, _, _ := strings.Cut(all[name], "Likely cause")
		wantIn(t, top,
			"Did not hold"+between+"limits admission",
			"Held"+between+"earns the integrated level, rests at zero, wakes on a request, scales out, "+
				"releases its devices, drains its streams",
			"Not judged"+between+"reports a failed start",
			"Did not apply"+between+"fetches the weights ahead")
	}
}

func TestEveryCheckThatFailedIsAmongWhatDidNotHold(t *testing.T) {
	for _, id := range append(reports.CoreChecks(reports.LevelScaleToZero), "acme.ecc") {
		r := sample.Hardware()
		set(id, reports.StatusFailed)(r)
		_, rest, _ := strings.Cut(views(t, r)["terminal"], "Did not hold: ")
		words, _, _ := strings.Cut(rest, "\n")
		if words == "" || (words == string(id)) == id.Core() {
			t.Errorf("%s is called %q; only a core check has plain words", id, words)
		}
	}
	if page := views(t, sample.Hardware())[reports.HTMLFile]; strings.Contains(page, `id="requirements"`) {
		t.Error("a run that passed lists what held")
	}
}
