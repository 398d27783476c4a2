package observe

import (
	"context"
	"slices"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/imagefacts"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
)

// sampleLimit keeps one hung request from stalling the sampler. A sample that fails is left out.
const sampleLimit = 5 * time.Second

// sample notes the main service's replicas and demand, and the images that its pods run.
func (o *Observer) sample(ctx context.Context) {
	limited, cancel := context.WithTimeout(ctx, sampleLimit)
	defer cancel()
	pods, err := o.run.Cluster.Pods(limited, o.run.Namespace.Name, labels.Everything())
	if err != nil {
		return
	}
	now := reports.Sample{Time: time.Now()}
	gatewayReady := false
	for _, pod := range pods {
		switch main := pod.Labels[v1alpha1.LabelService] == harness.MainService; {
		case pod.Name == harness.EnginePod:
			o.sight(ctx, &pod, roleEngine)
		case pod.Labels[v1alpha1.LabelGateway] == harness.MainService:
			o.sight(ctx, &pod, roleGateway)
			gatewayReady = gatewayReady || kube.Ready(pod)
		case pod.Labels[batchv1.JobNameLabel] != "":
			o.sight(ctx, &pod, "prewarm")
		case main && kube.Finished(pod) && pod.DeletionTimestamp == nil:
			o.rejected[pod.Name] = pod.Status.Reason
		case main && !kube.Finished(pod):
			o.sight(ctx, &pod, roleEngine)
			now.Replicas++
			if kube.Ready(pod) {
				now.Ready++
			}
		}
	}
	if gatewayReady {
		now.Demand = o.demand(limited)
	} else if len(o.timeline) == 0 {
		return
	}
	// Each sample holds until the next, so of a steady stretch only the ends are kept.
	if n := len(o.timeline); n >= 2 && steady(o.timeline[n-2], now) && steady(o.timeline[n-1], now) {
		o.timeline = o.timeline[:n-1]
	}
	o.timeline = append(o.timeline, now)
}

func steady(a, b reports.Sample) bool {
	return a.Replicas == b.Replicas && a.Ready == b.Ready && ptr.Equal(a.Demand, b.Demand)
}

func (o *Observer) demand(ctx context.Context) *float64 {
	metrics, err := harness.Scrape(ctx, o.run.Cluster.ServiceClient(o.run.Namespace.Name, harness.MainService, 80), "/metrics")
	if err != nil {
		return nil
	}
	demand, err := metrics.Sum(harness.MetricDemand)
	if err != nil {
		return nil
	}
	return &demand
}

// sight records a pod's main container under role, and any other under the role and its name.
func (o *Observer) sight(ctx context.Context, pod *corev1.Pod, role string) {
	main := kube.Container(&pod.Spec, v1alpha1.ServingContainer)
	if main == nil {
		main = &pod.Spec.Containers[0]
	}
	for _, container := range slices.Concat(pod.Spec.InitContainers, pod.Spec.Containers) {
		if container.Name == main.Name {
			o.sightContainer(ctx, pod, container.Name, role)
		} else {
			o.sightContainer(ctx, pod, container.Name, role+"-"+container.Name)
		}
	}
}

func (o *Observer) sightContainer(ctx context.Context, pod *corev1.Pod, container, role string) {
	if node := o.node(ctx, pod.Spec.NodeName); node != nil {
		o.images.ObserveContainer(context.WithoutCancel(ctx), role, pod, container, imagefacts.Platform(node))
	}
}

// node returns nil for a pod that has none yet.
func (o *Observer) node(ctx context.Context, name string) *corev1.Node {
	if _, known := o.nodes[name]; !known && name != "" {
		node := &corev1.Node{}
		if o.run.Cluster.Get(ctx, client.ObjectKey{Name: name}, node) == nil {
			o.nodes[name] = node
		}
	}
	return o.nodes[name]
}

// sampleSlowly notes events, which expire within a long run, and the images of the stack around the run.
func (o *Observer) sampleSlowly(ctx context.Context) {
	limited, cancel := context.WithTimeout(ctx, 2*sampleLimit)
	defer cancel()
	var events corev1.EventList
	_ = o.run.Cluster.List(limited, &events, client.InNamespace(o.run.Namespace.Name))
	for _, event := range events.Items {
		o.events[event.UID] = event
	}
	for _, target := range o.stackTargets() {
		pods, _ := o.run.Cluster.PodsMatching(limited, target.Namespace, target.Selector)
		for _, pod := range slices.DeleteFunc(pods, kube.Finished) {
			container := &pod.Spec.Containers[0]
			if len(target.Containers) > 0 {
				// Other pods may share a device plugin's labels.
				if container = kube.Container(&pod.Spec, target.Containers[0]); container == nil {
					continue
				}
			}
			o.stack[target.Role] = component{&pod, container}
			o.sightContainer(limited, &pod, container.Name, target.Role)
		}
	}
}
