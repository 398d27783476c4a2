package gate

import (
	"strings"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

const (
	version1Hardware = "../../../reports/testdata/v1-hardware/report"
	version1Key      = "../../../reports/testdata/v1-hardware/assay.pub"
)

func TestOnDeviceNeedsTheDeviceProof(t *testing.T) {
	policy, err := LoadPolicy("testdata/on-device.yaml")
	sample.Must(t, err)
	key := sample.Key(t)
	policy.Keys = append(policy.Keys, key.PublicPath())
	unshown := sample.Hardware()
	unshown.Record(reports.Check{ID: reports.CheckRuntimeOnDevice, Status: reports.StatusNotApplicable})
	for _, c := range []struct{ dir, unmet, reason string }{
		{sample.Folder(t, sample.Hardware(), key), "", "counters"},
		{sample.Folder(t, sample.Endpoint(), key), "", "load"},
		{sample.Folder(t, unshown, key), "hardware onDevice", "runtime.on-device is not-applicable"},
		{sample.Folder(t, sample.Simulated(), key), "not hardware onDevice", "no device proof"},
		{version1Hardware, "hardware onDevice", "version 1"},
	} {
		rows := wantUnmet(t, policy, []string{c.dir}, c.unmet).Rows
		if last := rows[len(rows)-2]; last.Requirement != "onDevice" || !strings.Contains(last.Reason, c.reason) {
			t.Errorf("got %+v, want the reason %q", last, c.reason)
		}
	}
}

func TestDeviceProofRefusesAWeakerMethod(t *testing.T) {
	key := sample.Key(t)
	byCounters, byLoad := sample.Folder(t, sample.Hardware(), key), sample.Folder(t, sample.Endpoint(), key)
	policy := &Policy{Keys: []string{version1Key, key.PublicPath()}}
	for _, c := range []struct{ method, dir, unmet string }{
		{"Counters", byCounters, ""},
		{"counters", byLoad, "deviceProof"},
		{"load", byLoad, ""},
		{"open-files", byCounters, ""},
		{"open-files", version1Hardware, "deviceProof"},
	} {
		policy.Devices = []Device{{Name: "ascend-910b3", Level: "runtime", Hardware: new(false), DeviceProof: c.method}}
		wantUnmet(t, policy, []string{c.dir}, c.unmet)
	}
	policy.Devices[0].DeviceProof = "none"
	if err := policy.validate(); err == nil || !strings.Contains(err.Error(), "expected one of [counters load") {
		t.Errorf("a method that shows nothing gave %v", err)
	}
}

func TestHardwareIsRequiredUnlessThePolicySaysOtherwise(t *testing.T) {
	key := sample.Key(t)
	onCPU := sample.Hardware()
	onCPU.Observations.RealEngine = nil
	counters, load := sample.Folder(t, sample.Hardware(), key), sample.Folder(t, sample.Endpoint(), key)
	simulated, unshown := sample.Folder(t, sample.Simulated(), key), sample.Folder(t, onCPU, key)
	for _, c := range []struct{ top, device, dir, unmet string }{
		{"", "level: runtime", counters, ""},
		{"", "level: runtime", load, ""},
		{"", "level: runtime", unshown, "hardware"},
		{"", "level: scale-to-zero", unshown, "hardware"},
		{"", "level: runtime", version1Hardware, "hardware"},
		{"", "level: runtime, hardware: true", version1Hardware, "hardware"},
		{"", "level: runtime, onDevice: false", unshown, "hardware"},
		{"", "level: rendering", unshown, ""},
		{"", "level: rendering, hardware: true", unshown, "hardware"},
		{"", "level: runtime, hardware: false", unshown, ""},
		{"", "level: runtime, hardware: false", simulated, "not"},
		{"allowSimulated: false", "level: runtime", unshown, "hardware"},
		{"allowSimulated: true", "level: runtime", simulated, ""},
		{"allowSimulated: true", "level: runtime, hardware: true", simulated, "hardware"},
		{"allowSimulated: true", "level: runtime, onDevice: true", simulated, "onDevice"},
	} {
		policy, err := parsePolicy([]byte(c.top + "\nkeys: [k]\ndevices: [{name: ascend-910b3, " + c.device + "}]"))
		sample.Must(t, err)
		policy.Keys = []string{version1Key, key.PublicPath()}
		notes := strings.Join(wantUnmet(t, policy, []string{c.dir}, c.unmet).Notes, " ")
		if strings.Contains(notes, "did not show load") != (c.dir == unshown) {
			t.Errorf("%+v has the notes %q", c, notes)
		}
	}
}

func TestAnOpenDeviceFileIsNoHardware(t *testing.T) {
	r := &reports.Report{SchemaVersion: 2, Claim: reports.Claim{Hardware: true, DeviceProof: "open-files"}}
	if met, reason := hardware().test(r); met || !strings.Contains(reason, "no load was seen") {
		t.Errorf("hardware is met: %t, because %s", met, reason)
	}
	if met, reason := onDevice().test(r); !met {
		t.Errorf("onDevice is not met, because %s", reason)
	}
	withLoad := &reports.Report{Claim: reports.Claim{Hardware: true, DeviceProof: reports.MethodLoad}}
	r.RequestedLevel = reports.LevelRendering
	for _, id := range reports.CoreChecks(reports.LevelRendering) {
		r.Record(reports.Check{ID: id, Status: reports.StatusPassed})
	}
	if problem := whyNotComparable(r, withLoad); !strings.Contains(problem, "no hardware evidence") {
		t.Errorf("as a baseline, it %q", problem)
	}
}

func TestAVersion1ReportThatThePolicyAcceptsHasARemark(t *testing.T) {
	key := sample.Key(t)
	policy := &Policy{
		Keys:    []string{version1Key, key.PublicPath()},
		Devices: []Device{{Name: "ascend-910b3", Level: "runtime", Hardware: new(false)}},
	}
	for dir, want := range map[string]bool{version1Hardware: true, sample.Folder(t, sample.Hardware(), key): false} {
		for _, output := range outputs(t, wantUnmet(t, policy, []string{dir}, "")) {
			if strings.Contains(output, "not shown on the device") != want {
				t.Errorf("the remark should be there: %t; got\n%s", want, output)
			}
		}
	}
}
