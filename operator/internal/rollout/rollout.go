// Package rollout decides how a backend's Deployment gets from the template that it runs to that of its spec, without
// taking down what works. It is pure.
//
// A new pod starts beside the old one. Only if it finds no room does the old one go first. If the new pod cannot
// start, the template that was serving comes back.
package rollout

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/assay-project/assay/internal/launch"
	"github.com/assay-project/assay/operator/internal/label"
	"github.com/assay-project/assay/operator/internal/status"
)

// RestartedAt is the mark of `kubectl rollout restart` on a pod's template.
const RestartedAt = "kubectl.kubernetes.io/restartedAt"

const (
	// queueTime is how long a pod may wait for a node before that counts as no room. Kueue and Volcano give no verdict.
	queueTime = 10 * time.Second
	// mountTime is the same for its volumes, of which one may be attached to the old pod's node.
	mountTime = 2 * time.Minute
)

// Step is what the Deployment should have now.
type Step struct {
	Template corev1.PodTemplateSpec
	Strategy appsv1.DeploymentStrategy
	Record   Record
	// Disturbs is true if the template would begin to replace a backend that is ready.
	Disturbs bool
	// UnderWay is true while a backend that was serving has not been replaced in full.
	UnderWay bool
}

// MarkRevision labels a template with a hash of itself, by which its pods are known.
func MarkRevision(template *corev1.PodTemplateSpec) {
	text, _ := json.Marshal(template) // API types always encode
	sum := sha256.Sum256(text)
	template.Labels[label.Revision] = hex.EncodeToString(sum[:8])
}

// Next takes the template of the spec with its revision marked, the Deployment if it exists, and its pods.
func Next(want corev1.PodTemplateSpec, live *appsv1.Deployment, pods []corev1.Pod, now time.Time) Step {
	step := Step{Template: want, Strategy: launch.Strategy(), Record: RecordOf(live)}
	if live == nil {
		return step
	}
	freesRoom := slices.ContainsFunc(pods, func(pod corev1.Pod) bool {
		return pod.Spec.NodeName != "" && pod.DeletionTimestamp != nil && pod.DeletionTimestamp.After(now)
	})
	pods = status.Active(pods)
	record, running := &step.Record, live.Spec.Template
	wanted, present := ofRevision(pods, want), ofRevision(pods, running)
	changes := want.Labels[label.Revision] != running.Labels[label.Revision]
	hasOldPods := live.Status.UpdatedReplicas < live.Status.Replicas

	attempt := want.Labels[label.Revision] + " " + running.Annotations[RestartedAt]
	record.Failure = failureOf(attempt, record.Failure, wanted, now)
	switch {
	case record.RolledBack():
		step.Template = *record.LastReady
	case changes && anyReady(present):
		record.LastReady, step.Disturbs = running.DeepCopy(), true
	case !changes && anyReady(wanted) && len(wanted) == len(pods):
		record.LastReady = nil
	}
	step.UnderWay = record.LastReady != nil && record.Failure == nil && *live.Spec.Replicas > 0

	rolling := step.Strategy.RollingUpdate
	switch {
	case !hasOldPods:
	case !anyReady(pods): // an old pod that is still starting must not answer for the new spec
		rolling.MaxSurge, rolling.MaxUnavailable = new(intstr.FromInt32(0)), new(intstr.FromString("100%"))
	case freesRoom: // the new pod will get the room of one that is stopping already
	case isOverQuota(live) || slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return hasNoRoom(&pod, now) }):
		rolling.MaxUnavailable = new(intstr.FromInt32(1))
	}
	return step
}

// failureOf keeps a failure until a pod of the spec is ready, or another attempt begins.
func failureOf(attempt string, known *Failure, pods []corev1.Pod, now time.Time) *Failure {
	if anyReady(pods) {
		return nil
	}
	if known != nil && known.Attempt != attempt {
		known = nil
	}
	if known != nil && slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return pod.Name == known.Pod }) {
		return known
	}
	for _, pod := range pods {
		if cause := status.StartFailure(pod); cause != nil {
			return &Failure{Attempt: attempt, Pod: pod.Name, Reason: cause.Reason, Message: cause.Message, At: now}
		}
	}
	return known
}

func ofRevision(pods []corev1.Pod, template corev1.PodTemplateSpec) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool {
		return pod.Labels[label.Revision] != template.Labels[label.Revision]
	})
}

func anyReady(pods []corev1.Pod) bool {
	return slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return !status.ReadySince(&pod).IsZero() })
}

// isOverQuota reports whether a ResourceQuota keeps the Deployment from creating a further pod. Any other refusal is
// of the new template itself, and removing the old pod would not help.
func isOverQuota(live *appsv1.Deployment) bool {
	return slices.ContainsFunc(live.Status.Conditions, func(c appsv1.DeploymentCondition) bool {
		return c.Type == appsv1.DeploymentReplicaFailure && strings.Contains(c.Message, "exceeded quota")
	})
}

func hasNoRoom(pod *corev1.Pod, now time.Time) bool {
	age := now.Sub(pod.CreationTimestamp.Time)
	for _, c := range pod.Status.Conditions {
		isUnschedulable := c.Type == corev1.PodScheduled && c.Reason == corev1.PodReasonUnschedulable
		isUnmounted := c.Type == corev1.PodReadyToStartContainers && age > mountTime && len(pod.Status.PodIPs) == 0
		if c.Status == corev1.ConditionFalse && (isUnschedulable || isUnmounted) {
			return true
		}
	}
	return pod.Spec.NodeName == "" && age > queueTime
}
