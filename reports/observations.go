package reports

import "time"

// Observations are the facts, besides the checks' statuses, that a claim rests on. The zero value supports none.
type Observations struct {
	// Simulated is true if the stub engine or the simulated device plugin took part.
	Simulated bool `json:"simulated"`
	// PhysicalDevice is positive evidence of a physical accelerator, or nil.
	PhysicalDevice *Proof `json:"physicalDevice,omitempty"`
	// RealEngine is positive evidence that a real inference engine answered, or nil.
	RealEngine *Proof `json:"realEngine,omitempty"`
	// DeviceUses and DeviceReadings show that the engines did their work on the devices.
	DeviceUses     []DeviceUse     `json:"deviceUses,omitempty"`
	DeviceReadings []DeviceReading `json:"deviceReadings,omitempty"`
	// PrewarmEnabled is true if the service under test was configured to prewarm.
	PrewarmEnabled bool `json:"prewarmEnabled"`
	// ServingAtOnce holds the largest set of replicas that were seen serving at the same time.
	ServingAtOnce []Replica `json:"servingAtOnce,omitempty"`
	// Lifecycle holds the replica counts that the scale checks saw in turn, such as 0, 1, 2, 0.
	// The top level needs one that starts at zero, rises, and ends at zero.
	Lifecycle []int `json:"lifecycle,omitempty"`
	// Timeline is in order of time. Each sample holds until the next.
	Timeline     []Sample      `json:"timeline,omitempty"`
	Integrations []Integration `json:"integrations,omitempty"`
}

// Proof is a fact with its origin. It counts only if it has both.
type Proof struct {
	// Detail says what was seen: "2 x Ascend 910B3".
	Detail string `json:"detail"`
	// Source says where: "npu-smi info on node-a".
	Source string `json:"source"`
}

// Replica is a backend pod that served tokens.
type Replica struct {
	Pod     string           `json:"pod"`
	Devices []AssignedDevice `json:"devices,omitempty"`
}

// AssignedDevice is a device that the device plugin gave to a replica.
type AssignedDevice struct {
	Node string `json:"node"`
	// ID is as the plugin gave it, with any sharing suffix or partition.
	ID string `json:"id"`
	// Physical identifies, within the node, the physical device behind ID. It is empty if that is unknown.
	Physical string `json:"physical,omitempty"`
}

// Sample is the state of the backend at one time.
type Sample struct {
	Time     time.Time `json:"time"`
	Replicas int       `json:"replicas"`
	Ready    int       `json:"ready"`
	// Demand is the stack's count of queued and running requests, or nil if it could not be read.
	Demand *float64 `json:"demand,omitempty"`
}

// Integration is an optional part of the stack. One that the run did not use is shown as untested.
type Integration struct {
	// Kind is, for example, "scheduler", "sharing" or "cache".
	Kind string `json:"kind"`
	Name string `json:"name"`
	Used bool   `json:"used"`
}

// String returns "kind/name", as claims and policies spell it.
func (i Integration) String() string { return i.Kind + "/" + i.Name }
