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

func (s *Service) awaitPrewarm(ctx context.Context) error {
	r := s.run
	var done corev1.Pod
	err := r.Await(ctx, "the prewarm Job to fetch the weights", r.Profile.Limits.Prewarm.Duration, func(ctx context.Context) error {
		job, err := s.prewarmJob(ctx)
		if err != nil {
			return err
		}
		pods, err := r.Cluster.Pods(ctx, job.Namespace, labels.SelectorFromSet(labels.Set{batchv1.JobNameLabel: job.Name}))
		if err != nil {
			return err
		}
		if i := slices.IndexFunc(pods, func(p corev1.Pod) bool { return p.Status.Phase == corev1.PodSucceeded }); i >= 0 && job.Status.CompletionTime != nil {
			done = pods[i]
			r.Time("prewarm", job.Status.CompletionTime.Sub(job.CreationTimestamp.Time))
			return nil
		}
		if slices.ContainsFunc(job.Status.Conditions, func(c batchv1.JobCondition) bool {
			return c.Type == batchv1.JobFailed && c.Status == corev1.ConditionTrue
		}) {
			return kube.Final(fmt.Errorf("it failed: %s", kube.Describe(pods...)))
		}
		return errors.New(kube.Describe(pods...))
	})
	if err != nil {
		return err
	}
	s.Prewarmed = &Prewarmed{Pod: &done}
	s.Prewarmed.Files, s.Prewarmed.ListErr = s.ListCache(ctx, "after-prewarm", done.Spec.NodeName)
	for _, file := range s.Prewarmed.Files {
		if match := snapshot.FindStringSubmatch(file.Path); match != nil {
			r.Seen.Revision = match[1]
		}
	}
	return nil
}

// snapshot is where Hugging Face's client keeps the files of one commit.
var snapshot = regexp.MustCompile(`/snapshots/([0-9a-f]{40})/`)

func (s *Service) prewarmJob(ctx context.Context) (*batchv1.Job, error) {
	var jobs batchv1.JobList
	if err := s.run.Cluster.List(ctx, &jobs, client.InNamespace(s.Service.Namespace)); err != nil {
		return nil, err
	}
	for _, job := range jobs.Items {
		if slices.ContainsFunc(job.OwnerReferences, func(o metav1.OwnerReference) bool { return o.Kind == "LLMService" && o.Name == s.Name }) {
			return &job, nil
		}
	}
	status, err := s.Status(ctx)
	return nil, errors.Join(fmt.Errorf("the service owns no Job (%s)", DescribeStatus(status)), err)
}

// ListCache lists the prewarmed cache as a node has it, from a pod that mounts it read-only and has no accelerator.
func (s *Service) ListCache(ctx context.Context, moment, node string) ([]devices.CachedFile, error) {
	r, prewarm := s.run, s.Prewarmed.Pod
	mount, volume := MountAt(&prewarm.Spec, &prewarm.Spec.Containers[0], CacheDir)
	if volume == nil {
		return nil, fmt.Errorf("the prewarm pod %s mounts nothing at %s", prewarm.Name, CacheDir)
	}
	mount.ReadOnly = true
	pod := &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Namespace: prewarm.Namespace, GenerateName: "cache-" + moment + "-"},
		Spec: corev1.PodSpec{
			NodeName: node, Tolerations: s.Tolerations(), ImagePullSecrets: s.Service.Spec.ImagePullSecrets,
			RestartPolicy: corev1.RestartPolicyNever, AutomountServiceAccountToken: new(false),
			Volumes: []corev1.Volume{*volume},
			Containers: []corev1.Container{{
				Name: "list", Image: s.Runtime.Spec.Container.Image, Command: r.Profile.CacheListing,
				Env:          []corev1.EnvVar{{Name: "NVIDIA_VISIBLE_DEVICES", Value: "void"}},
				VolumeMounts: []corev1.VolumeMount{mount},
			}},
		},
	}
	if err := r.Cluster.Create(ctx, pod); err != nil {
		return nil, err
	}
	var listing []byte
	err := r.Await(ctx, "a listing of the cache", r.Profile.Limits.Ready.Duration, func(ctx context.Context) (err error) {
		if err := r.Cluster.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
			return err
		}
		statuses := pod.Status.ContainerStatuses
		switch {
		case pod.Status.Phase == corev1.PodFailed:
			return kube.Final(errors.New(kube.Describe(*pod)))
		case len(statuses) == 0 || statuses[0].State.Terminated == nil || statuses[0].State.Terminated.ExitCode != 0:
			return errors.New(kube.Describe(*pod))
		}
		listing, err = r.Cluster.Clientset.CoreV1().Pods(pod.Namespace).GetLogs(pod.Name, &corev1.PodLogOptions{}).DoRaw(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}
	r.Keep(listing, "cache", moment+".txt")
	return devices.ParseCacheListing(listing)
}

// MountAt returns a container's mount at path and its volume, which is nil if there is none.
func MountAt(pod *corev1.PodSpec, container *corev1.Container, path string) (corev1.VolumeMount, *corev1.Volume) {
	for _, mount := range container.VolumeMounts {
		i := slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
		if mount.MountPath == path && i >= 0 {
			return mount, &pod.Volumes[i]
		}
	}
	return corev1.VolumeMount{}, nil
}
