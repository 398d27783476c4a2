package reports

// readingsV2 is an index of a report's readings. With it, judging takes time in proportion to the report's size.
// It is part of the rules of version 2.
type readingsV2 struct {
	// idle holds, by node and then by device, the idle reading with the most memory in use.
	idle map[string]map[string]*DeviceReading
	// fullestIdle is the one with the most of all.
	fullestIdle *DeviceReading
	// idleLoad sums up the idle readings of each device, and allIdleLoad those of all. Version 3 asks for them.
	idleLoad    map[deviceKey]summaryV2
	allIdleLoad summaryV2
	// engines holds, by engine and then by device, the readings from while the engine held the device.
	engines map[engineV2]map[string]activityV2
}

type engineV2 struct{ name, node string }

type deviceKey struct{ node, device string }

// activityV2 is what one device did under one engine.
type activityV2 struct{ quiet, serving summaryV2 }

// summaryV2 sums up the readings of one moment.
type summaryV2 struct {
	// These are of the readings that have both counters. Only such a reading can count for an engine.
	count, withLoad, mostMemory int
	// These are of the readings that have load and lack memory. They can still count against it.
	partial, partialWithLoad int
}

func indexReadingsV2(readings []DeviceReading) *readingsV2 {
	index := &readingsV2{
		idle:     map[string]map[string]*DeviceReading{},
		idleLoad: map[deviceKey]summaryV2{},
		engines:  map[engineV2]map[string]activityV2{},
	}
	for _, reading := range readings {
		switch reading.Moment {
		case MomentIdle:
			index.addIdle(reading)
			index.addIdleLoad(reading)
		case MomentQuiet, MomentServing:
			index.addActivity(reading)
		}
	}
	return index
}

func (x *readingsV2) addIdle(reading DeviceReading) {
	if reading.MemoryUsedMiB == nil {
		return
	}
	fuller := func(other *DeviceReading) *DeviceReading {
		if other != nil && *other.MemoryUsedMiB >= *reading.MemoryUsedMiB {
			return other
		}
		return &reading
	}
	if x.idle[reading.Node] == nil {
		x.idle[reading.Node] = map[string]*DeviceReading{}
	}
	devices := x.idle[reading.Node]
	devices[reading.Device] = fuller(devices[reading.Device])
	x.fullestIdle = fuller(x.fullestIdle)
}

func (x *readingsV2) addIdleLoad(reading DeviceReading) {
	device := deviceKey{reading.Node, reading.Device}
	summary := x.idleLoad[device]
	summary.add(reading)
	x.idleLoad[device] = summary
	x.allIdleLoad.add(reading)
}

func (x *readingsV2) addActivity(reading DeviceReading) {
	engine := engineV2{reading.Engine, reading.Node}
	if x.engines[engine] == nil {
		x.engines[engine] = map[string]activityV2{}
	}
	activity := x.engines[engine][reading.Device]
	if reading.Moment == MomentQuiet {
		activity.quiet.add(reading)
	} else {
		activity.serving.add(reading)
	}
	x.engines[engine][reading.Device] = activity
}

func (s *summaryV2) add(reading DeviceReading) {
	if reading.LoadPercent == nil {
		return
	}
	loaded := 0
	if *reading.LoadPercent > 0 {
		loaded = 1
	}
	if reading.MemoryUsedMiB == nil {
		s.partial++
		s.partialWithLoad += loaded
		return
	}
	s.count++
	s.withLoad += loaded
	s.mostMemory = max(s.mostMemory, *reading.MemoryUsedMiB)
}

// idleOn returns a function that does what [Observations.IdleReading] does, for the devices of one node.
func (x *readingsV2) idleOn(node string) func(device string) (idle *DeviceReading, own bool) {
	devices := x.idle[node]
	return func(device string) (*DeviceReading, bool) {
		if devices[device] != nil {
			return devices[device], true
		}
		return x.fullestIdle, false
	}
}
