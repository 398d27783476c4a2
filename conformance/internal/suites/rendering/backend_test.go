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

func TestWhatACarelessOperatorCouldChangeIsFound(t *testing.T) {
	want := workload.Main(devices.All()[0])
	want.Runtime.Spec.Health.Startup = &corev1.Probe{InitialDelaySeconds: 20, TimeoutSeconds: 4, FailureThreshold: 900}
	want.Runtime.Spec.Container.Env = []v1alpha1.EnvVar{
		{Name: "TOKEN", ValueFrom: &corev1.EnvVarSource{SecretKeyRef: &corev1.SecretKeySelector{Key: "token"}}},
	}
	for name, c := range map[string]struct {
		judge  requirement
		change func(backend)
		found  string
	}{
		"fewer failures": {
			probes, func(b backend) { b.engine.StartupProbe.FailureThreshold = 3 }, "startup probe allows less time",
		},
		"a shorter timeout": {
			probes, func(b backend) { b.engine.StartupProbe.TimeoutSeconds = 1 }, "startup probe allows less time",
		},
		"no delay": {
			probes, func(b backend) { b.engine.StartupProbe.InitialDelaySeconds = 0 }, "startup probe allows less time",
		},
		"another Secret's key": {engineAndPlacement, func(b backend) {
			token, _ := workload.Variable(b.engine.Env, "TOKEN")
			token.ValueFrom.SecretKeyRef.Key = "other"
		}, "variable TOKEN"},
		"a command":        {engineAndPlacement, func(b backend) { b.engine.Command = []string{"sh"} }, "entrypoint"},
		"no node selector": {engineAndPlacement, func(b backend) { b.pod.NodeSelector = nil }, "node selector lacks"},
		"a short grace period": {
			engineAndPlacement, func(b backend) { b.pod.TerminationGracePeriodSeconds = new(int64(1)) },
			"does not cover the drain",
		},
		"a sidecar with a card": {
			resources, func(b backend) { b.pod.Containers = append(b.pod.Containers, *b.engine) }, "the pod holds",
		},
		"a native sidecar with a card": {resources, func(b backend) {
			sidecar := *b.engine
			sidecar.RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
			b.pod.InitContainers = append(b.pod.InitContainers, sidecar)
		}, "the pod holds"},
		"the host's root": {mounts, func(b backend) {
			b.pod.Volumes = append(b.pod.Volumes, corev1.Volume{
				Name: "root", VolumeSource: corev1.VolumeSource{HostPath: &corev1.HostPathVolumeSource{Path: "/"}},
			})
			b.engine.VolumeMounts = append(b.engine.VolumeMounts, corev1.VolumeMount{Name: "root", MountPath: "/host"})
		}, "mounted at /host"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			children, err := render.Render(want.Service.DeepCopy(), want.Runtime.DeepCopy(), render.Images{
				Gateway: "gateway", Operator: "operator",
			})
			g.Expect(err).NotTo(HaveOccurred())
			b := backendOf(noctaya.Reference(), want, &children.Backend.Spec.Template)
			var f findings
			c.judge(b, &f)
			g.Expect(f).To(BeEmpty())
			c.change(b)
			c.judge(b, &f)
			g.Expect(f).To(ContainElement(ContainSubstring(c.found)))
		})
	}
}
