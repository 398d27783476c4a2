// Package workload reads a device profile as what it asks of any stack: an engine, its model, its placement and its
// scaling. It shares no code with the reference operator, which the checks judge by it.
package workload

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

const (
	// CacheDir is where the API says that the model cache is mounted.
	CacheDir = "/cache"
	// Container is the name of the engine's container in a plain pod.
	Container = "serving"
	// ServiceLabel carries a service's name on the objects that Assay itself makes for it.
	ServiceLabel = "assay.dev/service"
	// MainService is the name of the service that is made from the profile as it is.
	MainService = "model"
	// RunLabel carries a run's ID on its namespace, and on everything that it creates outside that namespace.
	RunLabel = "assay.dev/run"
)

// Spec is one service, as a stack is asked for it.
//
// A profile is written as an InferenceRuntime and an LLMService. Only this package and stack/noctaya read those. The
// rest of the suite goes by the methods.
type Spec struct {
	Runtime *v1alpha1.InferenceRuntime
	Service *v1alpha1.LLMService
}

// Of copies a profile's manifests for one service, with a runtime of that service's own.
func Of(profile *devices.Profile, namespace, name string) Spec {
	m := Spec{profile.Runtime.DeepCopy(), profile.Service.DeepCopy()}
	m.Service.Namespace, m.Service.Name, m.Runtime.Name = namespace, name, namespace+"-"+name
	m.Service.Spec.Runtime.Name, m.Service.Spec.Runtime.Selector = m.Runtime.Name, nil
	if m.Runtime.Spec.Lifecycle.PreStopDrain == nil {
		m.Runtime.Spec.Lifecycle.PreStopDrain = new(true) // an implementation may drain only when asked
	}
	m.spellOut(profile.Family())
	return m
}

// Main returns the manifests of a run's main service, for a reader to whom its namespace does not matter.
func Main(profile *devices.Profile) Spec {
	return Of(profile, "assay", MainService)
}

// Altered returns a copy that alter has changed. With a nil alter, it is a plain copy.
func (m Spec) Altered(alter func(Spec)) Spec {
	altered := Spec{m.Runtime.DeepCopy(), m.Service.DeepCopy()}
	if alter != nil {
		alter(altered)
	}
	return altered
}

// ModelPath is what the engine is told to load.
func (m Spec) ModelPath() string {
	scheme, rest, _ := strings.Cut(m.Service.Spec.Model.Source.URI, "://")
	if scheme == "pvc" {
		_, folder, _ := strings.Cut(rest, "/")
		return path.Join("/models", folder)
	}
	if _, digest, pinned := strings.Cut(rest, "@sha256:"); scheme == "oci" && pinned {
		return path.Join(CacheDir, "oci", digest)
	}
	return rest
}

// Name is the service's.
func (m Spec) Name() string { return m.Service.Name }

// Namespace is the service's.
func (m Spec) Namespace() string { return m.Service.Namespace }

var (
	templateField = regexp.MustCompile(`\{\{\s*(\S+?)\s*\}\}`)
	revisionField = regexp.MustCompile(`\{\{\s*\.Model\.Revision\s*\}\}`)
)

func (m Spec) expand(text string) string {
	return strings.NewReplacer(
		"{{.Model.Path}}", m.ModelPath(), "{{.Model.Revision}}", m.Service.Spec.Model.Source.Revision,
		"{{.Service.Name}}", m.Service.Name, "{{.Service.Namespace}}", m.Service.Namespace,
	).Replace(templateField.ReplaceAllString(text, "{{$1}}"))
}

// Command replaces the image's entrypoint, unless it is empty.
func (m Spec) Command() (words []string) {
	for _, word := range m.Runtime.Spec.Container.Command {
		words = append(words, m.expand(word))
	}
	return words
}

// Args are the engine's arguments: the runtime's, a pinned revision, then the service's.
func (m Spec) Args() []string {
	var args []string
	for _, arg := range m.Runtime.Spec.Container.Args {
		args = append(args, m.expand(arg))
	}
	revision := m.Service.Spec.Model.Source.Revision
	if revision != "" && !m.PassesRevision() {
		args = append(args, "--revision="+revision)
	}
	return append(args, m.Service.Spec.Runtime.ArgsOverride...)
}

// PassesRevision reports whether the runtime hands the revision to the engine itself, in an argument or a variable.
func (m Spec) PassesRevision() bool {
	templates := slices.Clone(m.Runtime.Spec.Container.Args)
	for _, variable := range m.Runtime.Spec.Container.Env {
		templates = append(templates, variable.Value)
	}
	return slices.ContainsFunc(templates, revisionField.MatchString)
}

// Env is the environment that the runtime and the service give the engine. The service wins a clash.
func (m Spec) Env() []corev1.EnvVar {
	var env []corev1.EnvVar
	for _, v := range m.Runtime.Spec.Container.Env {
		env = append(env, corev1.EnvVar{Name: v.Name, Value: m.expand(v.Value), ValueFrom: v.ValueFrom})
	}
	for _, v := range m.Service.Spec.Env {
		others := slices.DeleteFunc(env, func(old corev1.EnvVar) bool { return old.Name == v.Name })
		env = append(others, v.EnvVar())
	}
	return env
}

// ServedName is the model's name in requests.
func (m Spec) ServedName() string {
	args := m.Args()
	for i, arg := range slices.Backward(args) {
		// vLLM reads an underscore in a flag's name as a dash.
		flag, name, joined := strings.Cut(arg, "=")
		if strings.ReplaceAll(flag, "_", "-") != "--served-model-name" {
			continue
		}
		if joined {
			return name
		}
		if i+1 < len(args) && !strings.HasPrefix(args[i+1], "-") {
			return args[i+1]
		}
	}
	return m.ModelPath()
}

// Port is the engine's.
func (m Spec) Port() intstr.IntOrString {
	return intstr.FromInt32(cmp.Or(m.Runtime.Spec.Container.Port.ContainerPort, 8000))
}

// Resource is the accelerator's resource name. It is empty under DRA.
func (m Spec) Resource() corev1.ResourceName {
	if m.DeviceClass() != "" {
		return ""
	}
	return m.CountedAs()
}

// Accelerators is the number of devices for each replica.
func (m Spec) Accelerators() int {
	resources := m.Service.Spec.Resources
	if resources.Accelerators != nil {
		return int(*resources.Accelerators)
	}
	if limit, ok := resources.Limits[m.CountedAs()]; ok {
		return int(limit.Value())
	}
	return 1
}

// NodeSelector is the runtime's and the service's.
func (m Spec) NodeSelector() labels.Set {
	return labels.Merge(m.Runtime.Spec.Accelerator.NodeSelector, m.Service.Spec.NodeSelector)
}

// Tolerations are the runtime's and the service's.
func (m Spec) Tolerations() []corev1.Toleration {
	return slices.Concat(m.Runtime.Spec.Accelerator.Tolerations, m.Service.Spec.Tolerations)
}

// HostMounts are the driver files that the engine needs.
func (m Spec) HostMounts() []string {
	mounts := m.Runtime.Spec.Accelerator.HostMounts
	if mounts == nil && m.Runtime.Spec.Vendor == v1alpha1.VendorAscend {
		return []string{"/usr/local/Ascend/driver", "/usr/local/dcmi", "/usr/local/bin/npu-smi", "/etc/ascend_install.info"}
	}
	return mounts
}

// SpellOutRevision puts the model's revision in the place of each template for it in the engine's settings.
func (m Spec) SpellOutRevision() {
	engine, revision := &m.Runtime.Spec.Container, m.Model().Revision
	for i, arg := range engine.Args {
		engine.Args[i] = revisionField.ReplaceAllLiteralString(arg, revision)
	}
	for i, variable := range engine.Env {
		engine.Env[i].Value = revisionField.ReplaceAllLiteralString(variable.Value, revision)
	}
}
