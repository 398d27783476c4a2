package conformance

import (
	"os/signal"
	"testing"

	"sigs.k8s.io/e2e-framework/pkg/envconf"

	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/run/gotest"
	"github.com/assay-project/assay/conformance/internal/run/runner"
)

// Test runs the suite with a subtest for each level and check, and fails t unless the run does what was asked of it;
// see [Result.Failure]. A check that -run filters out stays not-run, and so lowers the claim. Ctrl-C, SIGTERM and the
// approach of the test's deadline end the run with a signed partial report.
func Test(t *testing.T, options Options) *Result {
	t.Helper()
	return TestWithConfig(t, options, envconf.New())
}

// TestWithConfig is [Test] under a configuration of e2e-framework, such as one from [envconf.NewFromFlags].
//
// Each level is a feature with the labels level and kind, and each check is an assessment. The filters that select
// features, labels or assessments act as [Options.Only] does, and those that skip them as [Options.Skip].
// The cluster is always the one that options name.
func TestWithConfig(t *testing.T, options Options, framework *envconf.Config) *Result {
	t.Helper()
	ctx, stop := signal.NotifyContext(t.Context(), runner.Signals...)
	defer stop()
	if options.Abandon == nil {
		var stopListening func()
		options.Abandon, stopListening = runner.SecondSignal()
		defer stopListening()
	}
	return (*Result)(gotest.Run(ctx, t, config.Options(options), framework))
}
