package fake

import (
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/stub/simulation"
)

// busyFor is how long a token counts as load.
const busyFor = 500 * time.Millisecond

// plugin hands out the node's simulated devices, and knows what engines do on them.
type plugin struct {
	*simulation.Node
	resource corev1.ResourceName
	fault    simulation.Fault
	// free are the IDs that a pod can be given, and lost counts those that the fault LeakedDevice has withdrawn.
	free []string
	lost int
	// engines counts the models that are loaded on the device behind each file, and lastToken is its latest work.
	engines   map[string]int
	lastToken map[string]time.Time
}

func newPlugin(t testing.TB, profile *devices.Profile, count int, fault simulation.Fault) *plugin {
	node, err := simulation.NewNode(simulation.Config{
		Resource: string(profile.Resource()), Count: count, Fault: fault, Hardware: profile.Simulation.Hardware,
	})
	if err != nil {
		t.Fatal(err)
	}
	return &plugin{
		Node: node, resource: profile.Resource(), fault: fault, free: node.IDs(),
		engines: map[string]int{}, lastToken: map[string]time.Time{},
	}
}

// advertised is what the node says of its devices.
func (p *plugin) advertised() corev1.NodeStatus {
	counted := func(count int) corev1.ResourceList {
		return corev1.ResourceList{p.resource: *resource.NewQuantity(int64(count), resource.DecimalSI)}
	}
	return corev1.NodeStatus{Capacity: counted(len(p.IDs())), Allocatable: counted(len(p.IDs()) - p.lost)}
}

// take returns the IDs of some free devices, unless there are too few.
func (p *plugin) take(count int) (ids []string, ok bool) {
	if len(p.free) < count {
		return nil, false
	}
	ids, p.free = p.free[:count], p.free[count:]
	return ids, true
}

// release takes back a pod's devices. used is true if an engine ran there.
func (p *plugin) release(ids []string, used bool) {
	if used && p.fault == simulation.LeakedDevice {
		p.lost += len(ids)
		return
	}
	p.free = slices.Concat(ids, p.free)
}

func (p *plugin) activity(file string) (simulation.Activity, error) {
	held := p.engines[file] > 0
	last, used := p.lastToken[file]
	return simulation.Activity{Held: held, Used: used, Busy: held && time.Since(last) < busyFor}, nil
}
