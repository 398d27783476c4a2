package devices

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/assay-project/assay/devices/inventory"
	"github.com/assay-project/assay/internal/hub"
	hardwarev1 "github.com/assay-project/assay/operator/api/hardware/v1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/stub/engine"
	"github.com/assay-project/assay/stub/simulation"
)

// stubPath is where the stub's image holds its binary.
const stubPath = "/assay-stub"

const (
	stubTokenDelay = 20 * time.Millisecond
	stubLongStream = 8 * time.Second
	stubCPU        = "20m"
	stubMemory     = "128Mi"
	stubCache      = "64Mi"
)

// literal keeps the strings of a JSON text safe from the operator's templates and from kubelet's $(NAME).
var literal = strings.NewReplacer("{{", `\u007b\u007b`, "$", `\u0024`)

func seconds(n time.Duration) metav1.Duration { return metav1.Duration{Duration: n * time.Second} }

// Simulated returns the profile as it runs without hardware: the stub in place of the engine, tiny sizes and
// short times. Arguments, placement, resource name and the mounts of simulated host files stay the real ones, on
// simulated nodes only. The manifests are copies.
func (p *Profile) Simulated(stubImage string) *Profile {
	s := *p
	s.Runtime, s.Service, s.HardwareProfile = p.Runtime.DeepCopy(), p.Service.DeepCopy(), p.HardwareProfile.DeepCopy()
	s.Limits = Limits{
		Ready: seconds(60), Prewarm: seconds(60), ColdStart: seconds(60), ScaleOut: seconds(60),
		ScaleDown: seconds(60), Request: seconds(30), Drain: seconds(45),
	}
	s.LongStream.Tokens = min(p.LongStream.Tokens, int(stubLongStream/stubTokenDelay))
	s.CacheListing = []string{stubPath, "list-cache", cacheDir}
	s.PluginPods = []PluginPods{{Selector: pluginNameLabel + "=" + pluginName, Container: pluginContainer}}
	s.Inspection = p.simulatedInspection()
	s.Tool.Topology = nil
	s.Tool.Command = stubTool(p.Tool.Command)
	if counters := p.Tool.Counters; counters != nil {
		s.Tool.Counters = &inventory.Counters{Command: stubTool(counters.Command), Patterns: counters.Patterns}
	}
	simulateRuntime(&s.Runtime.Spec, stubImage, p.KnownAnswer)
	p.imitateFamily(&s.Runtime.Spec.Container)
	accelerator, provided := &s.Runtime.Spec.Accelerator, p.SimulatedNode().HostFiles
	accelerator.HostMounts = slices.DeleteFunc(accelerator.HostMounts, func(mount string) bool {
		return !slices.ContainsFunc(provided, func(file HostFile) bool {
			return strings.HasPrefix(file.Path+"/", path.Clean(mount)+"/")
		})
	})
	simulateService(&s.Service.Spec)
	if _, fromHub := hub.KindOf(p.Service.Spec.Model.Source.URI); !fromHub {
		weights := v1alpha1.EnvVar{Name: engine.EnvWeights, Value: "{{.Model.Path}}"}
		s.Runtime.Spec.Container.Env = append(s.Runtime.Spec.Container.Env, weights)
	}
	if s.HardwareProfile != nil {
		if scheduling := s.HardwareProfile.Spec.Scheduling; scheduling != nil && scheduling.Node != nil {
			scheduling.Node.NodeSelector = onlySimulated(scheduling.Node.NodeSelector)
		}
		simulateBounds(s.HardwareProfile.Spec.Identifiers)
	}
	return &s
}

var simulatedDeviceFiles = regexp.MustCompile(`^/dev/simulated\d+$`)

func (p *Profile) simulatedInspection() Inspection {
	inspection := Inspection{
		DeviceFiles: simulatedDeviceFiles,
		Idle:        []string{stubPath, "pause"},
		ListFiles:   []string{stubPath, "list-dev"},
		OpenFiles:   []string{stubPath, "list-open"},
		BadBackend:  []string{stubPath, "bad-backend"},
	}
	if p.Simulation == nil {
		return inspection
	}
	if p.Simulation.Hardware.DeviceFile != "" {
		inspection.DeviceFiles = p.Inspection.DeviceFiles
	}
	if !p.Simulation.Hardware.HasCounters() {
		inspection.NoCounters = "the simulated tool prints no counters; " +
			"add {{.MemoryUsedMiB}} and {{.LoadPercent}} to simulation.hardware.toolOutput in the profile"
	}
	return inspection
}

// stubTool keeps a command whose program the stub is installed as, and otherwise calls the stub by its own name.
func stubTool(command []string) []string {
	if slices.Contains(simulation.Tools(), command[0]) {
		return command
	}
	return []string{stubPath, "tool"}
}

func simulateRuntime(spec *v1alpha1.InferenceRuntimeSpec, image string, known KnownAnswer) {
	// Several words, so that a stream has a middle at which a fault can strike.
	answers, _ := json.Marshal(map[string]string{
		strings.TrimSpace(known.Prompt): known.Answers[0] + " is the simulated answer.",
	})
	spec.Container.Image = image
	// These are made for the engine's own image, and for the vendor's host.
	spec.Container.Command, spec.Container.SecurityContext = nil, nil
	spec.Container.VolumeMounts, spec.Volumes = nil, nil
	spec.Accelerator.RuntimeClassName = "" // the vendor's container runtime knows no simulated device
	spec.Accelerator.NodeSelector = onlySimulated(spec.Accelerator.NodeSelector)
	spec.Prewarm.Command = []string{stubPath, "download", "{{.Model.Path}}"}
	for _, variable := range []v1alpha1.EnvVar{
		{Name: engine.EnvStartupDelay, Value: "1s"},
		{Name: engine.EnvTokenCount, Value: "16"},
		{Name: engine.EnvAnswers, Value: literal.Replace(string(answers))},
	} {
		setVariable(&spec.Container, variable)
	}
	// A profile may give the stub its own engine's speed.
	if !slices.ContainsFunc(spec.Container.Env, func(v v1alpha1.EnvVar) bool { return v.Name == engine.EnvTokenDelay }) {
		delay := v1alpha1.EnvVar{Name: engine.EnvTokenDelay, Value: stubTokenDelay.String()}
		spec.Container.Env = append(spec.Container.Env, delay)
	}
}

// imitateFamily has the stub behave as the profile's engine would, so that a mistake in the profile shows.
func (p *Profile) imitateFamily(container *v1alpha1.Container) {
	switch {
	case p.Engine != nil:
		description, _ := json.Marshal(p.Engine) // it was read from JSON
		setVariable(container, v1alpha1.EnvVar{Name: engine.EnvFamily, Value: literal.Replace(string(description))})
	case p.Family().HasOwnWays():
		setVariable(container, v1alpha1.EnvVar{Name: engine.EnvFamily, Value: p.FamilyName()})
	}
	if !p.Family().NeedsParallelFlags() && len(p.parallelFlags().Given()) == 0 {
		setVariable(container, v1alpha1.EnvVar{Name: engine.EnvAllDevices, Value: "true"})
	}
}

func setVariable(container *v1alpha1.Container, variable v1alpha1.EnvVar) {
	others := slices.DeleteFunc(container.Env, func(v v1alpha1.EnvVar) bool { return v.Name == variable.Name })
	container.Env = append(others, variable)
}

// onlySimulated keeps the stub off real devices of the same resource name.
func onlySimulated(selector map[string]string) map[string]string {
	return labels.Merge(selector, labels.Set{LabelSimulated: "true"})
}

func simulateService(spec *v1alpha1.LLMServiceSpec) {
	spec.Resources.CPU, spec.Resources.Memory = new(resource.MustParse(stubCPU)), new(resource.MustParse(stubMemory))
	for _, list := range []corev1.ResourceList{spec.Resources.Requests, spec.Resources.Limits} {
		delete(list, corev1.ResourceCPU)
		delete(list, corev1.ResourceMemory)
	}
	spec.Cache.Size, spec.Cache.StorageClassName = new(resource.MustParse(stubCache)), nil
	spec.Scaling.ScaleDownStabilization, spec.Scaling.DrainTimeout, spec.Scaling.ActivationTimeout = seconds(5),
		seconds(30), seconds(60)
	spec.Endpoint.ColdStart.HeartbeatInterval = seconds(1)
}

func simulateBounds(identifiers []hardwarev1.Identifier) {
	sizes := map[string]string{string(corev1.ResourceCPU): stubCPU, string(corev1.ResourceMemory): stubMemory}
	for i := range identifiers {
		if size, ok := sizes[identifiers[i].Identifier]; ok {
			identifiers[i].MinCount, identifiers[i].DefaultCount = intstr.FromString(size), intstr.FromString(size)
		}
	}
}
