package matrix

import (
	"cmp"
	"maps"
	"slices"

	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/view"
)

// comparison sets the stacks of one device and engine side by side.
type comparison struct {
	Stacks       []Row
	Requirements []requirement
}

// requirement is one check, with a result for each stack.
type requirement struct {
	ID      reports.CheckID
	Words   string
	Results []result
}

type result struct {
	Status reports.Status
	// OtherFailures counts the row's other runs in which this check went wrong.
	OtherFailures string
}

// comparisons puts those of the most stacks first. It leaves out runs at an endpoint, which have no stack.
func (m *Matrix) comparisons() []*comparison {
	var all []*comparison
	byKey := map[rowKey]*comparison{}
	for _, row := range m.Rows {
		if row.Stack.Name == "" {
			continue
		}
		key := rowKey{device: row.key.device, engine: row.key.engine, simulated: row.key.simulated}
		if byKey[key] == nil {
			byKey[key] = &comparison{}
			all = append(all, byKey[key])
		}
		byKey[key].Stacks = append(byKey[key].Stacks, row)
	}
	for _, c := range all {
		for _, id := range checksOf(c.Stacks) {
			c.Requirements = append(c.Requirements, newRequirement(id, c.Stacks))
		}
	}
	slices.SortStableFunc(all, func(a, b *comparison) int { return len(b.Stacks) - len(a.Stacks) })
	return all
}

// checksOf returns the core checks, and then every other check that went wrong in any run of the rows.
func checksOf(rows []Row) []reports.CheckID {
	wrong := map[reports.CheckID]bool{}
	for _, row := range rows {
		for _, run := range append([]*Run{row.Run}, row.Others...) {
			for id := range run.statuses {
				if run.wentWrong(id) && !id.Core() {
					wrong[id] = true
				}
			}
		}
	}
	return append(reports.CoreChecks(reports.LevelScaleToZero), slices.Sorted(maps.Keys(wrong))...)
}

func newRequirement(id reports.CheckID, rows []Row) requirement {
	r := requirement{ID: id, Words: view.Requirement(id)}
	for _, row := range rows {
		failures := row.countOthers(func(run *Run) bool { return run.wentWrong(id) })
		r.Results = append(r.Results, result{cmp.Or(row.statuses[id], reports.StatusNotRun), failures})
	}
	return r
}
