package harness

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	kedav1 "github.com/kedacore/keda/v2/apis/keda/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// Backend reads the backend's Deployment.
func (s *Service) Backend(ctx context.Context) (*appsv1.Deployment, error) {
	backend := &appsv1.Deployment{}
	return backend, s.run.Cluster.Get(ctx, client.ObjectKey{Namespace: s.Service.Namespace, Name: v1alpha1.BackendName(s.Name)}, backend)
}

// AwaitBackend returns the backend's Deployment once the operator has made it.
func (s *Service) AwaitBackend(ctx context.Context) (*appsv1.Deployment, error) {
	return s.firstBackend.get(func() (backend *appsv1.Deployment, err error) {
		// An operator may hold the backend back until the weights are there.
		err = s.run.Await(ctx, "the operator to make the backend", s.run.Profile.Limits.Prewarm.Duration, func(ctx context.Context) (err error) {
			if backend, err = s.Backend(ctx); err != nil {
				status, _ := s.Status(ctx)
				return fmt.Errorf("%w (%s)", err, DescribeStatus(status))
			}
			return nil
		})
		return backend, err
	})
}

// AwaitRoom waits until some node has the devices for one more replica.
func (s *Service) AwaitRoom(ctx context.Context) error {
	return s.run.Await(ctx, "a free device", s.run.Profile.Limits.ScaleDown.Duration, func(ctx context.Context) error {
		nodes, err := Capacity(ctx, s.run.Cluster, s.Manifests)
		if slices.ContainsFunc(nodes, func(n NodeCapacity) bool { return n.Free() >= s.Accelerators() }) {
			return nil
		}
		return cmp.Or(err, fmt.Errorf("all are in use: %+v", nodes))
	})
}

// Replicas lists the backend's pods, terminating ones included. One that has ended for good is no replica.
func (s *Service) Replicas(ctx context.Context) ([]corev1.Pod, error) {
	pods, err := s.run.Cluster.Pods(ctx, s.Service.Namespace, labels.SelectorFromSet(labels.Set{
		v1alpha1.LabelService: s.Name, v1alpha1.LabelRuntime: s.Runtime.Name,
	}))
	return slices.DeleteFunc(pods, kube.Finished), err
}

// ReadyReplicas holds once at least count backend pods are ready, and stores them in pods.
func (s *Service) ReadyReplicas(count int, pods *[]corev1.Pod) kube.Condition {
	return func(ctx context.Context) error {
		all, err := s.Replicas(ctx)
		if err != nil {
			return err
		}
		if *pods = kube.ReadyOnly(all); len(*pods) >= count {
			return nil
		}
		backend, err := s.Backend(ctx)
		if err != nil {
			return err
		}
		return fmt.Errorf("the backend is scaled to %d, and %s", *backend.Spec.Replicas, kube.Describe(all...))
	}
}

// AtZero holds if the backend is scaled to zero and its pods are gone.
func (s *Service) AtZero(ctx context.Context) error {
	backend, err := s.Backend(ctx)
	if err != nil {
		return err
	}
	pods, err := s.Replicas(ctx)
	if err != nil {
		return err
	}
	if *backend.Spec.Replicas != 0 || len(pods) > 0 {
		return fmt.Errorf("the backend is scaled to %d, and %s", *backend.Spec.Replicas, kube.Describe(pods...))
	}
	return nil
}

// AwaitZero waits until the backend is AtZero.
func (s *Service) AwaitZero(ctx context.Context) error {
	return s.run.Await(ctx, "the backend of "+s.Name+" to be at zero", s.run.Profile.Limits.ScaleDown.Duration, s.AtZero)
}

// Trigger is the type of the ScaledObject's only trigger, or "" if that cannot be read.
func (s *Service) Trigger(ctx context.Context) string {
	var scaled kedav1.ScaledObject
	raw, err := s.run.Cluster.Clientset.Discovery().RESTClient().Get().
		AbsPath("/apis/keda.sh/v1alpha1/namespaces", s.Service.Namespace, "scaledobjects", s.Name).DoRaw(ctx)
	if err != nil || json.Unmarshal(raw, &scaled) != nil || len(scaled.Spec.Triggers) != 1 {
		return ""
	}
	return scaled.Spec.Triggers[0].Type
}

// KubeletSaid holds once kubelet has sent an event, such as Started or Killing, about a pod's engine.
// Events come at once, while a pod's status lags by a second or more.
func (s *Service) KubeletSaid(reason string, pod *corev1.Pod) kube.Condition {
	return func(ctx context.Context) error {
		var events corev1.EventList
		err := s.run.Cluster.List(ctx, &events, client.InNamespace(pod.Namespace), client.MatchingFields{
			"involvedObject.uid": string(pod.UID), "involvedObject.fieldPath": "spec.containers{" + v1alpha1.ServingContainer + "}", "reason": reason,
		})
		if len(events.Items) == 0 {
			return cmp.Or(err, fmt.Errorf("there is no %s event", reason))
		}
		return nil
	}
}

// Replica returns a way to one backend pod, past the gateway.
func (s *Service) Replica(pod *corev1.Pod) Model { return s.run.engineIn(pod, s.Manifests) }

// Running asks one engine how many requests it is generating for, and keeps its metrics if there are any.
func (s *Service) Running(ctx context.Context, pod *corev1.Pod) (int, error) {
	names := s.Runtime.Spec.Metrics
	port := cmp.Or(names.Port, s.Port())
	metrics, err := Scrape(ctx, s.run.Cluster.PodClient(pod, port), cmp.Or(names.Path, "/metrics"))
	if err != nil {
		return 0, fmt.Errorf("read the metrics of %s: %w", pod.Name, err)
	}
	running, err := metrics.Sum(cmp.Or(names.Running, "vllm:num_requests_running"))
	if err != nil {
		return 0, kube.Final(Unobserved(fmt.Errorf("in %s %w; name the engine's gauge in the runtime's metrics.running", pod.Name, err)))
	}
	if running > 0 {
		s.run.Keep(metrics.Text, "metrics", string(s.run.currentCheck())+"-"+pod.Name+".txt")
	}
	return int(running), nil
}
