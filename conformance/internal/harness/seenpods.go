package harness

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/workload"
)

// lastLookLimit is short, because an interrupted attempt has to end at once.
const lastLookLimit = time.Second

// seenPods remembers the pods that existed during one attempt. The pod that explains a failure is often gone by the
// end of it. The report's views find a check's logs by the names of these pods.
type seenPods struct {
	mu   sync.Mutex // guards the fields below
	pods map[string]corev1.Pod
	// services are those that the attempt deployed.
	services []string
}

func (s *seenPods) addService(name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.services = append(s.services, name)
}

// worksWithPods is false for the rendering checks, which start none, and for a vendor's own, which choose their
// evidence themselves.
func (t *T) worksWithPods() bool {
	return t.Cluster != nil && t.Namespace != nil && Group(t.id) != "rendering" && !t.id.Custom()
}

// lookAtPods ignores an error, which costs only links. The check itself judges whether the cluster answers.
func (t *T) lookAtPods(ctx context.Context) {
	if !t.worksWithPods() {
		return
	}
	pods, _ := t.Cluster.Pods(ctx, t.Namespace.Name, labels.Everything())
	t.seen.mu.Lock()
	defer t.seen.mu.Unlock()
	for _, pod := range pods {
		t.seen.pods[pod.Name] = pod
	}
}

// keepPods saves the last that was seen of each plain pod, and of each pod of the attempt's services.
func (t *T) keepPods(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, lastLookLimit)
	defer cancel()
	t.lookAtPods(ctx)
	borrows := t.borrowsMainService()

	t.seen.mu.Lock()
	defer t.seen.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(t.seen.pods)) {
		pod := t.seen.pods[name]
		_, plain := pod.Labels[workload.PlainLabel]
		_, service := t.Stack.Classify(&pod)
		if plain || slices.Contains(t.seen.services, service) || borrows && service == workload.MainService {
			pod.APIVersion, pod.Kind, pod.ManagedFields = "v1", "Pod", nil
			t.KeepYAML(pod, "pods", string(t.id), name+".yaml")
		}
	}
}

// Kept lists the attempt's evidence. That includes the main service's manifests, if another check saved them.
func (t *T) Kept() []string {
	kept := t.Keeper.Kept()
	if t.borrowsMainService() {
		kept = append(kept, t.session.applied.peek().evidence...)
	}
	return kept
}

// borrowsMainService is true if the main service exists, and the attempt has deployed none itself.
func (t *T) borrowsMainService() bool {
	t.seen.mu.Lock()
	deployedOne := len(t.seen.services) > 0
	t.seen.mu.Unlock()
	return !deployedOne && t.worksWithPods() && Group(t.id) != "runtime" && t.session.applied.peek() != nil
}
