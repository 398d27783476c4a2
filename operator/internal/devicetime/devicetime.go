// Package devicetime counts what becomes of the devices' time, and what sharing them costs each service.
package devicetime

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/metrics"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/demand"
	"github.com/assay-project/assay/operator/internal/label"
	"github.com/assay-project/assay/operator/internal/status"
)

// period is the time between two looks at the backends.
const period = time.Second

var (
	loads  = counters("loads_total", "Backend pods that were given their devices.")
	yields = counters("yields_total", "Backend pods that gave their devices up for another service.", "reason")
	waited = counters("device_wait_seconds_total", "Time during which the service waited for a device.")
	spent  = counters("device_seconds_total", "Time for which the service held devices, summed over them.", "state")
)

func counters(name, help string, labels ...string) *prometheus.CounterVec {
	return promauto.With(metrics.Registry).NewCounterVec(
		prometheus.CounterOpts{Name: "assay_llmservice_" + name, Help: help},
		append([]string{"service_namespace", "service_name"}, labels...))
}

// CountYield records that a service has given up a backend.
func CountYield(service client.ObjectKey, reason string) {
	yields.WithLabelValues(service.Namespace, service.Name, reason).Inc()
}

// Sampler looks at the backend pods in the cache. A manager runs it in the leader only.
type Sampler struct {
	Cache client.Reader

	// placed are the pods that had a node at the last look. It is nil before the first.
	placed map[types.UID]bool
	// counted are the services that have series.
	counted map[client.ObjectKey]bool
}

// Start samples until ctx ends.
func (s *Sampler) Start(ctx context.Context) error {
	s.counted = map[client.ObjectKey]bool{}
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return nil
		case now := <-time.After(period):
			if err := s.sample(ctx, now.Sub(last).Seconds()); err != nil {
				log.FromContext(ctx).Error(err, "Cannot count the devices' time")
			}
			last = now
		}
	}
}

func (s *Sampler) sample(ctx context.Context, seconds float64) error {
	var pods corev1.PodList
	err := s.Cache.List(ctx, &pods, client.MatchingLabels{label.Component: label.Backend}, client.UnsafeDisableDeepCopy)
	if err != nil {
		return err
	}
	placed, backends := map[types.UID]bool{}, map[client.ObjectKey][]*corev1.Pod{}
	for i := range pods.Items {
		pod := &pods.Items[i]
		service := client.ObjectKey{Namespace: pod.Namespace, Name: pod.Labels[label.Instance]}
		s.counted[service] = true
		placed[pod.UID] = pod.Spec.NodeName != ""
		if placed[pod.UID] && !status.Ended(*pod) {
			backends[service] = append(backends[service], pod)
		}
	}
	for service := range s.counted {
		if err := s.count(ctx, service, backends[service], seconds); err != nil {
			return err
		}
	}
	s.placed = placed
	return nil
}

// count takes the pods of a service that hold devices. It drops the series of a service that has been deleted.
func (s *Sampler) count(ctx context.Context, key client.ObjectKey, pods []*corev1.Pod, seconds float64) error {
	var service v1alpha1.LLMService
	err := s.Cache.Get(ctx, key, &service, client.UnsafeDisableDeepCopy)
	if apierrors.IsNotFound(err) {
		delete(s.counted, key)
		for _, metric := range []*prometheus.CounterVec{loads, yields, waited, spent} {
			metric.DeletePartialMatch(prometheus.Labels{"service_namespace": key.Namespace, "service_name": key.Name})
		}
		return nil
	}
	if meta.IsStatusConditionTrue(service.Status.Conditions, v1alpha1.ConditionWaitingForDevice) {
		waited.WithLabelValues(key.Namespace, key.Name).Add(seconds)
	}
	if err != nil || len(pods) == 0 {
		return err
	}

	scaled, err := demand.Read(ctx, s.Cache, key)
	hasRequests := scaled != nil && scaled.Demand.Replicas > 0
	for _, pod := range pods {
		if s.placed != nil && !s.placed[pod.UID] {
			loads.WithLabelValues(key.Namespace, key.Name).Inc()
		}
		spent.WithLabelValues(key.Namespace, key.Name, stateOf(pod, hasRequests)).
			Add(seconds * float64(status.DevicesOf(pod)))
	}
	return err
}

func stateOf(pod *corev1.Pod, hasRequests bool) string {
	switch {
	case pod.DeletionTimestamp != nil:
		return "stopping"
	case status.ReadySince(pod).IsZero():
		return "loading"
	case hasRequests:
		return "serving"
	}
	return "idle"
}
