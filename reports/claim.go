package reports

import (
	"fmt"
	"slices"
	"strings"
)

// Claim is what a run earned. [ComputeClaim] is its only source.
type Claim struct {
	Level ClaimLevel `json:"level"`
	// Hardware is true if a real engine ran on a physical device.
	Hardware bool `json:"hardware"`
	// EndToEnd is true for the top level with Hardware.
	EndToEnd bool `json:"endToEnd"`
	// MultiReplica is true if two or more replicas served at once.
	MultiReplica bool `json:"multiReplica"`
	// MultiDevice is true if each of those replicas had physical devices of its own.
	MultiDevice bool  `json:"multiDevice"`
	Lifecycle   []int `json:"lifecycle"`
	// Integrations lists, as "kind/name", the optional integrations that the run used.
	Integrations []string `json:"integrations,omitempty"`
}

// ComputeClaim applies the claim rules to r's checks and observations. It is pure, and ignores r.Claim.
func ComputeClaim(r *Report) Claim {
	seen := r.Observations
	claim := Claim{Level: r.earnedLevel(), Lifecycle: append([]int{}, seen.Lifecycle...)}
	claim.Hardware = claim.Level.Reaches(LevelRuntime) && !seen.Simulated &&
		seen.PhysicalDevice.holds() && seen.RealEngine.holds()
	claim.EndToEnd = claim.Hardware && claim.Level == ClaimScaleToZero
	if !claim.Level.Reaches(LevelIntegrated) {
		return claim
	}
	claim.MultiReplica = r.RequestedLevel == LevelScaleToZero && r.satisfied(CheckScaleOut) &&
		distinctPods(seen.ServingAtOnce) >= 2
	claim.MultiDevice = claim.MultiReplica && claim.Hardware && onDistinctDevices(seen.ServingAtOnce)
	for _, integration := range seen.Integrations {
		if integration.Used {
			claim.Integrations = append(claim.Integrations, integration.String())
		}
	}
	return claim
}

// Passed reports whether the run earned the level that was asked for, with nothing wrong outside its checks.
// Extended checks do not count.
func (r *Report) Passed() bool {
	return r.earnedLevel().Reaches(r.RequestedLevel) && r.Run.Error == ""
}

// Shortfalls says, one reason an entry, why the run did not pass. It is empty exactly if [Report.Passed].
func (r *Report) Shortfalls() []string {
	var reasons []string
	if r.Run.Error != "" {
		reasons = append(reasons, r.Run.Error)
	}
	if r.RequestedLevel.rank() == 0 {
		reasons = append(reasons, fmt.Sprintf("%q is not a level", r.RequestedLevel))
	}
	for _, level := range Levels()[:r.RequestedLevel.rank()] {
		reasons = append(reasons, r.shortfallsAt(level)...)
	}
	return reasons
}

func (r *Report) earnedLevel() ClaimLevel {
	earned := ClaimNone
	for _, level := range Levels()[:r.RequestedLevel.rank()] {
		if len(r.shortfallsAt(level)) > 0 {
			break
		}
		earned = level.Claim()
	}
	return earned
}

func (r *Report) shortfallsAt(level Level) []string {
	var reasons []string
	for _, id := range level.Checks() {
		if !r.satisfied(id) {
			reasons = append(reasons, fmt.Sprintf("%s: %s", id, r.Check(id).Status))
		}
	}
	if level == LevelScaleToZero && len(reasons) == 0 && !fromZeroToZero(r.Observations.Lifecycle) {
		reasons = append(reasons, fmt.Sprintf("the lifecycle %v does not go from zero up and back to zero", r.Observations.Lifecycle))
	}
	if level == r.RequestedLevel && r.Run.Interrupted {
		reasons = append(reasons, "the run was interrupted")
	}
	return reasons
}

// satisfied reports whether id has a result, and every result under that ID counts towards a level.
func (r *Report) satisfied(id CheckID) bool {
	found := false
	for _, check := range r.Checks {
		if check.ID != id {
			continue
		}
		excused := check.Status == StatusNotApplicable && id == CheckScalePrewarm && !r.Observations.PrewarmEnabled
		if check.Status != StatusPassed && !excused {
			return false
		}
		found = true
	}
	return found
}

func (p *Proof) holds() bool {
	return p != nil && strings.TrimSpace(p.Detail) != "" && strings.TrimSpace(p.Source) != ""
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
