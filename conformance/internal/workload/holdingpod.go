package workload

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/labels"
)

// HoldLabel marks pods made by HoldingPod.
const HoldLabel = "assay.dev/holds-node"

// longestHold frees the node of a run that was killed, and that nobody cleans up after.
const longestHold = 24 * time.Hour

// HoldingPod is a pod with no device that keeps a node autoscaler from removing its node. It does that from when it is
// created until it ends, even while its image is pulled or its container crashes.
func HoldingPod(m Spec, node string, command []string) *corev1.Pod {
	small := corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("64Mi")}
	pod := IdlePod(m, 0, command)
	pod.GenerateName = "hold-node-"
	pod.Labels = labels.Set{HoldLabel: "true"}
	pod.Annotations = labels.Set{
		"karpenter.sh/do-not-disrupt":                    "true",
		"cluster-autoscaler.kubernetes.io/safe-to-evict": "false",
	}
	pod.Spec.NodeName = node
	pod.Spec.SchedulerName = ""
	pod.Spec.RestartPolicy = corev1.RestartPolicyAlways
	pod.Spec.ActiveDeadlineSeconds = new(int64(longestHold.Seconds()))
	pod.Spec.RuntimeClassName, pod.Spec.Volumes = nil, nil

	container := &pod.Spec.Containers[0]
	container.Env = []corev1.EnvVar{{Name: "NVIDIA_VISIBLE_DEVICES", Value: "void"}}
	container.Resources = corev1.ResourceRequirements{Requests: small, Limits: small}
	container.VolumeMounts, container.SecurityContext = nil, nil
	return pod
}
