package target

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/run/doctor"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// addLocalClaim adds a bound claim, in the default namespace, whose volume is on one node.
func addLocalClaim(t *testing.T, server *kube.Cluster, name, node string) {
	g, size := NewWithT(t), corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Gi")}
	once := []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce}
	host := corev1.NodeSelectorRequirement{Key: corev1.LabelHostname, Operator: "In", Values: []string{node}}
	onNode := []corev1.NodeSelectorTerm{{MatchExpressions: []corev1.NodeSelectorRequirement{host}}}
	g.Expect(server.Create(t.Context(), &corev1.PersistentVolume{
		ObjectMeta: metav1.ObjectMeta{Name: name},
		Spec: corev1.PersistentVolumeSpec{
			Capacity: size, AccessModes: once,
			PersistentVolumeSource: corev1.PersistentVolumeSource{Local: &corev1.LocalVolumeSource{Path: "/data"}},
			NodeAffinity:           &corev1.VolumeNodeAffinity{Required: &corev1.NodeSelector{NodeSelectorTerms: onNode}},
		},
	})).To(Succeed())
	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: name},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: once, VolumeName: name, Resources: corev1.VolumeResourceRequirements{Requests: size},
		},
	}
	g.Expect(server.Create(t.Context(), claim)).To(Succeed())
	claim.Status.Phase = corev1.ClaimBound
	g.Expect(server.Status().Update(t.Context(), claim)).To(Succeed())
}

func TestPlanningForAClosedCluster(t *testing.T) {
	g, server, dir := NewWithT(t), kubetest.Start(t), t.TempDir()
	for name, devices := range map[string]string{"cpu": "0", "small": "2", "large": "8"} {
		gpus := corev1.ResourceList{"nvidia.com/gpu": resource.MustParse(devices)}
		node := &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels.Set{corev1.LabelHostname: name}},
			Status:     corev1.NodeStatus{Capacity: gpus, Allocatable: gpus},
		}
		if devices != "0" {
			node.Labels["nvidia.com/gpu.present"], node.Labels["nvidia.com/gpu.product"] = "true", "NVIDIA-A10"
		}
		g.Expect(server.Create(t.Context(), node)).To(Succeed())
		node.Spec.Taints = nil // a new node is tainted as not ready
		g.Expect(server.Update(t.Context(), node)).To(Succeed())
		addLocalClaim(t, server, "on-"+name, name)
	}
	write := func(name, content string) string {
		path := filepath.Join(dir, name)
		g.Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
		g.Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
		return path
	}
	kubeconfig, model := write("kubeconfig", string(server.Kubeconfig)), filepath.Dir(write("model/model.bin", "weights"))
	// Nothing listens at the mirror, so no image is looked up on a public host.
	open := func(options config.Options) (*cluster, plan, error) {
		options.Level, options.Kubeconfig, options.ImageMirror = "runtime", kubeconfig, "127.0.0.1:1"
		if options.Device == "" {
			options.Device = "nvidia-a10"
		}
		c, err := config.Parse(options, nil)
		g.Expect(err).NotTo(HaveOccurred())
		named, err := newNamedCluster(t.Context(), c)
		if err != nil {
			return nil, plan{}, err
		}
		p, err := named.plan(t.Context())
		return named, p, err
	}
	profileWith := func(service string) string {
		write("profile/service.yaml", service)
		return filepath.Dir(write("profile/profile.yaml", "extends: nvidia-a10\nname: closed\n"))
	}

	t.Run("a run keeps to a node that has both the weights and the devices", func(t *testing.T) {
		g := NewWithT(t)
		own := profileWith("spec: {model: {source: {uri: pvc://on-small/qwen, revision: null}}, cache: {prewarm: null}}")
		for _, c := range []struct {
			options config.Options
			node    string
		}{
			{config.Options{Weights: model}, "large"},
			{config.Options{Weights: "pvc://default:on-small"}, "small"},
			{config.Options{Device: own}, "small"},
		} {
			_, p, err := open(c.options)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(p.pinnedTo).To(Equal(c.node))
		}
	})

	t.Run("what cannot work is refused with its remedy", func(t *testing.T) {
		g := NewWithT(t)
		opaque := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "opaque"}}
		g.Expect(server.Create(t.Context(), opaque)).To(Succeed())
		prewarming := profileWith("spec: {model: {source: {uri: pvc://on-small, revision: null}}}")
		for want, options := range map[string]config.Options{
			"on other nodes than those with the devices": {Weights: "pvc://on-cpu"},
			"the namespace ml has no claim on-small":     {Weights: "pvc://ml:on-small"},
			"choose another -namespace":                  {Weights: "pvc://on-small", Namespace: "default"},
			"remove cache.prewarm":                       {Device: prewarming},
			"with -secrets-from":                         {PullSecret: "login"},
			"read the pull secret default/login":         {PullSecret: "login", SecretsFrom: "default"},
			"which kubelet ignores":                      {PullSecret: "opaque", SecretsFrom: "default"},
		} {
			_, _, err := open(options)
			g.Expect(err).To(MatchError(ContainSubstring(want)))
		}
	})

	t.Run("the doctor wants storage for a folder, and asks no hub", func(t *testing.T) {
		g := NewWithT(t)
		named, _, err := open(config.Options{Weights: model})
		g.Expect(err).NotTo(HaveOccurred())
		finding := func(verdict doctor.Verdict, detail string) OmegaMatcher {
			return ContainElement(And(
				HaveField("Subject", "weights"), HaveField("Verdict", verdict), HaveField("Detail", ContainSubstring(detail))))
		}
		g.Expect(named.Diagnose(t.Context())).To(And(
			finding(doctor.Problem, "give -weights a claim"), Not(ContainElement(HaveField("Subject", "model hub")))))

		class := &storagev1.StorageClass{Provisioner: "disk.example"}
		class.Name, class.Annotations = "disks", labels.Set{"storageclass.kubernetes.io/is-default-class": "true"}
		g.Expect(server.Create(t.Context(), class)).To(Succeed())
		g.Expect(named.Diagnose(t.Context())).To(finding(doctor.Warning, "WaitForFirstConsumer"))
	})

	t.Run("a model's image comes from the mirror, with its login", func(t *testing.T) {
		g, digest := NewWithT(t), "@sha256:"+strings.Repeat("a", 64)
		g.Expect(server.Create(t.Context(), &corev1.Secret{
			ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: "mirror"},
			Type:       corev1.SecretTypeDockerConfigJson, StringData: labels.Set{corev1.DockerConfigJsonKey: "{}"},
		})).To(Succeed())
		_, p, err := open(config.Options{
			Weights: "oci://registry.example/qwen" + digest, PullSecret: "mirror", SecretsFrom: "default",
		})
		g.Expect(err).NotTo(HaveOccurred())
		m := workload.Main(p.profile)
		pod := workload.PlainPod(m, 1)
		m.AddWeights(pod, p.helperImage)
		stager := pod.Spec.InitContainers[0]
		g.Expect(stager.Image).To(HavePrefix("127.0.0.1:1/"))
		g.Expect(stager.Args).To(Equal([]string{"stage", "127.0.0.1:1/qwen" + digest, m.ModelPath()}))
		_, login := workload.MountAt(&pod.Spec, &stager, workload.EnvValue(stager.Env, "DOCKER_CONFIG"))
		g.Expect(login.Secret.SecretName).To(Equal("mirror"))
		g.Expect(pod.Spec.ImagePullSecrets).To(ConsistOf(HaveField("Name", "mirror")))
	})
}
