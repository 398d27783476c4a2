package reports

import "slices"

// devicesPerReplicaV2 is the fewest devices that any engine of the run had, or 0 if that was not shown. It is part of
// the rules of version 2. The number that the manifests asked for plays no part.
func devicesPerReplicaV2(v rules, r *Report, level ClaimLevel) int {
	seen := r.Observations
	everyEngine := seen.hasUseOf(CheckRuntimeOnDevice) && checkReplicasV2(v, seen) == nil
	if !level.Reaches(LevelRuntime) || !everyEngine {
		return 0
	}
	readings := indexReadingsV2(seen.DeviceReadings)
	var counts []int
	for _, use := range seen.DeviceUses {
		counts = append(counts, spanV2(v, readings, use, seen.Simulated))
	}
	return slices.Min(counts)
}

// spanV2 counts the devices of one engine. It is 0 if the engine left one of them idle.
func spanV2(v rules, readings *readingsV2, use DeviceUse, simulated bool) int {
	held := countDistinctV2(use.Devices)
	switch {
	case use.Method == MethodNone && simulated:
		return held // a real engine in the lab runs on the CPU, and can only hold the simulated devices
	case v.checkUse(readings, use) != nil:
		return 0
	case v.showsEachDevice(use):
		return held
	case use.Method == MethodOpenFiles:
		return min(held, countDistinctV2(use.OpenFiles))
	}
	return 0 // at an endpoint, the devices are the host's and not the engine's
}

func countDistinctV2(names []string) int {
	named := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	slices.Sort(named)
	return len(slices.Compact(named))
}
