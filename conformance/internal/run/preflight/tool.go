package preflight

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/run/doctor"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/inventory"
)

// mostIdlePercent is how much of a free device's memory may be in use. A driver or a display takes up to a tenth.
const mostIdlePercent = 20

const endTheHolder = "find the process or container with the vendor's tool on the node, and end it"

// heldChip is what npu-smi says of a chip that another container has opened.
var heldChip = regexp.MustCompile(`ret is -8020\b`)

// examineTool runs the vendor's tool in a pod that holds count devices.
func (l *look) examineTool(ctx context.Context, pod *corev1.Pod, meter harness.Meter, count int) {
	view, err := meter.List(ctx)
	if err == nil && len(view.Devices) == 0 {
		err = fmt.Errorf("%s shows no device", l.Profile.Tool.Command[0])
	}
	if err != nil {
		output, _ := l.Exec(ctx, pod, l.Profile.Tool.Command)
		l.noteToolFailure(err, string(output))
		return
	}
	l.examineProduct(view.Inventory)
	if l.NoCounters() != nil {
		return
	}
	view, err = meter.Read(ctx)
	if err != nil {
		l.note("tool", problemIf(l.ReadsIdle), err.Error()+"; correct the tool's counters in the profile")
		return
	}
	// The counters of a share, and of the further devices that a tool finds in sysfs, are other pods' too.
	if !l.spec.SharesDevices() && len(view.Devices) <= count {
		l.examineMemory(view.Devices)
	}
}

func (l *look) noteToolFailure(err error, output string) {
	if heldChip.MatchString(err.Error() + output) {
		l.note("devices", doctor.Problem, fmt.Sprintf("a container outside Kubernetes holds a chip of %s "+
			"that Kubernetes takes for free (%v); %s", l.node.Name, err, endTheHolder))
		return
	}
	l.note("tool", doctor.Problem, fmt.Sprintf("the vendor's tool fails in a pod that has devices: %v; "+
		"if it works on %s itself, the pod lacks the driver: see accelerator.runtimeClassName and "+
		"accelerator.hostMounts in the profile's runtime.yaml", err, l.node.Name))
}

func (l *look) examineProduct(seen inventory.Inventory) {
	err := l.Profile.CheckInventory(seen)
	if err == nil {
		l.note("product", doctor.OK, "the vendor's tool shows "+seen.Devices[0].Product)
		return
	}
	var fitting []string
	for _, profile := range devices.All() {
		if profile.CheckInventory(seen) == nil {
			fitting = append(fitting, "-device="+profile.Name)
		}
	}
	remedy := "no built-in profile fits it, so give -device a folder that extends " + l.Profile.Name +
		" with its own name and match"
	switch {
	case !slices.ContainsFunc(seen.Devices, inventory.Device.Usable):
		remedy = "read the vendor's tool and the kernel's log on " + l.node.Name + ", or use another node"
	case len(fitting) > 0:
		remedy = "use " + strings.Join(fitting, " or ")
	}
	l.note("product", doctor.Problem, err.Error()+"; "+remedy)
}

func (l *look) examineMemory(free []inventory.Device) {
	var held []string
	for _, device := range free {
		used := device.MemoryUsedMiB
		if used != nil && device.MemoryMiB > 0 && *used*100 > device.MemoryMiB*mostIdlePercent {
			held = append(held, fmt.Sprintf("%s has %d of %d MiB in use", device.ID, *used, device.MemoryMiB))
		}
	}
	if len(held) > 0 {
		l.note("devices", doctor.Problem, fmt.Sprintf("something else holds devices of %s that Kubernetes takes for free: "+
			"%s; %s", l.node.Name, prose.List(held), endTheHolder))
	}
}
