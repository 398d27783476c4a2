package doctor

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/kube"
)

const (
	// driverLabel is set by NVIDIA's GPU Feature Discovery.
	driverLabel = "nvidia.com/cuda.driver-version.full"
	// cuda13Driver is the first driver that runs CUDA 13, which vLLM's images use from release 0.20 on.
	cuda13Driver = 580
	// forwardCompatibility makes vLLM's image use the CUDA driver library that it carries, on data-centre GPUs.
	forwardCompatibility = "VLLM_ENABLE_CUDA_COMPATIBILITY"
)

// cuda13Image matches vLLM's default images from release 0.20 on, in any registry.
var cuda13Image = regexp.MustCompile(`(^|/)vllm/vllm-openai:v0\.[2-9]\d\.\d+(@|$)`)

// nvidiaDriver finds a driver that is too old for the engine's image, before that image is pulled.
func nvidiaDriver(ctx context.Context, needs Needs) (Verdict, string) {
	nodes, err := eligibleNodes(ctx, needs)
	if err != nil {
		return unreadable(err)
	}
	var old, unknown []string
	for _, node := range nodes {
		version := node.Labels[driverLabel]
		major, _, _ := strings.Cut(version, ".")
		number, err := strconv.Atoi(major)
		if err != nil {
			unknown = append(unknown, node.Name)
		} else if number < cuda13Driver {
			old = append(old, node.Name+" has "+version)
		}
	}

	image := needs.Spec.Image()
	certain := cuda13Image.MatchString(image) && !hasVariable(needs.Spec.Env(), forwardCompatibility)
	advice := "; upgrade the driver, or name a CUDA 12 image in the profile's runtime.yaml"
	switch {
	case strings.Contains(kube.ImageTag(image), "cu12"):
		return OK, "the engine's image is for CUDA 12"
	case certain && len(old) > 0 && len(old) == len(nodes):
		return Problem, fmt.Sprintf("%s uses CUDA 13, which needs driver %d or later, but %s%s", image, cuda13Driver, some(old), advice)
	case len(old) > 0:
		return Warning, fmt.Sprintf("an image that uses CUDA 13 needs driver %d or later, but %s%s", cuda13Driver, some(old), advice)
	case certain && len(unknown) > 0:
		return Warning, fmt.Sprintf("%s needs driver %d or later, and no label gives the driver of %s; check it with nvidia-smi",
			image, cuda13Driver, some(unknown))
	}
	return OK, fmt.Sprintf("no node is known to have a driver below %d", cuda13Driver)
}

// nvidiaRuntime is for a profile that names no RuntimeClass. On K3s the default runtime is not NVIDIA's,
// so such a pod is given a device and cannot see it.
func nvidiaRuntime(ctx context.Context, needs Needs) (Verdict, string) {
	nodes, err := eligibleNodes(ctx, needs)
	if err != nil {
		return unreadable(err)
	}
	for _, node := range nodes {
		if strings.Contains(node.Status.NodeInfo.KubeletVersion, "+k3s") {
			return Warning, node.Name + " runs K3s, where a pod sees no GPU unless NVIDIA's runtime is the default or CDI is on; " +
				"set accelerator.runtimeClassName to nvidia in the profile's runtime.yaml"
		}
	}
	return OK, "the engine will use the nodes' default runtime"
}

// eligibleNodes have the profile's devices, and nothing that keeps the engine off them.
func eligibleNodes(ctx context.Context, needs Needs) ([]corev1.Node, error) {
	nodes, err := nodesWithDevices(ctx, needs)
	return slices.DeleteFunc(nodes, func(node corev1.Node) bool { return needs.Spec.Obstacle(node) != "" }), err
}
