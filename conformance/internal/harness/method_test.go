package harness

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/devices/inventory"
	"github.com/assay-project/assay/reports"
)

func TestTheChoiceOfMethod(t *testing.T) {
	view := func(device inventory.Device) View {
		device.ID = "0"
		return View{Inventory: inventory.Inventory{Devices: []inventory.Device{device}}, Named: true}
	}
	var (
		both        = view(inventory.Device{MemoryUsedMiB: new(900), LoadPercent: new(0.0)})
		onlyLoad    = view(inventory.Device{LoadPercent: new(0.0)})
		onlyMemory  = view(inventory.Device{MemoryUsedMiB: new(900)})
		neither     = view(inventory.Device{})
		partitioned = view(inventory.Device{MemoryUsedMiB: new(900), Partitioned: true})
	)
	inPod := func(idle, now View, changes ...func(*situation)) situation {
		s := situation{view: now, given: []identity.Device{{ID: "0"}}, idle: idle.Readings(reports.MomentIdle, "")}
		for _, change := range changes {
			change(&s)
		}
		return s
	}
	shared := func(s *situation) { s.given[0].Sharing = "time-slicing" }
	unnamed := func(s *situation) { s.given, s.unnamed = nil, errors.New("no source") }
	twoGiven := func(s *situation) { s.given = append(s.given, identity.Device{ID: "1"}) }
	toolFailed := func(s *situation) { s.idleMissing = errors.New("NVML: Unknown Error") }

	const counters, load, none, unobserved = reports.MethodCounters, reports.MethodLoad, reports.MethodNone, ""
	for name, c := range map[string]struct {
		situation situation
		method    reports.Method
		watch     bool
		says      string
	}{
		"a whole device":                    {inPod(both, both), counters, true, ""},
		"no counter of memory":              {inPod(onlyLoad, onlyLoad), load, true, "memory in use"},
		"no counter of load":                {inPod(onlyMemory, onlyMemory), none, false, "load"},
		"no counter":                        {inPod(neither, neither), none, false, "no number"},
		"a profile without counters":        {situation{noCounters: errors.New("no patterns")}, none, false, "no patterns"},
		"a partition":                       {inPod(partitioned, partitioned), none, false, "partitioned"},
		"a share":                           {inPod(both, both, shared), none, true, "time-slicing"},
		"a device with no name":             {inPod(both, both, unnamed), none, true, "no source"},
		"a device that the tool leaves out": {inPod(both, both, twoGiven), none, true, "1 of the pod's 2"},

		"no idle reading":              {inPod(View{}, both), unobserved, false, "not read while idle"},
		"the tool failed while idle":   {inPod(View{}, both, toolFailed), unobserved, false, "NVML: Unknown Error"},
		"it failed on this node alone": {inPod(both, both, toolFailed), unobserved, false, "NVML: Unknown Error"},
		"no memory while idle":         {inPod(onlyLoad, both), unobserved, false, "not read while idle"},
		"the memory stops being given": {inPod(both, onlyLoad), unobserved, false, "no longer"},
		"the load stops being given":   {inPod(both, onlyMemory), unobserved, false, "no longer"},
		"an endpoint":                  {situation{view: both, atEndpoint: true}, load, true, ""},
		"an endpoint with no memory":   {situation{view: onlyLoad, atEndpoint: true}, load, true, ""},
		"an endpoint with no load":     {situation{view: onlyMemory, atEndpoint: true}, none, false, "load"},
		"an endpoint on a partition":   {situation{view: partitioned, atEndpoint: true}, none, false, "partitioned"},
	} {
		got, err := chooseMethod(c.situation)
		said := fmt.Sprint(errors.Join(got.reason, err))
		if got.method != c.method || got.watch != c.watch || (err != nil) != (c.method == unobserved) {
			t.Errorf("%s: got %+v and the error %v, want the method %q", name, got, err, c.method)
		}
		if !strings.Contains(said, c.says) {
			t.Errorf("%s: %q does not say %q", name, said, c.says)
		}
	}
}
