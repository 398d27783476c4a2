package scaletozero

import (
	"testing"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
)

func reading(device string, memory int, health string) reports.DeviceReading {
	return reports.DeviceReading{Node: "a", Device: device, MemoryUsedMiB: &memory, Health: health}
}

func TestADeviceMustBeAsItWasBefore(t *testing.T) {
	// The device 2 was another team's when the run began, and the backend never had the device 3.
	before := earlierState{
		idle: harness.Idle{Readings: []reports.DeviceReading{reading("0", 3400, "OK"), reading("1", 2900, "Warning")}},
		held: []reports.DeviceReading{reading("0", 60000, "Warning"), reading("1", 60000, "OK"), reading("2", 60000, "OK")},
	}
	for name, c := range map[string]struct {
		now              reports.DeviceReading
		freed, unchanged bool
	}{
		"within the tolerance":        {reading("0", 3912, "OK"), true, true},
		"just beyond it":              {reading("0", 3913, "OK"), false, true},
		"a warning from the run":      {reading("0", 3400, "Warning"), true, false},
		"a warning from before it":    {reading("1", 2900, "Warning"), true, true},
		"a warning that became worse": {reading("1", 2900, "Alarm"), true, false},
		"no idle reading of its own":  {reading("2", 3924, "OK"), true, true},
		"a leak with no idle reading": {reading("2", 3925, "Critical"), false, false},
		"a leak by somebody else":     {reading("3", 60000, "Alarm"), true, true},
	} {
		ours := before.ours([]reports.DeviceReading{c.now})
		memory, health := before.checkMemory(ours), before.checkHealth(ours)
		if (memory == nil) != c.freed || (health == nil) != c.unchanged {
			t.Errorf("%s: memory %v, health %v", name, memory, health)
		}
	}
}

func TestDemandGoesBeyondTheMaximumOnlyWhereTheMaximumIsReached(t *testing.T) {
	for _, c := range []struct {
		most, target, queue int32
		want, demand        int
	}{
		{most: 2, target: 2, want: 2, demand: 5},
		{most: 1, target: 1, want: 1, demand: 2},
		{most: 8, target: 10, want: 8, demand: 100},
		{most: 8, target: 10, want: 3, demand: 30},
		{most: 2, target: 2, queue: 4, want: 2, demand: 4},
	} {
		service := &v1alpha1.LLMService{}
		service.Spec.Scaling.Max, service.Spec.Scaling.Target, service.Spec.Endpoint.MaxQueue = c.most, c.target, c.queue
		if got := demandFor(workload.Spec{Service: service}, c.want); got != c.demand {
			t.Errorf("%+v: got %d", c, got)
		}
	}
}

func TestReplicasThatSeeOneDeviceAreNotDistinct(t *testing.T) {
	seeing := func(node, device string) replica {
		return replica{work: harness.Work{DeviceUse: reports.DeviceUse{Node: node, Devices: []string{device}}}}
	}
	if err := distinctInside([]replica{seeing("a", "0"), seeing("a", "1"), seeing("b", "0")}); err != nil {
		t.Error(err)
	}
	if distinctInside([]replica{seeing("a", "0"), seeing("a", "1"), seeing("a", "0")}) == nil {
		t.Error("two replicas that see the device 0 of one node count as distinct")
	}
}
