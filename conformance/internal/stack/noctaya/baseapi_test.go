package noctaya

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

func a10(t *testing.T, edit func(workload.Spec)) workload.Spec {
	t.Helper()
	profile, err := devices.Select("nvidia-a10", nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return workload.Of(profile, metav1.NamespaceDefault, "model").Altered(edit)
}

// useEveryAddition sets each of Assay's own fields that the base API has another way to say.
func useEveryAddition(m workload.Spec) {
	service, runtime := &m.Service.Spec, &m.Runtime.Spec
	service.Model.Source.SecretRef = &corev1.LocalObjectReference{Name: "hub"}
	service.NodeSelector = map[string]string{"zone": "a"}
	service.Tolerations = []corev1.Toleration{{Key: "team", Operator: corev1.TolerationOpExists}}
	service.Resources = v1alpha1.Resources{
		Requests: corev1.ResourceList{"cpu": resource.MustParse("3")},
		Limits:   corev1.ResourceList{"memory": resource.MustParse("9Gi"), "nvidia.com/gpu": resource.MustParse("2")},
	}
	service.Scaling.ScalerMode, service.Endpoint.Replicas = v1alpha1.ScalerExternalPush, 1
	runtime.Vendor, runtime.Accelerator.HostMounts = v1alpha1.VendorAscend, []string{}
	runtime.Container.Args = append(runtime.Container.Args, "--revision={{ .Model.Revision }}")
	runtime.Container.Env = []v1alpha1.EnvVar{{Name: "COMMIT", Value: "{{.Model.Revision}}"}}
	runtime.Container.ServiceEnv = []string{"MODE"}
	service.Env = []v1alpha1.ServiceEnvVar{{Name: "MODE", Value: "fast"}}
	runtime.Prewarm.Command = []string{"fetch"}
}

func TestBaseCRDsAcceptEveryProfileWithTheSameBackend(t *testing.T) {
	g, server := NewWithT(t), kubetest.Start(t)
	for _, crd := range kubetest.BaseCRDs(t) {
		g.Expect(server.Create(t.Context(), crd)).To(Succeed())
	}
	create := func(ctx context.Context, object client.Object) error {
		strict := client.FieldValidation(metav1.FieldValidationStrict)
		return server.Create(ctx, object.DeepCopyObject().(client.Object), strict, client.DryRunAll)
	}
	extended := a10(t, useEveryAddition)
	all := []workload.Spec{extended}
	for _, profile := range devices.All() {
		all = append(all,
			workload.Of(profile, metav1.NamespaceDefault, profile.Name),
			workload.Of(profile.Simulated("stub"), metav1.NamespaceDefault, "simulated-"+profile.Name))
	}
	for _, m := range all {
		base, err := InBaseAPI(m)
		if m.Service.Name == "nvidia-a10-sglang" { // its image has no entrypoint that starts the engine
			g.Expect(err).To(MatchError(ContainSubstring("container.command is not in the base API")))
			continue
		}
		g.Expect(err).NotTo(HaveOccurred(), m.Service.Name)
		for _, object := range []client.Object{base.Runtime, base.Service} {
			accepted := func(ctx context.Context) error { return create(ctx, object) }
			what := object.GetName() + " to be accepted"
			g.Expect(kube.Await(t.Context(), what, time.Minute, accepted)).To(Succeed())
		}
		g.Expect(base.Args()).To(Equal(m.Args()))
		g.Expect(base.Env()).To(ContainElements(m.Env()))
		g.Expect(base.NodeSelector()).To(Equal(m.NodeSelector()))
		g.Expect(base.Tolerations()).To(Equal(m.Tolerations()))
		g.Expect(base.HostMounts()).To(ConsistOf(m.HostMounts()))
		g.Expect(base.Accelerators()).To(Equal(m.Accelerators()))
	}

	// These CRDs would have noticed.
	unknown := func(field string) OmegaMatcher { return MatchError(ContainSubstring("unknown field %q", field)) }
	g.Expect(create(t.Context(), extended.Service)).To(unknown("spec.nodeSelector"))
	g.Expect(create(t.Context(), extended.Runtime)).To(unknown("spec.prewarm"))
}

func TestWhatTheBaseAPISaysDifferentlyIsNoted(t *testing.T) {
	g := NewWithT(t)
	base, err := InBaseAPI(a10(t, useEveryAddition))
	g.Expect(err).NotTo(HaveOccurred())
	resources := base.Service.Spec.Resources
	g.Expect([]string{resources.CPU.String(), resources.Memory.String()}).To(Equal([]string{"3", "9Gi"}))
	token, _ := workload.Variable(base.Env(), "HF_TOKEN")
	g.Expect(token.ValueFrom.SecretKeyRef.Name).To(Equal("hub"))
	g.Expect(base.Notes).To(ConsistOf(
		ContainSubstring("revision"), ContainSubstring("HF_TOKEN"),
		ContainSubstring("vendor"), ContainSubstring("prewarm.command")))
}

func TestWhatTheBaseAPICannotSayIsRefused(t *testing.T) {
	one := func(name corev1.ResourceName) corev1.ResourceList {
		return corev1.ResourceList{name: resource.MustParse("1")}
	}
	for field, edit := range map[string]func(workload.Spec){
		"scaling.scalerMode": func(m workload.Spec) {
			m.Service.Spec.Scaling.ScalerMode = v1alpha1.ScalerMetricsAPI
		},
		"endpoint.routing":             func(m workload.Spec) { m.Service.Spec.Endpoint.Routing = "least-loaded" },
		"endpoint.replicas":            func(m workload.Spec) { m.Service.Spec.Endpoint.Replicas = 2 },
		"resources.limits.cpu":         func(m workload.Spec) { m.Service.Spec.Resources.Limits = one("cpu") },
		"resources.requests.memory":    func(m workload.Spec) { m.Service.Spec.Resources.Requests = one("memory") },
		"accelerator.hostMounts":       func(m workload.Spec) { m.Runtime.Spec.Accelerator.HostMounts = []string{"/opt"} },
		"accelerator.runtimeClassName": func(m workload.Spec) { m.Runtime.Spec.Accelerator.RuntimeClassName = "nvidia" },
		"accelerator.deviceClassName":  func(m workload.Spec) { m.Runtime.Spec.Accelerator.DeviceClassName = "gpu" },
		"container.command":            func(m workload.Spec) { m.Runtime.Spec.Container.Command = []string{"vllm"} },
		"volumes":                      func(m workload.Spec) { m.Runtime.Spec.Volumes = make([]v1alpha1.Volume, 1) },
		"container.securityContext": func(m workload.Spec) {
			m.Runtime.Spec.Container.SecurityContext = &corev1.SecurityContext{}
		},
	} {
		_, err := InBaseAPI(a10(t, edit))
		NewWithT(t).Expect(err).To(MatchError(HavePrefix(field)))
	}
}
