package facts

import (
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/inventory"
	"github.com/assay-project/assay/reports"
)

// This file holds everything that can make a report's claim of hardware true. A run that earned the runtime level
// has that claim if:
//
//   - it saw no trace of simulation,
//   - physicalDevice gives a proof,
//   - realEngine gives a proof, and
//   - by the rules in package reports, the readings show each use.
//
// No other file changes these fields.
type hardware struct {
	simulated bool
	// inventory is nil until runtime.inventory has run the vendor's tool.
	inventory *Inventory
	engines   []engineSighting
	// node is the first on which an engine ran. It is empty if there was none.
	node corev1.Node

	uses           []reports.DeviceUse
	deviceReadings []reports.DeviceReading
}

// Inventory is the output of the vendor's tool where the engine runs.
type Inventory struct {
	inventory.Inventory
	// Source says which command ran, and where.
	Source string
}

type engineSighting struct {
	probe.Engine
	via string
}

// SawSimulation notes that the run's target has simulated devices.
func (f *Facts) SawSimulation() {
	f.locked(func() { f.simulated = true })
}

// SawEngineNode notes a node on which an engine ran. One that is labelled as simulated is a trace of simulation.
func (f *Facts) SawEngineNode(node *corev1.Node) {
	if node.Labels[devices.LabelSimulated] == "true" {
		f.SawSimulation()
	}
	f.locked(func() {
		if f.node.Name == "" {
			f.node = *node.DeepCopy()
		}
	})
}

// SawToolOutput notes what the vendor's tool printed in any pod. The simulated tool's mark is a trace of simulation.
func (f *Facts) SawToolOutput(output inventory.Inventory) {
	if output.Simulated {
		f.SawSimulation()
	}
}

// SawInventory notes the output on which the proof of a physical device rests.
func (f *Facts) SawInventory(seen Inventory) {
	f.SawToolOutput(seen.Inventory)
	f.locked(func() { f.inventory = &seen })
}

// SawEngine notes what an engine said that it is. The stub, wherever it shows, is a trace of simulation.
func (f *Facts) SawEngine(engine probe.Engine, via string) {
	if engine.Kind == probe.Stub {
		f.SawSimulation()
	}
	f.locked(func() { f.engines = append(f.engines, engineSighting{engine, via}) })
}

// SawDeviceUse notes how one engine's work on its devices is to be shown, with the readings from that time.
// A use that is not shown rules out the claim, whatever is seen later.
func (f *Facts) SawDeviceUse(use reports.DeviceUse, readings []reports.DeviceReading) {
	f.locked(func() {
		f.uses = append(f.uses, use)
		f.deviceReadings = append(f.deviceReadings, readings...)
	})
}

// SawDeviceReadings notes readings of devices that no engine held.
func (f *Facts) SawDeviceReadings(readings []reports.DeviceReading) {
	f.locked(func() { f.deviceReadings = append(f.deviceReadings, readings...) })
}

// Simulated reports whether there has been a trace of simulation so far.
func (f *Facts) Simulated() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.simulated
}

// physicalDevice needs a real tool that shows the profile's product.
func (f *Facts) physicalDevice() *reports.Proof {
	seen := f.inventory
	if seen == nil || seen.Simulated || f.declared.CheckInventory(seen.Inventory) != nil {
		return nil
	}
	return &reports.Proof{Detail: seen.Summary(), Source: seen.Source}
}

// realEngine needs every engine that was asked to have named itself as a real one. A real engine in the runtime
// level's pod thus does not vouch for an unknown one behind the gateway.
func (f *Facts) realEngine() *reports.Proof {
	doubtful := func(engine engineSighting) bool { return engine.Kind != probe.Real }
	if len(f.engines) == 0 || slices.ContainsFunc(f.engines, doubtful) {
		return nil
	}
	last := f.engines[len(f.engines)-1]
	if i := slices.IndexFunc(f.engines, isDescribed); i >= 0 {
		last = f.engines[i] // the proof is as weak as its weakest part
	}
	return &reports.Proof{Detail: last.Reason, Source: last.via}
}

// isDescribed is true for an engine that only the profile itself knows as a real one.
func isDescribed(engine engineSighting) bool { return engine.Described }

// Summary counts and names the devices, as in "2 x 910B3". There must be at least one.
func (i Inventory) Summary() string {
	return fmt.Sprintf("%d x %s", len(i.Devices), i.Devices[0].Product)
}
