package render

import (
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/assay-project/assay/internal/launch"
	hardwarev1 "github.com/assay-project/assay/operator/api/hardware/v1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
)

// pullSeconds is the part of the progress deadline that is left for scheduling and for pulling the image.
const pullSeconds = 30 * 60

func (p *plan) backend() *appsv1.Deployment {
	template := corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{
			Labels: p.podLabels(label.Backend, map[string]string{
				v1alpha1.LabelService: p.name, v1alpha1.LabelRuntime: p.runtimeName,
				label.Devices: strconv.FormatInt(p.devices, 10),
			}),
			Annotations: p.backendAnnotations(),
		},
		Spec: p.backendPod(),
	}
	meta := p.meta(v1alpha1.BackendName(p.name), label.Backend)
	for _, key := range []string{hardwarev1.LabelQueueName, hardwarev1.LabelPriorityClass} {
		if value, ok := p.labels[key]; ok {
			meta.Labels[key], template.Labels[key] = value, value
		}
	}
	deadline := probeBudget(template.Spec.Containers[0].StartupProbe) + *template.Spec.TerminationGracePeriodSeconds +
		pullSeconds
	return &appsv1.Deployment{
		TypeMeta:   kind("apps/v1", "Deployment"),
		ObjectMeta: meta,
		Spec: appsv1.DeploymentSpec{
			Replicas: new(p.spec.Scaling.Min),
			Selector: &metav1.LabelSelector{MatchLabels: p.backendSelector()},
			Template: template,
			// The controller changes this while a new pod finds no device.
			Strategy:                launch.Strategy(),
			ProgressDeadlineSeconds: new(int32(min(deadline, 1<<31-2))),
		},
	}
}

func (p *plan) backendAnnotations() map[string]string {
	annotations := map[string]string{"kubectl.kubernetes.io/default-container": v1alpha1.ServingContainer}
	if queue := p.runtime.Accelerator.Scheduler.Queue; queue != "" {
		annotations[label.VolcanoQueue] = queue
	}
	if p.runtime.Accelerator.Sharing.Supported {
		annotations["serving.noctaya.io/sharing-supported"] = "true"
	}
	return annotations
}

func (p *plan) backendPod() corev1.PodSpec {
	port, env := p.runtime.Container.Port, p.engineEnv()
	if p.devices == 0 {
		env = withEnv(env, noGPUs)
	}
	pod := p.podWithCache(corev1.Container{
		Name:    v1alpha1.ServingContainer,
		Image:   p.runtime.Container.Image,
		Command: p.command,
		Args:    p.args,
		Env:     env,
		Ports: []corev1.ContainerPort{
			{Name: port.Name, ContainerPort: port.ContainerPort, Protocol: corev1.ProtocolTCP},
		},
		Resources:       p.engineResources(),
		StartupProbe:    p.startupProbe(),
		ReadinessProbe:  p.readinessProbe(),
		LivenessProbe:   p.livenessProbe(),
		SecurityContext: p.runtime.Container.SecurityContext,

		TerminationMessagePolicy: corev1.TerminationMessageFallbackToLogsOnError,
	})
	p.mountSharedMemory(&pod)
	for i, path := range p.runtime.Accelerator.HostMounts {
		mount(&pod, "host-"+strconv.Itoa(i), path, readOnly, corev1.VolumeSource{
			HostPath: &corev1.HostPathVolumeSource{Path: path},
		})
	}
	p.mountVolumes(&pod, p.runtime.Volumes)
	switch {
	case p.source.kind == sourcePVC:
		claim := &corev1.PersistentVolumeClaimVolumeSource{ClaimName: p.source.location, ReadOnly: true}
		mount(&pod, "model", modelsDir, readOnly, corev1.VolumeSource{PersistentVolumeClaim: claim})
	case p.source.kind == sourceOCI && !p.cacheIsClaim():
		// No Job can fill this volume on whichever node the pod lands.
		pod.InitContainers = []corev1.Container{p.stageContainer()}
		pod.Volumes = append(pod.Volumes, p.stageVolumes()...)
	}

	// Linux drops a signal to a container's first process unless it has a handler, and vLLM has none while it imports.
	// It would load on, and hold its device for the whole grace period. With this, the pod's sandbox is that first
	// process.
	pod.ShareProcessNamespace = new(true)

	if p.backendCanMove() {
		leaveLostNodes(&pod)
	} else {
		p.keepTogether(&pod)
	}
	pod.PriorityClassName = p.spec.PriorityClassName
	accelerator := p.runtime.Accelerator
	pod.SchedulerName = accelerator.Scheduler.Name
	if accelerator.RuntimeClassName != "" {
		pod.RuntimeClassName = &accelerator.RuntimeClassName
	}
	if claim := p.deviceClaim(); claim != nil {
		pod.ResourceClaims = []corev1.PodResourceClaim{{Name: deviceRequest, ResourceClaimTemplateName: &claim.Name}}
	}
	pod.TerminationGracePeriodSeconds = p.runtime.Lifecycle.TerminationGracePeriodSeconds
	if *p.runtime.Lifecycle.PreStopDrain {
		launch.Drain{Timeout: p.spec.Scaling.DrainTimeout.Duration}.Apply(&pod, p.images.Gateway)
	}
	orDefault(&pod.TerminationGracePeriodSeconds, new(int64(corev1.DefaultTerminationGracePeriodSeconds)))
	return pod
}

// backendService also tells metric scrapers where the engine's metrics are, and what they are called.
func (p *plan) backendService() *corev1.Service {
	port, metrics := p.runtime.Container.Port, p.runtime.Metrics
	orDefault(&metrics.Port.IntVal, port.ContainerPort)
	meta := p.meta(v1alpha1.BackendServiceName(p.name), label.Backend)
	meta.Annotations = map[string]string{
		"prometheus.io/scrape":                    "true",
		"prometheus.io/path":                      metrics.Path,
		"prometheus.io/port":                      strconv.Itoa(int(metrics.Port.IntVal)),
		"serving.noctaya.io/metric-queue-depth":   metrics.QueueDepth,
		"serving.noctaya.io/metric-running":       metrics.Running,
		"serving.noctaya.io/metric-kv-cache-util": metrics.KVCacheUtil,
		"serving.noctaya.io/metric-ttft":          metrics.TTFT,
	}
	// A named target follows each pod, so old pods stay reachable while a new port number rolls out.
	return service(meta, p.backendSelector(), corev1.ServicePort{
		Name: "http", Protocol: corev1.ProtocolTCP, Port: port.ContainerPort, TargetPort: intstr.FromString(port.Name),
	})
}
