package devices

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	hardwarev1 "github.com/assay-project/assay/operator/api/hardware/v1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// mistakes collects what is wrong with a folder. Each is put down to the present file.
type mistakes struct {
	file string
	all  []error
}

func (m *mistakes) require(ok bool, field, format string, args ...any) {
	if !ok {
		m.all = append(m.all, fmt.Errorf("%s: %s: %s", m.file, field, fmt.Sprintf(format, args...)))
	}
}

// within records an error that starts with the name of a field of parent.
func (m *mistakes) within(parent string, err error) {
	if err != nil {
		m.all = append(m.all, fmt.Errorf("%s: %s.%w", m.file, parent, err))
	}
}

func (m *mistakes) object(got metav1.TypeMeta, name, apiVersion, kind string) {
	m.require(got.APIVersion == apiVersion, "apiVersion", "expected %s, got %q", apiVersion, got.APIVersion)
	m.require(got.Kind == kind, "kind", "expected %s, got %q", kind, got.Kind)
	m.require(len(validation.IsDNS1123Subdomain(name)) == 0, "metadata.name", "expected lower-case letters, digits and dashes, got %q", name)
}

// keyword records a value that is set, and that the API server would refuse. The rendering level asks no server.
func keyword[T ~string](m *mistakes, field string, got T, valid ...T) {
	m.require(got == "" || slices.Contains(valid, got), field, "expected one of %v, in that letter case, got %q", valid, got)
}

func validate(p *Profile, f folder) error {
	m := &mistakes{file: f.path(profileFile)}
	m.profile(p)
	if p.Simulation != nil {
		m.simulation(p)
	}
	m.file = f.path(runtimeFile)
	m.runtime(p.Runtime)
	m.file = f.path(serviceFile)
	m.service(p.Service, p.Runtime.Name)
	if p.HardwareProfile != nil {
		m.file = f.path(hardwareFile)
		m.hardware(p.HardwareProfile)
	}
	return errors.Join(m.all...)
}

func (m *mistakes) runtime(runtime *v1alpha1.InferenceRuntime) {
	spec := runtime.Spec
	m.object(runtime.TypeMeta, runtime.Name, v1alpha1.GroupVersion.String(), "InferenceRuntime")
	m.require(spec.Vendor != "", "spec.vendor", "required")
	m.require(spec.Container.Image != "", "spec.container.image", "required")
	m.require(spec.Accelerator.ResourceName != "" || spec.Accelerator.DeviceClassName != "", "spec.accelerator.resourceName", "required, unless deviceClassName is set")
}

func (m *mistakes) service(service *v1alpha1.LLMService, runtime string) {
	spec := service.Spec
	m.object(service.TypeMeta, service.Name, v1alpha1.GroupVersion.String(), "LLMService")
	m.require(strings.Contains(spec.Model.Source.URI, "://"), "spec.model.source.uri", "expected a URI such as hf://org/name, got %q", spec.Model.Source.URI)
	m.require(spec.Runtime.Name == runtime, "spec.runtime.name", "expected %q, the name in %s, got %q", runtime, runtimeFile, spec.Runtime.Name)
	m.require(spec.Scaling.Min == 0, "spec.scaling.min", "expected 0, since the suite tests scale to zero, got %d", spec.Scaling.Min)
	keyword(m, "spec.scaling.metric", spec.Scaling.Metric, "queueDepth")
	keyword(m, "spec.scaling.scalerMode", spec.Scaling.ScalerMode, v1alpha1.ScalerExternalPush, v1alpha1.ScalerMetricsAPI)
	keyword(m, "spec.cache.strategy", spec.Cache.Strategy, v1alpha1.CacheNodeLocalPVC, v1alpha1.CacheSharedPVC, v1alpha1.CacheHostPath, v1alpha1.CacheNone)
	keyword(m, "spec.endpoint.coldStart.mode", spec.Endpoint.ColdStart.Mode, v1alpha1.ColdStartKeepalive, v1alpha1.ColdStartReject)
}

func (m *mistakes) hardware(hardware *hardwarev1.HardwareProfile) {
	m.object(hardware.TypeMeta, hardware.Name, hardwarev1.GroupVersion.String(), "HardwareProfile")
	for i, identifier := range hardware.Spec.Identifiers {
		keyword(m, fmt.Sprintf("spec.identifiers[%d].resourceType", i), identifier.ResourceType,
			hardwarev1.ResourceCPU, hardwarev1.ResourceMemory, hardwarev1.ResourceAccelerator)
	}
	if scheduling := hardware.Spec.Scheduling; scheduling != nil {
		keyword(m, "spec.scheduling.type", scheduling.Type, hardwarev1.SchedulingNode, hardwarev1.SchedulingQueue)
	}
}
