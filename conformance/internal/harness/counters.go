package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/assay-project/assay/devices/inventory"
	"github.com/assay-project/assay/reports"
)

// numberLimit is how long a tool that runs gets to give a number. If none comes, the device has no such counter.
const numberLimit = 10 * time.Second

// counters says which numbers every one of some readings has.
type counters struct{ memory, load bool }

func countersOf(readings []reports.DeviceReading) counters {
	lacksMemory := func(r reports.DeviceReading) bool { return r.MemoryUsedMiB == nil }
	lacksLoad := func(r reports.DeviceReading) bool { return r.LoadPercent == nil }
	return counters{
		memory: len(readings) > 0 && !slices.ContainsFunc(readings, lacksMemory),
		load:   len(readings) > 0 && !slices.ContainsFunc(readings, lacksLoad),
	}
}

// lacks names a counter that other has and c does not. It is empty if there is none.
func (c counters) lacks(other counters) string {
	switch {
	case other.load && !c.load:
		return "load"
	case other.memory && !c.memory:
		return "memory in use"
	}
	return ""
}

func (v View) counters() counters { return countersOf(v.Readings(reports.MomentServing, "")) }

// counterProblem is the tool's own account of the first device with a problem of one kind, or nil. The kinds are
// inventory.ErrNotAttributable and inventory.ErrUnknownCounter.
func (v View) counterProblem(kind error) error {
	for _, device := range v.Devices {
		if err := device.CheckCounters(); errors.Is(err, kind) {
			return err
		}
	}
	return nil
}

// firstReading finds out which counters the devices have. A number that is missing is asked for again, so that a
// moment's trouble is not taken for a device without that counter.
func (m Meter) firstReading(ctx context.Context) (view View, err error) {
	_ = m.retry(ctx, numberLimit, func() error {
		view, err = m.Read(ctx)
		if err != nil {
			return nil //nolint:nilerr // Read has tried again already
		}
		return view.counterProblem(inventory.ErrUnknownCounter)
	})
	return view, err
}

// readLike is Read for devices that are known to have some counters. A reading that lacks one has failed.
func (m Meter) readLike(ctx context.Context, known counters) (View, error) {
	return m.retried(ctx, func(ctx context.Context) (View, error) {
		view, err := m.readOnce(ctx)
		if lacking := view.counters().lacks(known); err == nil && lacking != "" {
			stopped := fmt.Errorf("the tool no longer gives the %s", lacking)
			return view, errors.Join(stopped, view.counterProblem(inventory.ErrUnknownCounter))
		}
		return view, err
	})
}
