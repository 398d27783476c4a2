package lab

import (
	"context"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/lab/internal/node"
)

// The API server taints each new node as not ready. No controller runs here, so the test lifts the taints.
func TestALabIsNotReadyWhileANodeIsTaintedAsNotReady(t *testing.T) {
	g := NewWithT(t)
	cluster := kubetest.Start(t)
	config := Config{Nodes: 2}
	var nodes []*corev1.Node
	for _, name := range node.Names(config.Nodes) {
		created := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name}}
		g.Expect(cluster.Create(t.Context(), created)).To(Succeed())
		nodes = append(nodes, created)
	}

	for _, tainted := range nodes {
		briefly, cancel := context.WithTimeout(t.Context(), time.Second)
		err := config.awaitNodes(briefly, cluster)
		cancel()
		g.Expect(err).To(MatchError(context.DeadlineExceeded), "%s is still tainted", tainted.Name)

		// A profile's own taint stays on a node for good, and must not be waited for.
		tainted.Spec.Taints = []corev1.Taint{{Key: "nvidia.com/gpu", Effect: corev1.TaintEffectNoSchedule}}
		g.Expect(cluster.Update(t.Context(), tainted)).To(Succeed())
	}
	g.Expect(config.awaitNodes(t.Context(), cluster)).To(Succeed())
}
