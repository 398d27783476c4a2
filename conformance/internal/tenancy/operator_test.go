package tenancy

import (
	"testing"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/devices"
	hardware "github.com/assay-project/assay/operator/api/hardware/v1"
)

// A run that installed the operator deletes its CRDs, and with them every object that this overlooks.
func TestAUsersObjectOfAnyKindKeepsItsCRD(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	cluster := kubetest.Start(t, "../../../operator/chart/assay/crds", "../../../operator/chart/assay/shared-crds")
	m := harness.ManifestsOf(devices.All()[0], metav1.NamespaceDefault, "mine")
	objects := []client.Object{m.Service, m.Runtime, &hardware.HardwareProfile{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "mine"}}}
	for i, crd := range chartCRDs {
		g.Expect(inUse(ctx, cluster, crd)).To(BeFalse(), crd)
		g.Expect(cluster.Create(ctx, objects[i])).To(Succeed())
		g.Expect(inUse(ctx, cluster, crd)).To(BeTrue(), crd)
	}
	g.Expect(inUse(ctx, cluster, "things.absent.example")).To(BeFalse())
}
