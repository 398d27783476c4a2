package launch

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/assay-project/assay/internal/launch/wire"
)

const (
	routerTLSDir = "/var/run/assay/tls"
	// routerDrain is how long a terminating router's requests may go on. It cannot follow from the services' own
	// timeouts, since a change of those must not restart the router. One with no requests exits at once.
	routerDrain = time.Hour
)

// Route configures `assay-gateway route`. Nothing here depends on the models, so those never restart a router.
type Route struct {
	// Name is that of the ModelRouter, and of its Service.
	Name string
	// The rest is optional. TLSSecret names a Secret with tls.crt and tls.key.
	TLSSecret      string
	AllowedOrigins []string
	Resources      corev1.ResourceRequirements
}

// Args returns the container's arguments, starting with the subcommand.
func (r Route) Args() []string {
	args := []string{"route", "--router=" + r.Name, "--drain-timeout=" + routerDrain.String()}
	if r.TLSSecret != "" {
		args = append(args, "--tls-dir="+routerTLSDir)
	}
	for _, origin := range r.AllowedOrigins {
		args = append(args, "--allow-origin="+origin)
	}
	return append(args, memoryArgs(r.Resources)...)
}

// PodSpec returns the router's whole pod but for imagePullSecrets. It stops in the way that a gateway does.
func (r Route) PodSpec(image, serviceAccount string) corev1.PodSpec {
	container := corev1.Container{
		Name: "router", Image: image, Args: r.Args(), Resources: *r.Resources.DeepCopy(),
		Ports: []corev1.ContainerPort{tcpPort("http", wire.HTTPPort), tcpPort("admin", wire.AdminPort)},
	}
	pod := frontPod(container, serviceAccount, wire.AdminPort, routerDrain)
	if r.TLSSecret != "" {
		// Without the Secret the router exits and says why, which shows in its status.
		mountSecret(&pod, "tls", routerTLSDir, corev1.SecretVolumeSource{SecretName: r.TLSSecret, Optional: new(true)})
	}
	return pod
}

// ServicePort is the only port of the router's Service.
func (r Route) ServicePort() corev1.ServicePort {
	if r.TLSSecret == "" {
		return ClientServicePort()
	}
	return corev1.ServicePort{
		Name: "https", Protocol: corev1.ProtocolTCP, Port: 443, TargetPort: intstr.FromInt32(wire.HTTPPort),
		AppProtocol: new("https"),
	}
}

// RouterRules returns the Role of a router, which follows its own status and its own replicas.
func RouterRules(router string) []rbacv1.PolicyRule {
	return []rbacv1.PolicyRule{watchEndpoints(), {
		APIGroups:     []string{"serving.assay.dev"},
		Resources:     []string{"modelrouters"},
		ResourceNames: []string{router},
		Verbs:         []string{"list", "watch"},
	}}
}
