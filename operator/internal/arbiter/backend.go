package arbiter

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/types"
	podresource "k8s.io/component-helpers/resource"
	"sigs.k8s.io/controller-runtime/pkg/client"

	hardwarev1 "github.com/assay-project/assay/operator/api/hardware/v1"
	"github.com/assay-project/assay/operator/internal/label"
	"github.com/assay-project/assay/operator/internal/sharing"
	"github.com/assay-project/assay/operator/internal/status"
)

const (
	// one is a whole unit of any resource. Amounts are in thousandths, because of CPUs.
	one = 1000
	// classPrefix makes a resource's name of a DRA device class. No real resource has a space in its name.
	classPrefix = "of the device class "
	// queuePrefix does the same for a share of a queue's quota.
	queuePrefix = "of the queue "

	// queueTime is how long Kueue or another scheduler is given to take up a pod.
	queueTime = 5 * time.Second
	kueueGate = "kueue.x-k8s.io/admission"
)

// backend is a backend pod that has not ended. The pod is the cache's own, and must not be changed.
type backend struct {
	*corev1.Pod
	service   client.ObjectKey
	uses      sharing.Resources
	firstSeen time.Time
	stopping  bool
	// lacks is the device for want of which the scheduler has not placed the pod, if that is so.
	lacks string
}

// listBackends returns the backend pods, the oldest first.
func (r *round) listBackends(ctx context.Context) ([]backend, error) {
	var pods corev1.PodList
	err := r.client.List(ctx, &pods, client.MatchingLabels{label.Component: label.Backend}, client.UnsafeDisableDeepCopy)
	if err != nil {
		return nil, err
	}
	var backends []backend
	firstSeen := map[types.UID]time.Time{}
	for i := range pods.Items {
		pod := &pods.Items[i]
		if status.Ended(*pod) {
			continue
		}
		b := backend{
			Pod: pod, service: client.ObjectKey{Namespace: pod.Namespace, Name: pod.Labels[label.Instance]},
			uses: requestsOf(pod), firstSeen: r.appeared(pod),
			stopping: pod.DeletionTimestamp != nil || r.memory.released.has(pod.UID, r.now),
		}
		if err := r.addClaims(ctx, b); err != nil {
			return nil, err
		}
		b.lacks = lackedDevice(b, r.now)
		firstSeen[pod.UID] = b.firstSeen
		backends = append(backends, b)
	}
	r.memory.firstSeen = firstSeen
	slices.SortFunc(backends, func(a, b backend) int { return a.firstSeen.Compare(b.firstSeen) })
	return backends, nil
}

func (r *round) appeared(pod *corev1.Pod) time.Time {
	if at, known := r.memory.firstSeen[pod.UID]; known {
		return at
	}
	if r.memory.firstSeen == nil { // the operator has just started
		return pod.CreationTimestamp.Time
	}
	return r.now
}

// requestsOf counts a pod as the scheduler does.
func requestsOf(pod *corev1.Pod) sharing.Resources {
	uses := amounts(podresource.PodRequests(pod, podresource.PodResourcesOptions{}))
	uses[string(corev1.ResourcePods)] = one
	return uses
}

func amounts(list corev1.ResourceList) sharing.Resources {
	resources := sharing.Resources{}
	for name, quantity := range list {
		resources[string(name)] = quantity.MilliValue()
	}
	return resources
}

// addClaims counts the devices that a pod claims through DRA.
func (r *round) addClaims(ctx context.Context, b backend) error {
	for _, claim := range b.Spec.ResourceClaims {
		if claim.ResourceClaimTemplateName == nil {
			continue
		}
		var template resourcev1.ResourceClaimTemplate
		key := client.ObjectKey{Namespace: b.Namespace, Name: *claim.ResourceClaimTemplateName}
		if err := r.client.Get(ctx, key, &template); client.IgnoreNotFound(err) != nil {
			return err
		}
		for _, request := range template.Spec.Spec.Devices.Requests {
			if request.Exactly != nil {
				b.uses[classPrefix+request.Exactly.DeviceClassName] += one * request.Exactly.Count
			}
		}
	}
	return nil
}

func isClass(resource string) bool { return strings.HasPrefix(resource, classPrefix) }

// lackedDevice reads the scheduler's verdict. A pod that is held up by something else, such as a missing volume, must
// cost no other service its device. A queue that is full gives no verdict on devices, so there the wait itself is one.
func lackedDevice(b backend, now time.Time) string {
	if b.Spec.NodeName != "" || b.stopping {
		return ""
	}
	verdict, _ := status.SchedulingDelay(b.Pod)
	isQueueFull := b.isQueued() && now.Sub(b.firstSeen) > queueTime
	for _, resource := range slices.Sorted(maps.Keys(b.uses)) {
		fromPlugin := status.IsDevice(corev1.ResourceName(resource)) &&
			(isQueueFull || strings.Contains(verdict, "Insufficient "+resource))
		if fromPlugin || isClass(resource) && (isQueueFull || strings.Contains(verdict, "cannot allocate all claims")) {
			return resource
		}
	}
	return ""
}

// isQueued reports whether Kueue, or a scheduler with queues such as Volcano, has yet to look for a node for the pod.
func (b backend) isQueued() bool {
	verdict, _ := status.SchedulingDelay(b.Pod)
	gates := b.Spec.SchedulingGates
	switch {
	case b.Spec.NodeName != "" || b.stopping:
		return false
	case len(gates) > 0:
		return slices.Contains(gates, corev1.PodSchedulingGate{Name: kueueGate}) &&
			!slices.ContainsFunc(gates, func(gate corev1.PodSchedulingGate) bool { return gate.Name == label.WeightsGate })
	}
	return b.Spec.SchedulerName != corev1.DefaultSchedulerName && !strings.Contains(verdict, "Insufficient ")
}

// queueShare is the pod's devices as a part of its queue's quota, or nil if it is in no queue.
func (b backend) queueShare() sharing.Resources {
	queue := b.Labels[hardwarev1.LabelQueueName]
	if b.Spec.SchedulerName != corev1.DefaultSchedulerName {
		queue = b.Spec.SchedulerName + " " + b.Annotations[label.VolcanoQueue]
	}
	if queue == "" {
		return nil
	}
	return sharing.Resources{queuePrefix + queue: one * int64(status.DevicesOf(b.Pod))}
}

// key is unique in the cluster.
func (b backend) key() string { return b.Namespace + "/" + b.Name }

func anyLacksDevice(backends []backend) bool {
	return slices.ContainsFunc(backends, func(b backend) bool { return b.lacks != "" })
}

// drains reports whether the pod finishes its requests before it stops.
func (b backend) drains() bool {
	return slices.ContainsFunc(b.Spec.Containers, func(c corev1.Container) bool {
		return c.Lifecycle != nil && c.Lifecycle.PreStop != nil
	})
}

// canReserve reports whether the scheduler keeps room for the pod on its nominated node. Kubernetes' own does, but not
// of DRA devices, and not for a pod that it has not been shown yet.
func (b backend) canReserve() bool {
	return b.Spec.SchedulerName == corev1.DefaultSchedulerName && !isClass(b.lacks) && len(b.Spec.SchedulingGates) == 0
}
