package reports_test

import (
	"strings"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

func TestTheWarningNamesWhyARunIsNoHardwareEvidence(t *testing.T) {
	for want, change := range map[string]func(*reports.Report){
		"(runtime.on-device failed).":            set(reports.CheckRuntimeOnDevice, reports.StatusFailed),
		"(runtime.on-device is not-applicable).": set(reports.CheckRuntimeOnDevice, reports.StatusNotApplicable),
		"(runtime.serves could not observe).":    set(reports.CheckRuntimeServes, reports.StatusError),
		"(no physical device was seen).":         func(r *reports.Report) { r.Observations.PhysicalDevice = nil },
		"(no real engine was seen).":             func(r *reports.Report) { r.Observations.RealEngine = nil },
		"(qwen-1 was not shown at work on its devices).": func(r *reports.Report) {
			serving("qwen-1", load(0))(&r.Observations)
		},
		"on a physical device.": func(r *reports.Report) { r.RequestedLevel = reports.LevelRendering },
	} {
		r := sample.Hardware()
		change(r)
		r.Claim = reports.ComputeClaim(r)
		if got := r.Warning(); !strings.HasPrefix(got, "This is no hardware evidence") || !strings.HasSuffix(got, want) {
			t.Errorf("got %q, want it to end with %q", got, want)
		}
	}
}
