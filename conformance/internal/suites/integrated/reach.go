package integrated

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// ErrReachesDevice is wrapped by the error of [HasNoDevice] for a pod that has one.
var ErrReachesDevice = errors.New("a pod that asked for no device reaches")

// HasNoDevice judges a running pod of m's image that asked for no device. heldFiles are the device files of a pod on
// the same node that asked for some. An error that does not wrap ErrReachesDevice says why nothing was shown.
func HasNoDevice(ctx context.Context, t *harness.T, m workload.Spec, pod *corev1.Pod, heldFiles []string) error {
	meter := t.MeterIn(ctx, pod)
	view, err := meter.ListOnce(ctx) // without a device, the tool is often missing, or fails
	if kube.Unanswered(err) {
		return err
	}
	reaches := func(devices []string) error {
		return fmt.Errorf("%w %s; %s", ErrReachesDevice, prose.List(devices), isolationRemedy(m.Vendor()))
	}
	// A file that is only mounted from the host shows in the pod, but cannot be opened there.
	mountsDevices := slices.ContainsFunc(m.HostPaths(), func(path string) bool {
		return strings.HasPrefix(path+"/", "/dev/")
	})
	// Finding no file counts only if the same search finds those of the pod that has devices.
	hasNoFile := len(meter.Files) == 0 && meter.FilesErr == nil && len(heldFiles) > 0
	switch {
	case len(view.Devices) > 0 && hasNoFile && t.NoDeviceCgroup:
		return errors.New(listsAll + ", although that pod has no device file")
	case len(view.Devices) > 0:
		return reaches(view.Names())
	case mountsDevices:
		return errors.New("the runtime mounts files of the host's /dev")
	case len(meter.Files) > 0:
		return reaches(meter.Files)
	case meter.FilesErr != nil:
		return fmt.Errorf("%w; see inspection.listFiles in the profile", meter.FilesErr)
	case !hasNoFile:
		return errors.New("even the backend has no known device file; set inspection.deviceFiles in the profile")
	}
	return nil
}

// isolationRemedy says how to keep a vendor's container runtime from giving devices to a pod that asked for none.
func isolationRemedy(vendor string) string {
	switch strings.ToLower(vendor) {
	case "nvidia":
		return "CUDA images set NVIDIA_VISIBLE_DEVICES=all, and NVIDIA's container runtime obeys that by default. " +
			"In /etc/nvidia-container-runtime/config.toml on the node, set " +
			"accept-nvidia-visible-devices-envvar-when-unprivileged = false and " +
			"accept-nvidia-visible-devices-as-volume-mounts = true. Then install the device plugin with the Helm value " +
			"deviceListStrategy=volume-mounts, which also gives it the capability SYS_ADMIN that it then needs"
	case "intel":
		return "Gaudi's container runtime gives every container all devices by default. " +
			"In /etc/habana-container-runtime/config.toml on the node, set " +
			"visible_devices_all_as_default = false and mount_accelerators = false"
	}
	return "the pod may be privileged, or the container runtime may hand out devices by a variable that the image sets. " +
		"Look at securityContext in the profile's runtime.yaml, and have the runtime ignore that variable"
}
