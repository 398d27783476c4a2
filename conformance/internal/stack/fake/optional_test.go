package fake

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// fullStack is the fake with a Deployment, and with each optional interface that a core check asks for.
func fullStack(c *Cluster) stack.Stack {
	full := c.Stack()
	full.Driver, full.Prewarms = fullDriver{driver{c}}, true
	return full
}

var (
	_ stack.Renderer  = fullDriver{}
	_ stack.Gateway   = (*fullService)(nil)
	_ stack.Explainer = (*fullService)(nil)
	_ stack.Prewarmer = (*fullService)(nil)
)

type fullDriver struct{ driver }

func (d fullDriver) Render(m workload.Spec, _ func(string, any)) (stack.Rendered, error) {
	return stack.Rendered{Template: templateOf(d.backend(m))}, nil
}

func templateOf(pod *corev1.Pod) *corev1.PodTemplateSpec {
	return &corev1.PodTemplateSpec{ObjectMeta: pod.ObjectMeta, Spec: pod.Spec}
}

func (d fullDriver) Deploy(ctx context.Context, site stack.Site, m workload.Spec) (stack.Service, error) {
	if m.Rejects() {
		m.Rescale(func(s *workload.Scaling) { s.ActivationTimeout = time.Nanosecond })
	}
	s := &fullService{service: d.newService(m), refusals: map[stack.Refusal]int{}}
	s.refuse, s.scaled = s.refuseAndCount, s.showScale
	s.deployment = &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: m.Namespace(), Name: m.Name()},
		Spec:       appsv1.DeploymentSpec{Replicas: new(int32(0)), Template: *templateOf(s.backend)},
	}
	objects := []client.Object{s.deployment}
	if m.Cache().Prewarm {
		s.prewarm = prewarmPod(m)
		objects = append(objects, s.prewarm)
	}
	for _, object := range objects {
		if err := site.Create(ctx, m.Name(), object); err != nil {
			return nil, err
		}
	}
	s.start()
	return s, nil
}

// prewarmPod downloads the weights to the backend's cache, with no accelerator.
func prewarmPod(m workload.Spec) *corev1.Pod {
	pod := workload.BackendPod(m, Image)
	pod.Name = m.Name() + "-prewarm"
	pod.Labels = labels.Set{batchv1.JobNameLabel: pod.Name}
	pod.Spec.Containers[0].Command = []string{"download", m.ModelPath()}
	pod.Spec.Containers[0].Resources = corev1.ResourceRequirements{}
	return pod
}

type fullService struct {
	*service
	// deployment is the autoscaler's own copy.
	deployment *appsv1.Deployment
	// prewarm is nil if the service does not.
	prewarm *corev1.Pod
	// refusals is guarded by mu.
	refusals map[stack.Refusal]int
}

func (s *fullService) Deployment() string { return s.spec.Name() }

func (s *fullService) showScale(replicas int32) {
	if *s.deployment.Spec.Replicas != replicas {
		s.deployment.Spec.Replicas = &replicas
		s.cluster.must(s.cluster.Update(s.removed, s.deployment))
	}
}

func (s *fullService) refuseAndCount(w http.ResponseWriter, why stack.Refusal) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if why == stack.RefusalTimeout && s.spec.Rejects() {
		why = stack.RefusalColdStart
	}
	s.refusals[why]++
	status := http.StatusServiceUnavailable
	if why == stack.RefusalQueueFull {
		status = http.StatusTooManyRequests
	}
	w.Header().Set("Retry-After", "1")
	http.Error(w, string(why), status)
}

func (s *fullService) Healthy(ctx context.Context) error { return s.Ready(ctx) }

func (s *fullService) Pending(context.Context) (int, error) {
	_, pending := s.count(0)
	return int(pending), nil
}

func (s *fullService) Metrics(context.Context) (stack.Metrics, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return stack.Metrics{Demand: float64(s.peak), Refusals: maps.Clone(s.refusals)}, nil
}

func (s *fullService) SaysPullFailed(context.Context) error {
	pods := s.pods()
	for _, pod := range pods {
		if slices.ContainsFunc(pod.Status.ContainerStatuses, cannotPull) {
			return nil
		}
	}
	return errors.New(kube.Describe(pods...))
}

func cannotPull(status corev1.ContainerStatus) bool {
	return status.State.Waiting != nil && status.State.Waiting.Reason == "ImagePullBackOff"
}

// PrewarmJob describes a Job by its one pod, since the cluster has no controller for Jobs.
func (s *fullService) PrewarmJob(ctx context.Context) (*batchv1.Job, error) {
	if s.prewarm == nil {
		return nil, fmt.Errorf("%s has prewarming off", s.spec.Name())
	}
	var pod corev1.Pod
	err := s.cluster.Get(ctx, client.ObjectKeyFromObject(s.prewarm), &pod)
	job := &batchv1.Job{ObjectMeta: pod.ObjectMeta}
	if pod.Status.Phase == corev1.PodSucceeded {
		job.Status.CompletionTime = new(metav1.Now())
	}
	return job, err
}
