// Package compare says what changed from one report to another.
package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/assay-project/assay/internal/reporting/folder"
	"github.com/assay-project/assay/reports"
)

// Diff is what changed from one report to another.
type Diff struct {
	// BeforeStack and AfterStack are absent for a run that had none.
	BeforeStack reports.Stack `json:"beforeStack,omitzero"`
	AfterStack  reports.Stack `json:"afterStack,omitzero"`
	// Notes say how far the two reports can be trusted, and compared.
	Notes []string `json:"notes"`
	Stack []Change `json:"stack"`
	// Profile holds the values behind a changed digest of the profile. [Diff.ExplainProfile] sets it.
	Profile []Change       `json:"profile,omitempty"`
	Results []Change       `json:"results"`
	Timings []TimingChange `json:"timings"`
	// Measurements are all that either report has, since no two runs give the same samples.
	Measurements []MeasurementChange `json:"measurements,omitempty"`
}

// Change is one item that differs. A side that lacks the item is empty.
type Change struct {
	Item   string `json:"item"`
	Before string `json:"before"`
	After  string `json:"after"`
}

// TimingChange is one timing that differs. A side that lacks it is nil.
type TimingChange struct {
	Item   string           `json:"item"`
	Before *reports.Seconds `json:"beforeSeconds"`
	After  *reports.Seconds `json:"afterSeconds"`
}

// Read returns the report in dir. With keys it verifies the folder first, as [reports.Verify] does. With none, anyone
// could have written what it returns.
func Read(dir string, keys ...*reports.PublicKey) (*reports.Report, error) {
	if len(keys) == 0 {
		return folder.ReadUnverified(dir)
	}
	verified, err := folder.Verify(dir, keys)
	if err != nil {
		return nil, err
	}
	return verified.Report, nil
}

// NewDiff compares two reports.
func NewDiff(before, after *reports.Report) *Diff {
	diff := &Diff{
		BeforeStack: before.Stack(), AfterStack: after.Stack(),

		Notes:   []string{},
		Stack:   changes(stackOf(before), stackOf(after)),
		Results: changes(resultsOf(before), resultsOf(after)),
		Timings: timingChanges(timingsOf(before), timingsOf(after)),

		Measurements: measurementChanges(before.Measurements, after.Measurements),
	}
	if warning := before.Warning(); warning != "" {
		diff.Notes = append(diff.Notes, "Before: "+warning)
	}
	if warning := after.Warning(); warning != "" {
		diff.Notes = append(diff.Notes, "After: "+warning)
	}
	diff.Notes = append(diff.Notes, stackNote(diff.BeforeStack, diff.AfterStack))
	return diff
}

func stackNote(before, after reports.Stack) string {
	switch {
	case before == after:
		return fmt.Sprintf("Both ran with %s.", before)
	case before.SameAs(after):
		return fmt.Sprintf("The stack went from %s to %s.", before, after)
	}
	return fmt.Sprintf("DIFFERENT STACKS: %s before, and %s after. A result on one does not count for the other.",
		before, after)
}

// items are named values, in the order of their first mention. A name may have several.
type items[T any] struct {
	names  []string
	values map[string][]T
}

func (s *items[T]) add(name string, value T) {
	if s.values == nil {
		s.values = map[string][]T{}
	}
	if s.values[name] == nil {
		s.names = append(s.names, name)
	}
	s.values[name] = append(s.values[name], value)
}

func (s items[T]) namesWith(other items[T]) []string {
	known := func(name string) bool { return s.values[name] != nil }
	return slices.Concat(s.names, slices.DeleteFunc(slices.Clone(other.names), known))
}

func stackOf(r *reports.Report) (s items[string]) {
	s.add("device", r.Device)
	s.add("simulated", strconv.FormatBool(r.Observations.Simulated))
	s.add("stack", r.Stack().Name)
	s.add("stack version", r.Stack().Version)
	s.add("stack digest", r.Stack().Digest)
	s.add("scaler mode", r.Run.ScalerMode)
	s.add("Assay", r.Run.AssayVersion)
	for _, item := range r.Baseline {
		s.add(item.Key(), cmp.Or(item.Value, "unknown"))
	}
	for _, image := range r.Images {
		s.add("image "+image.Role, image.Reference)
		s.add("digest "+image.Role, strings.TrimSpace(image.Digest+" "+image.Platform))
	}
	for _, workaround := range r.Workarounds {
		s.add("workarounds", workaround)
	}
	for _, fault := range r.Run.InjectedFaults {
		s.add("injected faults", fault)
	}
	return s
}

func resultsOf(r *reports.Report) (s items[string]) {
	s.add("schema version", strconv.Itoa(r.SchemaVersion))
	s.add("requested level", string(r.RequestedLevel))
	s.add("passed", strconv.FormatBool(r.Passed()))
	s.add("claim.level", string(r.Claim.Level))
	s.add("claim.hardware", strconv.FormatBool(r.Claim.Hardware))
	s.add("claim.deviceProof", string(r.Claim.DeviceProof))
	s.add("claim.endToEnd", strconv.FormatBool(r.Claim.EndToEnd))
	s.add("claim.multiReplica", strconv.FormatBool(r.Claim.MultiReplica))
	s.add("claim.multiDevice", strconv.FormatBool(r.Claim.MultiDevice))
	if count := r.Claim.DevicesPerReplica; count > 0 {
		s.add("claim.devicesPerReplica", strconv.Itoa(count))
	}
	s.add("claim.lifecycle", fmt.Sprint(r.Claim.Lifecycle))
	for _, integration := range r.Claim.Integrations {
		s.add("claim.integrations", integration)
	}
	for _, check := range r.Checks {
		s.add(string(check.ID), string(check.Status))
	}
	return s
}

func timingsOf(r *reports.Report) (s items[reports.Seconds]) {
	for _, timing := range r.Timings {
		s.add(timing.Name, timing.Duration)
	}
	for _, phase := range r.ColdStart {
		s.add("cold start: "+phase.Name, phase.Duration)
	}
	return s
}

func changes(before, after items[string]) []Change {
	set := func(values []string) string {
		return strings.Join(slices.Compact(slices.Sorted(slices.Values(values))), ", ")
	}
	changed := []Change{}
	for _, name := range before.namesWith(after) {
		if change := (Change{name, set(before.values[name]), set(after.values[name])}); change.Before != change.After {
			changed = append(changed, change)
		}
	}
	return changed
}

// timingChanges pairs the timings of one name in order.
func timingChanges(before, after items[reports.Seconds]) []TimingChange {
	at := func(values []reports.Seconds, i int) *reports.Seconds {
		if i < len(values) {
			return &values[i]
		}
		return nil
	}
	changed := []TimingChange{}
	for _, name := range before.namesWith(after) {
		for i := range max(len(before.values[name]), len(after.values[name])) {
			c := TimingChange{name, at(before.values[name], i), at(after.values[name], i)}
			if c.Before == nil || c.After == nil || *c.Before != *c.After {
				changed = append(changed, c)
			}
		}
	}
	return changed
}
