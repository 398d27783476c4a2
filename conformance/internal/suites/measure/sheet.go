package measure

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/reports"
)

// part names the figures that are taken together, or not at all.
type part string

const (
	partColdStart = part(reports.MetricColdStart)
	partScaleOut  = part(reports.MetricScaleOut)
	partRelease   = part(reports.MetricRelease)
)

func partServing(concurrency int) part {
	return part(fmt.Sprintf("serving at concurrency %d", concurrency))
}

// outcome is a part's figures, or the reason that it has none.
type outcome struct {
	figures []reports.Measurement
	reason  string
	// impossible is true if the service or the cluster cannot have the figures, so that nothing went wrong.
	impossible bool
}

// Sheet holds what has been measured. It can be read at any moment, and then says of each planned figure what it is,
// or why it is missing. It is safe for concurrent use.
type Sheet struct {
	plan  Plan
	parts []part

	mu sync.Mutex // guards the fields below
	// outcomes keeps the first of each part, so work that the run gave up on cannot change them later.
	outcomes  map[part]outcome
	roundTrip *reports.Timing
}

// NewSheet returns a sheet on which every figure of the plan is missing.
func NewSheet(plan Plan) *Sheet {
	s := &Sheet{plan: plan, outcomes: map[part]outcome{}}
	for _, concurrency := range plan.concurrencies() {
		s.parts = append(s.parts, partServing(concurrency))
	}
	if plan.Scales() {
		s.parts = append(s.parts, partColdStart, partScaleOut, partRelease)
	}
	return s
}

func (s *Sheet) settle(p part, o outcome) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, settled := s.outcomes[p]; !settled {
		s.outcomes[p] = o
	}
}

func (s *Sheet) took(p part, figures ...reports.Measurement) { s.settle(p, outcome{figures: figures}) }

func (s *Sheet) failed(p part, cause error) {
	s.settle(p, outcome{reason: prose.Clauses(cause.Error())})
}

func (s *Sheet) impossible(p part, reason string) {
	s.settle(p, outcome{reason: reason, impossible: true})
}

func (s *Sheet) noteRoundTrip(took time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.roundTrip = &reports.Timing{Name: roundTripName, Duration: reports.SecondsOf(took)}
}

// End gives cause as the reason for each figure that is still missing.
func (s *Sheet) End(cause error) {
	for _, p := range s.parts {
		s.failed(p, cause)
	}
}

// Discard is End for the figures that were taken too.
func (s *Sheet) Discard(cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.parts {
		s.outcomes[p] = outcome{reason: prose.Clauses(cause.Error())}
	}
}

// AddTo gives a report the figures, and lists the missing ones as untested. It changes no slice that report had.
func (s *Sheet) AddTo(report *reports.Report) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var figures []reports.Measurement
	for _, p := range s.parts {
		figures = append(figures, s.outcomes[p].figures...)
	}
	slices.SortStableFunc(figures, func(a, b reports.Measurement) int {
		return slices.Index(reports.Metrics(), a.Name) - slices.Index(reports.Metrics(), b.Name)
	})
	report.Measurements = figures
	if s.roundTrip != nil {
		report.Timings = append(slices.Clone(report.Timings), *s.roundTrip)
	}
	var untested []string
	for _, g := range s.gaps() {
		untested = append(untested, prose.List(g.parts)+", which could not be measured: "+g.reason)
	}
	report.Untested = slices.Concat(untested, report.Untested)
}

// Failure is nil if the sheet has every figure that the run could have had.
func (s *Sheet) Failure() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	var failures []error
	for _, g := range s.gaps() {
		if !g.impossible {
			failures = append(failures, fmt.Errorf("%s could not be measured: %s", prose.List(g.parts), g.reason))
		}
	}
	return errors.Join(failures...)
}

// gap is the parts that are missing for one reason.
type gap struct {
	parts      []part
	reason     string
	impossible bool
}

// gaps needs s.mu held.
func (s *Sheet) gaps() (gaps []gap) {
	for _, p := range s.parts {
		o := s.outcomes[p]
		if len(o.figures) > 0 {
			continue
		}
		reason := cmp.Or(o.reason, "the run ended before that")
		i := slices.IndexFunc(gaps, func(g gap) bool { return g.reason == reason })
		if i < 0 {
			i = len(gaps)
			gaps = append(gaps, gap{reason: reason, impossible: o.impossible})
		}
		gaps[i].parts = append(gaps[i].parts, p)
	}
	return gaps
}
