package gate

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-project/assay/reports"
)

// Waiver sets one run aside, so that it counts neither for the candidate nor against it.
type Waiver struct {
	Run    string `json:"run" yaml:"run" jsonschema:"The ID of the run, as the gate prints it."`
	Reason string `json:"reason" yaml:"reason" jsonschema:"Why the run says nothing about the candidate."`
}

func (w Waiver) covers(r *reports.Verified) bool { return sameName(r.Run.ID, w.Run) }

func (w Waiver) validate() error {
	switch {
	case strings.TrimSpace(w.Run) == "":
		return errors.New("an entry of waive has no run; give the ID that the gate prints for it")
	case strings.TrimSpace(w.Reason) == "":
		return fmt.Errorf("the waiver of the run %.60q has no reason; say why that run does not count", w.Run)
	}
	return nil
}

func (p *Policy) waives(r *reports.Verified) bool {
	return slices.ContainsFunc(p.Waive, func(w Waiver) bool { return w.covers(r) })
}

func (p *Policy) withoutWaived(all []*reports.Verified) []*reports.Verified {
	return slices.DeleteFunc(slices.Clone(all), p.waives)
}
