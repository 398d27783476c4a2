package launch

import (
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/assay-project/assay/internal/launch/wire"
)

// User is the user and group of Assay's images.
const User int64 = 65532

// exitMargin is the part of a grace period that is left for the process to exit.
const exitMargin = 10 * time.Second

// PodSpec returns the gateway's whole pod but for imagePullSecrets. It meets the restricted Pod Security Standard.
//
// There is no preStop hook. On SIGTERM the gateway serves on until a successor has its traffic, then finishes what it
// has admitted; the grace period covers a request that still has to wait for a cold start.
func (s Serve) PodSpec(image, serviceAccount string) corev1.PodSpec {
	container := corev1.Container{
		Name: "gateway", Image: image, Args: s.Args(), Resources: *s.Resources.DeepCopy(),
		Ports: []corev1.ContainerPort{
			tcpPort("http", wire.HTTPPort), tcpPort("grpc", wire.ScalerPort), tcpPort("peer", wire.PeerPort),
		},
	}
	pod := frontPod(container, serviceAccount, wire.HTTPPort, s.ActivationTimeout+s.DrainTimeout)
	if s.Key != nil {
		mountSecret(&pod, "key", KeyDir, corev1.SecretVolumeSource{
			SecretName: s.Key.Name,
			Items:      []corev1.KeyToPath{{Key: s.Key.Key, Path: keyFile}},
			// Without it the gateway exits and says why, which shows in the service's status. A failed mount shows only in
			// events.
			Optional: new(true),
		})
	}
	if s.ScalerTLSSecret != "" {
		mountSecret(&pod, "scaler-tls", TLSDir, corev1.SecretVolumeSource{SecretName: s.ScalerTLSSecret})
	}
	return pod
}

// frontPod completes the container of a gateway or a router. Its requests get the time finish at shutdown.
func frontPod(container corev1.Container, serviceAccount string, probePort int32, finish time.Duration) corev1.PodSpec {
	container.Env = []corev1.EnvVar{
		fieldEnv(wire.PodNameEnv, "metadata.name"),
		fieldEnv(wire.PodNamespaceEnv, "metadata.namespace"),
	}
	// A terminating pod leaves its Service whatever this probe says. The high threshold keeps it "serving", which
	// lets kube-proxy fall back on it when it was the only replica and its successor is still starting.
	container.ReadinessProbe = httpProbe(httpGet(wire.ReadyPath, probePort), 1, seconds(wire.Handover))
	container.LivenessProbe = httpProbe(httpGet(wire.LivePath, probePort), 10, 6)
	container.SecurityContext = Restricted()
	container.TerminationMessagePolicy = corev1.TerminationMessageFallbackToLogsOnError
	return corev1.PodSpec{
		ServiceAccountName:            serviceAccount,
		AutomountServiceAccountToken:  new(true),
		EnableServiceLinks:            new(false),
		TerminationGracePeriodSeconds: new(int64(seconds(wire.Handover + finish + exitMargin))),
		Containers:                    []corev1.Container{container},
	}
}

func mountSecret(pod *corev1.PodSpec, name, dir string, secret corev1.SecretVolumeSource) {
	pod.Volumes = append(pod.Volumes, corev1.Volume{Name: name, VolumeSource: corev1.VolumeSource{Secret: &secret}})
	container := &pod.Containers[0]
	container.VolumeMounts = append(container.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: dir, ReadOnly: true})
}

// Strategy is that of every Deployment: a new pod is ready before an old one is told to stop.
func Strategy() appsv1.DeploymentStrategy {
	return appsv1.DeploymentStrategy{
		Type: appsv1.RollingUpdateDeploymentStrategyType,
		RollingUpdate: &appsv1.RollingUpdateDeployment{
			MaxUnavailable: new(intstr.FromInt32(0)),
			MaxSurge:       new(intstr.FromInt32(1)),
		},
	}
}

// ClientServicePort is the only port of the client Service.
func ClientServicePort() corev1.ServicePort {
	return corev1.ServicePort{
		Name: "http", Protocol: corev1.ProtocolTCP, Port: 80, TargetPort: intstr.FromInt32(wire.HTTPPort),
	}
}

// ScalerServicePort is the only port of the scaler Service.
func ScalerServicePort() corev1.ServicePort {
	return corev1.ServicePort{
		Name: "grpc", Protocol: corev1.ProtocolTCP, Port: wire.ScalerPort, TargetPort: intstr.FromInt32(wire.ScalerPort),
	}
}

func fieldEnv(name, field string) corev1.EnvVar {
	ref := &corev1.ObjectFieldSelector{APIVersion: "v1", FieldPath: field}
	return corev1.EnvVar{Name: name, ValueFrom: &corev1.EnvVarSource{FieldRef: ref}}
}

func tcpPort(name string, port int32) corev1.ContainerPort {
	return corev1.ContainerPort{Name: name, ContainerPort: port, Protocol: corev1.ProtocolTCP}
}

func httpGet(path string, port int32) *corev1.HTTPGetAction {
	return &corev1.HTTPGetAction{Path: path, Port: intstr.FromInt32(port), Scheme: corev1.URISchemeHTTP}
}

func httpProbe(get *corev1.HTTPGetAction, period, failures int32) *corev1.Probe {
	return &corev1.Probe{
		ProbeHandler:     corev1.ProbeHandler{HTTPGet: get},
		PeriodSeconds:    period,
		TimeoutSeconds:   3,
		SuccessThreshold: 1,
		FailureThreshold: failures,
	}
}

// Restricted is the security context of a container from one of Assay's images. It names no user: the image's own
// applies, unless the cluster assigns another, as OpenShift does.
func Restricted() *corev1.SecurityContext {
	return &corev1.SecurityContext{
		RunAsNonRoot:             new(true),
		AllowPrivilegeEscalation: new(false),
		ReadOnlyRootFilesystem:   new(true),
		Capabilities:             &corev1.Capabilities{Drop: []corev1.Capability{"ALL"}},
		SeccompProfile:           &corev1.SeccompProfile{Type: corev1.SeccompProfileTypeRuntimeDefault},
	}
}

// seconds rounds up.
func seconds(d time.Duration) int32 {
	return int32((d + time.Second - 1) / time.Second)
}
