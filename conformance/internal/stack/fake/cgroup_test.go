package fake

import (
	"testing"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/suites/integrated"
	"github.com/assay-project/assay/conformance/internal/suites/runtime"
	"github.com/assay-project/assay/conformance/internal/suites/scaletozero"
	"github.com/assay-project/assay/reports"
)

// The tool of amd names devices by their addresses, and that of ascend by numbers, which its device files have too.
const amd = "amd-mi300x"

func TestWithNoDeviceCgroupAToolMayListEveryDevice(t *testing.T) {
	for _, device := range []string{amd, ascend} {
		inBubble(t, device, func(t *testing.T) {
			session := setUp{on: fullStack, device: device, toolListsAll: true, noDeviceCgroup: true}.newSession(t)
			for _, check := range coreChecks(t) {
				if check.ID == reports.CheckIntegratedIsolation {
					wantVerdict(t, session, check, reports.StatusNotApplicable, "pods have no device cgroup")
					continue
				}
				wantVerdict(t, session, check, reports.StatusPassed, "")
			}
		})
	}
}

func TestOnlyTheLackOfADeviceCgroupExcusesTheTool(t *testing.T) {
	inBubble(t, "with a cgroup", func(t *testing.T) {
		session := setUp{on: fullStack, device: amd, toolListsAll: true}.newSession(t)
		wantVerdict(t, session, integrated.Isolation, reports.StatusFailed, "sees devices that it was not given")
	})
	inBubble(t, "a tool that needs no excuse", func(t *testing.T) {
		session := setUp{on: fullStack, device: amd, noDeviceCgroup: true}.newSession(t)
		wantVerdict(t, session, integrated.Isolation, reports.StatusPassed, "sees exactly")
	})
}

func TestWithNoDeviceCgroupFaultsOfDevicesStillShow(t *testing.T) {
	for _, check := range []harness.Check{runtime.OnDevice, scaletozero.Out, scaletozero.Release} {
		for _, fault := range check.Faults {
			inBubble(t, string(check.ID)+"/"+fault.Name, func(t *testing.T) {
				run := setUp{on: fullStack, device: amd, fault: fault, toolListsAll: true, noDeviceCgroup: true}
				wantVerdict(t, run.newSession(t), check, reports.StatusFailed, fault.Cause)
			})
		}
	}
}
