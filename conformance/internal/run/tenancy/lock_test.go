package tenancy

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
)

func quiet(string) {}

func TestARunThatEndsLeavesTheOperatorToOneThatIsStarting(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	cluster := kubetest.Start(t)
	shared := &corev1.Namespace{
		ObjectMeta: metav1.ObjectMeta{Name: SimulationNamespace, Labels: map[string]string{temporaryLabel: "true"}},
	}
	g.Expect(cluster.Create(ctx, shared)).To(Succeed())

	// The starting run has looked at the cluster, and has not claimed its namespace yet.
	unlock, err := Lock(ctx, cluster, quiet)
	g.Expect(err).NotTo(HaveOccurred())
	said, ended := make(chan string, 8), make(chan error, 1)
	go func() { ended <- RemoveShared(ctx, cluster, func(line string) { said <- line }) }()
	g.Eventually(said, time.Minute).Should(Receive(HavePrefix("waiting for a turn")))

	_, leave, err := Claim(ctx, cluster, "starting", "starting")
	g.Expect(err).NotTo(HaveOccurred())
	leave()
	unlock()
	g.Eventually(ended, time.Minute).Should(Receive(Succeed()))
	g.Expect(cluster.Get(ctx, client.ObjectKeyFromObject(shared), shared)).To(Succeed())
	g.Expect(shared.DeletionTimestamp).To(BeNil())
	g.Expect(cluster.Get(ctx, leaseKey, &coordinationv1.Lease{})).To(MatchError(ContainSubstring("not found")))
}

func TestOnlyADeadRunsLeaseExpires(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	cluster := kubetest.Start(t)
	holder, waiter := &lock{cluster: cluster}, &lock{cluster: cluster}
	waitOutExpiry := func(meanwhile func(context.Context)) {
		g.Expect(waiter.try(ctx)).To(MatchError(errLocked))
		meanwhile(ctx)
		waiter.otherSince = time.Now().Add(-2 * leaseExpiry)
		g.Expect(waiter.try(ctx)).To(MatchError(errLocked))
	}
	g.Expect(holder.try(ctx)).To(Succeed())
	waitOutExpiry(holder.renew)
	waitOutExpiry(func(context.Context) {})
	g.Expect(waiter.try(ctx)).To(Succeed())

	// The first holder comes back, and must not free the lock that is now another's.
	holder.release(ctx)
	g.Expect(holder.try(ctx)).To(MatchError(errLocked))
}

func TestOnlyAKeptNamespaceCanBeTakenOverAndOnlyOnce(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	cluster := kubetest.Start(t)
	_, leave, err := Claim(ctx, cluster, "mine", "first")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(FindKept(ctx, cluster, "mine")).To(BeNil(), "its run is alive")
	g.Expect(MarkKept(ctx, cluster, metav1.NamespaceDefault, "")).To(Succeed())
	g.Expect(FindKept(ctx, cluster, metav1.NamespaceDefault)).To(BeNil(), "no run made it")
	leave()

	g.Expect(MarkKept(ctx, cluster, "mine", "")).To(Succeed())
	kept, err := FindKept(ctx, cluster, "mine")
	g.Expect(kept, err).NotTo(BeNil())
	_, leave, err = kept.Claim(ctx, cluster, "second")
	g.Expect(err).NotTo(HaveOccurred())
	defer leave()
	_, _, err = kept.Claim(ctx, cluster, "third")
	g.Expect(err).To(MatchError(ContainSubstring("take over the namespace mine")))
	g.Expect(FindKept(ctx, cluster, "mine")).To(BeNil())
}
