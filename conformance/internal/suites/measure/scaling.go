package measure

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/reports"
)

// cycle is one way from zero to two replicas and back, in seconds. It is a line in the evidence too, which so has
// the samples of a figure that was given up.
type cycle struct {
	ColdStart float64 `json:"coldStart,omitempty"`
	ScaleOut  float64 `json:"scaleOut,omitempty"`
	Release   float64 `json:"release,omitempty"`
	// scaleOutErr does not end a cycle: the other two times can be taken without a second replica.
	scaleOutErr error
}

// scaling takes one sample of each time of scaling from each cycle.
func scaling(ctx context.Context, t *harness.T, service *harness.Service, checks *reports.Report, sheet *Sheet) error {
	scalesOut := canScaleOut(t, service, checks, sheet)
	var coldStarts, scaleOuts, releases []float64
	for number := 1; number <= sheet.plan.Samples; number++ {
		t.Progress(fmt.Sprintf("cycle %d of %d", number, sheet.plan.Samples))
		var c cycle
		err := despiteDrops(ctx, t, func() (err error) {
			c, err = runCycle(ctx, t, service, scalesOut)
			return err
		})
		t.KeepJSONLine(c, "cycles.jsonl")
		if err != nil {
			return fmt.Errorf("in cycle %d: %w", number, err)
		}
		if c.scaleOutErr != nil {
			t.Say(fmt.Sprintf("%s could not be measured: %v", partScaleOut, c.scaleOutErr))
			sheet.failed(partScaleOut, fmt.Errorf("in cycle %d: %w", number, c.scaleOutErr))
			scalesOut = false
		}
		coldStarts = append(coldStarts, c.ColdStart)
		scaleOuts = append(scaleOuts, c.ScaleOut)
		releases = append(releases, c.Release)
	}

	record := func(name reports.Metric, samples []float64, method string) {
		figure := reports.NewMeasurement(name, 0, samples, method)
		announce(t, figure)
		sheet.took(part(name), figure)
	}
	settings := service.Scaling()
	record(reports.MetricColdStart, coldStarts,
		"A sample is the time from sending a request to a service at zero until its first token, through the API server "+
			"and the gateway. An earlier start, which is left out, has filled the caches.")
	if scalesOut {
		record(reports.MetricScaleOut, scaleOuts, fmt.Sprintf(
			"A sample is the time from starting %d long streams, twice the target of one ready replica, "+
				"until the API server shows a second ready replica.", 2*settings.Target))
	}
	record(reports.MetricRelease, releases, fmt.Sprintf(
		"A sample is the time from the end of the last response until the API server shows no pod of the backend. "+
			"It includes the service's stabilization time of %s.", settings.Stabilization))
	return nil
}

// canScaleOut writes the reason on the sheet if its answer is no.
func canScaleOut(t *harness.T, service *harness.Service, checks *reports.Report, sheet *Sheet) bool {
	switch {
	case service.Scaling().Max < 2:
		sheet.impossible(partScaleOut, "the service has at most one replica")
	case !t.SpareDevices:
		sheet.impossible(partScaleOut, "there were no free devices for a second replica")
	case checks.Check(reports.CheckScaleOut).WentWrong():
		// The same cause is not waited out twice.
		sheet.failed(partScaleOut, fmt.Errorf("%s did not pass", reports.CheckScaleOut))
	default:
		return true
	}
	return false
}

func runCycle(ctx context.Context, t *harness.T, service *harness.Service, scalesOut bool) (c cycle, err error) {
	if err := service.StartFromZero(ctx); err != nil {
		return c, err
	}
	c.ColdStart, err = timeColdStart(ctx, service)
	if err != nil {
		return c, err
	}
	// A gateway may reach a pod before kubelet calls it ready. That wait must not count as scaling out or releasing.
	ready, stopRequests, err := service.Warm(ctx)
	if err != nil {
		return c, err
	}
	load := service.Gateway
	if scalesOut {
		load = load.WithStreamsOf(service.MeasureStreams(ctx, &ready[0]).Long)
	}
	stopRequests()

	if scalesOut {
		c.ScaleOut, c.scaleOutErr = timeScaleOut(ctx, t, service, load)
		if errors.Is(c.scaleOutErr, kube.ErrDropped) {
			return c, c.scaleOutErr
		}
	}
	c.Release, err = timeRelease(ctx, service)
	return c, err
}

func timeColdStart(ctx context.Context, service *harness.Service) (float64, error) {
	// In reject mode the answer is to the last of several requests, so the clock starts before them all.
	began := time.Now()
	answer, err := service.Wake(ctx, harness.AsStream)
	if err != nil {
		return 0, err
	}
	connecting := answer.Sent.Sub(answer.Start)
	return seconds(answer.FirstToken.Sub(began) - connecting), nil
}

func timeScaleOut(ctx context.Context, t *harness.T, service *harness.Service, load harness.Model) (float64, error) {
	pods, err := service.Replicas(ctx)
	if err != nil {
		return 0, err
	}
	if len(pods) != 1 {
		return 0, fmt.Errorf("expected one replica before the load, but %s", kube.Describe(pods...))
	}

	// A stream that fails ends the wait, and the end of the wait cuts the streams.
	loading, stop := context.WithCancelCause(ctx)
	var streams sync.WaitGroup
	defer streams.Wait()
	defer stop(errors.New("the scale-out has been timed"))
	began := time.Now()
	for range 2 * service.Scaling().Target {
		streams.Go(func() {
			for loading.Err() == nil {
				if err := load.LongStream(loading, nil).Complete(); err != nil {
					stop(fmt.Errorf("a stream under load: %w", err))
				}
			}
		})
	}
	_, err = service.AwaitReplicas(loading, "a second ready replica", 2, t.Profile.Limits.ScaleOut.Duration)
	if err != nil {
		return 0, err
	}
	return seconds(time.Since(began)), nil
}

func timeRelease(ctx context.Context, service *harness.Service) (float64, error) {
	last, err := service.Wake(ctx, harness.AsJSON)
	if err != nil {
		return 0, err
	}
	if err := service.AwaitZero(ctx); err != nil {
		return 0, err
	}
	return seconds(time.Since(last.End)), nil
}
