package matrix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-project/assay/reports"
)

// Row is one device, engine and stack.
type Row struct {
	// Run is the one whose claim the row shows.
	*Run
	// Others are the row's other runs, newest first.
	Others []*Run `json:"otherRuns,omitempty"`

	key rowKey
}

// rowKey has no versions, so a run with a newer engine, driver or stack takes the place of an earlier one.
type rowKey struct {
	device, engine, stack string
	// A folder that takes an operator's name is another stack, and a simulated run never speaks for a real one.
	fromFiles, simulated bool
}

func keyOf(r *Run) rowKey {
	engine, _, _ := strings.Cut(strings.ToLower(r.Engine), " ")
	return rowKey{r.Device, engine, strings.ToLower(r.Stack.Name), r.Stack.FromFiles(), r.Simulated}
}

// rowsOf groups runs. One in which no engine answered joins the row of its device and stack if there is just one, so
// that an engine which no longer starts does not leave a green row behind.
func rowsOf(runs []*Run) []Row {
	groups := map[rowKey][]*Run{}
	for _, run := range runs {
		groups[keyOf(run)] = append(groups[keyOf(run)], run)
	}
	withEngine := map[rowKey][]rowKey{}
	for key := range groups {
		if key.engine != "" {
			without := key
			without.engine = ""
			withEngine[without] = append(withEngine[without], key)
		}
	}
	for without, keys := range withEngine {
		if len(keys) == 1 {
			groups[keys[0]] = append(groups[keys[0]], groups[without]...)
			delete(groups, without)
		}
	}

	rows := []Row{}
	for key, group := range groups {
		rows = append(rows, newRow(key, group))
	}
	slices.SortFunc(rows, func(a, b Row) int {
		return cmp.Or(
			cmp.Compare(a.key.device, b.key.device),
			cmp.Compare(a.key.engine, b.key.engine),
			cmp.Compare(a.key.stack, b.key.stack),
			cmp.Compare(a.Evidence(), b.Evidence()),
			cmp.Compare(a.Name, b.Name),
		)
	})
	return rows
}

// newRow shows the newest run. But a run that found nothing wrong does not take the place of one that tested more:
// it would neither mend that run's failure nor disprove its level.
func newRow(key rowKey, runs []*Run) Row {
	slices.SortFunc(runs, func(a, b *Run) int { return cmp.Or(a.Ended.Compare(b.Ended), cmp.Compare(a.Name, b.Name)) })
	shown := runs[0]
	for _, run := range runs[1:] {
		mends := run.covers(shown) && run.Ended.After(shown.Ended)
		if run.Failed || mends {
			shown = run
		}
	}
	others := slices.DeleteFunc(runs, func(run *Run) bool { return run == shown })
	slices.Reverse(others)
	return Row{Run: shown, Others: others, key: key}
}

// covers reports whether r tested as much as other, including each check that went wrong there.
func (r *Run) covers(other *Run) bool {
	for id := range other.statuses {
		if other.wentWrong(id) && r.statuses[id] != reports.StatusPassed {
			return false
		}
	}
	if other.Outcome == reports.OutcomePartial {
		return true
	}
	return r.Outcome != reports.OutcomePartial && r.RequestedLevel.Includes(other.RequestedLevel)
}

// OtherFailures counts the other runs that failed, in words. It is empty if none did.
func (r Row) OtherFailures() string { return r.countOthers(func(run *Run) bool { return run.Failed }) }

func (r Row) countOthers(failed func(*Run) bool) string {
	count := 0
	for _, run := range r.Others {
		if failed(run) {
			count++
		}
	}
	switch count {
	case 0:
		return ""
	case 1:
		return "1 other run failed"
	}
	return fmt.Sprintf("%d other runs failed", count)
}
