package tenancy

import (
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	hardware "github.com/assay-project/assay/operator/api/hardware/v1"
	routerv1 "github.com/assay-project/assay/operator/api/router/v1alpha1"
)

// A run that installed the operator deletes its CRDs, and with them every object that this overlooks.
func TestAUsersObjectOfAnyKindKeepsItsCRD(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	cluster := kubetest.Start(t, "../../../../operator/chart/assay/crds", "../../../../operator/chart/assay/shared-crds")
	m := workload.Of(devices.All()[0], metav1.NamespaceDefault, "mine")
	mine := metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "mine"}
	objects := []client.Object{
		m.Service, m.Runtime, &routerv1.ModelRouter{ObjectMeta: mine}, &hardware.HardwareProfile{ObjectMeta: mine},
	}
	for i, crd := range noctaya.ChartCRDs {
		g.Expect(inUse(ctx, cluster, crd)).To(BeFalse(), crd)
		g.Expect(cluster.Create(ctx, objects[i])).To(Succeed())
		g.Expect(inUse(ctx, cluster, crd)).To(BeTrue(), crd)
	}
	g.Expect(inUse(ctx, cluster, "things.absent.example")).To(BeFalse())
}

func TestAStoppedOperatorIsNotTakenForAMissingOne(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	cluster := kubetest.Start(t, "../../../../operator/chart/assay/crds")
	g.Expect(CanInstallOperator(ctx, cluster)).To(MatchError(ContainSubstring("but no Assay operator")))
	named := metav1.ObjectMeta{
		Namespace: metav1.NamespaceDefault, Name: "operator", Labels: map[string]string{
			"app.kubernetes.io/name": "assay-operator",
		},
	}
	g.Expect(cluster.Create(ctx, &appsv1.Deployment{ObjectMeta: named, Spec: appsv1.DeploymentSpec{
		Replicas: new(int32(0)), Selector: &metav1.LabelSelector{MatchLabels: named.Labels},
		Template: corev1.PodTemplateSpec{
			ObjectMeta: named, Spec: corev1.PodSpec{Containers: []corev1.Container{{Name: "operator", Image: "operator"}}},
		},
	}})).To(Succeed())
	g.Expect(CanInstallOperator(ctx, cluster)).
		To(MatchError(ContainSubstring("is scaled to 0; see `kubectl -n default describe deployment operator`")))
}
