package harness

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/utils/ptr"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/reports"
)

// Work is what the devices showed of one engine's work.
type Work struct {
	reports.DeviceUse
	readings []reports.DeviceReading
	// idle are the readings that the engine's are compared with.
	idle []reports.DeviceReading
	// watched is true if the devices were read while the engine generated.
	watched bool
	// unopened are the pod's device files that the engine left alone, while it had others open.
	unopened []string
}

// Shown is false if there was no evidence either way. Reason then says what is missing.
func (w Work) Shown() bool { return w.Method != reports.MethodNone }

// check applies the rule that `assay verify` applies later.
func (w Work) check() error {
	return reports.Observations{DeviceReadings: slices.Concat(w.idle, w.readings)}.CheckUse(w.DeviceUse)
}

// String says what was shown, or why nothing was.
func (w Work) String() string {
	switch w.Method {
	case reports.MethodCounters:
		var clauses []string
		for _, device := range w.Devices {
			idle, _ := reports.Observations{DeviceReadings: w.idle}.IdleReading(w.Node, device)
			memory, load := peak(w.readings, device)
			clauses = append(clauses, fmt.Sprintf("the device %s went from %d to %d MiB in use, with a load of up to %g%%",
				device, *idle.MemoryUsedMiB, memory, load))
		}
		return prose.List(clauses)
	case reports.MethodLoad:
		return "the device had no load before the requests, and had load while the engine generated"
	default:
		return "nothing shows that the engine works on the device, so this is no hardware evidence: " + w.Reason
	}
}

// ShowWork reads the devices while the engine generates, and records the strongest evidence that they allow.
//
// It fails if the devices stay idle. If they cannot be read, its error is Unobserved. If by their nature they give no
// evidence either way, it returns a Work that is not Shown.
func (m Model) ShowWork(ctx context.Context) (Work, error) {
	work := Work{DeviceUse: reports.DeviceUse{Check: m.t.id, Engine: "endpoint"}}
	if m.Pod != nil {
		work.Engine, work.Node = m.Pod.Name, m.Pod.Spec.NodeName
	}
	if err := m.observe(ctx, &work); err != nil {
		return Work{}, m.UnlessLeft(ctx, Unobserved(err))
	}
	m.t.Facts.SawDeviceUse(work.DeviceUse, work.readings)
	if err := m.leftIdle(work); err != nil {
		return Work{}, fmt.Errorf("a device stayed idle while the engine generated %s: %w; %s",
			m.Via, err, work.advice())
	}
	return work, nil
}

// CheckOnDevice is ShowWork as the whole of a check.
func (m Model) CheckOnDevice(ctx context.Context) (observed string, err error) {
	work, err := m.ShowWork(ctx)
	if err != nil {
		return "", err
	}
	if !work.Shown() {
		return "", NotApplicable(work.String())
	}
	return work.String(), nil
}

// leftIdle says what shows that the engine did no work on some device of its own. It is nil if nothing does.
func (m Model) leftIdle(work Work) error {
	asked := workload.Main(m.t.Profile).Accelerators()
	sharesMerge := workload.Main(m.t.Profile).SharesDevices()
	switch {
	case len(work.unopened) > 0:
		return fmt.Errorf("it has other devices open, but not %s", prose.List(work.unopened))
	case !work.watched:
		return nil
	case m.Pod != nil && !sharesMerge && len(work.Devices) < asked:
		return fmt.Errorf("the vendor's tool shows only %d of the %d that it asked for", len(work.Devices), asked)
	case work.Shown():
		return work.check()
	case !work.sawLoad():
		return errors.New("it had no load in any reading")
	}
	return nil
}

// advice names the likely cause of an idle device.
func (w Work) advice() string {
	if len(w.Devices) > 1 && (hasLoad(w.readings) || len(w.unopened) > 0) {
		return "make the engine's parallelism agree with its accelerators, as -devices-per-replica does"
	}
	return "the engine may have fallen back to the CPU, so look for a warning in its log"
}

// observe chooses the method and takes its readings. Its error means that the devices could not be observed.
func (m Model) observe(ctx context.Context, work *Work) error {
	meter, err := m.meter(ctx)
	if err != nil {
		return err
	}
	found, err := m.survey(ctx, meter)
	if err != nil {
		return err
	}
	chosen, err := chooseMethod(found)
	if err != nil {
		return err
	}
	work.Devices, work.idle = found.view.Names(), found.idle
	work.Method, work.watched = chosen.method, chosen.watch
	if chosen.reason != nil {
		work.Reason = prose.Clauses(chosen.reason.Error())
	}
	if chosen.watch {
		return m.watch(ctx, meter, found.view.counters(), work)
	}
	return m.lookForUnopened(ctx, meter, work)
}

func (m Model) meter(ctx context.Context) (Meter, error) {
	if m.Pod == nil {
		return m.t.MeterOnHost()
	}
	return m.t.MeterIn(ctx, m.Pod), nil
}

// survey finds out what chooseMethod needs to know.
func (m Model) survey(ctx context.Context, meter Meter) (s situation, err error) {
	s.atEndpoint, s.noCounters = m.Pod == nil, m.t.NoCounters()
	if s.noCounters != nil {
		s.view, err = meter.List(ctx)
		return s, err
	}
	s.view, err = meter.firstReading(ctx)
	if err != nil || s.atEndpoint {
		return s, err
	}

	idle := m.t.session.idle.peek()
	s.idle, s.idleMissing = idle.Readings, idle.MissingOn(m.Pod.Spec.NodeName)
	node, err := m.t.NodeOf(ctx, m.Pod)
	if err != nil {
		return s, err
	}
	seen := identity.Observation{Pod: m.Pod.DeepCopy(), Node: node, Inventory: &s.view.Inventory}
	s.given, s.unnamed = m.t.identify(ctx, seen, true) // any name will do to tell a share from a whole device
	if kube.Unanswered(s.unnamed) {
		return s, s.unnamed
	}
	return s, nil
}

// watch takes the readings of the work's method. An endpoint's engine was running before the run began, so it has no
// idle reading. Readings from while it has no request take the place of one.
func (m Model) watch(ctx context.Context, meter Meter, has counters, work *Work) (err error) {
	if m.Pod == nil {
		work.readings, err = meter.readAtRest(ctx, has, reports.MomentQuiet, work.Engine)
		if err != nil {
			return err
		}
	}
	if err := m.sampleWhileGenerating(ctx, meter, has, work); err != nil {
		return err
	}
	if work.Method == reports.MethodLoad && work.check() != nil && work.sawLoad() {
		work.Method = reports.MethodNone
		work.Reason = "the load on the devices did not follow the run's requests; stop other work on them"
	}
	return nil
}

// lookForUnopened is for a pod's devices that give no readings. Open files show no work, but they can still show that
// one of several devices was left out.
func (m Model) lookForUnopened(ctx context.Context, meter Meter, work *Work) error {
	if m.Pod == nil || len(work.Devices) < 2 {
		return nil
	}
	inspection := m.t.Profile.Inspection.WithDefaults()
	output, err := m.t.Exec(ctx, m.Pod, inspection.OpenFiles)
	if kube.Unanswered(err) {
		return err
	}
	// The output holds despite any other error: find fails if a process ends under it.
	work.noteUnopened(meter.Files, inspection.Files(output))
	return nil
}

// noteUnopened compares a pod's device files with those that are open. It notes nothing if none is open, since the
// search may not work in this image, or if the devices do not have a file each.
func (w *Work) noteUnopened(files, open []string) {
	isOpen := func(file string) bool { return slices.Contains(open, file) }
	if len(open) > 0 && len(open) < len(w.Devices) && len(files) >= len(w.Devices) {
		w.unopened = slices.DeleteFunc(slices.Clone(files), isOpen)
	}
}

// sawLoad is true if each of a pod's devices, or some device of an endpoint's host, had load while the engine
// generated.
func (w Work) sawLoad() bool {
	idle := func(device string) bool {
		_, load := peak(w.readings, device)
		return load == 0
	}
	busy := slices.DeleteFunc(slices.Clone(w.Devices), idle)
	return len(busy) == len(w.Devices) || w.Node == "" && len(busy) > 0
}

func hasLoad(readings []reports.DeviceReading) bool {
	return slices.ContainsFunc(readings, func(r reports.DeviceReading) bool {
		return r.LoadPercent != nil && *r.LoadPercent > 0
	})
}

// peak returns the most memory in use and the highest load of one device while the engine generated.
func peak(readings []reports.DeviceReading, device string) (memory int, load float64) {
	for _, r := range readings {
		if r.Device == device && r.Moment == reports.MomentServing {
			memory, load = max(memory, ptr.Deref(r.MemoryUsedMiB, 0)), max(load, ptr.Deref(r.LoadPercent, 0))
		}
	}
	return memory, load
}
