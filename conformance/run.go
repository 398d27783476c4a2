// Package conformance proves that scale-to-zero LLM serving works on an accelerator, and writes a
// signed report of the proof.
//
// Use [Test] from a Go test, or [Run] from any program. Both take the same [Options].
package conformance

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/assay-project/assay/conformance/internal/build"
	"github.com/assay-project/assay/conformance/internal/evidence"
	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/observe"
	"github.com/assay-project/assay/conformance/internal/redact"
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
	return run(ctx, s, output, func(suite harness.Suite, perform func(harness.Check) reports.Check) {
		for _, check := range suite.Checks {
			perform(check)
		}
	})
}

// driver has each check of a suite performed, or leaves it not-run.
type driver func(suite harness.Suite, perform func(harness.Check) reports.Check)

func run(ctx context.Context, s settings, output io.Writer, drive driver) (*Result, error) {
	redactor := redact.New()
	console := newConsole(output, redactor)
	stage, err := survey(ctx, s, console.say)
	if err != nil {
		return nil, err
	}
	key, err := reports.LoadSigningKey(s.Key)
	if err != nil {
		return nil, err
	}
	report := newReport(s, stage)
	dir, err := reportDir(s.Out, report)
	if err != nil {
		return nil, err
	}
	folder, err := evidence.New(dir, redactor)
	if err != nil {
		return nil, err
	}
	redactor.Add(literalSecrets(stage.declared)...)
	stage.announce()

	r := &harness.Run{
		Declared: stage.declared, Profile: stage.declared, Operator: s.operator(), Tamper: s.fault.Tamper,
		Report: report, Evidence: folder, AddSecret: func(value string) { redactor.Add(value) }, Progress: console.say,
	}
	observer, err := stage.setUp(ctx, r, dir, redactor)
	if err == nil {
		err = performAll(ctx, r, s, drive)
	}
	if report.Run.Interrupted = ctx.Err() != nil; report.Run.Interrupted {
		console.say("interrupted (" + context.Cause(ctx).Error() + "): writing a partial report and cleaning up")
		err = nil
	}
	finishing := context.WithoutCancel(ctx)
	if deadline, limited := ctx.Deadline(); limited {
		// A slow clean-up must leave time for the report.
		var cancel context.CancelFunc
		finishing, cancel = context.WithDeadline(finishing, deadline.Add(s.windUpTime()*3/4))
		defer cancel()
	}
	if err := errors.Join(err, stage.finish(finishing, r, observer)); err != nil {
		report.Run.Error = err.Error()
	}
	observe.Boundary(r)
	report.Run.Ended = time.Now()
	if err := folder.Finish(report, key); err != nil {
		return nil, fmt.Errorf("write the report to %s: %w", dir, err)
	}
	result := &Result{Report: report, Dir: dir}
	return result, console.summarise(result, key)
}

func performAll(ctx context.Context, r *harness.Run, s settings, drive driver) error {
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

func newReport(s settings, stage *stage) *reports.Report {
	report := reports.New(stage.declared.Name, s.level)
	report.Run = reports.Run{
		ID: strings.ToLower(rand.Text()[:8]), AssayVersion: build.Version(), Implementation: s.operator().Name,
		ScalerMode: string(mainManifests(stage.declared).Scaling().ScalerMode),
		Started:    time.Now(), Command: s.command(),
	}
	if s.fault.Name != "" {
		report.Run.InjectedFaults = []string{s.fault.Name}
	}
	if s.Extended {
		for _, check := range extended.Suite.Checks {
			report.Record(reports.Check{ID: check.ID, Status: reports.StatusNotRun})
		}
	}
	report.Workarounds = append(report.Workarounds, s.Workarounds...)
	report.Observations.Simulated = stage.simulated
	report.Observations.PrewarmEnabled = stage.declared.Service.Spec.Cache.Prewarm
	return report
}

func reportDir(out string, report *reports.Report) (string, error) {
	if out == "" {
		out = filepath.Join("assay-reports", fmt.Sprintf("%s-%s-%s", report.Device, report.Run.Started.UTC().Format("20060102-150405"), report.Run.ID))
	}
	if entries, _ := os.ReadDir(out); len(entries) > 0 {
		return "", fmt.Errorf("the folder %s is not empty, and a report never mixes with other files; choose another -out, or remove it", out)
	}
	if err := os.MkdirAll(out, 0o755); err != nil {
		return "", err
	}
	return filepath.Abs(out)
}
