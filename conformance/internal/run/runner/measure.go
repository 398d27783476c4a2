package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/evidence"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/run/podlogs"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/suites/measure"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

// measureName stands where a check's ID would, in the output and the evidence. It is also the evidence's folder.
const measureName = "measure"

// Measure takes the measurements, if the run has any. It is called when every check has ended.
//
// It first closes the checks' evidence and signs their report. So nothing watches the cluster beside it, nothing that
// it does can change the claim, and a run that is killed meanwhile keeps its results.
func (r *Run) Measure(ctx context.Context) {
	if r.sheet == nil || r.session == nil || ctx.Err() != nil {
		return
	}
	r.conclude(ctx)
	if r.measuresEngine() && r.config.Needs.EnginePod {
		r.cleanups.Push("removing the engine's pod", r.session.ReleaseEngine)
	}
	var unfinished error
	if len(r.cleanups.Pending()) > 0 {
		unfinished = r.unfinishedCleanUp()
	}
	if _, err := r.sign(unfinished); err != nil {
		return // Finish tries again, and says why it cannot
	}
	r.console.say("measuring; the checks' results are signed in " + r.dir + ", and an interruption does not lose them")
	_ = r.signer.handOver(ctx, r.dir, r.console.say) // Finish asks the KMS again

	if err := r.measureApart(ctx); err != nil {
		r.sheet.Discard(fmt.Errorf("the evidence could not be kept: %w", err))
	}
}

// measureApart collects the evidence outside the signed folder, which stays authentic, and adds it at the end.
// Its error is only about that evidence.
func (r *Run) measureApart(ctx context.Context) error {
	apart, err := os.MkdirTemp("", "assay-measure-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(apart)
	folder, err := evidence.New(apart, r.console.redactor)
	if err != nil {
		return err
	}

	_, err = await(r, r.giveUp, func() (struct{}, error) { return struct{}{}, r.takeMeasurements(ctx, folder) })
	if ctx.Err() != nil {
		err = fmt.Errorf("interrupted: %w", context.Cause(ctx))
	}
	if err != nil {
		r.console.say("measuring ended early: " + prose.Clauses(err.Error()))
		r.sheet.End(err)
	}

	if err := errors.Join(folder.Close(), folder.Lost()); err != nil {
		return err
	}
	target := filepath.Join(r.dir, reports.EvidenceDir, measureName)
	if err := os.CopyFS(target, os.DirFS(filepath.Join(apart, reports.EvidenceDir))); err != nil {
		return errors.Join(err, os.RemoveAll(target))
	}
	return nil
}

func (r *Run) takeMeasurements(ctx context.Context, folder *evidence.Folder) error {
	t := r.session.NewT(measureName, 1)
	t.Keeper = folder.NewKeeper()
	defer func() {
		if err := t.End(context.WithoutCancel(ctx)); err != nil {
			t.Say("could not clean up: " + err.Error())
		}
	}()
	if t.Cluster != nil {
		logs, err := podlogs.Follow(ctx, t.Cluster.Clientset, folder, r.measuredPods(t))
		if err != nil {
			return err
		}
		defer func() {
			if err := logs.Stop(); err != nil {
				t.Say("some logs could not be kept: " + err.Error())
			}
		}()
	}
	// Each wait has a limit of its own. This one is as generous as a check's, for each sample.
	limit := 2 * sumOf(t.Profile.Limits) * time.Duration(r.config.Samples+1)
	_, err := guarded(ctx, limit, func(ctx context.Context) (string, error) {
		return "", measure.Take(ctx, t, r.report, r.sheet)
	})
	return err
}

// measuredPods are the engines that the measuring uses or starts.
func (r *Run) measuredPods(t *harness.T) podlogs.Target {
	pods := podlogs.Target{Role: "engine", Namespace: t.Namespace.Name, Selector: workload.PlainLabel, Since: time.Now()}
	if !r.measuresEngine() {
		backend := t.Stack.PodsWith(stack.RoleBackend)
		pods.Role, pods.Selector = backend.Role, backend.Selector+","+backend.ServiceLabel+"="+workload.MainService
	}
	return pods
}

// measuresEngine reports whether the runtime level's engine is needed after the last check.
func (r *Run) measuresEngine() bool {
	return r.config.Measure && measure.Uses(r.config.Level) == harness.UsesEngine
}

// measuringFailure is nil unless a figure that was asked for, and that the run could have had, is missing. It is nil
// too if something went wrong before the measuring, since that is then the cause.
func (r *Run) measuringFailure() error {
	wentWrongEarlier := len(wentWrong(r.report)) > 0 || r.report.Run.Interrupted || errors.Join(r.problems...) != nil
	if r.sheet == nil || wentWrongEarlier {
		return nil
	}
	return r.sheet.Failure()
}
