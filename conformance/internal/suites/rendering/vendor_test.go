package rendering

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/render"
)

// withVendorFields has a command, rights and a volume of the runtime's own, and a variable of the service's own.
func withVendorFields() workload.Spec {
	m := workload.Main(devices.All()[0])
	runtime := &m.Runtime.Spec
	runtime.Container.Command = []string{"vllm", "serve"}
	runtime.Container.SecurityContext = &corev1.SecurityContext{RunAsGroup: new(int64(44))}
	runtime.Container.ServiceEnv = []string{"MODE"}
	runtime.Container.VolumeMounts = []v1alpha1.VolumeMount{{Name: "logs", MountPath: "/logs", ReadOnly: true}}
	runtime.Volumes = []v1alpha1.Volume{{Name: "logs", HostPath: &corev1.HostPathVolumeSource{Path: "/var/log/npu"}}}
	m.Service.Spec.Env = []v1alpha1.ServiceEnvVar{{Name: "MODE", Value: "fast"}}
	return m
}

func TestAnOperatorThatMishandlesAVendorsFieldsIsFound(t *testing.T) {
	last := func(b backend) int { return len(b.engine.VolumeMounts) - 1 }
	for found, change := range map[string]func(backend){
		"the command is":       func(b backend) { b.engine.Command = nil },
		"the securityContext":  func(b backend) { b.engine.SecurityContext.Privileged = new(true) },
		"the variable MODE":    func(b backend) { b.engine.Env = b.engine.Env[:len(b.engine.Env)-1] },
		"readOnly is false":    func(b backend) { b.engine.VolumeMounts[last(b)].ReadOnly = false },
		"not mounted at /logs": func(b backend) { b.pod.Volumes[len(b.pod.Volumes)-1].HostPath.Path = "/" },
	} {
		g, want := NewWithT(t), withVendorFields()
		children, err := render.Render(want.Service, want.Runtime, render.Images{Gateway: "gateway"})
		g.Expect(err).NotTo(HaveOccurred())
		b := backendOf(noctaya.Reference(), want, &children.Backend.Spec.Template)
		judged := func() (f findings) {
			engineAndPlacement(b, &f)
			mounts(b, &f)
			return f
		}
		g.Expect(judged()).To(BeEmpty())
		change(b)
		g.Expect(judged()).To(ConsistOf(ContainSubstring(found)))
	}
}

func TestThePlainPodHasAVendorsFieldsToo(t *testing.T) {
	g, want := NewWithT(t), withVendorFields()
	pod := &workload.PlainPod(want, 1).Spec
	b := backend{want: want, pod: pod, engine: &pod.Containers[0]}
	var f findings
	requireMount(b, want.Mounts()[0], &f)
	g.Expect(f).To(BeEmpty())
	g.Expect(b.engine.Command).To(Equal([]string{"vllm", "serve"}))
	g.Expect(b.engine.SecurityContext).To(Equal(want.Runtime.Spec.Container.SecurityContext))
	g.Expect(workload.EnvValue(b.engine.Env, "MODE")).To(Equal("fast"))
}
