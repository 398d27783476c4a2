//go:build lab

package labtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	admissionv1beta1 "k8s.io/api/admissionregistration/v1beta1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// sleepingDrain gives each backend the simplest drain that the API allows: a shell that sleeps for the whole timeout.
const sleepingDrain = `
metadata: {name: sleeping-drain}
spec:
  failurePolicy: Fail
  reinvocationPolicy: Never
  matchConstraints:
    objectSelector: {matchExpressions: [{key: serving.noctaya.io/runtime, operator: Exists}]}
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: >-
          [JSONPatch{op: "add", path: "/spec/containers/0/lifecycle",
            value: {"preStop": {"exec": {"command": ["/bin/sh", "-c", "sleep 30"]}}}}]
`

// TestAnotherOperatorOnTheBaseAPI makes the reference operator stand for another: its CRDs have only the base API, its
// prewarm Job calls python3, and its drain calls /bin/sh. The node is Karpenter's.
func TestAnotherOperatorOnTheBaseAPI(t *testing.T) {
	c := startCluster(t, "amd", lab.Config{})
	c.keepOnlyTheBaseAPI(t)
	c.drainBySleeping(t)
	karpenters := []byte(`{"metadata":{"labels":{"karpenter.sh/nodepool":"gpu"}}}`)
	nodes := c.Clientset.CoreV1().Nodes()
	_, err := nodes.Patch(t.Context(), "lab", types.MergePatchType, karpenters, metav1.PatchOptions{})
	must(t, err)
	file := otherOperator(t)
	on := func(args ...string) []string {
		return append(args, "--kubeconfig="+c.kubeconfig, "--device=amd", "--level=scale-to-zero",
			"--implementation="+file)
	}
	before := c.contents(t)

	refused, _ := startRun(t, on("--scaler-mode=metrics-api")...)
	refused.exits(2, "scaling.scalerMode is not in the base API")

	run, dir := startRun(t, on("--namespace=other")...)
	if run.until("scale.idle passed") {
		c.wantHeld(t, "other", "lab")
	}
	run.exits(0)
	report := verified(t, dir)
	wantTopLevel(t, report, 2)
	if report.Run.Implementation != "other" {
		t.Errorf("the claim is credited to %q", report.Run.Implementation)
	}
	wantInEvidence(t, dir, "pods/*/*", "sleep 30", "python3")
	must(t, kube.Await(t.Context(), "the cluster to be as it was", time.Minute, func(context.Context) error {
		if after := c.contents(t); fmt.Sprint(after) != fmt.Sprint(before) {
			return fmt.Errorf("it has %q, and had %q", after, before)
		}
		return nil
	}))
}

func (c cluster) keepOnlyTheBaseAPI(t *testing.T) {
	t.Helper()
	for _, base := range kubetest.BaseCRDs(t) {
		must(t, c.Patch(t.Context(), base, client.Merge))
	}
	ours := workload.Of(c.running(c.profile), metav1.NamespaceDefault, "ours")
	must(t, kube.Await(t.Context(), "Assay's own fields to be refused", time.Minute, func(ctx context.Context) error {
		for _, object := range []client.Object{ours.Runtime.DeepCopy(), ours.Service.DeepCopy()} {
			err := c.Create(ctx, object, client.DryRunAll, client.FieldValidation(metav1.FieldValidationStrict))
			if !strings.Contains(fmt.Sprint(err), "unknown field") {
				return errors.Join(fmt.Errorf("%s has no unknown field", object.GetName()), err)
			}
		}
		return nil
	}))
}

func (c cluster) drainBySleeping(t *testing.T) {
	t.Helper()
	backend := workload.PlainPod(workload.Of(c.running(c.profile), metav1.NamespaceDefault, "backend"), 1)
	backend.Labels[v1alpha1.LabelRuntime] = "any"
	c.mutatePods(t, sleepingDrain, backend, func(engine corev1.Container) bool { return engine.Lifecycle != nil })
}

// mutatePods creates a MutatingAdmissionPolicy, and returns once it changes the first container of a sample pod.
func (c cluster) mutatePods(t *testing.T, manifest string, sample *corev1.Pod, changed func(corev1.Container) bool) {
	t.Helper()
	var policy admissionv1beta1.MutatingAdmissionPolicy
	must(t, yaml.UnmarshalStrict([]byte(manifest), &policy))
	binding := admissionv1beta1.MutatingAdmissionPolicyBinding{ObjectMeta: policy.ObjectMeta}
	binding.Spec.PolicyName = policy.Name
	must(t, c.Create(t.Context(), &policy))
	must(t, c.Create(t.Context(), &binding))
	must(t, kube.Await(t.Context(), "the policy "+policy.Name+" to act", time.Minute, func(ctx context.Context) error {
		pod := sample.DeepCopy()
		pod.Name = "sample"
		if err := c.Create(ctx, pod, client.DryRunAll); err != nil {
			return err
		}
		if !changed(pod.Spec.Containers[0]) {
			return errors.New("a new pod is unchanged")
		}
		return nil
	}))
}

// otherOperator writes a file for -implementation that gives the lab's operator another name, and no features.
func otherOperator(t *testing.T) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "other.yaml")
	const other = "name: other\noperator: {namespace: assay-system, selector: app.kubernetes.io/name=assay-operator}\n"
	must(t, os.WriteFile(file, []byte(other), 0o644))
	return file
}

// wantHeld checks that a running pod with no device asks Karpenter to spare a node.
func (c cluster) wantHeld(t *testing.T, namespace, node string) {
	t.Helper()
	pods, err := c.PodsMatching(t.Context(), namespace, workload.HoldLabel)
	must(t, err)
	if len(pods) != 1 {
		t.Fatalf("%d pods hold a node, want 1", len(pods))
	}
	pod := pods[0]
	_, hasDevice := pod.Spec.Containers[0].Resources.Limits[c.profile.Resource()]
	spared := pod.Annotations["karpenter.sh/do-not-disrupt"] == "true"
	if pod.Spec.NodeName != node || pod.Status.Phase != corev1.PodRunning || hasDevice || !spared {
		t.Errorf("the node %s is not held: %s", node, kube.Describe(pod))
	}
}

// wantInEvidence checks that each text is in some file of a report's evidence that matches pattern.
func wantInEvidence(t *testing.T, dir, pattern string, texts ...string) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, "evidence", pattern))
	var all strings.Builder
	for _, file := range files {
		content, err := os.ReadFile(file)
		must(t, err)
		all.Write(content)
	}
	for _, text := range texts {
		if !strings.Contains(all.String(), text) {
			t.Errorf("none of the %d files at %s has %q", len(files), pattern, text)
		}
	}
}
