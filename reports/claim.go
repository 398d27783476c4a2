package reports

import (
	"fmt"
	"strings"
)

// Claim is what a run earned. [ComputeClaim] is its only source.
type Claim struct {
	Level ClaimLevel `json:"level"`
	// Hardware is true if a real engine ran on a physical device.
	Hardware bool `json:"hardware"`
	// DeviceProof is the weakest method by which the device itself showed that. It is empty without Hardware, and in a
	// report of version 1, whose Hardware rests only on a tool that saw a device and an engine that named itself.
	DeviceProof Method `json:"deviceProof,omitempty"`
	// EndToEnd is true for the top level with Hardware.
	EndToEnd bool `json:"endToEnd"`
	// MultiReplica is true if two or more replicas served at once.
	MultiReplica bool `json:"multiReplica"`
	// MultiDevice is true if each of those replicas had physical devices of its own.
	MultiDevice bool `json:"multiDevice"`
	// DevicesPerReplica is the fewest devices that any engine of the run worked on. Without Hardware they may be
	// simulated. It is 0 if that was not shown, at an endpoint, and in a report of version 1.
	DevicesPerReplica int   `json:"devicesPerReplica,omitempty"`
	Lifecycle         []int `json:"lifecycle"`
	// Integrations lists, as "kind/name", the optional integrations that the run used.
	Integrations []string `json:"integrations,omitempty"`
}

// LoadWasSeen reports whether a physical device was seen at work. An open device file, which version 2 accepted, does
// not show that: an engine on the CPU can open one too.
func (c Claim) LoadWasSeen() bool {
	return c.DeviceProof == MethodCounters || c.DeviceProof == MethodLoad
}

// ComputeClaim applies the claim rules of r's schema version to its checks and observations.
// It is pure, and ignores r.Claim.
func ComputeClaim(r *Report) Claim { return r.rules().claim(r) }

// Passed reports whether the run earned the level that was asked for, with nothing wrong outside its checks, and
// no check that went wrong. In a report of version 1 or 2, extended checks and a vendor's own do not count.
func (r *Report) Passed() bool { return r.rules().passed(r) }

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
		reasons = append(reasons, r.rules().shortfalls(r, level)...)
	}
	for _, check := range r.rules().beyondLevel(r) {
		reasons = append(reasons, fmt.Sprintf("%s: %s", check.ID, check.Status))
	}
	return reasons
}

func (p *Proof) holds() bool {
	return p != nil && strings.TrimSpace(p.Detail) != "" && strings.TrimSpace(p.Source) != ""
}

// String returns the fact with its origin, or "" for a proof that does not count.
func (p *Proof) String() string {
	if !p.holds() {
		return ""
	}
	return fmt.Sprintf("%s (%s)", p.Detail, p.Source)
}
