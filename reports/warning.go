package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-project/assay/internal/reporting/text"
)

// HardwareRemark qualifies an older report's hardware claim, if no load was seen on the device. It is "" for every
// other report.
func (r *Report) HardwareRemark() string {
	if r.Claim.DeviceProof == MethodOpenFiles {
		return "The hardware claim of this version-2 report rests on an open device file: no load was seen on the device."
	}
	if r.SchemaVersion != 1 || !r.Claim.Hardware {
		return ""
	}
	return "The hardware claim of a version-1 report was not shown on the device: " +
		"it rests on a tool that saw a device and an engine that named itself."
}

// NoHardwareCause says in a few words why a run that was not simulated has no hardware claim. It is "" if the report
// shows no cause, as when the runtime level was not asked for, and for a report of version 1.
func (r *Report) NoHardwareCause() string {
	seen := r.Observations
	if r.Claim.Hardware || seen.Simulated || r.SchemaVersion == 1 || !r.RequestedLevel.Includes(LevelRuntime) {
		return ""
	}
	// The on-device checks come first, since they say the most about the hardware.
	onDevice := []CheckID{CheckRuntimeOnDevice, CheckIntegratedOnDevice}
	for _, id := range slices.Concat(onDevice, r.rules().coreChecks(LevelRuntime)) {
		if r.Check(id).WentWrong() {
			return r.Check(id).Title()
		}
	}
	for _, id := range onDevice {
		if status := r.Check(id).Status; status == StatusNotApplicable || status == StatusSkipped {
			return fmt.Sprintf("%s is %s", id, status)
		}
	}
	switch {
	case !r.Claim.Level.Reaches(LevelRuntime):
		return ""
	case !seen.PhysicalDevice.holds():
		return "no physical device was seen"
	case !seen.RealEngine.holds():
		return "no real engine was seen"
	}
	if _, err := deviceProofV2(r.rules(), r, r.Claim.Level); err != nil {
		return err.Error()
	}
	return ""
}

// Warning returns what every output must say first, or "" for hardware that was shown on the device, in a run with no
// injected fault.
func (r *Report) Warning() string {
	var sentences []string
	switch {
	case r.Observations.Simulated:
		sentences = append(sentences, "SIMULATED RUN: this is no hardware evidence.")
		if r.Observations.RealEngine.holds() {
			sentences = append(sentences, "The engine and its output were real, and the devices were not.")
		}
	case !r.Claim.Hardware:
		sentence := "This is no hardware evidence: the run did not show a real engine serving on a physical device"
		if cause := r.NoHardwareCause(); cause != "" {
			sentence += " (" + cause + ")"
		}
		sentences = append(sentences, sentence+".")
	case r.HardwareRemark() != "":
		sentences = append(sentences, r.HardwareRemark())
	}
	if faults := r.Run.InjectedFaults; len(faults) > 0 {
		sentences = append(sentences, "Faults were injected on purpose: "+strings.Join(faults, ", ")+".")
	}
	return text.Line(strings.Join(sentences, " "))
}
