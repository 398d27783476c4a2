package launch

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/assay-project/assay/internal/launch/wire"
)

// Drain configures `assay-gateway drain`, the sidecar of backend pods.
//
// Each gateway holds a connection to the sidecar for as long as it may have requests on that pod. The engine's preStop
// hook calls the sidecar, which tells the gateways to stop sending and answers when the last has hung up, or after
// Timeout. The sidecar outlives its own SIGTERM until then, and exits at once after. It needs no API access, DNS or
// probe.
type Drain struct {
	// Timeout bounds a drain.
	Timeout time.Duration
}

// Args returns the container's arguments, starting with the subcommand.
func (d Drain) Args() []string {
	return []string{"drain", "--timeout=" + d.Timeout.String()}
}

// Apply changes a backend pod, whose first container must be the engine: it sets the engine's preStop hook, appends the
// sidecar, and widens the grace period to cover the drain. Call it last, and set [Serve.DrainSidecar] to match.
// The image is the gateway's, so a new gateway image also rolls the backend, with a drain.
//
// The sidecar is an ordinary container after the engine, since an init container would delay each cold start.
func (d Drain) Apply(pod *corev1.PodSpec, image string) {
	engine := &pod.Containers[0]
	if engine.Lifecycle == nil {
		engine.Lifecycle = &corev1.Lifecycle{}
	}
	engine.Lifecycle.PreStop = &corev1.LifecycleHandler{HTTPGet: httpGet(wire.DrainPath, wire.DrainPort)}

	pod.Containers = append(pod.Containers, corev1.Container{
		Name:  "drain",
		Image: image,
		Args:  d.Args(),
		Ports: []corev1.ContainerPort{tcpPort("assay-drain", wire.DrainPort)},
		Resources: corev1.ResourceRequirements{
			Requests: corev1.ResourceList{
				corev1.ResourceCPU:    resource.MustParse("5m"),
				corev1.ResourceMemory: resource.MustParse("16Mi"),
			},
			Limits: corev1.ResourceList{corev1.ResourceMemory: resource.MustParse("64Mi")},
		},
		SecurityContext: Restricted(),
	})

	grace := int64(seconds(d.Timeout + exitMargin))
	if pod.TerminationGracePeriodSeconds == nil {
		grace = max(grace, corev1.DefaultTerminationGracePeriodSeconds)
	} else {
		grace = max(grace, *pod.TerminationGracePeriodSeconds)
	}
	pod.TerminationGracePeriodSeconds = &grace
}
