package machine

import (
	"fmt"
	"runtime"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
)

const (
	gib = 1 << 30
	// labMilliCPU and labMemory are kept for Kubernetes, KEDA, the stack and the pods of the checks.
	labMilliCPU = 1000
	labMemory   = 3 * gib
)

// Room is a machine's CPUs and memory.
type Room struct {
	CPUs        int
	MemoryBytes int64
}

// Fit is what each of some replicas gets of a Room.
type Fit struct {
	Replicas    int32
	CPU, Memory resource.Quantity
	// Change says how that differs from what the profile asks for. It is empty if it does not.
	Change string
}

func thisRoom() Room { return Room{CPUs: runtime.NumCPU(), MemoryBytes: totalMemory()} }

// Fit shares the machine among the profile's replicas. A lab enforces no request, so one that is too large only keeps
// a replica from starting. It therefore gives each fewer CPUs if it must, and as little as half of the memory.
// Beyond that there are fewer replicas. The error is for a machine that cannot hold one.
func (m *Machine) Fit(profile *devices.Profile) (Fit, error) {
	service := workload.Main(profile)
	if len(m.Free) < service.Accelerators() {
		return Fit{}, fmt.Errorf("a replica needs %d devices, and this machine has %d free; lower -devices-per-replica",
			service.Accelerators(), len(m.Free))
	}
	asked := service.Resources().Requests
	fit := Fit{Replicas: service.Scaling().Max, CPU: *asked.Cpu(), Memory: *asked.Memory()}
	spareMemory := m.Room.MemoryBytes - labMemory
	leastMemory := max(1, asked.Memory().Value()/2)
	if spareMemory < leastMemory {
		return Fit{}, fmt.Errorf("this machine has %d GiB of memory, but the lab needs %d GiB and the profile's engine "+
			"asks for %s; use a larger machine, or lower resources.memory in the profile's service.yaml",
			m.Room.MemoryBytes/gib, labMemory/gib, asked.Memory())
	}
	running := min(int64(fit.Replicas), int64(len(m.Free)/service.Accelerators()))
	if mostByMemory := spareMemory / leastMemory; mostByMemory < running {
		running, fit.Replicas = mostByMemory, int32(mostByMemory)
	}
	if share := max(100, int64(m.Room.CPUs)*1000-labMilliCPU) / running; share < fit.CPU.MilliValue() {
		fit.CPU = *resource.NewMilliQuantity(share, resource.DecimalSI)
	}
	if share := spareMemory / running >> 20 << 20; share < fit.Memory.Value() {
		fit.Memory = *resource.NewQuantity(share, resource.BinarySI)
	}
	if fit.Replicas != service.Scaling().Max || !fit.CPU.Equal(*asked.Cpu()) || !fit.Memory.Equal(*asked.Memory()) {
		fit.Change = fmt.Sprintf("to fit this machine, up to %d replicas get %s CPUs and %s of memory each, "+
			"where the profile has %d with %s and %s",
			fit.Replicas, &fit.CPU, &fit.Memory, service.Scaling().Max, asked.Cpu(), asked.Memory())
	}
	return fit, nil
}
