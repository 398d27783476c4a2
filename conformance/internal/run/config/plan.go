package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/suites"
	"github.com/assay-project/assay/reports"
)

// Plan says which checks a run has.
type Plan struct {
	// Stages hold the chosen checks. One stage ends before the next begins.
	Stages []Stage
	// Listed are the checks that the report names, chosen or not.
	Listed []harness.Check
	// Picked is true if the user named the checks to run, and so asks about those and not about the level.
	Picked bool
}

// Stage is the checks of one level, or the extended checks, or those of one vendor.
type Stage struct {
	// Name is the level's, or the prefix of the checks.
	Name   string
	Kind   suites.Kind
	Checks []harness.Check
}

// Filter narrows a run further than its options do, as e2e-framework's flags can.
type Filter struct {
	// Picks is nil if no check is singled out, and Skips is nil if none is left out.
	Picks, Skips func(stage Stage, id reports.CheckID) bool
}

// Chosen lists the checks that run, in order.
func (p Plan) Chosen() (checks []harness.Check) {
	for _, stage := range p.Stages {
		checks = append(checks, stage.Checks...)
	}
	return checks
}

// Chooses reports whether the check of that ID runs.
func (p Plan) Chooses(id reports.CheckID) bool { return indexOf(p.Chosen(), id) >= 0 }

// HasStage reports whether some chosen check is of that kind.
func (p Plan) HasStage(kind suites.Kind) bool {
	return slices.ContainsFunc(p.Stages, func(stage Stage) bool { return stage.Kind == kind })
}

func indexOf(checks []harness.Check, id reports.CheckID) int {
	return slices.IndexFunc(checks, func(check harness.Check) bool { return check.ID == id })
}

// stageOf returns a check's stage, without its Checks.
func stageOf(check harness.Check) Stage {
	kind := suites.KindOf(check.ID)
	// The runtime level's engine goes with its stage, and to load the model a second time would waste minutes.
	needsEngine := kind == suites.Extended && check.Uses.Any(harness.UsesEngine)
	if kind == suites.Core || needsEngine {
		return Stage{Name: string(check.Level), Kind: suites.Core}
	}
	return Stage{Name: harness.Group(check.ID), Kind: kind}
}

func (c Config) plan(filter *Filter) (Plan, error) {
	if filter == nil {
		filter = &Filter{}
	}
	known, err := c.withCustomChecks(suites.All)
	if err != nil {
		return Plan{}, err
	}
	only, err := c.resolve("only", c.Only, known)
	if err != nil {
		return Plan{}, err
	}
	skip, err := c.resolve("skip", c.Skip, known)
	if err != nil {
		return Plan{}, err
	}

	// A check comes after those that it needs, so one pass from the last to the first finds them all.
	plan := Plan{Picked: len(only) > 0 || filter.Picks != nil}
	var chosen, needed []reports.CheckID
	for _, check := range slices.Backward(known) {
		stage := stageOf(check)
		listed := c.Level.Includes(check.Level) && c.asksFor(check)
		picked := listed
		if len(only) > 0 {
			picked = c.Level.Includes(check.Level) && slices.Contains(only, check.ID)
		}
		picked = picked && (filter.Picks == nil || filter.Picks(stage, check.ID))
		skipped := slices.Contains(skip, check.ID) || filter.Skips != nil && filter.Skips(stage, check.ID)

		runs := (picked || slices.Contains(needed, check.ID)) && !skipped
		if runs {
			chosen = append(chosen, check.ID)
			needed = append(needed, check.After...)
		}
		if runs || listed {
			plan.Listed = slices.Insert(plan.Listed, 0, check)
		}
	}
	if len(chosen) == 0 {
		return Plan{}, errors.New("the filters leave no check to run; `assay checks` lists the checks and their levels")
	}
	for _, check := range known {
		if slices.Contains(chosen, check.ID) {
			plan.add(check)
		}
	}
	return plan, nil
}

// add puts a check into the last stage, or into a new one if it does not belong there.
func (p *Plan) add(check harness.Check) {
	stage := stageOf(check)
	if len(p.Stages) == 0 || p.Stages[len(p.Stages)-1].Name != stage.Name {
		p.Stages = append(p.Stages, stage)
	}
	last := &p.Stages[len(p.Stages)-1]
	last.Checks = append(last.Checks, check)
}

// resolve returns the checks that the entries of -only or -skip stand for. An entry that stands for none is an error.
func (c Config) resolve(option string, entries []string, known []harness.Check) (ids []reports.CheckID, err error) {
	for _, entry := range entries {
		entry = strings.ToLower(strings.TrimSpace(entry))
		if entry == "" {
			continue
		}
		matches := matching(entry, known)
		if len(matches) == 0 {
			return nil, fmt.Errorf("%s: no check is named %q or starts with that; `assay checks` lists them", option, entry)
		}
		inLevel := func(check harness.Check) bool { return c.Level.Includes(check.Level) }
		if option == "only" && !slices.ContainsFunc(matches, inLevel) {
			return nil, fmt.Errorf("only: %s is beyond the level %s; add -level=%s", entry, c.Level, matches[0].Level)
		}
		for _, check := range matches {
			ids = append(ids, check.ID)
		}
	}
	return ids, nil
}

// matching returns the check that has entry as its ID or, if there is none, every check whose ID starts with entry.
func matching(entry string, known []harness.Check) []harness.Check {
	if i := indexOf(known, reports.CheckID(entry)); i >= 0 {
		return known[i : i+1]
	}
	other := func(check harness.Check) bool { return !strings.HasPrefix(string(check.ID), entry) }
	return slices.DeleteFunc(slices.Clone(known), other)
}
