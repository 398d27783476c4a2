package suites

import (
	"fmt"
	"slices"
	"strings"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/reports"
)

// Kind says how a check bears on the claim.
type Kind string

// Only core checks count towards a level.
const (
	Core     Kind = "core"
	Extended Kind = "extended"
	// Custom is a check that a user added.
	Custom Kind = "custom"
)

// KindOf tells the kind from a check's ID.
func KindOf(id reports.CheckID) Kind {
	switch {
	case id.Core():
		return Core
	case harness.Group(id) == string(Extended):
		return Extended
	}
	return Custom
}

// Description is a check as `assay checks --json` prints it, and as a report's evidence keeps it.
type Description struct {
	ID       reports.CheckID   `json:"id"`
	Level    reports.Level     `json:"level"`
	Kind     Kind              `json:"kind"`
	Summary  string            `json:"summary"`
	Features []stack.Feature   `json:"features"`
	After    []reports.CheckID `json:"after,omitempty"`
	Faults   []string          `json:"faults"`
}

// Describe returns a Description of each check.
func Describe(checks []harness.Check) []Description {
	var descriptions []Description
	for _, check := range checks {
		description := Description{
			ID: check.ID, Level: check.Level, Kind: KindOf(check.ID), Summary: check.Summary, After: check.After,
			Features: append([]stack.Feature{}, check.Features...), Faults: []string{},
		}
		for _, fault := range check.Faults {
			description.Faults = append(description.Faults, fault.Name)
		}
		descriptions = append(descriptions, description)
	}
	return descriptions
}

// Fault is a fault with the checks that name it, and so must fail when it is injected. They are in the order of All.
type Fault struct {
	harness.Fault
	Fails []harness.Check
}

// Faults lists every fault once, in the order of the checks.
func Faults() []Fault {
	var all []Fault
	for _, check := range All {
		for _, fault := range check.Faults {
			i := slices.IndexFunc(all, func(known Fault) bool { return known.Name == fault.Name })
			if i < 0 {
				i = len(all)
				all = append(all, Fault{Fault: fault})
			}
			all[i].Fails = append(all[i].Fails, check)
		}
	}
	return all
}

// FindFault returns the fault of that name, in any letter case. Its error lists the names.
func FindFault(name string) (Fault, error) {
	var names []string
	for _, fault := range Faults() {
		if strings.EqualFold(fault.Name, strings.TrimSpace(name)) {
			return fault, nil
		}
		names = append(names, fault.Name)
	}
	return Fault{}, fmt.Errorf("unknown fault %q: the faults are %s", name, strings.Join(names, ", "))
}

// First is the first check that notices the fault.
func (f Fault) First() harness.Check { return f.Fails[0] }

// Last is the last check that notices the fault.
func (f Fault) Last() harness.Check { return f.Fails[len(f.Fails)-1] }
