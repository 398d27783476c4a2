package view_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

// wantIn looks for each of wanted in a view, whatever its padding.
func wantIn(t *testing.T, view string, wanted ...string) {
	t.Helper()
	view = strings.Join(strings.Fields(view), " ")
	for _, want := range wanted {
		if !strings.Contains(view, want) {
			t.Errorf("%q is missing", want)
		}
	}
}

func TestTheViewsShowTheDeviceProof(t *testing.T) {
	r := sample.Hardware()
	idleOfThree := func(d reports.DeviceReading) bool { return d.Moment == reports.MomentIdle && d.Device == "3" }
	r.Observations.DeviceReadings = slices.DeleteFunc(r.Observations.DeviceReadings, idleOfThree)
	all := views(t, r)
	wantIn(t, all["terminal"], "Hardware: yes Device proof: counters")
	wantIn(t, all[reports.MarkdownFile],
		"| qwen-0 | 4 on node-a | counters | 3400 MiB | 60300 MiB | 80% | 3410 MiB |",
		"| qwen-1 | 3 on node-a | counters | 3400 MiB (another device) | 59100 MiB | 55% | 2905 MiB |")
	wantIn(t, all[reports.HTMLFile], "<td>60300 MiB</td>", "<title>4 on node-a, serving (qwen-0): 80%</title>")

	wantIn(t, views(t, sample.Endpoint())[reports.MarkdownFile],
		"| 0 | load | not read | not read | not read | not read | an endpoint has no idle reading |")

	all = views(t, sample.Simulated())
	wantIn(t, all[reports.MarkdownFile], "| 4 on node-a (simulated) |")
	if strings.Contains(all["terminal"], "Device proof") {
		t.Errorf("a simulated run has a device proof:\n%s", all["terminal"])
	}
}

func TestARunWithNoTimelineStillHasTheDevicePanels(t *testing.T) {
	page := views(t, sample.Endpoint())[reports.HTMLFile]
	wantIn(t, page, "Device memory in use", "Device load", "1, quiet (http://127.0.0.1:8000): 20000 MiB")
	if strings.Contains(page, `id="replicas"`) {
		t.Error("the page draws replicas that were not observed")
	}
}

func TestTheBoundaryNamesACoreCheckThatDidNotApply(t *testing.T) {
	r := sample.Hardware()
	r.Record(reports.Check{ID: reports.CheckIntegratedIsolation, Status: "not-applicable", Message: "one device only"})
	all := views(t, r)
	for _, name := range []string{reports.MarkdownFile, reports.HTMLFile} {
		wantIn(t, all[name], "integrated.isolation, which did not apply: one device only")
	}
}

func TestThePageOfAPartialRunSaysPartial(t *testing.T) {
	for status, want := range map[reports.Status]string{"not-run": "Partial", "failed": "Failed", "passed": "Passed"} {
		r := sample.Simulated()
		set(reports.CheckScaleDrain, status)(r)
		page := views(t, r)[reports.HTMLFile]
		wantIn(t, page, ">"+want+"</span>")
		if strings.Contains(page, "Why it failed") != (want == "Failed") {
			t.Errorf("the reasons of a run that is %s have the wrong heading", want)
		}
	}
}
