// Package matrix makes the table of supported devices from signed reports: for a terminal, as Markdown, and as a
// static site. A row shows one run's claim, and never merges the claims of several.
package matrix

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/assay-project/assay/internal/reporting/folder"
	"github.com/assay-project/assay/reports"
)

// Matrix is what some reports say of the support of devices.
type Matrix struct {
	// Runs has each authentic report once, whether or not a row shows it. They are sorted by device and by stack,
	// then hardware evidence first, then newest first.
	Runs []*Run `json:"rows"`
	// Rows are what people are shown, sorted by device, engine and stack.
	Rows    []Row     `json:"support"`
	LeftOut []LeftOut `json:"leftOut"`
	// NeverStarted are the runs in which no check ran. They say nothing of a device, so they are in no row.
	NeverStarted []*Run `json:"-"`

	simulatedLeftOut int
}

// Source is a report's folder, with the name by which the user knows it.
type Source struct {
	Name, Dir string
	// Damage is set if the report was found not to be authentic before it reached a folder.
	Damage error
}

// LeftOut is a report that says nothing about support: it is not authentic, or its run had faults injected.
type LeftOut struct {
	Report string `json:"report"`
	Reason string `json:"reason"`
}

// Options choose the reports that count.
type Options struct {
	// Keys are the trusted signers.
	Keys []*reports.PublicKey
	// Simulated gives rows to simulated runs too.
	Simulated bool
}

// New verifies each of sources. An error means that a folder could not be examined.
func New(sources []Source, options Options) (*Matrix, error) {
	runs, problems := make([]*Run, len(sources)), make([]error, len(sources))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, source := range sources {
		group.Go(func() error {
			runs[i], problems[i] = read(source, options.Keys)
			return nil
		})
	}
	_ = group.Wait() // the problems are told apart below, in the order of the sources

	m := &Matrix{Runs: []*Run{}, LeftOut: []LeftOut{}}
	seen := map[string]bool{}
	for i, run := range runs {
		switch err := problems[i]; {
		case errors.As(err, new(*reports.NotAuthenticError)) || errors.Is(err, errInjected):
			m.LeftOut = append(m.LeftOut, LeftOut{sources[i].Name, err.Error()})
		case err != nil:
			return nil, err
		case !seen[run.Name]:
			seen[run.Name] = true
			m.Runs = append(m.Runs, run)
		}
	}
	slices.SortStableFunc(m.Runs, func(a, b *Run) int {
		return cmp.Or(
			cmp.Compare(a.Device, b.Device),
			cmp.Compare(strings.ToLower(a.Stack.Name), strings.ToLower(b.Stack.Name)),
			cmp.Compare(a.Evidence(), b.Evidence()), // "hardware" sorts before the other kinds
			b.Ended.Compare(a.Ended),
		)
	})
	m.arrange(options.Simulated)
	return m, nil
}

var errInjected = errors.New("faults were injected")

// read keeps only a summary of the report, so that a thousand of them need little memory.
func read(source Source, keys []*reports.PublicKey) (*Run, error) {
	if source.Damage != nil {
		return nil, source.Damage
	}
	r, err := folder.Verify(source.Dir, keys)
	if err != nil {
		return nil, err
	}
	if faults := r.Run.InjectedFaults; len(faults) > 0 {
		return nil, fmt.Errorf("%w: %s", errInjected, strings.Join(faults, ", "))
	}
	return newRun(r, source.Name)
}

func (m *Matrix) arrange(withSimulated bool) {
	var shown []*Run
	for _, run := range m.Runs {
		switch {
		case run.Simulated && !withSimulated:
			m.simulatedLeftOut++
		case len(run.statuses) == 0:
			m.NeverStarted = append(m.NeverStarted, run)
		default:
			shown = append(shown, run)
		}
	}
	m.Rows = rowsOf(shown)
}

// Notes say what a reader must know before the rows.
func (m *Matrix) Notes() []string {
	var notes []string
	add := func(applies bool, note string) {
		if applies && !slices.Contains(notes, note) {
			notes = append(notes, note)
		}
	}
	for _, row := range m.Rows {
		add(row.Simulated, "SIMULATED: rows marked simulated are no hardware evidence.")
		add(row.Remark != "", row.Remark)
	}
	add(len(m.Rows) == 0, "No run has a row.")
	leftOut := len(m.LeftOut)
	add(leftOut > 0, fmt.Sprintf("Reports left out, as not authentic or with injected faults: %d.", leftOut))
	return notes
}
