package scaletozero

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/devices/inventory"
	"github.com/assay-project/assay/reports"
)

// A device's memory counts as freed within this many MiB of its own idle reading. Without one, the reading of another
// device stands in, and twice as much is allowed: idle devices of one product differ by up to 500 MiB.
const memoryTolerance = 512

// earlierState is how one node's devices were before the backend left them.
type earlierState struct {
	idle harness.Idle
	// held are the backend's devices as its own tool listed them.
	held []reports.DeviceReading
	// unnamed is true if that tool numbers devices anew in each pod, and shared if the backend had only parts of them.
	unnamed, shared bool
}

func (e *earlierState) add(backend harness.Holding) {
	e.held = append(e.held, backend.Seen.Readings(reports.MomentServing, "")...)
	e.unnamed = e.unnamed || !backend.Seen.Named
	e.shared = e.shared || slices.ContainsFunc(backend.Given, func(d identity.Device) bool { return d.Sharing != "" })
}

// restored says what could be read of the devices after the backend.
type restored struct {
	observed   string
	memoryRead bool
}

// awaitRestored reads the devices in next until they are as they were. A driver may take a while to free memory.
func (e *earlierState) awaitRestored(ctx context.Context, t *harness.T, next *holder) (restored, error) {
	unread, err := e.whyUnreadable(t, next)
	if err != nil {
		return restored{}, harness.Unobserved(err)
	}
	read := next.Meter.Read
	if unread != nil {
		read = next.Meter.List // which may still show health
	}

	var first, last []reports.DeviceReading
	what := "the devices to be as they were before"
	err = t.Await(ctx, what, t.Profile.Limits.Request.Duration, func(context.Context) error {
		view, err := read(ctx) // it tries again by itself, and may outlast the wait
		if err != nil {
			return kube.Final(harness.Unobserved(err))
		}
		last = e.ours(view.Readings(reports.MomentReleased, ""))
		if first == nil {
			first = last
		}
		if unread != nil {
			return e.checkHealth(last)
		}
		if err := errors.Join(e.checkMemory(last), e.checkHealth(last)); err != nil {
			return err
		}
		if !allHaveMemory(last) {
			return harness.Unobserved(errors.New("the tool gave no memory in use for a device that the backend had"))
		}
		return nil
	})
	if unread == nil && len(first) > 0 {
		t.Facts.SawDeviceReadings(first)
		if !last[0].Time.Equal(first[0].Time) {
			t.Facts.SawDeviceReadings(last)
		}
	}
	if err != nil {
		return restored{}, err
	}
	return e.describe(last, unread), nil
}

// whyUnreadable says why, by the devices' nature, their memory in use says nothing about the backend. unread is nil if
// it does say something. err is about a reading that should be there, and is not.
func (e *earlierState) whyUnreadable(t *harness.T, next *holder) (unread, err error) {
	idleMissing := e.idle.MissingOn(next.pod.Spec.NodeName)
	switch {
	case t.NoCounters() != nil:
		return t.NoCounters(), nil
	case e.shared:
		return errors.New("other workloads may share the device"), nil
	case idleMissing != nil:
		return nil, fmt.Errorf("there is no idle reading to compare the memory with: %w", idleMissing)
	case !next.idle:
		return nil, harness.ErrCannotIdle
	case slices.ContainsFunc(e.idle.Readings, hasMemory):
		return nil, nil
	case slices.ContainsFunc(slices.Concat(e.held, next.Seen.Readings(reports.MomentReleased, "")), hasMemory):
		return nil, errors.New("the tool gave no memory in use while the devices were idle, although it can")
	}
	return errors.New("the device has no counter of it"), nil
}

func hasMemory(reading reports.DeviceReading) bool { return reading.MemoryUsedMiB != nil }

func allHaveMemory(readings []reports.DeviceReading) bool {
	lacksMemory := func(reading reports.DeviceReading) bool { return !hasMemory(reading) }
	return len(readings) > 0 && !slices.ContainsFunc(readings, lacksMemory)
}

// ours keeps the devices that the backend had. If the tool's numbers cannot tell which those are, it keeps all.
func (e *earlierState) ours(readings []reports.DeviceReading) []reports.DeviceReading {
	if e.unnamed {
		return readings
	}
	return slices.DeleteFunc(readings, func(now reports.DeviceReading) bool { return readingOf(e.held, now) == nil })
}

// readingOf finds the reading of the same device as now.
func readingOf(readings []reports.DeviceReading, now reports.DeviceReading) *reports.DeviceReading {
	i := slices.IndexFunc(readings, func(r reports.DeviceReading) bool {
		return r.Node == now.Node && r.Device == now.Device
	})
	if i < 0 {
		return nil
	}
	return &readings[i]
}

// idleMemory is a device's idle reading, and the most that it may show once it is freed. There must be some reading.
func (e *earlierState) idleMemory(now reports.DeviceReading) (idle, most int) {
	own := readingOf(e.idle.Readings, now)
	if own != nil && hasMemory(*own) {
		return *own.MemoryUsedMiB, *own.MemoryUsedMiB + memoryTolerance
	}
	var others []int
	for _, other := range e.idle.Readings {
		if hasMemory(other) {
			others = append(others, *other.MemoryUsedMiB)
		}
	}
	return slices.Min(others), slices.Min(others) + 2*memoryTolerance
}

func (e *earlierState) checkMemory(readings []reports.DeviceReading) error {
	for _, now := range readings {
		idle, most := e.idleMemory(now)
		if hasMemory(now) && *now.MemoryUsedMiB > most {
			return fmt.Errorf("the memory of the device %s on %s was not freed: %d MiB are in use with no engine, and "+
				"%d MiB were while it was idle; look on the node for a process that outlived its pod",
				now.Device, now.Node, *now.MemoryUsedMiB, idle)
		}
	}
	return nil
}

func (e *earlierState) checkHealth(readings []reports.DeviceReading) error {
	for _, now := range readings {
		before := e.healthBefore(now)
		if severity(now.Health) > severity(before) {
			return fmt.Errorf("the health of the device %s on %s is now %q, and was %q before; see the driver's log",
				now.Device, now.Node, now.Health, before)
		}
	}
	return nil
}

// healthBefore is from before the run if the device was read then, and otherwise from while the backend had it.
// For a device that cannot be told from others, it is the worst that any had.
func (e *earlierState) healthBefore(now reports.DeviceReading) string {
	earlier := slices.Concat(e.idle.Readings, e.held)
	if own := readingOf(earlier, now); own != nil {
		return own.Health
	}
	bySeverity := func(a, b reports.DeviceReading) int { return severity(a.Health) - severity(b.Health) }
	return slices.MaxFunc(earlier, bySeverity).Health
}

// severity is 0 for no fault, 1 for a warning, and 2 for anything worse.
func severity(health string) int {
	switch {
	case !(inventory.Device{Health: health}).Usable():
		return 2
	case strings.EqualFold(health, "warning"):
		return 1
	}
	return 0
}

func (e *earlierState) describe(readings []reports.DeviceReading, unread error) restored {
	if unread != nil {
		return restored{observed: "memory was not read: " + prose.Clauses(unread.Error())}
	}
	var figures []string
	for _, now := range readings {
		idle, _ := e.idleMemory(now)
		figures = append(figures, fmt.Sprintf("%d MiB (%d while idle)", *now.MemoryUsedMiB, idle))
	}
	observed := "memory in use is back at " + prose.List(figures)
	if slices.ContainsFunc(readings, func(r reports.DeviceReading) bool { return r.Health != "" }) {
		observed += ", and health is no worse"
	}
	return restored{observed: observed, memoryRead: true}
}
