package runner

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance/check"
	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/run/target"
	"github.com/assay-project/assay/reports"
)

// awkward is a target with no cluster, whose opening a test takes part in.
type awkward struct {
	target.Target
	onOpen func(target.Setup) error
}

func (a awkward) Open(ctx context.Context, setup target.Setup) (harness.Env, error) {
	if err := a.onOpen(setup); err != nil {
		return harness.Env{}, err
	}
	return a.Target.Open(ctx, setup)
}

// backgroundRun is a run of the rendering level in the background.
type backgroundRun struct {
	*WithT
	keys, dir string
	interrupt context.CancelFunc
	abandon   chan struct{}

	done    chan struct{}
	output  strings.Builder
	outcome *Outcome
	err     error
}

func startInBackground(t *testing.T, onOpen func(target.Setup) error, checks ...check.Check) *backgroundRun {
	tr := &backgroundRun{
		WithT: NewWithT(t), keys: t.TempDir(), dir: t.TempDir(), abandon: make(chan struct{}), done: make(chan struct{}),
	}
	tr.Expect(reports.GenerateKeyPair(tr.keys, "")).To(Succeed())
	c, err := config.Parse(config.Options{
		Device: "ascend", Out: tr.dir, Key: filepath.Join(tr.keys, reports.PrivateKeyFile), Checks: checks,
		Abandon: tr.abandon,
	}, nil)
	tr.Expect(err).NotTo(HaveOccurred())
	plain, err := target.Choose(t.Context(), c)
	tr.Expect(err).NotTo(HaveOccurred())

	var ctx context.Context
	ctx, tr.interrupt = context.WithCancel(t.Context())
	// The clock of a test's bubble stops when the test ends, so the timers that an interruption starts must end first.
	t.Cleanup(func() { time.Sleep(time.Minute) })
	go func() {
		defer close(tr.done)
		tr.outcome, tr.err = New(c, awkward{plain, onOpen}, &tr.output, config.Options.Command).All(ctx)
	}()
	return tr
}

// onDisk is the report as a verifier would find it now.
func (tr *backgroundRun) onDisk() *reports.Report {
	key, err := reports.LoadPublicKey(filepath.Join(tr.keys, reports.PublicKeyFile))
	tr.Expect(err).NotTo(HaveOccurred())
	verified, err := reports.Verify(tr.dir, key)
	tr.Expect(err).NotTo(HaveOccurred())
	return verified.Report
}

func withCleanUp(undo func() error) func(target.Setup) error {
	return func(setup target.Setup) error {
		setup.Cleanups.Push("removing the namespace x", func(context.Context) error { return undo() })
		return nil
	}
}

func TestTheReportIsOnDiskBeforeASlowCleanUpAndPassesOnlyAfterIt(t *testing.T) {
	for name, c := range map[string]struct {
		end       func(tr *backgroundRun, cleanUp chan error)
		wantError string
	}{
		"it ends": {func(_ *backgroundRun, cleanUp chan error) { cleanUp <- nil }, ""},
		"it fails": {
			func(_ *backgroundRun, cleanUp chan error) { cleanUp <- errors.New("stuck") }, "removing the namespace x: stuck",
		},
		"it is abandoned": {
			func(tr *backgroundRun, _ chan error) { close(tr.abandon) }, "did not finish (removing the namespace x)",
		},
		"its time is up": {func(*backgroundRun, chan error) {}, "did not finish (removing the namespace x)"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				cleanUp := make(chan error)
				defer close(cleanUp)
				tr := startInBackground(t, withCleanUp(func() error { return <-cleanUp }))
				time.Sleep(time.Minute)
				early := tr.onDisk()
				tr.Expect(early.Claim.Level).To(Equal(reports.ClaimRendering))
				tr.Expect(early.Passed()).To(BeFalse())

				c.end(tr, cleanUp)
				<-tr.done
				final := tr.onDisk()
				tr.Expect(final.Run.Error).To(ContainSubstring(c.wantError))
				tr.Expect(final.Passed()).To(Equal(c.wantError == ""))
				tr.Expect(tr.outcome.Failure == nil).To(Equal(c.wantError == ""))
				tr.Expect(tr.output.String()).To(ContainSubstring("still cleaning up"))
			})
		})
	}
}

func TestAnInterruptedRunHasAReportWithinTenSecondsWhateverHangs(t *testing.T) {
	for _, where := range []string{"opening", "a check", "a check's clean-up"} {
		t.Run(where, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				released := make(chan struct{})
				hang := func(here string) error {
					if here == where {
						<-released
					}
					return nil
				}
				cleaned := false
				onOpen := func(setup target.Setup) error {
					defer setup.Cleanups.Push("undoing", func(context.Context) error { cleaned = true; return nil })
					return hang("opening")
				}
				tr := startInBackground(t, onOpen, check.Check{
					ID: "acme.hangs", Level: reports.LevelRendering,
					Run: func(_ context.Context, t *check.T) (string, error) {
						t.Cleanup(func(context.Context) error { return hang("a check's clean-up") })
						return "fine", hang("a check")
					},
				})
				time.Sleep(time.Second)
				tr.interrupt()
				time.Sleep(10 * time.Second)
				report := tr.onDisk()
				tr.Expect(report.Run.Interrupted).To(BeTrue())
				tr.Expect(report.Passed()).To(BeFalse())
				tr.Expect(report.Check("acme.hangs").Status).To(Equal(reports.StatusNotRun))

				close(released)
				<-tr.done
				tr.Expect(cleaned).To(BeTrue())
				tr.Expect(tr.onDisk().Run.Error).To(BeEmpty())
				tr.Expect(tr.outcome.Failure).To(HaveOccurred())
			})
		})
	}
}

func TestATargetThatOpensHalfwayIsUndoneInReverse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var undone []string
		tr := startInBackground(t, func(setup target.Setup) error {
			for _, step := range []string{"lab", "namespace"} {
				setup.Cleanups.Push(step, func(context.Context) error { undone = append(undone, step); return io.EOF })
			}
			return errors.New("no operator")
		})
		<-tr.done
		tr.Expect(undone).To(Equal([]string{"namespace", "lab"}))
		tr.Expect(tr.onDisk().Run.Error).To(Equal("no operator; namespace: EOF; lab: EOF"))
		tr.Expect(tr.onDisk().Claim.Level).To(Equal(reports.ClaimNone))
	})
}

func TestResultsArePrintedEvenIfNoReportCanBeWritten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tr := startInBackground(t, func(setup target.Setup) error {
			return os.Mkdir(filepath.Join(setup.ReportDir, reports.ReportFile), 0o755)
		})
		<-tr.done
		tr.Expect(tr.err).To(HaveOccurred())
		tr.Expect(tr.output.String()).To(MatchRegexp(`rendering.probes passed`))
		tr.Expect(tr.output.String()).To(MatchRegexp(`FAILED: .*\nBecause: no report could be written`))
	})
}

func TestARunThatLostEvidenceDoesNotPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tr := startInBackground(t, func(setup target.Setup) error {
			return os.WriteFile(filepath.Join(setup.ReportDir, "evidence", "rendered"), nil, 0o644)
		})
		<-tr.done
		tr.Expect(tr.onDisk().Run.Error).To(ContainSubstring("evidence/rendered"))
		tr.Expect(tr.outcome.Failure).To(HaveOccurred())
	})
}
