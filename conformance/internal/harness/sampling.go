package harness

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/reports"
)

const (
	leastSamples = 3
	// A device counts as idle only after this many samples, over this long. Tools average load over up to a second.
	samplesOfAnIdleDevice = 10
	watchAnIdleDeviceFor  = 10 * time.Second
	// settleLimit is how long the load of earlier requests gets to leave the counters.
	settleLimit = 5 * time.Second
)

// sampleWhileGenerating keeps a long stream in flight, and adds readings to work. It stops when those show the work,
// or when the devices have had every chance to. Only a reading from while tokens flowed counts, and only such time.
func (m Model) sampleWhileGenerating(ctx context.Context, meter Meter, has counters, work *Work) error {
	tokens := newFlow()
	ctx, stop := m.keepGenerating(ctx, tokens.noteToken)
	defer stop()
	least := leastSamples
	if work.Method == reports.MethodLoad {
		least *= 2 // it rests on a majority
	}
	stalledAtFirst, err := tokens.awaitToken(ctx)
	if err != nil {
		return err
	}
	began, samples := time.Now(), 0
	// A tool can take seconds on a busy host, so each sample has the time of a request.
	limit := watchAnIdleDeviceFor + samplesOfAnIdleDevice*m.t.Profile.Limits.Request.Duration
	return m.t.Await(ctx, "the devices to show the work "+m.Via, limit, func(ctx context.Context) error {
		stalledBefore, err := tokens.awaitToken(ctx)
		if err != nil {
			return err
		}
		view, err := meter.readLike(ctx, has)
		if err != nil {
			return kube.Final(err)
		}
		stalled, err := tokens.awaitToken(ctx)
		if err != nil || stalled > stalledBefore {
			return cmp.Or(err, errors.New("the engine stalled while they were read"))
		}
		samples++
		work.readings = append(work.readings, view.Readings(reports.MomentServing, work.Engine)...)
		enough := work.check() == nil || !work.Shown() && work.sawLoad()
		flowed := time.Since(began) - (stalled - stalledAtFirst)
		watchedInFull := samples >= samplesOfAnIdleDevice && flowed >= watchAnIdleDeviceFor
		if samples >= least && enough || watchedInFull {
			return nil
		}
		return errors.New("they show none so far")
	})
}

// keepGenerating sends one long stream after another until stop is called. None is judged, so none has to end in time.
// The context that it returns ends, with the cause, if a stream has no token.
func (m Model) keepGenerating(ctx context.Context, onToken func()) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	var sender sync.WaitGroup
	sender.Go(func() {
		for ctx.Err() == nil {
			record := m.LongStream(ctx, onToken)
			if record.FirstToken.IsZero() {
				cancel(errors.Join(errors.New("the engine did not generate "+m.Via), record.Complete()))
			}
		}
	})
	return ctx, func() {
		cancel(nil)
		sender.Wait()
	}
}

// readAtRest takes readings while the run sends no request. Load that does not go is read as it is.
func (m Meter) readAtRest(
	ctx context.Context, has counters, moment reports.Moment, engine string,
) (all []reports.DeviceReading, err error) {
	began, samples := time.Now(), 0
	limit := settleLimit + leastSamples*m.t.Profile.Limits.Request.Duration
	err = kube.Await(ctx, "the devices to be read", limit, func(ctx context.Context) error {
		view, err := m.readLike(ctx, has)
		if err != nil {
			return kube.Final(err)
		}
		readings := view.Readings(moment, engine)
		if samples == 0 && hasLoad(readings) && time.Since(began) < settleLimit {
			return errors.New("they still have load")
		}
		samples++
		all = append(all, readings...)
		if samples < leastSamples {
			return errors.New("there are too few readings")
		}
		return nil
	})
	return all, err
}
