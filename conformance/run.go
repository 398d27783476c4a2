// Package conformance proves that scale-to-zero LLM serving works on an accelerator, and writes a
// signed report of the proof.
//
// Use [Test] from a Go test, or [Run] from any program. Both take the same [Options].
package conformance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/assay-project/assay/conformance/internal/evidence"
	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/observe"
	"github.com/assay-project/assay/conformance/internal/suites/extended"
	"github.com/assay-project/assay/conformance/internal/suites/integrated"
	"github.com/assay-project/assay/conformance/internal/suites/rendering"
	"github.com/assay-project/assay/conformance/internal/suites/runtime"
	"github.com/assay-project/assay/conformance/internal/suites/scaletozero"
	"github.com/assay-project/assay/reports"
)

// Result is a finished run, whether or not it passed.
type Result struct {
	Report *reports.Report
	// Dir is the signed report's folder.
	Dir string
}

// Run runs the suite, says on output what it does, and writes a signed report. An error means that
// there is no report. When ctx ends, the run cleans up and reports what it had seen until then.
func Run(ctx context.Context, options Options, output io.Writer) (*Result, error) {
	s, err := options.understand()
	if err != nil {
		return nil, err
	}
	st, err := survey(ctx, s, output)
	if err != nil {
		return nil, err
	}
	return st.run(ctx, func(suite harness.Suite, perform func(harness.Check) reports.Check) {
		for _, check := range suite.Checks {
			perform(check)
		}
	})
}

// driver has each check of a suite performed, or leaves it not-run.
type driver func(suite harness.Suite, perform func(harness.Check) reports.Check)

func (st *stage) run(ctx context.Context, drive driver) (*Result, error) {
	key, err := reports.LoadSigningKey(st.Key)
	if err != nil {
		return nil, err
	}
	report := st.newReport()
	dir, err := reportDir(st.Out, report)
	if err != nil {
		return nil, err
	}
	folder, err := evidence.New(dir, st.redactor)
	if err != nil {
		return nil, err
	}
	st.redactor.Add(literalSecrets(st.declared)...)
	st.announce()

	r := &harness.Run{
		Declared: st.declared, Profile: st.declared, Operator: st.operator(), Tamper: st.fault.Tamper,
		Report: report, Evidence: folder, AddSecret: func(value string) { st.redactor.Add(value) }, Progress: st.say,
	}
	r.KeepYAML(st.declared, "manifests", "profile.yaml")
	observer, err := st.setUp(ctx, r, dir)
	if err == nil {
		err = st.performAll(ctx, r, drive)
	}
	if report.Run.Interrupted = ctx.Err() != nil; report.Run.Interrupted {
		st.say("interrupted (" + context.Cause(ctx).Error() + "): writing a partial report and cleaning up")
		err = nil
	}
	finishing := context.WithoutCancel(ctx)
	if deadline, limited := ctx.Deadline(); limited {
		// A slow clean-up must leave time for the report.
		var cancel context.CancelFunc
		finishing, cancel = context.WithDeadline(finishing, deadline.Add(st.windUpTime()*3/4))
		defer cancel()
	}
	if err := errors.Join(err, st.finish(finishing, r, observer)); err != nil {
		report.Run.Error = err.Error()
	}
	observe.Boundary(r, st.installed)
	report.Run.Ended = time.Now()
	if err := folder.Finish(report, key); err != nil {
		return nil, fmt.Errorf("write the report to %s: %w", dir, err)
	}
	result := &Result{Report: report, Dir: dir}
	return result, st.summarise(result, key)
}

func (s settings) performAll(ctx context.Context, r *harness.Run, drive driver) error {
	for _, suite := range s.suites() {
		drive(suite, func(check harness.Check) reports.Check { return r.Perform(ctx, check) })
		if suite.Release != nil && ctx.Err() == nil {
			if err := suite.Release(ctx, r); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s settings) suites() []harness.Suite {
	var suites []harness.Suite
	for _, suite := range []harness.Suite{rendering.Suite, runtime.Suite, integrated.Suite, scaletozero.Suite} {
		if s.level.Includes(reports.Level(suite.Name)) {
			suites = append(suites, suite)
		}
	}
	if s.Extended {
		suites = append(suites, extended.Suite)
	}
	return suites
}
