package workload

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/assay-project/assay/devices"
)

func TestAStackIsToldAFamilysWaysUnlessTheRuntimeHasItsOwn(t *testing.T) {
	g := NewWithT(t)
	profile, err := devices.Load("../../../devices/testdata/mindie-like")
	g.Expect(err).NotTo(HaveOccurred())
	m := Main(profile)
	g.Expect(m.RunningGauge()).To(Equal(Gauge{intstr.FromInt32(1027), "/metrics", "num_requests_running"}))
	g.Expect(m.Probes().Readiness.HTTPGet).To(Equal(&corev1.HTTPGetAction{Path: "/health", Port: intstr.FromInt32(1026)}))

	own := &corev1.Probe{ProbeHandler: corev1.ProbeHandler{TCPSocket: &corev1.TCPSocketAction{Port: m.Port()}}}
	profile.Runtime.Spec.Health.Readiness, profile.Runtime.Spec.Metrics.Running = own, "mine"
	g.Expect(Main(profile).Probes().Readiness).To(Equal(own))
	g.Expect(Main(profile).RunningGauge().Name).To(Equal("mine"))
}

func TestSGLangIsSentToModelScopeByItsOwnVariable(t *testing.T) {
	g := NewWithT(t)
	profile, err := devices.Select("nvidia-a10-sglang", nil)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(Main(profile).Env()).To(BeEmpty())
	Written(profile).SetModel("modelscope://org/name", "")
	g.Expect(EnvValue(Main(profile).Env(), "SGLANG_USE_MODELSCOPE")).To(Equal("true"))
}
