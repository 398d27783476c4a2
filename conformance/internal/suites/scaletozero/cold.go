package scaletozero

import (
	"context"
	"fmt"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/suites/faults"
	"github.com/assay-project/assay/reports"
)

// Cold checks that a request wakes a service, and times each phase of that start.
var Cold = harness.Check{
	ID:      reports.CheckScaleCold,
	Level:   reports.LevelScaleToZero,
	Summary: "A cold request starts a pod, and gets real output as a complete stream",
	Uses:    harness.UsesMainService,
	Faults:  []harness.Fault{faults.AbortedStream},
	Run:     harness.OnMain(cold),
}

func cold(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	if err := service.StartFromZero(ctx); err != nil {
		return "", err
	}
	start := watchStart(ctx, service)
	record, err := service.Wake(ctx, harness.AsStream)
	if err != nil {
		return "", err
	}
	// A gateway may reach a pod before kubelet calls it ready, and the pod must not be scaled away meanwhile.
	ready, stop, err := service.Warm(ctx)
	if err != nil {
		return "", err
	}
	defer stop()
	start.record(t, record.FirstToken)
	t.Facts.SawReplicas(len(ready))
	service.NoteTrigger(ctx)
	return fmt.Sprintf("a cold request started the pod %s, and got its first token after %s; "+
		"the stream was complete: %.60q",
		ready[0].Name, record.FirstToken.Sub(start.sent).Round(10*time.Millisecond), record.Content), nil
}
