package target

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/run/doctor"
	"github.com/assay-project/assay/conformance/internal/workload"
)

func TestPlanningOnACloudCluster(t *testing.T) {
	g, server := NewWithT(t), kubetest.Start(t)
	for _, n := range []struct{ name, devices, pool string }{
		{"cpu", "0", "general"}, {"fixed", "1", ""}, {"small", "2", "gpu"}, {"large", "4", "gpu"},
	} {
		gpus := corev1.ResourceList{"nvidia.com/gpu": resource.MustParse(n.devices)}
		node := &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: n.name, Labels: labels.Set{corev1.LabelHostname: n.name}},
			Status:     corev1.NodeStatus{Capacity: gpus, Allocatable: gpus},
		}
		if n.devices != "0" {
			node.Labels["nvidia.com/gpu.present"], node.Labels["nvidia.com/gpu.product"] = "true", "NVIDIA-A10"
		}
		if n.pool != "" {
			node.Labels[karpenterLabel] = n.pool
		}
		g.Expect(server.Create(t.Context(), node)).To(Succeed())
		node.Spec.Taints = nil // a new node is tainted as not ready
		g.Expect(server.Update(t.Context(), node)).To(Succeed())
	}
	write := func(dir, name, text string) string {
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600)).To(Succeed())
		return filepath.Join(dir, name)
	}
	kubeconfig := write(t.TempDir(), "kubeconfig", string(server.Kubeconfig))
	withCache := func(cache string) string {
		dir := t.TempDir()
		write(dir, "profile.yaml", "{extends: nvidia-a10, name: cloud}")
		write(dir, "service.yaml", "spec: {cache: {"+cache+"}}")
		return dir
	}
	// Nothing listens at the mirrors, so no image and no model is looked up on a public host.
	choose := func(options config.Options) (*cluster, error) {
		options.Level, options.Kubeconfig = "scale-to-zero", kubeconfig
		options.ImageMirror, options.HubEndpoint = "127.0.0.1:1", "http://127.0.0.1:1/"
		c, err := config.Parse(options, nil)
		if err != nil {
			return nil, err
		}
		return newNamedCluster(t.Context(), c)
	}
	planned := func(g Gomega, options config.Options) (*cluster, plan) {
		named, err := choose(options)
		g.Expect(err).NotTo(HaveOccurred())
		p, err := named.plan(t.Context())
		g.Expect(err).NotTo(HaveOccurred())
		return named, p
	}

	t.Run("a simulation keeps the StorageClass, and its limits can be raised", func(t *testing.T) {
		g := NewWithT(t)
		options := config.Options{Device: withCache("storageClassName: gp3"), Simulate: true}
		_, p := planned(g, options)
		g.Expect(p.profile.Service.Spec.Cache.StorageClassName).To(HaveValue(Equal("gp3")))
		g.Expect(p.profile.Limits.Prewarm.Duration).To(Equal(time.Minute))

		options.SimulatedLimit = 5 * time.Minute
		_, p = planned(g, options)
		limits, scaling := p.profile.Limits, p.profile.Service.Spec.Scaling
		raised := []metav1.Duration{limits.Ready, limits.Prewarm, limits.ColdStart, scaling.ActivationTimeout}
		g.Expect(raised).To(HaveEach(metav1.Duration{Duration: 5 * time.Minute}))

		options.Simulate = false
		_, err := choose(options)
		g.Expect(err).To(MatchError(ContainSubstring("leave out -simulated-limit")))
	})
	t.Run("the nodes that the replicas need are held", func(t *testing.T) {
		for _, c := range []struct {
			strategy string
			replicas int
			want     []string
		}{
			{"NodeLocalPVC", 7, []string{"large"}},
			{"SharedPVC", 2, []string{"large"}},
			{"SharedPVC", 7, []string{"large", "small"}},
		} {
			g := NewWithT(t)
			device := withCache("strategy: " + c.strategy)
			named, p := planned(g, config.Options{Device: device, MaxReplicas: c.replicas})
			g.Expect(named.nodesToHold(t.Context(), p, workload.Main(p.profile))).To(Equal(c.want))
		}
	})
	t.Run("the doctor stops a split that the built-in model does not allow", func(t *testing.T) {
		for count, want := range map[int]doctor.Verdict{2: doctor.OK, 4: doctor.Problem} {
			g := NewWithT(t)
			named, _ := planned(g, config.Options{Device: "nvidia-a10", DevicesPerReplica: count})
			finding := And(HaveField("Subject", "parallelism"), HaveField("Verdict", want))
			g.Expect(named.Diagnose(t.Context())).To(ContainElement(finding))
		}
	})
}
