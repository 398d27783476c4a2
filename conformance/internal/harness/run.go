package harness

import (
	"context"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/evidence"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/devices/inventory"
	"github.com/assay-project/assay/reports"
)

// RunLabel carries the run's ID on everything that a run creates outside its namespace, and on the namespace.
const RunLabel = "assay.dev/run"

// Run is one run's state. Checks use it one at a time.
type Run struct {
	// Profile is what runs, and Declared the same profile before simulation changed it.
	Profile, Declared *devices.Profile
	// Cluster and Namespace are nil if the run has no cluster.
	Cluster   *kube.Cluster
	Namespace *corev1.Namespace
	// Endpoint, if set, is a server that takes the place of the runtime level's pod.
	Endpoint *probe.Client
	// Operator describes the implementation under test.
	Operator Operator
	// Tamper, if set, alters manifests on their way out, unknown to the checks.
	Tamper func(Manifests)

	Report   *reports.Report
	Evidence *evidence.Folder
	// AddSecret keeps a value out of the report folder.
	AddSecret func(value string)
	Progress  func(string)

	// Seen holds what checks learnt about the stack, for the baseline.
	Seen Seen

	// retries counts the earlier attempts at the current check.
	retries int
	engine  once[*corev1.Pod]
	applied once[*Service]
	ready   once[*Service]
	// readiedBy is the check that first needed the main service.
	readiedBy reports.CheckID

	mu      sync.Mutex // guards the fields below, which requests in flight touch
	current reports.CheckID
	linked  []string
	lost    error
}

// Seen is what checks learnt about the stack.
type Seen struct {
	// Node is where the engine last ran.
	Node      string
	Inventory *inventory.Inventory
	// InventorySource says where Inventory was read, and InventoryNode on which node.
	InventorySource, InventoryNode string
	// Topology is the evidence file that holds the vendor's view of it.
	Topology string
	// EndpointModel is what the user's endpoint serves, and Revision the one in the prewarmed cache.
	EndpointModel, Revision string
	// Trigger is the type of the KEDA trigger that woke the backend.
	Trigger string
	// Devices are those of the first backend.
	Devices []identity.Device
	Engine  *probe.Engine
}

// once remembers the outcome of a set-up that several checks share.
type once[T any] struct {
	done  bool
	value T
	err   error
}

func (o *once[T]) get(setUp func() (T, error)) (T, error) {
	if !o.done {
		o.value, o.err = setUp()
		o.done = true
	}
	return o.value, o.err
}

// Await says what the run waits for, and waits for it.
func (r *Run) Await(ctx context.Context, what string, limit time.Duration, condition kube.Condition) error {
	r.Waiting(what)
	reported := time.Now()
	return kube.Await(ctx, what, limit, func(ctx context.Context) error {
		err := condition(ctx)
		if err != nil && time.Since(reported) > 20*time.Second {
			reported = time.Now()
			r.Progress("  still waiting for " + what + ": " + err.Error())
		}
		return err
	})
}

// Waiting says what the run waits for.
func (r *Run) Waiting(what string) { r.Progress("  waiting for " + what) }

// Time records a named measurement.
func (r *Run) Time(name string, d time.Duration) {
	r.Report.Timings = slices.DeleteFunc(r.Report.Timings, func(t reports.Timing) bool { return t.Name == name })
	r.Report.Timings = append(r.Report.Timings, reports.Timing{Name: name, Duration: reports.SecondsOf(d)})
}

// SawReplicas adds a replica count to the lifecycle.
func (r *Run) SawReplicas(count int) {
	seen := &r.Report.Observations.Lifecycle
	if len(*seen) == 0 || (*seen)[len(*seen)-1] != count {
		*seen = append(*seen, count)
	}
}

func (r *Run) begin(id reports.CheckID) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.current, r.linked = id, nil
	r.Progress(string(id))
}

func (r *Run) end() (linked []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	linked, r.linked = r.linked, nil
	return linked
}

func (r *Run) currentCheck() reports.CheckID {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.current
}
