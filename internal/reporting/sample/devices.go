package sample

import (
	"time"

	"github.com/assay-project/assay/reports"
)

// Reading returns a reading of a device on node-a, so many seconds into the run.
func Reading(second int, moment reports.Moment, engine, device string, mib int, load float64) reports.DeviceReading {
	return reports.DeviceReading{
		Time: Started.Add(time.Duration(second) * time.Second), Moment: moment,
		Engine: engine, Node: "node-a", Device: device,
		MemoryUsedMiB: &mib, LoadPercent: &load, Health: "OK",
	}
}

// deviceUses are those of the runtime level's engine, of the two replicas, and of the integrated level's backend.
func deviceUses() []reports.DeviceUse {
	use := func(check reports.CheckID, engine, device string) reports.DeviceUse {
		return reports.DeviceUse{
			Check: check, Engine: engine, Node: "node-a", Devices: []string{device}, Method: reports.MethodCounters,
		}
	}
	return []reports.DeviceUse{
		use(reports.CheckRuntimeOnDevice, "engine", "4"),
		use(reports.CheckScaleOut, "qwen-0", "4"),
		use(reports.CheckScaleOut, "qwen-1", "3"),
		use(reports.CheckIntegratedOnDevice, "backend", "4"),
	}
}

func deviceReadings() []reports.DeviceReading {
	return []reports.DeviceReading{
		Reading(1, reports.MomentIdle, "", "4", 3400, 0),
		Reading(2, reports.MomentIdle, "", "3", 2900, 0),
		Reading(6, reports.MomentServing, "engine", "4", 60000, 35),
		Reading(8, reports.MomentServing, "engine", "4", 60100, 62),
		Reading(18, reports.MomentServing, "backend", "4", 60100, 48),
		Reading(41, reports.MomentServing, "qwen-0", "4", 60200, 80),
		Reading(42, reports.MomentServing, "qwen-1", "3", 59000, 0),
		Reading(46, reports.MomentServing, "qwen-0", "4", 60300, 74),
		Reading(47, reports.MomentServing, "qwen-1", "3", 59100, 55),
		Reading(75, reports.MomentReleased, "", "4", 3410, 0),
		Reading(77, reports.MomentReleased, "", "3", 2905, 0),
	}
}

// Endpoint returns a runtime-level run on hardware that is shown by load. It has readings, and no timeline.
func Endpoint() *reports.Report {
	const engine = "http://127.0.0.1:8000"
	r := Hardware()
	r.RequestedLevel, r.Run.Stack = reports.LevelRuntime, nil
	r.Checks = r.Checks[:len(reports.CoreChecks(reports.LevelRuntime))]
	r.Observations = reports.Observations{
		PhysicalDevice: r.Observations.PhysicalDevice,
		RealEngine:     r.Observations.RealEngine,
		DeviceUses: []reports.DeviceUse{{
			Check: reports.CheckRuntimeOnDevice, Engine: engine, Devices: []string{"0", "1"},
			Method: reports.MethodLoad, Reason: "an endpoint has no idle reading",
		}},
		DeviceReadings: []reports.DeviceReading{
			Reading(1, reports.MomentQuiet, engine, "1", 20000, 0),
			Reading(3, reports.MomentServing, engine, "1", 20000, 40),
			Reading(4, reports.MomentServing, engine, "1", 20000, 0),
			Reading(5, reports.MomentServing, engine, "1", 20100, 70),
		},
	}
	for i := range r.Observations.DeviceReadings {
		r.Observations.DeviceReadings[i].Node = ""
	}
	return r
}
