package reports

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// rulesV2 add to version 1 the proof from the device itself.
var rulesV2 = rules{
	version: 2,
	checks: map[Level][]CheckID{
		LevelRendering:   rulesV1.checks[LevelRendering],
		LevelRuntime:     {CheckRuntimeInventory, CheckRuntimeServes, CheckRuntimeStreams, CheckRuntimeOnDevice},
		LevelIntegrated:  {CheckIntegratedAllocation, CheckIntegratedIsolation, CheckIntegratedInference},
		LevelScaleToZero: rulesV1.checks[LevelScaleToZero],
	},
	// A device or a host that cannot show these costs no level. Without the first, hardware is false.
	mayNotApply:  []CheckID{CheckRuntimeOnDevice, CheckIntegratedIsolation},
	shortfallsOf: shortfallsV1,
	claimOf:      claimV2,
	statementOf:  statementV1,

	onDevice:        map[Level]CheckID{LevelRuntime: CheckRuntimeOnDevice},
	checkUse:        checkUseV2,
	showsEachDevice: func(use DeviceUse) bool { return use.Method == MethodCounters },
}

// leastRiseV2 is the memory, in MiB, that an engine must take. It is about the weights of the smallest chat models.
const leastRiseV2 = 256

var methodsV2 = []Method{MethodCounters, MethodLoad, MethodOpenFiles}

func claimV2(v rules, r *Report) Claim {
	claim := claimV1(v, r)
	claim.DevicesPerReplica = devicesPerReplicaV2(v, r, claim.Level)
	method, err := deviceProofV2(v, r, claim.Level)
	if claim.Hardware && err == nil {
		claim.DeviceProof = method
		return claim
	}
	claim.Hardware, claim.EndToEnd, claim.MultiDevice = false, false, false
	return claim
}

// deviceProofV2 needs the engine of each level that was earned, and each replica that served, to have been shown at
// work on its devices. It returns the weakest method that this took, or says in a few words what is missing.
func deviceProofV2(v rules, r *Report, earned ClaimLevel) (weakest Method, err error) {
	seen := r.Observations
	for _, level := range Levels() {
		id, asked := v.onDevice[level]
		if asked && earned.Reaches(level) && (r.Check(id).Status != StatusPassed || !seen.hasUseOf(id)) {
			return "", fmt.Errorf("the %s level's engine was not shown at work on a device", level)
		}
	}
	if err := checkReplicasV2(v, seen); err != nil {
		return "", err
	}
	readings := indexReadingsV2(seen.DeviceReadings)
	rank := 0
	for _, use := range seen.DeviceUses {
		if v.checkUse(readings, use) != nil {
			return "", notShownV2(use.Engine)
		}
		rank = max(rank, slices.Index(methodsV2, use.Method))
	}
	return methodsV2[rank], nil
}

func (o Observations) hasUseOf(id CheckID) bool {
	return slices.ContainsFunc(o.DeviceUses, func(use DeviceUse) bool { return use.Check == id })
}

func notShownV2(engine string) error {
	return fmt.Errorf("%.80s was not shown at work on its devices", cmp.Or(engine, "an engine with no name"))
}

// checkReplicasV2 needs a use for each replica that served. A use by counters must cover as many devices as the
// replica was given, and none of another replica's: the counters of a shared device do not say who did the work.
func checkReplicasV2(v rules, seen Observations) error {
	given := map[string]int{}
	for _, replica := range seen.ServingAtOnce {
		given[replica.Pod] = max(given[replica.Pod], countPhysicalV2(replica))
	}
	hasUse := map[string]bool{}
	// holders names, by node and then by device, the replica for which the counters speak.
	holders := map[string]map[string]string{}
	for _, use := range seen.DeviceUses {
		count, served := given[use.Engine]
		if use.Check != CheckScaleOut || !served {
			continue
		}
		hasUse[use.Engine] = true
		if !v.showsEachDevice(use) {
			continue
		}
		devices := slices.Compact(slices.Sorted(slices.Values(use.Devices)))
		if len(devices) < count {
			return notShownV2(use.Engine)
		}
		if holders[use.Node] == nil {
			holders[use.Node] = map[string]string{}
		}
		holder := holders[use.Node]
		for _, device := range devices {
			if other, taken := holder[device]; taken && other != use.Engine {
				return errors.New("two replicas rest on the counters of one device")
			}
			holder[device] = use.Engine
		}
	}
	for _, replica := range seen.ServingAtOnce {
		if !hasUse[replica.Pod] {
			return notShownV2(replica.Pod)
		}
	}
	return nil
}

// countPhysicalV2 counts the physical devices that a replica is known to have.
func countPhysicalV2(replica Replica) int {
	physical := map[string]bool{}
	for _, device := range replica.Devices {
		if device.Physical != "" {
			physical[device.Physical] = true
		}
	}
	return len(physical)
}

func checkUseV2(readings *readingsV2, use DeviceUse) error {
	named := func(file string) bool { return strings.TrimSpace(file) != "" }
	switch {
	case use.Engine == "":
		return errors.New("the engine has no name, so no reading is its own")
	case use.Method == MethodOpenFiles && slices.ContainsFunc(use.OpenFiles, named):
		return nil
	case use.Method == MethodCounters && len(use.Devices) > 0:
		return checkCountersV2(readings, use)
	// One busy device is enough for this method. A replica has to show each of its own.
	case use.Method == MethodLoad && use.Check != CheckScaleOut:
		return checkLoadV2(readings, use)
	}
	return errors.New("nothing shows that the engine uses a device")
}

func checkCountersV2(readings *readingsV2, use DeviceUse) error {
	idleOf := readings.idleOn(use.Node)
	activity := readings.engines[engineV2{use.Engine, use.Node}]
	for _, device := range use.Devices {
		idle, _ := idleOf(device)
		if idle == nil {
			return fmt.Errorf("the device %s has no idle reading", device)
		}
		serving := activity[device].serving
		rise := serving.mostMemory - *idle.MemoryUsedMiB
		if rise < leastRiseV2 || serving.withLoad == 0 {
			return fmt.Errorf("the device %s had %d MiB in use while idle and at most %d MiB while the engine "+
				"generated, and load in %d of %d readings; expected a rise of at least %d MiB, and load",
				device, *idle.MemoryUsedMiB, serving.mostMemory, serving.withLoad, serving.count, leastRiseV2)
		}
	}
	return nil
}

func checkLoadV2(readings *readingsV2, use DeviceUse) error {
	activity := readings.engines[engineV2{use.Engine, use.Node}]
	for _, device := range use.Devices {
		quiet, serving := activity[device].quiet, activity[device].serving
		wasQuiet := quiet.count > 0 && quiet.withLoad+quiet.partialWithLoad == 0
		// Of the readings that lack memory, those with no load count against the engine, and the others not at all.
		judged := serving.count + serving.partial - serving.partialWithLoad
		wasBusy := serving.count >= 3 && 2*serving.withLoad > judged
		if wasQuiet && wasBusy && serving.mostMemory >= leastRiseV2 {
			return nil
		}
	}
	return errors.New("no device had load while the engine generated, and none before")
}
