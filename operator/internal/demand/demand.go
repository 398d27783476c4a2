// Package demand reads what a service's gateways have announced, and what KEDA is doing about it.
package demand

import (
	"context"
	"encoding/json"

	kedav1 "github.com/kedacore/keda/v2/apis/keda/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/internal/launch/wire"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
	"github.com/assay-project/assay/operator/internal/status"
)

// Scaled is a service with what scales it. Its objects are the cache's own, and must not be changed.
type Scaled struct {
	Service *v1alpha1.LLMService
	Backend *appsv1.Deployment
	Scaler  *kedav1.ScaledObject
	// Demand counts only if Known is true. It is not known while no gateway is ready, or one has not announced any.
	Demand wire.Demand
	Known  bool
}

// Read returns nil if the service, its backend Deployment or its ScaledObject does not exist.
func Read(ctx context.Context, cache client.Reader, key client.ObjectKey) (*Scaled, error) {
	s := &Scaled{Service: &v1alpha1.LLMService{}, Backend: &appsv1.Deployment{}, Scaler: &kedav1.ScaledObject{}}
	if err := cache.Get(ctx, key, s.Service, client.UnsafeDisableDeepCopy); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	if !hasScaler(s.Service) {
		return nil, nil
	}
	for _, child := range []client.Object{s.Backend, s.Scaler} { // both have the service's name
		err := cache.Get(ctx, key, child, client.UnsafeDisableDeepCopy)
		if err != nil || !metav1.IsControlledBy(child, s.Service) {
			return nil, client.IgnoreNotFound(err)
		}
	}

	var pods corev1.PodList
	err := cache.List(ctx, &pods, client.InNamespace(key.Namespace), client.MatchingFields{label.PodIndex: key.Name},
		client.UnsafeDisableDeepCopy)
	s.Demand, s.Known = AnnouncedBy(pods.Items)
	return s, err
}

// hasScaler keeps the cache from being asked for a ScaledObject in a cluster that has no KEDA.
func hasScaler(svc *v1alpha1.LLMService) bool {
	scaling := meta.FindStatusCondition(svc.Status.Conditions, v1alpha1.ConditionAutoscalingReady)
	return scaling != nil && scaling.Reason != v1alpha1.ReasonKEDANotInstalled
}

// AnnouncedBy merges the announcements of the ready gateways among the pods. Each tells the total as it sees it, so
// the highest counts.
func AnnouncedBy(pods []corev1.Pod) (merged wire.Demand, known bool) {
	for i := range pods {
		pod := &pods[i]
		if pod.Labels[label.Component] != label.Gateway || status.ReadySince(pod).IsZero() {
			continue
		}
		var announced wire.Demand
		if json.Unmarshal([]byte(pod.Annotations[wire.DemandAnnotation]), &announced) != nil {
			return wire.Demand{}, false
		}
		known = true
		merged.Replicas = max(merged.Replicas, announced.Replicas)
		merged.Waiting = max(merged.Waiting, announced.Waiting)
		if announced.IdleSince.After(merged.IdleSince) {
			merged.IdleSince = announced.IdleSince
		}
	}
	return merged, known
}

// Wanted is the number of backends that the requests call for, up to the service's maximum.
func (s *Scaled) Wanted() int32 { return min(s.Demand.Replicas, s.Service.Spec.Scaling.Max) }

// Idle reports whether the gateways and KEDA agree that there are no requests. Only then will KEDA not undo a scale-in.
func (s *Scaled) Idle() bool {
	active := s.Scaler.Status.Conditions.GetActiveCondition()
	return s.Known && s.Demand.Replicas == 0 && active.IsFalse()
}

// Automatic reports whether KEDA follows the demand. It does not while it fails, or while a person has paused it or
// forced it on. The replica count is then left alone.
func (s *Scaled) Automatic() bool {
	scaler := s.Scaler
	ready := scaler.Status.Conditions.GetReadyCondition()
	overridden := scaler.NeedToBePausedByAnnotation() || scaler.NeedToPauseScaleIn() || scaler.NeedToPauseScaleOut() ||
		scaler.NeedToForceActivation()
	return ready.IsTrue() && !overridden
}

// SetReplicas fails with a conflict if the Deployment has changed since it was read.
func (s *Scaled) SetReplicas(ctx context.Context, writer client.Writer, replicas int32) error {
	backend := s.Backend.DeepCopy()
	backend.Spec.Replicas = &replicas
	err := writer.Update(ctx, backend)
	if err == nil {
		s.Backend = backend
	}
	return err
}
