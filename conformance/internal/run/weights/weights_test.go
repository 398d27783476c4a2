package weights

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/modelfiles"
)

func TestParse(t *testing.T) {
	g, image := NewWithT(t), "registry.example/qwen@sha256:"+strings.Repeat("a", 64)
	for text, want := range map[string]Source{
		"":                          {},
		"my models/Qwen:1":          {URI: "pvc://weights", Folder: "my models/Qwen:1"},
		"pvc://models":              {URI: "pvc://models"},
		" PVC://ml:models/Qwen/1/ ": {URI: "pvc://models/Qwen/1", Namespace: "ml"},
		"OCI://" + image:            {URI: "oci://" + image},
	} {
		g.Expect(Parse(text)).To(Equal(want), text)
	}
	for _, text := range []string{
		"pvc://", "pvc://:models", "pvc://ml:", "pvc://Models", "pvc://models/../x", "pvc://models//x", "pvc://models/$(x)",
		"oci://registry.example/qwen:latest", "hf://Qwen/Qwen3",
	} {
		g.Expect(Parse(text)).Error().To(MatchError(ContainSubstring("expected")), text)
	}
}

func TestAClaimHasRoomForItsFiles(t *testing.T) {
	for size, want := range map[int64]string{1: "1Gi", 1 << 30: "2Gi", 100 << 30: "111Gi"} {
		spec := Folder{files: modelfiles.Listing{{Size: size}}}.claimSpec()
		NewWithT(t).Expect(spec.Resources.Requests.Storage().String()).To(Equal(want))
	}
}

func nodeNamed(name, zone string) *corev1.Node {
	return &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{"zone": zone}}}
}

func TestAUsersClaim(t *testing.T) {
	g, ctx, cluster := NewWithT(t), t.Context(), kubetest.Start(t)
	size := corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
	once := []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	inZone := corev1.NodeSelectorRequirement{Key: "zone", Operator: corev1.NodeSelectorOpIn, Values: []string{"a"}}
	volume := &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: "disk", Annotations: map[string]string{"pv.kubernetes.io/provisioned-by": "d"}},
		Spec: corev1.PersistentVolumeSpec{
			Capacity: size, AccessModes: once, StorageClassName: "cloud",
			PersistentVolumeReclaimPolicy: corev1.PersistentVolumeReclaimDelete,
			PersistentVolumeSource: corev1.PersistentVolumeSource{
				CSI: &corev1.CSIPersistentVolumeSource{Driver: "disk.example", VolumeHandle: "disk-1"},
			},
			NodeAffinity: &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{
				NodeSelectorTerms: []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{inZone}}},
			}},
		},
	}
	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "models"},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: once, VolumeName: volume.Name, Resources: corev1.VolumeResourceRequirements{Requests: size},
		},
	}
	find := func() (Claim, error) { return FindClaim(ctx, cluster, client.ObjectKeyFromObject(claim)) }
	wantRefusal := func(reason string) {
		_, err := find()
		g.Expect(err).To(MatchError(ContainSubstring(reason)))
	}

	wantRefusal("-weights=pvc://NAMESPACE:CLAIM")
	g.Expect(cluster.Create(ctx, volume)).To(Succeed())
	g.Expect(cluster.Create(ctx, claim)).To(Succeed())
	wantRefusal("bound to no volume")
	claim.Status.Phase = corev1.ClaimBound
	g.Expect(cluster.Status().Update(ctx, claim)).To(Succeed())

	reached := func() (names []string) {
		found, err := find()
		g.Expect(err).NotTo(HaveOccurred())
		for _, node := range []*corev1.Node{nodeNamed("a1", "a"), nodeNamed("a2", "a"), nodeNamed("b1", "b")} {
			if found.Reaches(node) {
				names = append(names, node.Name)
			}
		}
		return names
	}
	g.Expect(reached()).To(Equal([]string{"a1", "a2"}))

	// The user's own pod has the disk.
	m := workload.Of(devices.All()[0], claim.Namespace, "mine")
	m.SetModel("pvc://models", "")
	namespace := &corev1.Namespace{}
	g.Expect(cluster.Get(ctx, client.ObjectKey{Name: claim.Namespace}, namespace)).To(Succeed())
	to := Destination{Cluster: cluster, Namespace: namespace, Spec: m, Image: "operator"}
	pod := to.pod(readOnly)
	pod.Spec.NodeName = "a2"
	g.Expect(cluster.Create(ctx, pod)).To(Succeed())
	g.Expect(reached()).To(Equal([]string{"a2"}))

	t.Run("its storage cannot go with the run's volume", func(t *testing.T) {
		g := NewWithT(t)
		found, _ := find()
		second := found.secondVolume(to)
		g.Expect(cluster.Create(ctx, second)).To(Succeed())
		g.Expect(second.Spec.CSI).To(Equal(volume.Spec.CSI))
		g.Expect(second.Spec.PersistentVolumeReclaimPolicy).To(Equal(corev1.PersistentVolumeReclaimRetain))
		g.Expect(second.Spec.StorageClassName).To(BeEmpty())
		g.Expect(second.Annotations).To(BeEmpty())
	})

	t.Run("it is not replaced as a run's own would be", func(t *testing.T) {
		g := NewWithT(t)
		g.Expect(to.createClaim(ctx, "other", claim.Spec)).Error().To(MatchError(ContainSubstring("another claim")))
		var after corev1.PersistentVolumeClaim
		g.Expect(cluster.Get(ctx, client.ObjectKeyFromObject(claim), &after)).To(Succeed())
		g.Expect(after.ResourceVersion).To(Equal(claim.ResourceVersion))
	})
}
