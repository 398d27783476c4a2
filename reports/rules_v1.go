package reports

import (
	"fmt"
	"slices"
)

// rulesV1 are released: no change to this file may alter a result.
var rulesV1 = rules{
	version: 1,
	checks: map[Level][]CheckID{
		LevelRendering:  {CheckRenderingWorkload, CheckRenderingResources, CheckRenderingMounts, CheckRenderingProbes},
		LevelRuntime:    {CheckRuntimeInventory, CheckRuntimeServes, CheckRuntimeStreams},
		LevelIntegrated: {CheckIntegratedAllocation, CheckIntegratedInference},
		LevelScaleToZero: {
			CheckScalePrewarm, CheckScaleIdle, CheckScaleCold, CheckScaleOut,
			CheckScaleRelease, CheckScaleDrain, CheckScaleAdmission, CheckScaleActivationFailure,
		},
	},
	shortfallsOf: shortfallsV1,
	claimOf:      claimV1,
	statementOf:  statementV1,
}

func claimV1(v rules, r *Report) Claim {
	seen := r.Observations
	claim := Claim{Level: v.earnedLevel(r), Lifecycle: append([]int{}, seen.Lifecycle...)}
	claim.Hardware = claim.Level.Reaches(LevelRuntime) && !seen.Simulated &&
		seen.PhysicalDevice.holds() && seen.RealEngine.holds()
	claim.EndToEnd = claim.Hardware && claim.Level == ClaimScaleToZero
	if !claim.Level.Reaches(LevelIntegrated) {
		return claim
	}
	claim.MultiReplica = r.RequestedLevel == LevelScaleToZero && satisfiedV1(v, r, CheckScaleOut) &&
		distinctPods(seen.ServingAtOnce) >= 2
	claim.MultiDevice = claim.MultiReplica && claim.Hardware && onDistinctDevices(seen.ServingAtOnce)
	for _, integration := range seen.Integrations {
		if integration.Used {
			claim.Integrations = append(claim.Integrations, integration.String())
		}
	}
	return claim
}

func shortfallsV1(v rules, r *Report, level Level) []string {
	var reasons []string
	for _, id := range v.checks[level] {
		if !satisfiedV1(v, r, id) {
			reasons = append(reasons, fmt.Sprintf("%s: %s", id, r.Check(id).Status))
		}
	}
	if level == LevelScaleToZero && len(reasons) == 0 && !fromZeroToZero(r.Observations.Lifecycle) {
		reasons = append(reasons,
			fmt.Sprintf("the lifecycle %v does not go from zero up and back to zero", r.Observations.Lifecycle))
	}
	if level == r.RequestedLevel && r.Run.Interrupted {
		reasons = append(reasons, "the run was interrupted")
	}
	return reasons
}

// satisfiedV1 reports whether id has a result, and every result under that ID counts towards a level.
func satisfiedV1(v rules, r *Report, id CheckID) bool {
	found := false
	for _, check := range r.Checks {
		if check.ID != id {
			continue
		}
		mayNotApply := id == CheckScalePrewarm && !r.Observations.PrewarmEnabled || slices.Contains(v.mayNotApply, id)
		excused := check.Status == StatusNotApplicable && mayNotApply
		if check.Status != StatusPassed && !excused {
			return false
		}
		found = true
	}
	return found
}

func fromZeroToZero(counts []int) bool {
	return len(counts) >= 3 && counts[0] == 0 && counts[len(counts)-1] == 0 && slices.Max(counts) > 0
}

func distinctPods(replicas []Replica) int {
	pods := map[string]bool{}
	for _, replica := range replicas {
		if replica.Pod != "" {
			pods[replica.Pod] = true
		}
	}
	return len(pods)
}

// onDistinctDevices reports whether every replica has devices, all traced to physical ones that no other replica has.
func onDistinctDevices(replicas []Replica) bool {
	type physical struct{ node, id string }
	holder := map[physical]int{}
	for i, replica := range replicas {
		if len(replica.Devices) == 0 {
			return false
		}
		for _, device := range replica.Devices {
			key := physical{device.Node, device.Physical}
			if other, taken := holder[key]; key.node == "" || key.id == "" || taken && other != i {
				return false
			}
			holder[key] = i
		}
	}
	return true
}
