package arbiter

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/event"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/status"
)

const (
	// rewordAfter limits how often a waiting service's status is written because the holders have changed.
	rewordAfter = 10 * time.Second
	// mostNames keeps a message short.
	mostNames = 8
)

// Shortages tells the controller of LLMServices which of them wait for a device.
type Shortages struct {
	changed chan event.TypedGenericEvent[client.ObjectKey]

	mu      sync.Mutex // guards current
	current map[client.ObjectKey]shortage
}

type shortage struct {
	cause  status.Cause
	worded time.Time
}

// NewShortages returns an empty set.
func NewShortages() *Shortages {
	return &Shortages{changed: make(chan event.TypedGenericEvent[client.ObjectKey])}
}

// Of returns the cause for a service's status, or nil if it does not wait for a device.
func (s *Shortages) Of(service client.ObjectKey) *status.Cause {
	s.mu.Lock()
	defer s.mu.Unlock()
	if current, waits := s.current[service]; waits {
		return &current.cause
	}
	return nil
}

// Changes yields each service whose message has changed. Exactly one controller must watch it.
func (s *Shortages) Changes() source.Source {
	request := func(_ context.Context, key client.ObjectKey) []reconcile.Request {
		return []reconcile.Request{{NamespacedName: key}}
	}
	return source.Channel(s.changed, handler.TypedEnqueueRequestsFromMapFunc(request))
}

func (s *Shortages) set(ctx context.Context, messages map[client.ObjectKey]status.Cause, now time.Time) {
	for _, key := range s.replace(messages, now) {
		select {
		case s.changed <- event.TypedGenericEvent[client.ObjectKey]{Object: key}:
		case <-ctx.Done():
		}
	}
}

func (s *Shortages) replace(messages map[client.ObjectKey]status.Cause, now time.Time) (changed []client.ObjectKey) {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := map[client.ObjectKey]shortage{}
	for key, message := range messages {
		next[key] = s.current[key]
		if message != next[key].cause && now.Sub(next[key].worded) >= rewordAfter {
			next[key] = shortage{cause: message, worded: now}
			changed = append(changed, key)
		}
	}
	for key := range s.current {
		if _, lasts := next[key]; !lasts {
			changed = append(changed, key)
		}
	}
	s.current = next
	return changed
}

func (r *round) describeShortages(ctx context.Context) map[client.ObjectKey]status.Cause {
	causes := map[client.ObjectKey]status.Cause{}
	for _, t := range r.tenants {
		if t.wait == nil {
			continue
		}
		pod := t.waiting
		need := fmt.Sprintf("pod %s needs %d %s%s", pod.Name, pod.uses[pod.lacks]/one, pod.lacks, r.describeHolders(t))
		hasRoom := func(node string) bool {
			room, err := r.freeOn(ctx, node)
			return err == nil && room.Covers(pod.uses)
		}
		cause := status.Because(v1alpha1.ReasonNoDeviceFree, "No device is free: %s", need)
		if pod.isQueued() {
			cause = status.Because(v1alpha1.ReasonNoDeviceFree, "No device is free in the queue: %s", need)
		} else if i := slices.IndexFunc(t.beyondCache, hasRoom); i >= 0 {
			cause = status.Because(v1alpha1.ReasonCacheOnFullNode, "Node %s has room, but the cache or the model's volume "+
				"ties this service to %s; the cache strategies SharedPVC and HostPath do not. There, %s",
				t.beyondCache[i], t.suitable[0], need)
		}
		causes[t.key] = *cause
	}
	return causes
}

// describeHolders names only services of the waiting one's own namespace, since its readers may have no right to
// know of any other.
func (r *round) describeHolders(t *tenant) string {
	device := t.shape.Waiter.Device
	neighbours := map[string]bool{}
	var unnamed int64
	for _, node := range t.suitable {
		unnamed += r.capacities[node][device]
		for _, b := range r.placed[node] {
			if b.Namespace == t.key.Namespace && b.uses[device] > 0 {
				neighbours[b.service.Name] = true
				unnamed -= b.uses[device]
			}
		}
	}
	names := slices.Sorted(maps.Keys(neighbours))
	if len(names) > mostNames {
		names = append(names[:mostNames], fmt.Sprintf("%d more", len(names)-mostNames))
	}
	var text string
	if len(names) > 0 {
		text = ". Services of this namespace that hold them: " + strings.Join(names, ", ")
	}
	if unnamed > 0 {
		text += fmt.Sprintf(". Other workloads hold up to %d", unnamed/one)
	}
	return text
}
