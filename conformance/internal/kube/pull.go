package kube

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
)

// ErrPull is wrapped by the error of [PullFailure].
var ErrPull = errors.New("cannot pull")

// pullFailures are the reasons for which a container waits once kubelet has failed to get its image.
var pullFailures = []string{"ErrImagePull", "ImagePullBackOff", "InvalidImageName", "ErrImageNeverPull"}

// PullFailure returns kubelet's words for the first image of the pods that it failed to get, or nil.
func PullFailure(pods ...corev1.Pod) error {
	for _, pod := range pods {
		for _, status := range slices.Concat(pod.Status.InitContainerStatuses, pod.Status.ContainerStatuses) {
			waiting := status.State.Waiting
			if waiting != nil && slices.Contains(pullFailures, waiting.Reason) {
				return fmt.Errorf("the node %s %w %s (%s: %s)",
					pod.Spec.NodeName, ErrPull, status.Image, waiting.Reason, waiting.Message)
			}
		}
	}
	return nil
}

// PullRemedy says what a user can do about ErrPull.
const PullRemedy = "correct the image's name, give the nodes a login with -pull-secret and -secrets-from, " +
	"or name a registry that they reach with -image-mirror"
