package test

import (
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/internal/launch/wire"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

var _ = Describe("An idle service", func() {
	It("goes to zero without KEDA, but only a whole stabilization time after its last request", func() {
		const stabilization = 4 * time.Second
		addSharedRuntime()
		s := addSharer(model, func(svc *v1alpha1.LLMService) {
			svc.Spec.Scaling.ScaleDownStabilization.Duration = stabilization
		})
		s.wake(1)
		Eventually(func() error {
			scaler := must(s.scaler())
			scaler.Status.LastActiveTime = new(metav1.Now())
			return k8s.Status().Update(ctx, scaler)
		}).Should(Succeed())

		s.rest(0)
		Consistently(s.replicas, time.Second).Should(BeEquivalentTo(1))
		s.announce(wire.Demand{Replicas: 1})
		lastRequest := time.Now().Add(-wire.Linger)
		s.rest(0)
		Eventually(s.replicas).Should(BeZero())
		Expect(time.Since(lastRequest)).To(BeNumerically(">=", stabilization))
	})
})
