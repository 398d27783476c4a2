package harness

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	kedav1 "github.com/kedacore/keda/v2/apis/keda/v1alpha1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// Backend is a service's pods at one moment.
type Backend struct {
	// Pods are the replicas, terminating ones included.
	Pods []corev1.Pod
	// Deployment is nil if the stack makes its pods another way.
	Deployment *appsv1.Deployment
}

// ScaledTo is the number of replicas that the stack wants. With no Deployment, it is that of the pods which stay.
func (b Backend) ScaledTo() int {
	if b.Deployment != nil {
		return int(*b.Deployment.Spec.Replicas)
	}
	return len(slices.DeleteFunc(slices.Clone(b.Pods), terminating))
}

func terminating(pod corev1.Pod) bool { return pod.DeletionTimestamp != nil }

// describe is the error of a condition that the backend does not meet.
func (b Backend) describe() error {
	state := kube.Describe(b.Pods...)
	if b.Deployment != nil {
		state = kube.DescribeDeployment(b.Deployment, b.Pods...)
	}
	return fmt.Errorf("the backend is scaled to %d, and %s", b.ScaledTo(), state)
}

// Backend reads the backend's Deployment, if the stack makes one, and its pods.
func (s *Service) Backend(ctx context.Context) (backend Backend, err error) {
	if name := s.Handle.Deployment(); name != "" {
		backend.Deployment = &appsv1.Deployment{}
		key := client.ObjectKey{Namespace: s.Namespace(), Name: name}
		if err := s.t.Cluster.Get(ctx, key, backend.Deployment); err != nil {
			return Backend{}, err
		}
	}
	backend.Pods, err = s.Replicas(ctx)
	return backend, err
}

// Replicas lists the backend's pods, terminating ones included. One that has ended for good is no replica.
func (s *Service) Replicas(ctx context.Context) ([]corev1.Pod, error) {
	pods, err := s.t.Cluster.Pods(ctx, s.Namespace(), s.t.Stack.Labels(s.Spec).AsSelector())
	return slices.DeleteFunc(pods, kube.Finished), err
}

// ReadyReplicas returns the backend's ready pods. If there are fewer than count, its error says why.
func (s *Service) ReadyReplicas(ctx context.Context, count int) ([]corev1.Pod, error) {
	backend, err := s.Backend(ctx)
	if err != nil {
		return nil, err
	}
	if ready := kube.ReadyOnly(backend.Pods); len(ready) >= count {
		return ready, nil
	}
	return nil, backend.describe()
}

// noneLeaving holds if no pod of the backend is terminating, or is about to.
func (s *Service) noneLeaving(ctx context.Context) error {
	backend, err := s.Backend(ctx)
	if err == nil && (slices.ContainsFunc(backend.Pods, terminating) || len(backend.Pods) > backend.ScaledTo()) {
		return backend.describe()
	}
	return err
}

// AtZero holds if the backend is scaled to zero and its pods are gone.
func (s *Service) AtZero(ctx context.Context) error {
	backend, err := s.Backend(ctx)
	if err == nil && (backend.ScaledTo() != 0 || len(backend.Pods) > 0) {
		return backend.describe()
	}
	return err
}

// AwaitRoom waits until some node has the devices for one more replica.
func (s *Service) AwaitRoom(ctx context.Context) error {
	return s.t.Await(ctx, "a free device", s.t.Profile.Limits.ScaleDown.Duration, func(ctx context.Context) error {
		nodes, err := s.t.Allocator.Capacity(ctx, s.Spec)
		if err == nil && allocation.Room(nodes, "", s.Accelerators()) == 0 {
			return fmt.Errorf("all are in use: %s", prose.List(nodes))
		}
		return err
	})
}

// AwaitReplicas is ReadyReplicas, tried for at most limit. It sends no request, so it wakes nothing.
func (s *Service) AwaitReplicas(
	ctx context.Context, what string, count int, limit time.Duration,
) ([]corev1.Pod, error) {
	var ready []corev1.Pod
	err := s.t.Await(ctx, what, limit, func(ctx context.Context) (err error) {
		ready, err = s.ReadyReplicas(ctx, count)
		return err
	})
	return ready, err
}

// AwaitZero waits until the backend is AtZero. It is for a check that judges whether the backend gets there.
func (s *Service) AwaitZero(ctx context.Context) error {
	err := s.t.Await(ctx, "the backend of "+s.Name()+" to be at zero", s.t.Profile.Limits.ScaleDown.Duration, s.AtZero)
	if s.Name() == workload.MainService {
		s.t.session.rested.settle(s.t, "the main service never scaled to zero", struct{}{}, err)
	}
	return err
}

// StartFromZero is AwaitZero for a check that only needs the main service at zero before it begins. Its error is
// Unobserved. If an earlier check waited in vain, and the backend is still up, it does not wait again.
func (s *Service) StartFromZero(ctx context.Context) error {
	earlier := s.t.session.rested.failure(s.t)
	if earlier != nil && s.AtZero(ctx) != nil {
		return Unobserved(earlier)
	}
	return Unobserved(s.AwaitZero(ctx))
}

// NoteTrigger records the type of the ScaledObject's only trigger, if that can be read.
func (s *Service) NoteTrigger(ctx context.Context) {
	if !s.t.Stack.UsesKEDA() {
		return
	}
	path := []string{"/apis/keda.sh/v1alpha1/namespaces", s.Namespace(), "scaledobjects", s.Name()}
	raw, err := s.t.Cluster.Clientset.Discovery().RESTClient().Get().AbsPath(path...).DoRaw(ctx)
	var scaled kedav1.ScaledObject
	if err == nil && json.Unmarshal(raw, &scaled) == nil && len(scaled.Spec.Triggers) == 1 {
		s.t.Facts.SawTrigger(scaled.Spec.Triggers[0].Type)
	}
}

// KubeletSaid holds once kubelet has sent an event, such as Started or Killing, about a pod's engine.
// Events come at once, while a pod's status lags by a second or more.
func (s *Service) KubeletSaid(reason string, pod *corev1.Pod) kube.Condition {
	return func(ctx context.Context) error {
		var events corev1.EventList
		err := s.t.Cluster.List(ctx, &events, client.InNamespace(pod.Namespace), client.MatchingFields{
			"involvedObject.uid":       string(pod.UID),
			"involvedObject.fieldPath": "spec.containers{" + s.t.Stack.Container + "}",
			"reason":                   reason,
		})
		if len(events.Items) == 0 {
			return cmp.Or(err, fmt.Errorf("there is no %s event", reason))
		}
		return nil
	}
}

// Replica returns a way to one backend pod, past the gateway.
func (s *Service) Replica(pod *corev1.Pod) Model { return s.t.engineIn(pod, s.Spec) }

// Running asks one engine how many requests it is generating for, and keeps its metrics if there are any.
func (s *Service) Running(ctx context.Context, pod *corev1.Pod) (int, error) {
	gauge := s.RunningGauge()
	metrics, err := probe.Through(s.t.Cluster.PodClient(pod, gauge.Port)).Scrape(ctx, gauge.Path)
	if err != nil {
		return 0, s.t.unreadMetrics(pod, err)
	}
	running, err := metrics.Sum(gauge.Name)
	if err != nil {
		advice := fmt.Errorf("in %s %w; name the engine's gauge in the runtime's metrics.running", pod.Name, err)
		return 0, kube.Final(Unobserved(advice))
	}
	if running > 0 {
		s.t.Keep(metrics.Text, "metrics", string(s.t.id)+"-"+pod.Name+".txt")
	}
	return int(running), nil
}
