package devices

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/google/go-containerregistry/pkg/name"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	hardwarev1 "github.com/assay-project/assay/operator/api/hardware/v1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

func (m *mistakes) object(got metav1.TypeMeta, name, apiVersion, kind string) {
	m.require(got.APIVersion == apiVersion, "apiVersion", "expected %s, got %q", apiVersion, got.APIVersion)
	m.require(got.Kind == kind, "kind", "expected %s, got %q", kind, got.Kind)
	m.require(len(validation.IsDNS1123Subdomain(name)) == 0, "metadata.name",
		"expected lower-case letters, digits and dashes, got %q", name)
}

func (m *mistakes) runtime(p *Profile) {
	runtime, spec := p.Runtime, p.Runtime.Spec
	m.object(runtime.TypeMeta, runtime.Name, v1alpha1.GroupVersion.String(), "InferenceRuntime")
	m.require(spec.Vendor != "", "spec.vendor", "required")
	_, err := name.ParseReference(spec.Container.Image)
	m.require(err == nil && !strings.Contains(spec.Container.Image, "://"), "spec.container.image",
		"expected an image such as registry.example/engine:1.0, got %q", spec.Container.Image)
	if listens, err := strconv.Atoi(p.argument("--port")); err == nil {
		port := cmp.Or(spec.Container.Port.ContainerPort, 8000)
		m.require(listens == int(port), "spec.container.port.containerPort", "is %d, but the engine's --port is %d",
			port, listens)
	}
	if resource := spec.Accelerator.ResourceName; resource != "" {
		m.require(strings.Contains(resource, "/") && len(validation.IsQualifiedName(resource)) == 0,
			"spec.accelerator.resourceName", "expected what the device plugin advertises, such as vendor.example/gpu, got %q",
			resource)
	}
	m.command(spec.Container.Command)
	m.volumes(spec)
	m.placement("spec.accelerator", spec.Accelerator.NodeSelector, spec.Accelerator.Tolerations)
	m.require(spec.Accelerator.ResourceName != "" || spec.Accelerator.DeviceClassName != "",
		"spec.accelerator.resourceName", "required, unless deviceClassName is set")
}

// command keeps the engine's settings in its arguments, where the suite reads and changes them, and the stub gets them.
func (m *mistakes) command(words []string) {
	for i, word := range words {
		isFlag := strings.HasPrefix(word, "--") && word != "--"
		m.require(!isFlag && !strings.Contains(word, "{{"), fmt.Sprintf("spec.container.command[%d]", i),
			"a profile's command names only the program; move %q to args", word)
	}
}

func (m *mistakes) volumes(spec v1alpha1.InferenceRuntimeSpec) {
	for i, volume := range spec.Volumes {
		available := volume.HostPath != nil || volume.EmptyDir != nil || volume.Secret != nil
		m.require(available, fmt.Sprintf("spec.volumes[%d]", i),
			"expected hostPath, emptyDir or secret, since a run's namespace has no ConfigMap or claim of yours")
	}
	for i, mount := range spec.Container.VolumeMounts {
		known := slices.ContainsFunc(spec.Volumes, func(v v1alpha1.Volume) bool { return v.Name == mount.Name })
		m.require(known, fmt.Sprintf("spec.container.volumeMounts[%d].name", i), "%q is not in spec.volumes", mount.Name)
	}
}

func (m *mistakes) service(service *v1alpha1.LLMService, runtime string) {
	spec := service.Spec
	m.object(service.TypeMeta, service.Name, v1alpha1.GroupVersion.String(), "LLMService")
	m.require(strings.Contains(spec.Model.Source.URI, "://"), "spec.model.source.uri",
		"expected a URI such as hf://org/name, got %q", spec.Model.Source.URI)
	m.require(spec.Runtime.Name == runtime, "spec.runtime.name", "expected %q, the name in %s, got %q",
		runtime, runtimeFile, spec.Runtime.Name)
	m.require(spec.Scaling.Min == 0, "spec.scaling.min", "expected 0, since the suite tests scale to zero, got %d",
		spec.Scaling.Min)
	for i, variable := range spec.Env {
		available := variable.ValueFrom == nil || variable.ValueFrom.SecretKeyRef != nil
		m.require(available, fmt.Sprintf("spec.env[%d].valueFrom", i),
			"expected secretKeyRef, since a run's namespace has no ConfigMap of yours")
	}
	m.placement("spec", spec.NodeSelector, spec.Tolerations)
	keyword(m, "spec.scaling.metric", spec.Scaling.Metric, "queueDepth")
	keyword(m, "spec.scaling.scalerMode", spec.Scaling.ScalerMode, v1alpha1.ScalerExternalPush, v1alpha1.ScalerMetricsAPI)
	keyword(m, "spec.cache.strategy", spec.Cache.Strategy, v1alpha1.CacheNodeLocalPVC, v1alpha1.CacheSharedPVC,
		v1alpha1.CacheHostPath, v1alpha1.CacheNone)
	keyword(m, "spec.endpoint.coldStart.mode", spec.Endpoint.ColdStart.Mode, v1alpha1.ColdStartKeepalive,
		v1alpha1.ColdStartReject)
}

func (m *mistakes) hardware(hardware *hardwarev1.HardwareProfile, accelerator corev1.ResourceName) {
	m.object(hardware.TypeMeta, hardware.Name, hardwarev1.GroupVersion.String(), "HardwareProfile")
	for i, identifier := range hardware.Spec.Identifiers {
		keyword(m, fmt.Sprintf("spec.identifiers[%d].resourceType", i), identifier.ResourceType,
			hardwarev1.ResourceCPU, hardwarev1.ResourceMemory, hardwarev1.ResourceAccelerator)
		m.require(identifier.ResourceType != hardwarev1.ResourceAccelerator || accelerator == "" ||
			identifier.Identifier == string(accelerator),
			fmt.Sprintf("spec.identifiers[%d].identifier", i), "expected %s, the resource in %s, got %q",
			accelerator, runtimeFile, identifier.Identifier)
	}
	if scheduling := hardware.Spec.Scheduling; scheduling != nil {
		keyword(m, "spec.scheduling.type", scheduling.Type, hardwarev1.SchedulingNode, hardwarev1.SchedulingQueue)
		if node := scheduling.Node; node != nil {
			m.placement("spec.scheduling.node", node.NodeSelector, node.Tolerations)
		}
	}
}

// placement records what Kubernetes would refuse in a pod.
func (m *mistakes) placement(parent string, selector map[string]string, tolerations []corev1.Toleration) {
	_, err := labels.ValidatedSelectorFromSet(selector)
	m.require(err == nil, parent+".nodeSelector", "%v", err)
	for i, t := range tolerations {
		field := fmt.Sprintf("%s.tolerations[%d]", parent, i)
		keyword(m, field+".operator", t.Operator, corev1.TolerationOpExists, corev1.TolerationOpEqual, corev1.TolerationOpLt,
			corev1.TolerationOpGt)
		keyword(m, field+".effect", t.Effect, taintEffects...)
		m.require(t.Key == "" && t.Operator == corev1.TolerationOpExists || len(validation.IsQualifiedName(t.Key)) == 0,
			field+".key", "expected a taint's key, got %q", t.Key)
		m.require(t.Operator != corev1.TolerationOpExists || t.Value == "", field+".value", "the operator Exists takes none")
	}
}

var taintEffects = []corev1.TaintEffect{
	corev1.TaintEffectNoSchedule, corev1.TaintEffectPreferNoSchedule, corev1.TaintEffectNoExecute,
}
