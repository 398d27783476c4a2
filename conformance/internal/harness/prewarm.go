package harness

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
)

// Prewarmed is the state that the prewarm Job left, before the suite woke any backend.
type Prewarmed struct {
	// Pod is the Job's pod that succeeded.
	Pod *corev1.Pod
	// Files is the cache's listing, unless ListErr says why there is none.
	Files   []devices.CachedFile
	ListErr error
}

// snapshot is where Hugging Face's client keeps the files of one commit.
var snapshot = regexp.MustCompile(`/snapshots/([0-9a-f]{40})/`)

// awaitPrewarm returns nil for a service that does not prewarm.
func (s *Service) awaitPrewarm(ctx context.Context) (*Prewarmed, error) {
	if !s.Cache().Prewarm || !s.t.Stack.Prewarms {
		return nil, nil
	}
	prewarmed := &Prewarmed{}
	limit := s.t.Profile.Limits.Prewarm.Duration
	err := s.t.Await(ctx, "the prewarm Job to fetch the weights", limit, func(ctx context.Context) (err error) {
		prewarmed.Pod, err = s.succeededPrewarmPod(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	prewarmed.Files, prewarmed.ListErr = s.ListCache(ctx, prewarmed.Pod, "after-prewarm", prewarmed.Pod.Spec.NodeName)
	for _, file := range prewarmed.Files {
		if match := snapshot.FindStringSubmatch(file.Path); match != nil {
			s.t.Facts.SawRevision(match[1])
		}
	}
	return prewarmed, nil
}

func (s *Service) succeededPrewarmPod(ctx context.Context) (*corev1.Pod, error) {
	job, err := s.Handle.(stack.Prewarmer).PrewarmJob(ctx)
	if err != nil {
		return nil, err
	}
	pods, err := s.t.Cluster.Pods(ctx, job.Namespace, labels.Set{batchv1.JobNameLabel: job.Name}.AsSelector())
	if err != nil {
		return nil, err
	}
	succeeded := slices.IndexFunc(pods, func(p corev1.Pod) bool { return p.Status.Phase == corev1.PodSucceeded })
	if succeeded >= 0 && job.Status.CompletionTime != nil {
		s.t.Facts.SawDuration("prewarm", job.Status.CompletionTime.Sub(job.CreationTimestamp.Time))
		return &pods[succeeded], nil
	}
	for _, condition := range job.Status.Conditions {
		if condition.Type == batchv1.JobFailed && condition.Status == corev1.ConditionTrue {
			return nil, kube.Final(fmt.Errorf("it failed: %s", kube.Describe(pods...)))
		}
	}
	return nil, errors.New(s.t.Cluster.DescribeOwned(ctx, job, pods...))
}

// ListCache lists the cache that a prewarm pod filled, as a node has it, and keeps the listing as that of one moment.
// It uses a pod that mounts the cache read-only and has no accelerator.
func (s *Service) ListCache(
	ctx context.Context, prewarm *corev1.Pod, moment, node string,
) ([]devices.CachedFile, error) {
	mount, volume := workload.MountAt(&prewarm.Spec, &prewarm.Spec.Containers[0], workload.CacheDir)
	if volume == nil {
		return nil, fmt.Errorf("the prewarm pod %s mounts nothing at %s", prewarm.Name, workload.CacheDir)
	}
	mount.ReadOnly = true
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: prewarm.Namespace, GenerateName: "cache-" + moment + "-"},
		Spec: corev1.PodSpec{
			NodeName: node, Tolerations: s.Tolerations(), ImagePullSecrets: s.PullSecrets(),
			RestartPolicy: corev1.RestartPolicyNever, AutomountServiceAccountToken: new(false),
			Volumes: []corev1.Volume{*volume},
			Containers: []corev1.Container{{
				Name: "list", Image: s.Image(), Command: s.t.Profile.CacheListing,
				Env:          []corev1.EnvVar{{Name: "NVIDIA_VISIBLE_DEVICES", Value: "void"}},
				VolumeMounts: []corev1.VolumeMount{mount},
			}},
		},
	}
	if err := s.t.Cluster.Create(ctx, pod); err != nil {
		return nil, err
	}
	var listing []byte
	err := s.t.Await(ctx, "a listing of the cache", s.t.Profile.Limits.Ready.Duration,
		func(ctx context.Context) (err error) {
			listing, err = s.t.outputOf(ctx, pod)
			return err
		})
	if err != nil {
		return nil, err
	}
	s.t.Keep(listing, "cache", moment+".txt")
	return devices.ParseCacheListing(listing)
}

// outputOf returns the log of a pod with one container, once that has exited with 0.
func (t *T) outputOf(ctx context.Context, pod *corev1.Pod) ([]byte, error) {
	if err := t.Cluster.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
		return nil, err
	}
	statuses := pod.Status.ContainerStatuses
	switch {
	case pod.Status.Phase == corev1.PodFailed:
		return nil, kube.Final(errors.New(kube.Describe(*pod)))
	case len(statuses) == 0 || statuses[0].State.Terminated == nil || statuses[0].State.Terminated.ExitCode != 0:
		return nil, errors.New(kube.Describe(*pod))
	}
	return t.Cluster.Clientset.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{}).DoRaw(ctx)
}
