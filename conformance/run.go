// Package conformance proves that scale-to-zero LLM serving works on an accelerator, and writes a
// signed report of the proof.
//
// Use [Test] from a Go test, or [Run] from any program. Both take the same [Options], through which a vendor can add
// checks of its own.
package conformance

import (
	"context"
	"io"

	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/run/runner"
	"github.com/assay-project/assay/conformance/internal/run/target"
	"github.com/assay-project/assay/reports"
)

// Result is a finished run, whether or not it passed.
type Result struct {
	Report *reports.Report
	// Dir is the signed report's folder.
	Dir string
	// Failure is nil if the run did what was asked of it. With [Options.Only], that is to pass those checks.
	// Otherwise it is to earn the level, with no failure of an extended check or of one of your own.
	// With [Options.Measure], it is also to take every figure that the service and the cluster allow.
	Failure error
}

// Run runs the suite, says on output what it does, and writes a signed report. An error means that there is no report.
// When ctx ends, a report of what the run had seen is on disk within 10 s. The run then cleans up, and returns.
func Run(ctx context.Context, options Options, output io.Writer) (*Result, error) {
	c, err := config.Parse(config.Options(options), nil)
	if err != nil {
		return nil, err
	}
	at, err := target.Choose(ctx, c)
	if err != nil {
		return nil, err
	}
	outcome, err := runner.New(c, at, output, config.Options.Command).All(ctx)
	return (*Result)(outcome), err
}

// Images lists every image that a run with these options pulls on a named cluster that has no operator
// yet, and any ready-made images of KEDA and of a real engine for the lab, after any mirror is applied.
// It contacts nothing.
func Images(options Options) ([]string, error) { return config.Images(config.Options(options)) }
