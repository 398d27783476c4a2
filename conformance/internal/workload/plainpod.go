package workload

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
)

// PlainLabel marks pods made by PlainPod.
const PlainLabel = "assay.dev/plain-engine"

// VolcanoQueueAnnotation puts a pod into a queue of the Volcano scheduler.
const VolcanoQueueAnnotation = "scheduling.volcano.sh/queue-name"

// PlainPod is the engine with some accelerators, as one would run it without an operator. It has no name yet.
// Under DRA it needs its ClaimTemplates.
func PlainPod(m Spec, accelerators int) *corev1.Pod {
	runtime, service := m.Runtime.Spec, m.Service.Spec
	limits := corev1.ResourceList{}
	if m.DeviceClass() == "" {
		limits[m.Resource()] = *resource.NewQuantity(int64(accelerators), resource.DecimalSI)
	}
	if service.Resources.Memory != nil {
		limits[corev1.ResourceMemory] = *service.Resources.Memory
	}
	engine := corev1.Container{
		Name: Container, Image: runtime.Container.Image, Command: m.Command(), Args: m.Args(),
		Env: slices.Concat(m.hubEnv(), m.Env(), m.TokenEnv()),
		Ports: []corev1.ContainerPort{
			{Name: cmp.Or(runtime.Container.Port.Name, "http"), ContainerPort: m.Port().IntVal},
		},
		Resources:       corev1.ResourceRequirements{Limits: limits},
		ReadinessProbe:  m.readiness(),
		SecurityContext: runtime.Container.SecurityContext.DeepCopy(),
	}
	pod := &corev1.Pod{
		TypeMeta:   metav1.TypeMeta{APIVersion: "v1", Kind: "Pod"},
		ObjectMeta: metav1.ObjectMeta{Namespace: m.Service.Namespace, Labels: labels.Set{PlainLabel: "true"}},
		Spec: corev1.PodSpec{
			RestartPolicy: corev1.RestartPolicyNever, TerminationGracePeriodSeconds: new(int64(10)),
			EnableServiceLinks: new(false), AutomountServiceAccountToken: new(false),
			NodeSelector: m.NodeSelector(), Tolerations: m.Tolerations(),
			SchedulerName: runtime.Accelerator.Scheduler.Name, ImagePullSecrets: service.ImagePullSecrets,
		},
	}
	if class := runtime.Accelerator.RuntimeClassName; class != "" {
		pod.Spec.RuntimeClassName = &class
	}
	if queue := runtime.Accelerator.Scheduler.Queue; queue != "" {
		pod.Annotations = labels.Set{VolcanoQueueAnnotation: queue}
	}
	mount := func(path string, readOnly bool, source corev1.VolumeSource) {
		name := "volume-" + strconv.Itoa(len(pod.Spec.Volumes))
		pod.Spec.Volumes = append(pod.Spec.Volumes, corev1.Volume{Name: name, VolumeSource: source})
		engine.VolumeMounts = append(engine.VolumeMounts, corev1.VolumeMount{Name: name, MountPath: path, ReadOnly: readOnly})
	}
	mount("/dev/shm", false, corev1.VolumeSource{
		EmptyDir: &corev1.EmptyDirVolumeSource{Medium: corev1.StorageMediumMemory},
	})
	mount(CacheDir, false, corev1.VolumeSource{EmptyDir: &corev1.EmptyDirVolumeSource{}})
	for _, path := range m.HostMounts() {
		mount(path, true, corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: path}})
	}
	m.addMounts(&pod.Spec, &engine)
	pod.Spec.Containers = []corev1.Container{engine}
	if class := m.DeviceClass(); class != "" {
		claimDevices(&pod.Spec, class, accelerators)
	}
	return pod
}

// readiness is the runtime's probe. One that says only how often to ask, or is absent, asks GET /health.
func (m Spec) readiness() *corev1.Probe {
	probe := cmp.Or(m.Runtime.Spec.Health.Readiness, &corev1.Probe{PeriodSeconds: 1, TimeoutSeconds: 5}).DeepCopy()
	if probe.ProbeHandler == (corev1.ProbeHandler{}) {
		probe.HTTPGet = &corev1.HTTPGetAction{Path: "/health", Port: m.Port()}
	}
	return probe
}

// MountAt returns a container's mount at path and its volume, which is nil if there is none.
func MountAt(pod *corev1.PodSpec, container *corev1.Container, path string) (corev1.VolumeMount, *corev1.Volume) {
	for _, mount := range container.VolumeMounts {
		i := slices.IndexFunc(pod.Volumes, func(v corev1.Volume) bool { return v.Name == mount.Name })
		if mount.MountPath == path && i >= 0 {
			return mount, &pod.Volumes[i]
		}
	}
	return corev1.VolumeMount{}, nil
}

// CacheOnClaim has a pod from PlainPod keep its weights on a PersistentVolumeClaim, where they outlast it.
func CacheOnClaim(pod *corev1.Pod, claim string) {
	_, cache := MountAt(&pod.Spec, &pod.Spec.Containers[0], CacheDir)
	cache.VolumeSource = corev1.VolumeSource{
		PersistentVolumeClaim: &corev1.PersistentVolumeClaimVolumeSource{ClaimName: claim},
	}
	// A new volume belongs to root. With any group for its volumes, an engine of another user can write there too.
	pod.Spec.SecurityContext = &corev1.PodSecurityContext{FSGroup: new(int64(65532))}
}
