package conformance

import (
	"io"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

func TestPlanningOnAMixedCluster(t *testing.T) {
	cluster := kubetest.Start(t)
	for _, n := range []struct{ name, product, devices string }{
		{"a10", "NVIDIA-A10", "8"}, {"small", "NVIDIA-H100-80GB-HBM3", "1"}, {"large", "NVIDIA-H100-80GB-HBM3", "4"},
	} {
		gpus := corev1.ResourceList{"nvidia.com/gpu": resource.MustParse(n.devices)}
		node := &corev1.Node{
			ObjectMeta: metav1.ObjectMeta{Name: n.name, Labels: labels.Set{
				corev1.LabelHostname: n.name, "nvidia.com/gpu.present": "true", "nvidia.com/gpu.product": n.product,
			}},
			Status: corev1.NodeStatus{Capacity: gpus, Allocatable: gpus},
		}
		err := cluster.Create(t.Context(), node)
		if node.Spec.Taints = nil; err == nil { // a new node is tainted as not ready
			err = cluster.Update(t.Context(), node)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	// Nothing listens at the mirrors, so no image and no model is looked up on a public host.
	options := Options{
		Level: "scale-to-zero", Device: "nvidia-h100", Kubeconfig: write(t, "kubeconfig", string(cluster.Kubeconfig)),
		ImageMirror: "127.0.0.1:1", HubEndpoint: "http://127.0.0.1:1/",
	}
	planned := func(options Options) (plan, error) {
		s, _ := options.understand()
		st, err := survey(t.Context(), s, io.Discard)
		if err != nil {
			return plan{}, err
		}
		return st.plan(t.Context())
	}

	t.Run("a run keeps to the matching node with most room", func(t *testing.T) {
		p, err := planned(options)
		if err != nil || p.profile.Runtime.Spec.Accelerator.NodeSelector[corev1.LabelHostname] != "large" || !p.install ||
			p.profile.Runtime.Spec.Container.Image != "127.0.0.1:1/vllm/vllm-openai:v0.25.1" {
			t.Errorf("plan %+v, %v", p, err)
		}
	})
	t.Run("the engine and the prewarm Job get the hub's mirror", func(t *testing.T) {
		p, err := planned(options)
		if err != nil || !slices.Contains(p.profile.Runtime.Spec.Container.Env, v1alpha1.EnvVar{Name: "HF_ENDPOINT", Value: "http://127.0.0.1:1"}) {
			t.Errorf("plan %+v, %v", p, err)
		}
	})
	t.Run("a vendor that matches several profiles lists them", func(t *testing.T) {
		options := options
		options.Device = "nvidia"
		_, err := planned(options)
		wantError(t, err, "nvidia-a10", "nvidia-h100")
	})
	t.Run("simulation never takes a node with real devices", func(t *testing.T) {
		options := options
		options.Simulate = true
		_, err := planned(options)
		wantError(t, err, "no real nvidia.com/gpu")
	})
	t.Run("doctor says how to install KEDA", func(t *testing.T) {
		var output strings.Builder
		if healthy, err := Doctor(t.Context(), options, &output); healthy || err != nil || !strings.Contains(output.String(), "KEDA is not installed; run: helm install") {
			t.Errorf("healthy %t, %v\n%s", healthy, err, &output)
		}
	})
	t.Run("doctor misses the vendor's RuntimeClass", func(t *testing.T) {
		options := options
		options.Device = copyProfile(t, "  accelerator:\n", "  accelerator:\n    runtimeClassName: vendor\n")
		var output strings.Builder
		if _, err := Doctor(t.Context(), options, &output); err != nil || !strings.Contains(output.String(), "the RuntimeClass vendor does not exist") {
			t.Errorf("%v\n%s", err, &output)
		}
	})
	t.Run("a pass is not credited to images that do not run", func(t *testing.T) {
		if err := cluster.Create(t.Context(), &corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Namespace: "default", Name: "operator", Labels: labels.Set{"app.kubernetes.io/name": "assay-operator"}},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "operator", Image: "127.0.0.1:1/operator:old"}}},
		}); err != nil {
			t.Fatal(err)
		}
		st := &stage{cluster: cluster, settings: settings{Options: Options{OperatorImage: "127.0.0.1:1/operator:new"}}}
		running, _ := st.operator().Pods(t.Context(), cluster)
		wantError(t, st.refuseAnotherOperator(t.Context(), running), "other images than those given")
		wantError(t, st.refuseAnotherOperator(t.Context(), nil), "reference operator also runs here")
	})
}
