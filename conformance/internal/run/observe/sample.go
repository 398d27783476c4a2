package observe

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/facts"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/run/imagefacts"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

// sampleLimit keeps one hung request from stalling the sampler. A sample that fails is left out.
const sampleLimit = 5 * time.Second

// sample notes the main service's replicas and demand, and the images that its pods run.
func (o *Observer) sample(ctx context.Context) {
	limited, cancel := context.WithTimeout(ctx, sampleLimit)
	defer cancel()
	pods, err := o.env.Cluster.Pods(limited, o.env.Namespace.Name, labels.Everything())
	if err != nil {
		return
	}
	now := reports.Sample{Time: time.Now()}
	gatewayReady := false
	for _, pod := range pods {
		role, service := o.env.Stack.Classify(&pod)
		main := role == stack.RoleBackend && service == workload.MainService
		switch {
		case pod.Name == harness.EnginePod:
			o.sight(ctx, &pod, roleEngine)
		case role == stack.RoleGateway && service == workload.MainService:
			o.sight(ctx, &pod, role)
			gatewayReady = gatewayReady || kube.Ready(pod)
		case role == stack.RolePrewarm:
			o.sight(ctx, &pod, role)
		case main && kube.Finished(pod) && pod.DeletionTimestamp == nil:
			o.outputs.Facts.SawRejectedPod(pod.Name, pod.Status.Reason)
		case main && !kube.Finished(pod):
			o.sight(ctx, &pod, roleEngine)
			now.Replicas++
			if kube.Ready(pod) {
				now.Ready++
			}
		}
	}
	main := o.main()
	gateway, showsDemand := main.(stack.Gateway)
	if showsDemand && gatewayReady {
		if metrics, err := gateway.Metrics(limited); err == nil {
			now.Demand = &metrics.Demand
		}
	}
	o.timelineBegun = o.timelineBegun || gatewayReady || main != nil && !showsDemand
	if o.timelineBegun {
		o.outputs.Facts.SawSample(now)
	}
}

// sight records a pod's main container under role, and any other under the role and its name.
func (o *Observer) sight(ctx context.Context, pod *corev1.Pod, role string) {
	main := o.env.Stack.EngineIn(&pod.Spec)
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
	node := o.node(ctx, pod.Spec.NodeName)
	if node == nil {
		return
	}
	o.images.ObserveContainer(context.WithoutCancel(ctx), role, pod, container, imagefacts.Platform(node))
	if role == roleEngine {
		o.outputs.Facts.SawEngineNode(node)
	}
}

// node returns nil for a pod that has none yet.
func (o *Observer) node(ctx context.Context, name string) *corev1.Node {
	if _, known := o.nodes[name]; !known && name != "" {
		node := &corev1.Node{}
		if o.env.Cluster.Get(ctx, client.ObjectKey{Name: name}, node) == nil {
			o.nodes[name] = node
		}
	}
	return o.nodes[name]
}

// sampleSlowly notes events, and the images of the stack around the run.
func (o *Observer) sampleSlowly(ctx context.Context) {
	limited, cancel := context.WithTimeout(ctx, 2*sampleLimit)
	defer cancel()
	o.sampleEvents(limited)
	for _, target := range o.stackTargets() {
		pods, _ := o.env.Cluster.PodsMatching(limited, target.Namespace, target.Selector)
		for _, pod := range slices.DeleteFunc(pods, kube.Finished) {
			container := &pod.Spec.Containers[0]
			if len(target.Containers) > 0 {
				// Other pods may share a device plugin's labels.
				if container = kube.Container(&pod.Spec, target.Containers[0]); container == nil {
					continue
				}
			}
			o.outputs.Facts.SawComponent(target.Role, facts.Component{
				Namespace: pod.Namespace, Image: container.Image, Version: pod.Labels["app.kubernetes.io/version"],
			})
			o.sightContainer(limited, &pod, container.Name, target.Role)
		}
	}
}
