package observe

import (
	"encoding/json"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/harness/facts"
	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
)

func TestOtherTeamsAreNotNamed(t *testing.T) {
	g, ctx, cluster := NewWithT(t), t.Context(), kubetest.Start(t)
	profile, err := devices.Select("nvidia", nil)
	g.Expect(err).NotTo(HaveOccurred())

	gpus := func(count string) corev1.ResourceList {
		return corev1.ResourceList{profile.Resource(): resource.MustParse(count)}
	}
	node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: "n1", Annotations: map[string]string{"owner": "fraud"}}}
	node.Labels = map[string]string{
		"nvidia.com/gpu.present": "true", "kubernetes.io/arch": "amd64",
		"team": "fraud", "node-role.kubernetes.io/fraud": "",
	}
	g.Expect(cluster.Create(ctx, node)).To(Succeed())
	node.Spec.ProviderID = "gce://fraud/zone/n1"
	node.Spec.Taints = []corev1.Taint{
		{Key: "fraud", Effect: corev1.TaintEffectPreferNoSchedule},
		{Key: "nvidia.com/gpu", Effect: corev1.TaintEffectNoSchedule},
	}
	g.Expect(cluster.Update(ctx, node)).To(Succeed())
	node.Status.Capacity, node.Status.Allocatable = gpus("4"), gpus("4")
	g.Expect(cluster.Status().Update(ctx, node)).To(Succeed())

	for namespace, name := range map[string]string{"run": "engine", "fraud": "training", "keda": "keda-operator"} {
		g.Expect(cluster.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})).To(Succeed())
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}}
		pod.Labels, pod.Spec.NodeName = map[string]string{"app": name}, node.Name
		pod.Spec.Containers = []corev1.Container{{Name: "main", Image: "image"}}
		if namespace != "keda" {
			pod.Spec.Containers[0].Resources.Limits = gpus("1")
		}
		g.Expect(cluster.Create(ctx, pod)).To(Succeed())
	}

	nodes, err := allocation.Within("run", allocation.For(cluster, profile)).Capacity(ctx, workload.Main(profile))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(json.Marshal(nodes)).To(MatchJSON(
		`[{"node":"n1","capacity":4,"allocatable":4,"holders":[{"devices":1},{"pod":"engine","devices":1}]}]`))
	g.Expect(nodes[0].String()).To(Equal("n1 has 4, of which another workload's pod holds 1 and the pod engine holds 1"))

	public := facts.PublicNode(node, profile)
	g.Expect(json.Marshal(public)).NotTo(ContainSubstring("fraud"))
	g.Expect(public.Labels).To(HaveLen(2))
	g.Expect(public.Spec.Taints).To(ConsistOf(HaveField("Key", "nvidia.com/gpu")))

	o := &Observer{env: harness.Env{Cluster: cluster, Profile: profile, Stack: noctaya.Reference()}}
	o.env.Deploys = true
	o.env.Namespace = &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "run"}}
	others, err := o.findNeighbours(ctx)
	g.Expect(err).NotTo(HaveOccurred())
	for line, foreign := range map[string]bool{
		`INFO Reconciling {"ScaledObject": {"name":"model","namespace":"run"}}`: false,
		`github.com/kedacore/keda/v2/pkg/scaling.(*scaleHandler).checkScalers`:  false,
		`Allocated GPU-1 to the pod engine, by default`:                         false,
		`INFO Reconciling {"scaledObject.Namespace": "made-later"}`:             true,
		`level=INFO namespace=run-2 name=model`:                                 true,
		`GET /apis/external.metrics.k8s.io/v1beta1/namespaces/made-later/s0`:    true,
		`"msg"="moved" "from"="fraud/chat" "to"="run/model"`:                    true,
		`dial chat-scaler.fraud.svc:9090`:                                       true,
		`synced default/chat`:                                                   true,
		`Allocated GPU-2 to the pod training`:                                   true,
	} {
		g.Expect(others.areIn([]byte(line))).To(Equal(foreign), line)
	}
}
