package reports

import (
	"errors"
	"fmt"
)

// rulesV3 accept only load that was seen on the device, ask that of the stack's own backend too, and let no run pass
// in which a check went wrong.
var rulesV3 = rules{
	version: 3,
	checks: map[Level][]CheckID{
		LevelRendering: rulesV2.checks[LevelRendering],
		LevelRuntime:   rulesV2.checks[LevelRuntime],
		LevelIntegrated: {
			CheckIntegratedAllocation, CheckIntegratedIsolation, CheckIntegratedInference, CheckIntegratedOnDevice,
		},
		LevelScaleToZero: rulesV2.checks[LevelScaleToZero],
	},
	mayNotApply:      []CheckID{CheckRuntimeOnDevice, CheckIntegratedIsolation, CheckIntegratedOnDevice},
	everyCheckCounts: true,
	shortfallsOf:     shortfallsV1,
	claimOf:          claimV2,
	statementOf:      statementV1,

	onDevice:        map[Level]CheckID{LevelRuntime: CheckRuntimeOnDevice, LevelIntegrated: CheckIntegratedOnDevice},
	checkUse:        checkUseV3,
	showsEachDevice: func(use DeviceUse) bool { return use.Method == MethodCounters || isLoadInPodV3(use) },
}

// leastReadingsV3 is how many readings the method of load needs from while the engine generated.
const leastReadingsV3 = 3

func isLoadInPodV3(use DeviceUse) bool { return use.Method == MethodLoad && use.Node != "" }

func checkUseV3(readings *readingsV2, use DeviceUse) error {
	switch {
	case use.Engine == "":
		return errors.New("the engine has no name, so no reading is its own")
	case len(use.Devices) == 0:
		return errors.New("the engine has no device")
	case use.Method == MethodCounters:
		return checkCountersV2(readings, use)
	case isLoadInPodV3(use):
		return checkLoadInPodV3(readings, use)
	case use.Method == MethodLoad && use.Check == CheckRuntimeOnDevice:
		return checkLoadAtEndpointV3(readings, use)
	}
	return errors.New("nothing shows load on the engine's devices")
}

// checkLoadInPodV3 is for devices that have no counter of memory. One that has must show a rise in it.
func checkLoadInPodV3(readings *readingsV2, use DeviceUse) error {
	activity := readings.engines[engineV2{use.Engine, use.Node}]
	for _, device := range use.Devices {
		idle, own := readings.idleLoad[deviceKey{use.Node, device}]
		if !own {
			idle = readings.allIdleLoad
		}
		serving := activity[device].serving
		if idle.count+serving.count > 0 {
			return fmt.Errorf("the device %s has a counter of memory, so its load alone does not count", device)
		}
		if !loadFollowsV3(idle, serving) {
			return fmt.Errorf("the device %s had load in %d of %d readings while idle, and in %d of %d while the engine "+
				"generated; expected it in none, and then in most of at least %d",
				device, idle.partialWithLoad, idle.partial, serving.partialWithLoad, serving.partial, leastReadingsV3)
		}
	}
	return nil
}

// checkLoadAtEndpointV3 needs one busy device, since the host's others may not be the engine's.
func checkLoadAtEndpointV3(readings *readingsV2, use DeviceUse) error {
	activity := readings.engines[engineV2{use.Engine, use.Node}]
	for _, device := range use.Devices {
		quiet, serving := activity[device].quiet, activity[device].serving
		hasNoMemoryCounter := quiet.count+serving.count == 0
		if loadFollowsV3(quiet, serving) && (hasNoMemoryCounter || serving.mostMemory >= leastRiseV2) {
			return nil
		}
	}
	return errors.New("no device had load while the engine generated, and none before")
}

// loadFollowsV3 is true for a device with no load before the requests, and load in most readings during them.
func loadFollowsV3(before, serving summaryV2) bool {
	wasQuiet := before.count+before.partial > 0 && before.withLoad+before.partialWithLoad == 0
	readings, withLoad := serving.count+serving.partial, serving.withLoad+serving.partialWithLoad
	return wasQuiet && readings >= leastReadingsV3 && 2*withLoad > readings
}
