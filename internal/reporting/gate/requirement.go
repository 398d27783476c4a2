package gate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/assay-project/assay/reports"
)

// clockSkew is how far in the future a run may seem to have ended.
const clockSkew = 5 * time.Minute

// requirement is one row of a decision. Its test gives a reason for either answer.
type requirement struct {
	name string
	test func(*reports.Report) (met bool, reason string)
}

func runPassed() requirement {
	return requirement{"run passed", func(r *reports.Report) (bool, string) {
		if len(r.Run.InjectedFaults) > 0 {
			return false, "faults were injected: " + strings.Join(r.Run.InjectedFaults, ", ")
		}
		return r.Passed(), fmt.Sprintf("the outcome of the run %s is %s", r.Run.ID, r.OutcomeText())
	}}
}

func notSimulated() requirement {
	return requirement{"not simulated", func(r *reports.Report) (bool, string) {
		if r.Observations.Simulated {
			return false, "the run was simulated, and the policy does not set allowSimulated"
		}
		return true, "neither the stub nor the simulated plugin took part"
	}}
}

func reaches(level reports.Level) requirement {
	return requirement{"level " + string(level), func(r *reports.Report) (bool, string) {
		return r.Claim.Level.Reaches(level), "the claim is " + string(r.Claim.Level)
	}}
}

func claimFlags(d Device) []requirement {
	var all []requirement
	add := func(wanted bool, name string, get func(reports.Claim) bool) {
		if wanted {
			all = append(all, requirement{name, func(r *reports.Report) (bool, string) {
				return get(r.Claim), fmt.Sprintf("claim.%s is %t", name, get(r.Claim))
			}})
		}
	}
	add(d.MultiReplica, "multiReplica", func(c reports.Claim) bool { return c.MultiReplica })
	add(d.MultiDevice, "multiDevice", func(c reports.Claim) bool { return c.MultiDevice })
	return all
}

func hardware() requirement {
	return requirement{"hardware", func(r *reports.Report) (bool, string) {
		switch {
		case r.Claim.LoadWasSeen():
			return true, "load was seen on the device, by the method " + string(r.Claim.DeviceProof)
		case r.Claim.Hardware && r.SchemaVersion == 1:
			return false, "it was not shown on the device: the report is of version 1; run again with this release"
		case r.Claim.Hardware:
			return false, "a device file was open, but no load was seen; run again with this release"
		}
		reason := "the run showed no load on a physical device"
		if cause := r.NoHardwareCause(); cause != "" {
			reason += " (" + cause + ")"
		}
		return false, reason
	}}
}

func onDevice() requirement {
	return requirement{"onDevice", func(r *reports.Report) (bool, string) {
		switch {
		case r.Claim.DeviceProof != "":
			return true, "shown on the device by the method " + string(r.Claim.DeviceProof)
		case r.SchemaVersion == 1:
			return false, "the report is of version 1, which has no device proof; run again with this release"
		}
		reason := "the claim has no device proof"
		if cause := r.NoHardwareCause(); cause != "" {
			reason += ": " + cause
		}
		return false, reason
	}}
}

// provenBy is onDevice by the named method, or by a stronger one.
func provenBy(name string) (requirement, error) {
	strongestFirst := []reports.Method{reports.MethodCounters, reports.MethodLoad, reports.MethodOpenFiles}
	weakest := slices.Index(strongestFirst, reports.Method(compact(name)))
	if weakest < 0 {
		return requirement{}, fmt.Errorf("deviceProof is %q, expected one of %v", name, strongestFirst)
	}
	return requirement{"deviceProof " + compact(name), func(r *reports.Report) (bool, string) {
		_, reason := onDevice().test(r)
		return slices.Contains(strongestFirst[:weakest+1], r.Claim.DeviceProof), reason
	}}, nil
}

func recent(limit time.Duration, asWritten string, now time.Time) requirement {
	return requirement{"maxAge " + asWritten, func(r *reports.Report) (bool, string) {
		age, reason := now.Sub(r.Run.Ended), "the run ended "+r.Run.Ended.UTC().Format("2006-01-02 15:04 UTC")
		if age < -clockSkew {
			return false, reason + ", which is in the future"
		}
		return age <= limit, fmt.Sprintf("%s, %s ago", reason, roughly(max(age, 0)))
	}}
}

func roughly(age time.Duration) string {
	if age < 48*time.Hour {
		return age.Round(time.Second).String()
	}
	return fmt.Sprintf("%.1f days", age.Hours()/24)
}

// madeOf returns the requirements on what the run was made of.
func madeOf(d Device) []requirement {
	var all []requirement
	if d.Implementation != "" {
		all = append(all, requirement{"implementation " + d.Implementation, func(r *reports.Report) (bool, string) {
			return sameName(r.Run.Implementation, d.Implementation), "the run has " + cmp.Or(r.Run.Implementation, "none")
		}})
	}
	if d.ScalerMode != "" {
		all = append(all, scaledBy(d.ScalerMode))
	}
	for _, wanted := range d.Integrations {
		all = append(all, requirement{"integration " + wanted, func(r *reports.Report) (bool, string) {
			used := r.Claim.Integrations
			return slices.ContainsFunc(used, func(name string) bool { return sameName(name, wanted) }),
				"the run used " + cmp.Or(strings.Join(used, ", "), "none")
		}})
	}
	for _, id := range d.Checks {
		all = append(all, requirement{"check " + id, func(r *reports.Report) (bool, string) {
			if !slices.ContainsFunc(r.Checks, func(c reports.Check) bool { return sameName(string(c.ID), id) }) {
				return false, "the run has no check of that ID"
			}
			status := r.Check(reports.CheckID(strings.ToLower(id))).Status
			return status == reports.StatusPassed, "its status is " + string(status)
		}})
	}
	for _, key := range slices.Sorted(maps.Keys(d.Stack)) {
		all = append(all, baselineIs(key, d.Stack[key]))
	}
	return all
}

// scaledBy needs a backend that the scaler woke: a report names its mode even if the run never got that far.
func scaledBy(mode string) requirement {
	return requirement{"scalerMode " + mode, func(r *reports.Report) (bool, string) {
		if status := r.Check(reports.CheckScaleCold).Status; status != reports.StatusPassed {
			return false, fmt.Sprintf("no scaler was seen to wake a backend: the status of %s is %s",
				reports.CheckScaleCold, status)
		}
		return sameName(r.Run.ScalerMode, mode), "the run has " + cmp.Or(r.Run.ScalerMode, "none")
	}}
}

// baselineIs is met only if every item under key has the value, or is in its range. An unknown item has no value.
func baselineIs(key, value string) requirement {
	wanted, isRange := parseRange(value)
	name := fmt.Sprintf("stack %s = %s", key, value)
	if isRange {
		name = fmt.Sprintf("stack %s %s", key, value)
	}
	matches := func(recorded string) (bool, string) {
		switch {
		case recorded == "":
			return false, ""
		case recorded == value:
			return true, ""
		case isRange:
			return wanted.holds(recorded)
		case strings.ContainsAny(value, "<>^~*") || strings.HasSuffix(value, ".x"):
			return false, `; a range of versions is written ">=24.1, <25"`
		}
		return false, ""
	}
	return requirement{name, func(r *reports.Report) (bool, string) {
		reason := "the stack has no such item"
		found := false
		for _, item := range r.Baseline {
			if !sameName(item.Key(), key) {
				continue
			}
			found, reason = true, "the stack has "+item.Text()
			met, remark := matches(item.Value)
			if !met {
				return false, reason + remark
			}
		}
		return found, reason
	}}
}

func sameName(recorded, typed string) bool {
	return strings.EqualFold(recorded, strings.TrimSpace(typed))
}
