package engines

import (
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// The profile's own question and story may be beyond so small a model. The answer is in no prompt and no template.
var (
	knownAnswer = devices.KnownAnswer{
		Prompt: "What is the capital of France? Answer in one word.", Answers: []string{"Paris"}, MaxTokens: 32,
	}
	longPrompt = "Write a very long story about a lighthouse keeper, in many chapters."
)

// idleScript stands in for sleep, which an engine's image may lack. Unlike sleep, it ends at once when its pod does.
const idleScript = "import signal, sys; signal.signal(signal.SIGTERM, lambda *_: sys.exit()); signal.pause()"

// commonArgs mean the same to vLLM and to llama.cpp's launcher.
var commonArgs = []string{"{{.Model.Path}}", "--served-model-name={{.Service.Name}}", "--port", "8000"}

// Behind returns the profile as it runs on simulated devices with this engine, whose pods find the model at
// hubEndpoint. The placement, resource name and mounts stay the profile's. The engine's settings, the model,
// the sizes and the times are replaced, and the operator's default download command is used. With no hubEndpoint,
// the model stays the profile's too.
func (e *Real) Behind(declared *devices.Profile, image, hubEndpoint string) *devices.Profile {
	p := declared.Simulated(image)
	p.KnownAnswer = knownAnswer
	p.LongStream = devices.LongStream{Prompt: longPrompt, Tokens: e.longStream}
	p.CacheListing = []string{"find", "/cache", "-type", "f", "-size", "+1M", "-printf", `%p\t%s\t%T@\n`}
	p.Inspection = devices.Inspection{
		DeviceFiles: p.Inspection.DeviceFiles,
		Idle:        []string{"python3", "-c", idleScript},
		NoCounters:  e.Name + " runs on the CPU here, so nothing puts load on the simulated device",
	}
	e.setTimes(p)
	e.setSizes(p)

	p.Service.Spec.Runtime.ArgsOverride = nil
	p.Service.Spec.Env = nil
	p.Service.Spec.ImagePullSecrets = nil

	runtime := &p.Runtime.Spec
	runtime.Family, p.Engine = e.family, nil
	runtime.Container = v1alpha1.Container{
		Image: image, Args: slices.Concat(commonArgs, e.flags), Env: slices.Clone(e.env),
	}
	if hubEndpoint != "" {
		e.useHub(p, hubEndpoint)
	}
	runtime.Metrics = v1alpha1.Metrics{}
	runtime.Health = v1alpha1.Health{}
	runtime.Prewarm = v1alpha1.Prewarm{}
	return p
}

// useHub has the engine download the lab's model.
func (e *Real) useHub(p *devices.Profile, endpoint string) {
	// The launcher has both hubs' clients, so it keeps to the profile's hub. vLLM's image may lack ModelScope's.
	kind, scheme := hub.HuggingFace, "hf://"
	declaredKind, _ := hub.KindOf(p.Service.Spec.Model.Source.URI)
	if e.launched && declaredKind == hub.ModelScope {
		kind, scheme = hub.ModelScope, "modelscope://"
	}
	p.Service.Spec.Model.Source = v1alpha1.ModelSource{URI: scheme + Model.ID, Revision: Model.Revision}
	container := &p.Runtime.Spec.Container
	container.Args = append(container.Args, "--revision={{.Model.Revision}}")
	workload.Written(p).SetHub(kind, endpoint)
}

func (e *Real) setTimes(p *devices.Profile) {
	const stream = 3 * time.Minute // for the slowest long stream: one of several on a busy core
	of := func(d time.Duration) metav1.Duration { return metav1.Duration{Duration: d} }
	p.Limits = devices.Limits{
		Ready: of(2 * time.Minute), Prewarm: of(10 * time.Minute), ColdStart: of(e.startLimit),
		ScaleOut:  of(e.startLimit + stream),
		ScaleDown: of(2 * time.Minute), Request: of(stream), Drain: of(stream + time.Minute), Exit: of(e.exitLimit),
	}
	scaling := &p.Service.Spec.Scaling
	scaling.ActivationTimeout = of(e.startLimit)
	scaling.DrainTimeout = of(stream)
}

func (e *Real) setSizes(p *devices.Profile) {
	p.Service.Spec.Resources.Memory = new(resource.MustParse(e.memory))
	p.Service.Spec.Cache.Size = new(resource.MustParse("2Gi"))
	if p.HardwareProfile == nil {
		return
	}
	for i, identifier := range p.HardwareProfile.Spec.Identifiers {
		if identifier.Identifier == string(corev1.ResourceMemory) {
			p.HardwareProfile.Spec.Identifiers[i].DefaultCount = intstr.FromString(e.memory)
		}
	}
}
