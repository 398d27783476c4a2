package fake_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack/fake"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
)

func TestADeletedPodKeepsItsDeviceUntilItsHookHasEnded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := gomega.NewWithT(t)
		declared, err := devices.Select("nvidia-a10", nil)
		g.Expect(err).NotTo(gomega.HaveOccurred())
		profile := declared.Simulated(fake.Image)
		cluster := fake.NewCluster(t, profile, 1, "")
		start := func(name string) *corev1.Pod {
			pod := workload.PlainPod(workload.Main(profile), 1)
			pod.Name = name
			hook := &corev1.LifecycleHandler{Sleep: &corev1.SleepAction{Seconds: 5}}
			pod.Spec.Containers[0].Lifecycle = &corev1.Lifecycle{PreStop: hook}
			g.Expect(cluster.Create(t.Context(), pod)).To(gomega.Succeed())
			time.Sleep(3 * time.Second)
			return pod
		}
		read := func(pod *corev1.Pod) error { return cluster.Get(t.Context(), client.ObjectKeyFromObject(pod), pod) }
		described := func(pod *corev1.Pod) string {
			g.Expect(read(pod)).To(gomega.Succeed())
			return kube.Describe(*pod)
		}

		first, second := start("first"), start("second")
		g.Expect(described(first)).To(gomega.HaveSuffix("is ready"))
		g.Expect(cluster.Delete(t.Context(), first)).To(gomega.Succeed())
		time.Sleep(4 * time.Second)
		g.Expect(described(first)).To(gomega.HaveSuffix("is terminating"))
		g.Expect(described(second)).To(gomega.ContainSubstring("not scheduled"))

		time.Sleep(4 * time.Second)
		g.Expect(read(first)).To(gomega.MatchError(apierrors.IsNotFound, "IsNotFound"))
		g.Expect(described(second)).To(gomega.HaveSuffix("is ready"))
	})
}
