// Package runner takes a run from its Config to a signed report. It owns the order of the checks, their time limits
// and retries, and what happens when the run is interrupted.
//
// A caller uses New and All. One that must do something between the steps uses Start, then Begin and EndStage for
// each stage, then Measure, and always Finish.
package runner

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/evidence"
	"github.com/assay-project/assay/conformance/internal/harness/facts"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/run/observe"
	"github.com/assay-project/assay/conformance/internal/run/target"
	"github.com/assay-project/assay/conformance/internal/suites"
	"github.com/assay-project/assay/conformance/internal/suites/measure"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

// Run is one run. Its methods are called from one goroutine at a time.
type Run struct {
	config      config.Config
	target      target.Target
	description target.Description
	console     *console
	// spell returns the command with which the user would run the checks that some options choose.
	spell func(config.Options) string
	// sheet is nil unless the run measures.
	sheet *measure.Sheet

	// Start sets the fields below.
	signer   signer
	dir      string
	report   *reports.Report
	outputs  harness.Outputs
	cleanups target.Cleanups
	// giveUp is closed shortly after an interruption. From then on, nothing waits for work that has not ended.
	giveUp <-chan struct{}
	// unfinished counts such work. The clean-up waits for it, but the report does not.
	unfinished sync.WaitGroup
	// problems are what went wrong outside any check. A run with any does not pass.
	problems []error
	// concluded is true once the report has the checks' results, and their evidence is closed.
	concluded bool

	// These are nil if the target did not open, and observer is nil too if it has no cluster.
	session   *harness.Session
	observer  *observe.Observer
	scheduler *scheduler
}

// New prepares a run at a target, which says on output what it does. It starts and changes nothing.
func New(c config.Config, at target.Target, output io.Writer, spell func(config.Options) string) *Run {
	r := &Run{config: c, target: at, description: at.Describe(), console: newConsole(output, c.Verbose)}
	r.spell = func(rerun config.Options) string {
		rerun.Measure, rerun.Samples = false, 0 // failed checks should be quick to run again
		return spell(rerun)
	}
	if c.Measure {
		target := workload.Main(r.description.Profile.Declared).Scaling().Target
		r.sheet = measure.NewSheet(measure.Plan{Level: c.Level, Samples: c.Samples, Target: int(target)})
	}
	return r
}

// All takes every step of the run. An error means that there is no report.
func (r *Run) All(ctx context.Context) (*Outcome, error) {
	if err := r.Start(ctx); err != nil {
		return nil, err
	}
	for _, stage := range r.config.Stages {
		r.Begin(stage.Checks...)
		r.EndStage(ctx, stage)
	}
	r.Measure(ctx)
	return r.Finish(ctx)
}

// Start makes the report's folder and opens the target. An error means that there can be no report, and that nothing
// was started. A target that fails to open is no error here: the checks then stay not-run, and the report says why.
//
// When ctx ends, the run is interrupted.
func (r *Run) Start(ctx context.Context) error {
	if err := r.prepareReport(ctx); err != nil {
		return err
	}
	r.announce()
	r.giveUp = after(ctx, stopGrace).Done()

	opened, err := await(r, r.giveUp, func() (opened, error) { return r.open(ctx) })
	if err != nil {
		if ctx.Err() == nil {
			r.problems = append(r.problems, err)
		}
		return nil
	}
	r.session, r.observer = opened.session, opened.observer
	checks := &performer{session: r.session, console: r.console}
	r.scheduler = newScheduler(ctx, checks.perform, conflicts(r.config.Serial, r.session.Env().SpareDevices))
	return nil
}

// Env is the environment of the checks. It is empty if the target did not open.
func (r *Run) Env() harness.Env {
	if r.session == nil {
		return harness.Env{}
	}
	return r.session.Env()
}

// Begin starts checks, each as soon as the earlier ones allow, and returns at once. No check is started twice.
func (r *Run) Begin(checks ...harness.Check) {
	if r.scheduler == nil {
		return
	}
	for _, check := range checks {
		r.scheduler.start(check)
	}
}

// Result waits for a check. It is not-run if the check was never begun, or if the run was interrupted.
func (r *Run) Result(id reports.CheckID) reports.Check {
	if r.scheduler == nil {
		return reports.Check{ID: id, Status: reports.StatusNotRun}
	}
	return r.scheduler.await(id, r.giveUp)
}

// EndStage waits for the checks of a stage. It then frees the runtime level's pod, unless later work can use it.
func (r *Run) EndStage(ctx context.Context, stage config.Stage) {
	for _, check := range stage.Checks {
		r.Result(check.ID)
	}
	last := r.config.Stages[len(r.config.Stages)-1]
	usedLater := r.measuresEngine() || !r.config.Needs.Stack && stage.Name != last.Name
	if r.session == nil || ctx.Err() != nil || usedLater {
		return
	}
	if err := r.session.ReleaseEngine(ctx); err != nil && ctx.Err() == nil {
		r.problems = append(r.problems, err)
	}
}

func (r *Run) prepareReport(ctx context.Context) (err error) {
	r.signer, err = loadSigner(ctx, r.config.Key)
	if err != nil {
		return err
	}
	r.report = r.newReport()
	r.dir, err = chooseReportDir(r.config.Out, r.report)
	if err != nil {
		return err
	}
	folder, err := evidence.New(r.dir, r.console.redactor)
	if err != nil {
		return err
	}
	profile := r.description.Profile
	r.outputs = harness.Outputs{
		Evidence: folder, Facts: facts.New(profile.Declared, profile.Origin),
		Redactor: r.console.redactor, Say: r.console.say, Progress: r.console.progress,
	}
	if r.config.Endpoint == "" {
		r.outputs.Facts.SawStack(r.config.Stack)
	}
	r.outputs.Redactor.Review(r.config.Written(profile.Declared))
	keeper := folder.NewKeeper()
	keeper.KeepYAML(profile.Declared, "manifests", "profile.yaml")
	for name, text := range profile.Folder {
		keeper.Keep(text, "profile", name)
	}
	keeper.KeepJSON(suites.Describe(r.config.Chosen()), "checks.json")
	r.signer.keepStandIn(keeper)
	return nil
}

// newReport holds what is known before anything runs. Every check in it is not-run.
func (r *Run) newReport() *reports.Report {
	c := r.config
	// Where a reproduction's report goes, who signs it, and what they had to work around are the reader's affair.
	reproduction := c.Options
	reproduction.Out, reproduction.Key, reproduction.Workarounds = "", "", nil
	reproduction.Verbose = false

	report := reports.New(r.description.Profile.Declared.Name, c.Level)
	report.Run = reports.Run{
		ID: strings.ToLower(rand.Text()[:8]), AssayVersion: build.Version(),
		Started: time.Now(), Command: reproduction.Command(),
	}
	if !c.Stack.FromFiles() && c.Endpoint == "" {
		report.Run.Implementation = c.Stack.Name
	}
	if c.Fault.Name != "" {
		report.Run.InjectedFaults = []string{c.Fault.Name}
	}
	report.Workarounds = append(report.Workarounds, c.Workarounds...)
	if c.KeepGoing {
		report.Workarounds = append(report.Workarounds,
			"-keep-going told the run to go on despite any problem in evidence/preflight.json")
	}
	for _, check := range c.Listed {
		report.Record(reports.Check{ID: check.ID, Status: reports.StatusNotRun})
	}
	return report
}

func chooseReportDir(out string, report *reports.Report) (string, error) {
	if out == "" {
		started := report.Run.Started.UTC().Format("20060102-150405")
		out = filepath.Join("assay-reports", fmt.Sprintf("%s-%s-%s", report.Device, started, report.Run.ID))
	}
	if entries, _ := os.ReadDir(out); len(entries) > 0 {
		return "", fmt.Errorf("the folder %s is not empty, and a report never mixes with other files; "+
			"choose another -out, or remove it", out)
	}
	return filepath.Abs(out)
}

// announce says first of all what kind of run this is.
func (r *Run) announce() {
	r.console.say(r.description.Banner)
	profile := r.description.Profile
	line := fmt.Sprintf("device %s (%s), level %s", profile.Declared.Name, profile.Origin.Kind, r.config.Level)
	if judged := r.config.Stack; !judged.Reference {
		line += ", stack " + judged.Name
	}
	if chosen, listed := len(r.config.Chosen()), len(r.config.Listed); chosen < listed {
		line += fmt.Sprintf(", %d of its %d checks", chosen, listed)
	}
	if expected := r.description.Duration; expected > 0 {
		line += "; expect about " + strings.TrimSuffix(max(time.Minute, expected.Round(time.Minute)).String(), "0s")
	}
	r.console.say(line)
}

// opened is what comes of opening a target.
type opened struct {
	session  *harness.Session
	observer *observe.Observer
}

func (r *Run) open(ctx context.Context) (o opened, err error) {
	setup := target.Setup{Outputs: r.outputs, RunID: r.report.Run.ID, ReportDir: r.dir, Cleanups: &r.cleanups}
	env, err := r.target.Open(ctx, setup)
	if err != nil {
		return o, err
	}
	fault := r.config.Fault.Fault
	r.outputs.Facts.SawProfile(env.Profile, workload.Main(env.Profile).Altered(fault.Tamper))
	o.session = harness.NewSession(env, r.outputs, fault)
	if env.Cluster != nil {
		o.observer, err = observe.Start(ctx, o.session, r.outputs, r.report.Run.Started)
	}
	return o, err
}
