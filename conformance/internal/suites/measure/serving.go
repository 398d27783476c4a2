package measure

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/reports"
)

const (
	// roundTripName is the report's timing of what the path adds to a response.
	roundTripName = "round trip of measured requests"
	roundTrips    = 5
	// reminderPeriod is how often the rounds say that they go on.
	reminderPeriod = 20 * time.Second
)

// path is the way that measured requests take to an engine that is warm.
type path struct {
	model harness.Model
	// description is for the figures' method. It is the same in any two runs that can be compared.
	description string
	// unchanged, if set, holds while the requests reach the same replicas as at the start.
	unchanged kube.Condition
}

// serving measures each concurrency on its own, so a failure under load does not cost the figures without it.
func serving(ctx context.Context, t *harness.T, to path, sheet *Sheet) error {
	var trip time.Duration
	err := despiteDrops(ctx, t, func() (err error) {
		trip, err = medianRoundTrip(ctx, to.model)
		return err
	})
	if err != nil {
		return fmt.Errorf("timing a round trip: %w", err)
	}
	sheet.noteRoundTrip(trip)

	for _, concurrency := range sheet.plan.concurrencies() {
		figures, err := servingAt(ctx, t, to, concurrency, sheet.plan.Rounds())
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if err != nil {
			t.Say(fmt.Sprintf("%s could not be measured: %v", partServing(concurrency), err))
			sheet.failed(partServing(concurrency), err)
			continue
		}
		announce(t, figures...)
		sheet.took(partServing(concurrency), figures...)
	}
	return nil
}

func medianRoundTrip(ctx context.Context, model harness.Model) (time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, model.Limit)
	defer cancel()
	var trips []time.Duration
	for range roundTrips {
		took, err := model.Client.RoundTrip(ctx)
		if err != nil {
			return 0, err
		}
		trips = append(trips, took)
	}
	slices.Sort(trips)
	return trips[roundTrips/2], nil
}

func servingAt(ctx context.Context, t *harness.T, to path, concurrency, count int) ([]reports.Measurement, error) {
	if most := reports.MaxSamples / count; concurrency > most {
		return nil, fmt.Errorf("a report holds %d rounds of at most %d requests; lower scaling.target", count, most)
	}
	t.Progress(fmt.Sprintf("%s: a warm-up, and %d rounds", partServing(concurrency), count))
	reminded := time.Now()
	rounds := make([]round, 1+count)
	for i := range rounds {
		err := despiteDrops(ctx, t, func() (err error) {
			rounds[i], err = sendRound(ctx, to.model.Send, concurrency)
			return err
		})
		if err != nil {
			return nil, err
		}
		if time.Since(reminded) > reminderPeriod {
			reminded = time.Now()
			t.Progress(fmt.Sprintf("%d of %d rounds are done", i, count))
		}
	}
	if to.unchanged != nil {
		if err := to.unchanged(ctx); err != nil {
			return nil, err
		}
	}
	// In the first round, an engine may compile kernels or grow its buffers for a batch of that size.
	return servingFigures(rounds[1:], to.description), nil
}

func announce(t *harness.T, figures ...reports.Measurement) {
	for _, f := range figures {
		t.Progress(fmt.Sprintf("%s: the median of %d samples is %.4g %s", f.Label(), len(f.Samples), f.Median, f.Unit))
	}
}
