package facts

import (
	"math/rand/v2"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/inventory"
	"github.com/assay-project/assay/reports"
)

type sighting func(*Facts)

func tool(product string, simulated bool) sighting {
	output := inventory.Inventory{Devices: []inventory.Device{{Product: product}}, Simulated: simulated}
	return func(f *Facts) { f.SawInventory(Inventory{Inventory: output, Source: "nvidia-smi"}) }
}

func engine(kind probe.Kind) sighting {
	return func(f *Facts) { f.SawEngine(probe.Engine{Kind: kind, Reason: "it said so"}, "at the pod") }
}

func describedEngine(f *Facts) {
	f.SawEngine(probe.Engine{Kind: probe.Real, Described: true, Reason: "the profile said so"}, "at the pod")
}

// work is an engine whose device, empty while idle, shows these counters.
func work(engine string, memory int, load float64) sighting {
	return func(f *Facts) {
		f.SawDeviceReadings([]reports.DeviceReading{{Moment: reports.MomentIdle, Device: "0", MemoryUsedMiB: new(0)}})
		use := reports.DeviceUse{
			Check: reports.CheckRuntimeOnDevice, Engine: engine, Devices: []string{"0"}, Method: reports.MethodCounters,
		}
		f.SawDeviceUse(use, []reports.DeviceReading{
			{Moment: reports.MomentServing, Engine: engine, Device: "0", MemoryUsedMiB: &memory, LoadPercent: &load},
		})
	}
}

var (
	realTool, realEngine, realWork = tool("NVIDIA A10", false), engine(probe.Real), work("engine", 2000, 50)

	// Each of these rules out the claim of hardware, whatever is seen before or after it.
	doubts = map[string]sighting{
		"a simulated target":        (*Facts).SawSimulation,
		"an engine on the CPU":      work("other", 0, 0),
		"the stub":                  engine(probe.Stub),
		"an unknown engine":         engine(probe.Unknown),
		"a simulated inventory":     tool("NVIDIA A10", true),
		"a simulated tool in a pod": func(f *Facts) { f.SawToolOutput(inventory.Inventory{Simulated: true}) },
		"a simulated node": func(f *Facts) {
			f.SawEngineNode(&corev1.Node{
				ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{devices.LabelSimulated: "true"}},
			})
		},
	}
)

// claimsHardware is the claim of a run that passed the runtime level, and saw these.
func claimsHardware(t *testing.T, sightings ...sighting) bool {
	profile, err := devices.Select("nvidia-a10", nil)
	if err != nil {
		t.Fatal(err)
	}
	f := New(profile, Origin{})
	for _, see := range sightings {
		see(f)
	}
	report := reports.New(profile.Name, reports.LevelRuntime)
	for i := range report.Checks {
		report.Checks[i].Status = reports.StatusPassed
	}
	f.Complete(report)
	return reports.ComputeClaim(report).Hardware
}

func TestHardwareNeedsARealEngineAtWorkOnTheProfilesDevice(t *testing.T) {
	for name, c := range map[string]struct {
		sightings []sighting
		want      bool
	}{
		"all three":                     {[]sighting{realTool, realEngine, realWork}, true},
		"a described engine":            {[]sighting{realTool, describedEngine, realWork}, true},
		"a described engine on the CPU": {[]sighting{realTool, describedEngine, work("engine", 2000, 0)}, false},
		"nothing":                       {nil, false},
		"no engine":                     {[]sighting{realTool, realWork}, false},
		"no tool":                       {[]sighting{realEngine, realWork}, false},
		"no readings":                   {[]sighting{realTool, realEngine}, false},
		"another product":               {[]sighting{tool("NVIDIA H100", false), realEngine, realWork}, false},
		"no load":                       {[]sighting{realTool, realEngine, work("engine", 2000, 0)}, false},
		"no memory":                     {[]sighting{realTool, realEngine, work("engine", 100, 50)}, false},
	} {
		if got := claimsHardware(t, c.sightings...); got != c.want {
			t.Errorf("%s: hardware is %t", name, got)
		}
	}
}

func TestNoLaterFactClearsADoubt(t *testing.T) {
	for name, doubt := range doubts {
		for seed := range uint64(10) {
			random := rand.New(rand.NewPCG(seed, 0))
			sightings := append(slices.Repeat([]sighting{realTool, realEngine, realWork}, 3), doubt)
			random.Shuffle(len(sightings), func(i, j int) { sightings[i], sightings[j] = sightings[j], sightings[i] })
			if claimsHardware(t, sightings...) {
				t.Errorf("hardware is true after %s, with seed %d", name, seed)
			}
		}
	}
}
