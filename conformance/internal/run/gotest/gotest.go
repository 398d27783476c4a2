// Package gotest drives a run through e2e-framework under go test. A stage is a feature, and a check an assessment.
package gotest

import (
	"context"
	"io"
	"os"
	"slices"
	"testing"

	"sigs.k8s.io/e2e-framework/klient"
	"sigs.k8s.io/e2e-framework/pkg/env"
	"sigs.k8s.io/e2e-framework/pkg/envconf"
	"sigs.k8s.io/e2e-framework/pkg/features"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/run/runner"
	"github.com/assay-project/assay/conformance/internal/run/target"
	"github.com/assay-project/assay/reports"
)

// Run runs the suite, and fails t unless the run does what was asked of it. If there can be no report, it ends t.
func Run(ctx context.Context, t *testing.T, options config.Options, framework *envconf.Config) *runner.Outcome {
	t.Helper()
	options.Skip = slices.Concat(options.Skip, skippedByGo(options))
	c, err := config.Parse(options, filterOf(framework))
	if err != nil {
		t.Fatal(err)
	}
	if framework.DryRunMode() {
		t.Skipf("a dry run validates nothing; a real one would run %s", prose.List(idsOf(c.Chosen())))
	}
	at, err := target.Choose(ctx, c)
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel, err := withinTimeout(ctx, t, c, at.Describe())
	if err != nil {
		t.Fatal(err)
	}
	defer cancel()
	output, closeOutput := progressOutput()
	defer closeOutput()

	spell := func(options config.Options) string { return command(options, at.Describe()) }
	s := &suite{ctx: ctx, config: c, run: runner.New(c, at, output, spell), ahead: !subtestsAreFiltered()}
	// The framework's Setup and Finish belong to a whole TestMain. A run is one test, so it has the hooks of a test.
	env.NewWithConfig(framework).
		BeforeEachTest(s.setUp).
		BeforeEachFeature(s.beginStage).
		AfterEachFeature(s.endStage).
		AfterEachTest(s.finish).
		Test(t, s.features()...)
	return s.outcome
}

// suite holds the framework's hooks for one run.
type suite struct {
	ctx    context.Context
	config config.Config
	run    *runner.Run
	// ahead is true if a stage's checks may start before their subtests do, and so run side by side.
	ahead bool
	// ended counts the stages that are over.
	ended   int
	outcome *runner.Outcome
}

func (s *suite) features() (all []features.Feature) {
	for _, stage := range s.config.Stages {
		feature := features.New(stage.Name)
		for key, values := range labelsOf(stage) {
			feature.WithLabel(key, values[0])
		}
		for _, check := range stage.Checks {
			feature.Assess(string(check.ID), s.assess(check))
		}
		all = append(all, feature.Feature())
	}
	return all
}

// setUp opens the target, and gives the framework's configuration the run's cluster and namespace.
func (s *suite) setUp(ctx context.Context, framework *envconf.Config, t *testing.T) (context.Context, error) {
	if err := s.run.Start(s.ctx); err != nil {
		return ctx, err
	}
	opened := s.run.Env()
	if opened.Cluster == nil {
		return ctx, nil
	}
	client, err := klient.New(opened.Cluster.Config)
	if err != nil {
		t.Error(err) // returning it would skip the report and the clean-up
		return ctx, nil
	}
	framework.WithClient(client).WithNamespace(opened.Namespace.Name)
	return ctx, nil
}

// beginStage starts a feature's checks. The framework may have skipped earlier features whose checks these come
// After. Those run first, without subtests.
func (s *suite) beginStage(
	ctx context.Context, _ *envconf.Config, _ *testing.T, f features.Feature,
) (context.Context, error) {
	for s.config.Stages[s.ended].Name != f.Name() {
		s.beginAhead()
		s.end()
	}
	s.beginAhead()
	return ctx, nil
}

func (s *suite) beginAhead() {
	if s.ahead {
		s.run.Begin(s.config.Stages[s.ended].Checks...)
	}
}

func (s *suite) endStage(
	ctx context.Context, _ *envconf.Config, _ *testing.T, _ features.Feature,
) (context.Context, error) {
	s.end()
	return ctx, nil
}

func (s *suite) end() {
	s.run.EndStage(s.ctx, s.config.Stages[s.ended])
	s.ended++
}

// assess never ends a subtest with FailNow, after which the framework would skip the checks that follow.
func (s *suite) assess(check harness.Check) features.Func {
	return func(ctx context.Context, t *testing.T, _ *envconf.Config) context.Context {
		s.run.Begin(check)
		result := s.run.Result(check.ID)
		switch {
		case result.WentWrong():
			t.Errorf("%s; see the summary", result.Status)
		case result.Status != reports.StatusPassed:
			t.Skipf("%s; see the summary", result.Status)
		}
		return ctx
	}
}

func (s *suite) finish(ctx context.Context, framework *envconf.Config, t *testing.T) (_ context.Context, err error) {
	endedEarly := framework.FailFast() && t.Failed()
	if !endedEarly {
		s.run.Measure(s.ctx)
	}
	s.outcome, err = s.run.Finish(s.ctx)
	if err == nil && s.outcome.Failure != nil {
		t.Errorf("%v\nreport: %s", s.outcome.Failure, s.outcome.Dir)
	}
	return ctx, err
}

func idsOf(checks []harness.Check) (ids []reports.CheckID) {
	for _, check := range checks {
		ids = append(ids, check.ID)
	}
	return ids
}

// progressOutput is the terminal if there is one: without -v, go test holds back a test's output.
func progressOutput() (output io.Writer, closeOutput func()) {
	if !testing.Verbose() {
		if terminal, err := os.OpenFile("/dev/tty", os.O_WRONLY, 0); err == nil {
			return terminal, func() { terminal.Close() }
		}
	}
	return os.Stdout, func() {}
}
