package reports

import "time"

// The most that one report may hold. [Finish] and every reader refuse more.
const (
	MaxDeviceUses     = 1024
	MaxDevicesInUse   = 1024
	MaxDeviceReadings = 20_000
)

// DeviceReading is what the vendor's tool said of one device at one time. Reports have these from version 2 on.
type DeviceReading struct {
	Time   time.Time `json:"time"`
	Moment Moment    `json:"moment"`
	// Engine is the pod or the endpoint that was being asked. It is empty if no engine held the device.
	Engine string `json:"engine,omitempty"`
	// Node is empty at an endpoint. Device is the tool's name for the device, which is the same in every pod.
	Node   string `json:"node,omitempty"`
	Device string `json:"device"`
	// A counter is nil if the tool gave no number.
	MemoryUsedMiB *int     `json:"memoryUsedMiB,omitempty"`
	LoadPercent   *float64 `json:"loadPercent,omitempty"`
	Health        string   `json:"health,omitempty"`
}

// Moment says what was happening on a device when it was read.
type Moment string

// The moments.
const (
	// MomentIdle is before any engine of the run held the device.
	MomentIdle Moment = "idle"
	// MomentQuiet is while an endpoint's engine was loaded, and had no request from the run.
	MomentQuiet Moment = "quiet"
	// MomentServing is while an engine was generating.
	MomentServing Moment = "serving"
	// MomentReleased is after the backend that held the device was gone.
	MomentReleased Moment = "released"
)

// Moments lists the moments, in the order in which a run meets them.
func Moments() []Moment { return []Moment{MomentIdle, MomentQuiet, MomentServing, MomentReleased} }

// DeviceUse says how an engine's work on its devices is to be shown. A report has one for each on-device check,
// and one for each replica of scale.out. It states no result: [Observations.CheckUse] works that out.
type DeviceUse struct {
	Check  CheckID `json:"check"`
	Engine string  `json:"engine"`
	Node   string  `json:"node,omitempty"`
	// Devices are all that the engine holds or, at an endpoint, all that its host has.
	Devices []string `json:"devices,omitempty"`
	Method  Method   `json:"method"`
	// OpenFiles are the device files that a process in the engine's pod had open, for MethodOpenFiles.
	OpenFiles []string `json:"openFiles,omitempty"`
	// Reason says why a stronger method could not be used, and what would allow it.
	Reason string `json:"reason,omitempty"`
}

// Method is a way to show that an engine works on a device.
type Method string

// The methods, from the strongest to the weakest.
const (
	// MethodCounters needs, on each of the engine's devices, a rise in memory over the idle reading, and load.
	MethodCounters Method = "counters"
	// MethodLoad is for an endpoint, which has no idle reading, and for a device that has no counter of memory. It
	// needs no load while the engine is absent or quiet, and load in most readings while it generates.
	MethodLoad Method = "load"
	// MethodOpenFiles needs only a device file to be open. It proves something in a report of version 2 alone.
	MethodOpenFiles Method = "open-files"
	// MethodNone shows nothing.
	MethodNone Method = "none"
)

func methods() []Method { return []Method{MethodCounters, MethodLoad, MethodOpenFiles, MethodNone} }

// CheckUse returns nil if the observations show, by the use's method and the current rules, that the engine worked on
// its devices. Otherwise the error says what was read instead.
func (o Observations) CheckUse(use DeviceUse) error {
	return currentRules().checkUse(indexReadingsV2(o.DeviceReadings), use)
}

// IdleReading returns a device's reading from before the run's engines held it, and own is true. For a device that has
// none, such as one that another workload held then, it returns the other device's that shows the most memory in use.
// Of several readings of one device, it takes the one with the most too. It is nil if no device was read while idle.
func (o Observations) IdleReading(node, device string) (idle *DeviceReading, own bool) {
	return o.IdleReadings()(node, device)
}

// IdleReadings returns [Observations.IdleReading] for many calls: it goes through the readings only once.
func (o Observations) IdleReadings() func(node, device string) (idle *DeviceReading, own bool) {
	index := indexReadingsV2(o.DeviceReadings)
	return func(node, device string) (*DeviceReading, bool) { return index.idleOn(node)(device) }
}
