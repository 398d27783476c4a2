package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	resourcev1 "k8s.io/api/resource/v1"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
)

var (
	draRights = []right{
		{"get", "deviceclasses.resource.k8s.io"}, {"list", "resourceslices.resource.k8s.io"},
		{"get list", "resourceclaims.resource.k8s.io"}, {"create get", "resourceclaimtemplates.resource.k8s.io"},
	}
	// A user can grant the simulated driver only rights that they have themselves.
	simulateDRARights = []right{
		{"create list delete", "deviceclasses.resource.k8s.io"}, {"create", "serviceaccounts"},
		{"get watch create update delete", "resourceslices.resource.k8s.io"},
		{"create list delete", "clusterroles.rbac.authorization.k8s.io"},
		{"create list delete", "clusterrolebindings.rbac.authorization.k8s.io"},
	}
)

func (n Needs) usesDRA() bool { return n.Spec.DeviceClass() != "" }

// draDriver finds a cluster without DRA or without the class, and devices that the profile could not name.
func draDriver(ctx context.Context, needs Needs) (Verdict, string) {
	class, driver := needs.Spec.DeviceClass(), needs.Identity.DRADriver
	published, err := allocation.OfClass(ctx, needs.Cluster, class)
	switch {
	case errors.Is(err, allocation.ErrNoDRA):
		return Problem, err.Error() + ", which DRA needs; use Kubernetes 1.34 or later, or -allocation=device-plugin"
	case !needs.Devices:
		return OK, "the cluster serves " + resourcev1.SchemeGroupVersion.String()
	case errors.Is(err, allocation.ErrNoClass):
		return Problem, fmt.Sprintf("the DeviceClass %s does not exist; install the DRA driver %s, set dra.deviceClass "+
			"in the profile to one that `kubectl get deviceclasses` lists, or add -simulate", class, driver)
	case err != nil:
		return unreadable(err)
	case len(published) == 0:
		return Problem, fmt.Sprintf("the DeviceClass %s selects no device of any node; check with `kubectl get "+
			"resourceslices` that the driver %s runs there, or add -simulate", class, driver)
	}

	for _, device := range published {
		if device.Driver != driver {
			return Problem, fmt.Sprintf("the DeviceClass %s selects devices of %s, but the profile's "+
				"identity.draDriver is %s; change that, or the class", class, device.Driver, driver)
		}
	}
	for _, device := range published {
		if !needs.Identity.Traces(device.Device) {
			return Warning, fmt.Sprintf("the attribute %s of the device %s/%s is missing, or fits no pattern "+
				"of identity.ids, so nothing can show that replicas have distinct devices; "+
				"set identity.draAttribute in the profile",
				needs.Identity.IDAttribute(), device.Pool, device.Name)
		}
	}
	return OK, fmt.Sprintf("the DeviceClass %s selects %d devices of %s", class, len(published), driver)
}

// cdi finds container runtimes that ignore a DRA driver's devices unless they are told otherwise.
func cdi(ctx context.Context, needs Needs) (Verdict, string) {
	nodes, err := eligibleNodes(ctx, needs)
	if err != nil {
		return unreadable(err)
	}
	var old []string
	for _, node := range nodes {
		runtime := node.Status.NodeInfo.ContainerRuntimeVersion
		if strings.HasPrefix(runtime, "containerd://1.") {
			old = append(old, node.Name+" runs "+runtime)
		}
	}
	if len(old) > 0 {
		return Warning, "before 2.0, containerd gives a container no DRA device unless enable_cdi is true in its " +
			"configuration; check that, since " + some(old)
	}
	return OK, "no node is known to have CDI off by default"
}

// draHint names -allocation=dra if the profile's driver publishes devices. It is empty if that cannot be seen.
func draHint(ctx context.Context, needs Needs) string {
	published, _ := allocation.Slices(ctx, needs.Cluster)
	driver := needs.Identity.DRADriver
	if slices.ContainsFunc(published, func(s resourcev1.ResourceSlice) bool { return s.Spec.Driver == driver }) {
		return fmt.Sprintf("; the DRA driver %s does publish devices, which -allocation=dra would use", driver)
	}
	return ""
}

// nodesWithClass names the nodes that have a device of the class, whatever else keeps the engine off them.
func nodesWithClass(ctx context.Context, needs Needs) (names []string) {
	published, _ := allocation.OfClass(ctx, needs.Cluster, needs.Spec.DeviceClass()) // draDriver reports an error
	for _, device := range published {
		names = append(names, device.Node)
	}
	return names
}
