package kube

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Finished reports whether a pod has ended for good. Such a pod is no replica and holds no device.
func Finished(pod corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodSucceeded || pod.Status.Phase == corev1.PodFailed
}

// Ready reports whether a pod is ready and not terminating.
func Ready(pod corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodReady && c.Status == corev1.ConditionTrue
	})
}

// ReadyOnly returns the pods that are Ready.
func ReadyOnly(pods []corev1.Pod) []corev1.Pod {
	return slices.DeleteFunc(slices.Clone(pods), func(pod corev1.Pod) bool { return !Ready(pod) })
}

// Unschedulable reports whether a scheduler has looked at a pod, and has not placed it.
func Unschedulable(pod corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.Conditions, func(c corev1.PodCondition) bool {
		return c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse
	})
}

// HasLeft reports whether a pod has been deleted since it was read, or is terminating. It is false if that is unknown.
func (c *Cluster) HasLeft(ctx context.Context, pod *corev1.Pod) bool {
	var now corev1.Pod
	if err := c.Get(ctx, client.ObjectKeyFromObject(pod), &now); err != nil {
		return apierrors.IsNotFound(err)
	}
	return now.DeletionTimestamp != nil
}

// Container returns the named container of a pod, or nil.
func Container(spec *corev1.PodSpec, name string) *corev1.Container {
	i := slices.IndexFunc(spec.Containers, func(c corev1.Container) bool { return c.Name == name })
	if i < 0 {
		return nil
	}
	return &spec.Containers[i]
}

// Describe says in a few words how each pod is, and what holds it up.
func Describe(pods ...corev1.Pod) string {
	if len(pods) == 0 {
		return "there is no pod"
	}
	var states []string
	for _, pod := range pods {
		states = append(states, fmt.Sprintf("the pod %s is %s", pod.Name, state(pod)))
	}
	return strings.Join(states, "; ")
}

func state(pod corev1.Pod) string {
	if pod.DeletionTimestamp != nil {
		return "terminating"
	}
	if Ready(pod) {
		return "ready"
	}
	for _, c := range pod.Status.Conditions {
		if c.Type == corev1.PodScheduled && c.Status == corev1.ConditionFalse {
			return "not scheduled: " + c.Message
		}
	}
	if pod.Spec.NodeName == "" && len(pod.Status.Conditions) == 0 {
		return "waiting for the scheduler " + pod.Spec.SchedulerName
	}
	for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
		if waiting := status.State.Waiting; waiting != nil {
			return strings.TrimSpace(fmt.Sprintf("waiting for the container %s: %s %s",
				status.Name, waiting.Reason, waiting.Message))
		}
		ended := status.State.Terminated
		if ended != nil && ended.Reason == "StartError" { // it has no log, so only this message says why
			return fmt.Sprintf("failing: the container %s could not be started (%s)", status.Name, ended.Message)
		}
		if ended != nil && ended.ExitCode != 0 {
			return fmt.Sprintf("failing: the container %s exited with %d (%s)", status.Name, ended.ExitCode, ended.Reason)
		}
	}
	return strings.TrimSpace(fmt.Sprintf("%s and not ready %s %s",
		strings.ToLower(string(pod.Status.Phase)), pod.Status.Reason, pod.Status.Message))
}

// RolledOut holds once all of a Deployment's pods are of its current template, and ready.
func (c *Cluster) RolledOut(namespace, name string) Condition {
	return func(ctx context.Context) error {
		var deployment appsv1.Deployment
		if err := c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &deployment); err != nil {
			return err
		}
		status := deployment.Status
		if status.ObservedGeneration == deployment.Generation && status.ReadyReplicas > 0 &&
			status.UpdatedReplicas == status.Replicas && status.ReadyReplicas == *deployment.Spec.Replicas {
			return nil
		}
		selector, err := metav1.LabelSelectorAsSelector(deployment.Spec.Selector)
		if err != nil {
			return err
		}
		pods, err := c.Pods(ctx, namespace, selector)
		if err != nil {
			return err
		}
		return fmt.Errorf("%s", DescribeDeployment(&deployment, pods...))
	}
}

// ImageTag is the tag that an image reference spells out, or "".
func ImageTag(reference string) string {
	named, _, _ := strings.Cut(reference, "@")
	_, tag, _ := strings.Cut(path.Base(named), ":")
	return tag
}

// HasExited tells a pod whose command failed from one that never got as far as running it.
func HasExited(pod *corev1.Pod) bool {
	return slices.ContainsFunc(pod.Status.ContainerStatuses, func(status corev1.ContainerStatus) bool {
		return status.State.Terminated != nil
	})
}
