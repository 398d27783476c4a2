package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// failure returns what is most directly wrong, or nil.
func (o Observed) failure() *Cause {
	failure := cmp.Or(o.Fault, podFailure(o.BackendPods), podFailure(o.GatewayPods), rolloutFailure(o.Gateway),
		o.FailedStart)
	// A backend that has a node shows that the obstacle is none, or is one only for a spec that is yet to roll out.
	if !slices.ContainsFunc(Active(o.BackendPods), func(pod corev1.Pod) bool { return pod.Spec.NodeName != "" }) {
		failure = cmp.Or(failure, o.Obstacle)
	}
	if o.Prewarming {
		// A failed attempt is the Job's to retry, but a pod that cannot even start would keep it waiting for ever.
		if stuck := podFailure(o.PrewarmPods); stuck != nil && stuck.Reason != v1alpha1.ReasonContainerRestarting {
			failure = cmp.Or(failure, stuck)
		}
	} else {
		failure = cmp.Or(failure, rolloutFailure(o.Backend))
	}
	if failure == nil && o.KEDAMissing {
		return o.autoscaling()
	}
	return failure
}

func podFailure(pods []corev1.Pod) *Cause {
	for _, pod := range Active(pods) {
		for _, container := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			if reason, detail := containerFailure(container); reason != "" {
				return Because(reason, "Container %s of pod %s %s", container.Name, pod.Name, detail)
			}
		}
	}
	return nil
}

// containerFailure forgives the past of a container that is ready now.
func containerFailure(c corev1.ContainerStatus) (reason, detail string) {
	if c.Ready {
		return "", ""
	}
	waiting := cmp.Or(c.State.Waiting, &corev1.ContainerStateWaiting{})
	switch waiting.Reason {
	case "ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull",
		"ImageInspectError", "RegistryUnavailable", "SignatureValidationFailed":
		return v1alpha1.ReasonImagePullFailed,
			fmt.Sprintf("cannot get image %s; check the reference and imagePullSecrets: %s", c.Image, waiting.Message)
	case "CreateContainerConfigError", "CreateContainerError":
		return v1alpha1.ReasonContainerConfigError, "cannot be created: " + waiting.Message
	}
	exit := cmp.Or(c.State.Terminated, c.LastTerminationState.Terminated)
	switch {
	case exit != nil && exit.Reason == "OOMKilled":
		return v1alpha1.ReasonOOMKilled, "ran out of memory; raise its memory limit"
	case waiting.Reason == "CrashLoopBackOff":
		return v1alpha1.ReasonCrashLoopBackOff, "keeps exiting" + Exit(exit)
	case c.RestartCount > 0 || (exit != nil && exit.ExitCode != 0):
		return v1alpha1.ReasonContainerRestarting, "exited" + Exit(exit)
	}
	return "", ""
}

// Exit describes how a container ended, as the tail of a sentence.
func Exit(state *corev1.ContainerStateTerminated) string {
	if state == nil {
		return ""
	}
	return fmt.Sprintf(" with code %d: %s", state.ExitCode, cmp.Or(lastWords(state.Message), "see its log"))
}

// lastWords returns the end of a log, where the cause is. It begins with a whole line, or else with a whole word.
func lastWords(log string) string {
	log = strings.TrimSpace(log)
	if len(log) <= maxMessage/2 {
		return log
	}
	tail := log[len(log)-maxMessage/2:]
	for _, boundary := range []string{"\n", " "} {
		if _, whole, found := strings.Cut(tail, boundary); found {
			return "… " + whole
		}
	}
	return "… " + tail
}

// StartFailure says why a pod cannot start, or is nil. One exit may be a mishap, so it takes a second.
func StartFailure(pod corev1.Pod) *Cause {
	failure := podFailure([]corev1.Pod{pod})
	exitedAgain := func(c corev1.ContainerStatus) bool {
		return c.RestartCount > 1 || c.RestartCount == 1 && c.State.Terminated != nil
	}
	if failure != nil && failure.Reason == v1alpha1.ReasonContainerRestarting &&
		!slices.ContainsFunc(slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses), exitedAgain) {
		return nil
	}
	return failure
}

func rolloutFailure(d *appsv1.Deployment) *Cause {
	if d == nil || d.Status.ObservedGeneration < d.Generation {
		return nil
	}
	var late *Cause
	for _, c := range d.Status.Conditions {
		switch {
		case c.Type == appsv1.DeploymentReplicaFailure && c.Status == corev1.ConditionTrue:
			return Because(v1alpha1.ReasonPodRejected, "Deployment %s cannot create its pods: %s", d.Name, c.Message)
		case c.Type == appsv1.DeploymentProgressing && c.Reason == v1alpha1.ReasonProgressDeadlineExceeded:
			late = Because(v1alpha1.ReasonProgressDeadlineExceeded, "Deployment %s is stuck: %s", d.Name, c.Message)
		}
	}
	return late
}
