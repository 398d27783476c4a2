package harness

import (
	"errors"
	"fmt"
	"slices"

	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/devices/inventory"
	"github.com/assay-project/assay/reports"
)

// situation is all that decides how an engine's work on its devices can be shown.
type situation struct {
	// noCounters says why the profile has none. With it, only view is set.
	noCounters error
	// view is the first reading beside the engine.
	view       View
	atEndpoint bool

	// given are a pod's devices as Kubernetes names them, unless unnamed says why it does not.
	given   []identity.Device
	unnamed error
	// idle are the readings from before the pod held the devices, unless idleMissing says why there are none.
	idle        []reports.DeviceReading
	idleMissing error
}

// choice is a method, and the reason that it is not a stronger one.
type choice struct {
	method reports.Method
	reason error
	// watch is true if the devices are to be read while the engine generates. Load that may be another workload's
	// proves nothing, but no load at all still shows that the engine did no work there.
	watch bool
}

func noProof(reason error, watch bool) choice {
	return choice{method: reports.MethodNone, reason: reason, watch: watch}
}

// chooseMethod returns the strongest method that the devices allow, or MethodNone if by their nature they allow none.
// A reading that should be there and is not gives an error, and never a weaker method.
func chooseMethod(s situation) (choice, error) {
	if s.noCounters != nil {
		return noProof(s.noCounters, false), nil //nolint:nilerr // it is a reason, and nothing went wrong
	}
	if partial := s.view.counterProblem(inventory.ErrNotAttributable); partial != nil {
		return noProof(partial, false), nil
	}
	has, noNumber := s.view.counters(), s.view.counterProblem(inventory.ErrUnknownCounter)
	if !s.atEndpoint {
		if others := s.othersMayShow(); others != nil {
			return noProof(others, has.load), nil
		}
		if err := s.checkIdle(has); err != nil {
			return choice{}, errors.Join(err, noNumber)
		}
	}

	switch {
	case !has.load:
		return noProof(noNumber, false), nil
	case s.atEndpoint:
		return choice{method: reports.MethodLoad, watch: true}, nil
	case !has.memory:
		return choice{method: reports.MethodLoad, reason: noNumber, watch: true}, nil
	}
	return choice{method: reports.MethodCounters, watch: true}, nil
}

// othersMayShow says why the counters of a pod's devices may not be its engine's alone. It is nil if they are.
func (s situation) othersMayShow() error {
	shared := slices.IndexFunc(s.given, func(device identity.Device) bool { return device.Sharing != "" })
	switch {
	case s.unnamed != nil:
		return s.unnamed // the integrated level judges that
	case shared >= 0:
		return fmt.Errorf("%s is shared (%s), so its counters may show other workloads; run on whole devices",
			s.given[shared], s.given[shared].Sharing)
	case len(s.view.Devices) < len(s.given):
		return fmt.Errorf("the tool shows %d of the pod's %d devices", len(s.view.Devices), len(s.given))
	}
	return nil
}

// checkIdle needs an idle reading with the same counters as the devices have now.
func (s situation) checkIdle(has counters) error {
	if s.idleMissing != nil || len(s.idle) == 0 {
		return errors.Join(errNoIdleReading, s.idleMissing)
	}
	had := countersOf(s.idle)
	if lacking := had.lacks(has); lacking != "" {
		return fmt.Errorf("%w: the tool gave no number for the %s then", errNoIdleReading, lacking)
	}
	if lacking := has.lacks(had); lacking != "" {
		return fmt.Errorf("the tool gave the %s while the devices were idle, and no longer does", lacking)
	}
	return nil
}
