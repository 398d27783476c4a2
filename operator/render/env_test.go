package render_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/render"
)

type edit func(*v1alpha1.LLMServiceSpec, *v1alpha1.InferenceRuntimeSpec)

// prewarmedService renders a service that prewarms from ModelScope, after an edit.
func prewarmedService(g *WithT, change edit) *render.Children {
	service := &v1alpha1.LLMService{ObjectMeta: metav1.ObjectMeta{Namespace: "ns", Name: "m"}}
	service.Spec.Model.Source.URI = "modelscope://org/m"
	service.Spec.Cache.Prewarm = true
	runtime := &v1alpha1.InferenceRuntime{ObjectMeta: metav1.ObjectMeta{Name: "rt"}}
	runtime.Spec.Container = v1alpha1.Container{Image: "engine", Args: []string{"{{.Model.Path}}"}}
	runtime.Spec.Accelerator.ResourceName = "vendor.example/npu"
	change(&service.Spec, &runtime.Spec)
	children, err := render.Render(service, runtime, images)
	g.Expect(err).NotTo(HaveOccurred())
	return children
}

func valuesOf(pod corev1.PodSpec, name string) (values []string) {
	for _, variable := range pod.Containers[0].Env {
		if variable.Name == name {
			values = append(values, variable.Value)
		}
	}
	return values
}

func TestWhenTheEngineStartsOfflineAndKeepsWhatItCompiles(t *testing.T) {
	type service = v1alpha1.LLMServiceSpec
	type runtime = v1alpha1.InferenceRuntimeSpec
	flags := func(args ...string) edit { return func(s *service, _ *runtime) { s.Runtime.ArgsOverride = args } }
	cache := func(c v1alpha1.Cache) edit { return func(s *service, _ *runtime) { s.Cache = c } }
	offline, online, kept := []string{"1"}, []string(nil), []string{"/cache/compile/vllm"}
	for name, test := range map[string]struct {
		change           edit
		offline, compile []string
	}{
		"prewarmed":                {flags(), offline, kept},
		"a pinned revision":        {func(s *service, _ *runtime) { s.Model.Source.Revision = "v1" }, offline, kept},
		"a flag of a similar name": {flags("--tokenizer-mode=auto"), offline, kept},
		"another tokenizer":        {flags("--tokenizer", "org/other"), online, kept},
		"a draft model":            {flags("--speculative_config.model=org/draft"), online, kept},
		"another revision":         {flags("--revision=v2"), online, kept},
		"flags for a shell":        {flags("vllm serve m --trust-remote-code"), online, kept},
		"a model of the runtime's": {func(_ *service, r *runtime) { r.Container.Args = []string{"org/other"} }, online, kept},
		"not prewarmed":            {cache(v1alpha1.Cache{}), online, kept},
		"prewarmed on one node":    {cache(v1alpha1.Cache{Strategy: v1alpha1.CacheHostPath, Prewarm: true}), online, kept},
		"no cache":                 {cache(v1alpha1.Cache{Strategy: v1alpha1.CacheNone}), online, nil},
		"a user's claim":           {func(s *service, _ *runtime) { s.Model.Source.URI = "pvc://weights" }, online, nil},
		"the runtime's own values": {func(_ *service, r *runtime) {
			r.Container.Env = []v1alpha1.EnvVar{{Name: "HF_HUB_OFFLINE", Value: "0"}, {Name: "VLLM_CACHE_ROOT", Value: "/own"}}
		}, []string{"0"}, []string{"/own"}},
	} {
		g := NewWithT(t)
		backend := prewarmedService(g, test.change).Backend.Spec.Template.Spec
		g.Expect(valuesOf(backend, "HF_HUB_OFFLINE")).To(Equal(test.offline), name)
		g.Expect(valuesOf(backend, "VLLM_CACHE_ROOT")).To(Equal(test.compile), name)
	}
}

func TestOnlyThePrewarmJobIsOnlineAndLoadsNoTorchBackend(t *testing.T) {
	g := NewWithT(t)
	children := prewarmedService(g, func(*v1alpha1.LLMServiceSpec, *v1alpha1.InferenceRuntimeSpec) {})
	job, backend := children.Prewarm.Spec.Template.Spec, children.Backend.Spec.Template.Spec
	g.Expect(valuesOf(job, "TORCH_DEVICE_BACKEND_AUTOLOAD")).To(ConsistOf("0"))
	g.Expect(valuesOf(backend, "TORCH_DEVICE_BACKEND_AUTOLOAD")).To(BeEmpty())
	g.Expect(valuesOf(job, "HF_HUB_OFFLINE")).To(BeEmpty())
}
