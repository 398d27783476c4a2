package conformance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"sigs.k8s.io/e2e-framework/pkg/env"
	"sigs.k8s.io/e2e-framework/pkg/envconf"
	"sigs.k8s.io/e2e-framework/pkg/features"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/reports"
)

// Test runs the suite with a subtest for each level and check, and fails t unless the run earns the
// level asked for. A check that -run filters out stays not-run, and so lowers the claim. Ctrl-C, SIGTERM
// and the approach of the test's deadline end the run with a signed partial report.
func Test(t *testing.T, options Options) *Result {
	t.Helper()
	s, err := options.understand()
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	output, closeOutput := progressOutput()
	defer closeOutput()
	st, err := survey(ctx, s, output)
	if err != nil {
		t.Fatal(err)
	}
	if deadline, limited := t.Deadline(); limited {
		if err := st.fitsInto(ctx, time.Until(deadline)); err != nil {
			t.Fatal(err)
		}
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadlineCause(ctx, deadline.Add(-s.windUpTime()), errors.New("go test's -timeout is near"))
		defer cancel()
	}
	result, err := st.run(ctx, func(suite harness.Suite, perform func(harness.Check) reports.Check) {
		env.NewWithConfig(envconf.New()).Test(t, feature(suite, perform))
	})
	if err != nil {
		t.Fatal(err)
	}
	if !result.Report.Passed() {
		t.Errorf("the run did not earn %s, only %s: %s\nreport: %s",
			s.level.Claim(), result.Report.Claim.Level, strings.Join(result.Report.Shortfalls(), "; "), result.Dir)
	}
	return result
}

// feature never ends a subtest with FailNow, after which e2e-framework would skip the checks that follow.
func feature(suite harness.Suite, perform func(harness.Check) reports.Check) features.Feature {
	level := features.New(suite.Name).WithLabel("level", suite.Name)
	for _, check := range suite.Checks {
		level.Assess(string(check.ID), func(ctx context.Context, t *testing.T, _ *envconf.Config) context.Context {
			switch result := perform(check); result.Status {
			case reports.StatusPassed:
			case reports.StatusSkipped, reports.StatusNotApplicable:
				t.Logf("%s: %s", result.Status, printable(result.Message))
			default:
				t.Errorf("%s; see the summary", result.Status)
			}
			return ctx
		})
	}
	return level.Feature()
}

// fitsInto fails if go test's time-out is too short for the run, and gives the command to use.
func (st *stage) fitsInto(ctx context.Context, left time.Duration) error {
	needed, why := st.expectedTime()+st.windUpTime(), ""
	if st.usesLab() {
		if setUp := st.labConfig().SetUpTime(ctx); setUp > 0 {
			needed += setUp
			why = fmt.Sprintf(", of which %s is for installing and building the lab, once", setUp.Round(time.Minute))
		}
	}
	if needed <= left {
		return nil
	}
	return fmt.Errorf("this run needs about %s%s, but go test's time-out leaves %s; run:\n\n\tgo test ./conformance -timeout=%dm %s",
		needed.Round(time.Second), why, left.Round(time.Second), (int(3*needed.Minutes())/10+1)*10, strings.Join(st.arguments("-"), " "))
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
