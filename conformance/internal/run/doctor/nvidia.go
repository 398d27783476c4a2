package doctor

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/workload"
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
	drivers := map[string]string{}
	for _, node := range nodes {
		drivers[node.Name] = node.Labels[driverLabel]
	}
	if advice := NVIDIADriverAdvice(needs.Spec, drivers); advice != "" {
		return Warning, advice
	}
	return OK, "no node is known to have a driver that is too old for the engine's image"
}

// NVIDIADriverAdvice is empty unless a driver may be too old for the engine's image. drivers has each machine's
// version. It is only advice, since a data-centre GPU can run a newer CUDA than its driver has.
func NVIDIADriverAdvice(m workload.Spec, drivers map[string]string) string {
	var old, unknown []string
	for _, name := range slices.Sorted(maps.Keys(drivers)) {
		major, _, _ := strings.Cut(drivers[name], ".")
		number, err := strconv.Atoi(major)
		if err != nil {
			unknown = append(unknown, name)
		} else if number < cuda13Driver {
			old = append(old, name+" has "+drivers[name])
		}
	}
	switch image := m.Image(); {
	case !strings.EqualFold(m.Vendor(), "nvidia"):
	case strings.Contains(kube.ImageTag(image), "cu12") || hasVariable(m.Env(), forwardCompatibility):
	case len(old) > 0:
		return fmt.Sprintf("an image that uses CUDA 13 needs driver %d or later, but %s; upgrade the driver, or in the "+
			"profile's runtime.yaml name a CUDA 12 image, or set %s=1 there if the GPU is one for data centres",
			cuda13Driver, some(old), forwardCompatibility)
	case cuda13Image.MatchString(image) && len(unknown) > 0:
		return fmt.Sprintf("%s needs driver %d or later, and nothing gives the driver of %s; check it with nvidia-smi",
			image, cuda13Driver, some(unknown))
	}
	return ""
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
			return Warning, node.Name +
				" runs K3s, where a pod sees no GPU unless NVIDIA's runtime is the default or CDI is on; " +
				"set accelerator.runtimeClassName to nvidia in the profile's runtime.yaml. At its defaults that runtime gives " +
				"every GPU to a CUDA image, which a run finds in its first minutes, with the remedy"
		}
	}
	return OK, "the engine will use the nodes' default runtime"
}

// eligibleNodes have the profile's devices, and nothing that keeps the engine off them.
func eligibleNodes(ctx context.Context, needs Needs) ([]corev1.Node, error) {
	nodes, err := nodesWithDevices(ctx, needs)
	return slices.DeleteFunc(nodes, func(node corev1.Node) bool { return needs.Spec.Obstacle(node) != "" }), err
}
