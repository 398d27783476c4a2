package template

import (
	"encoding/json"
	"math/rand/v2"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
)

func a10(t *testing.T, edit func(workload.Spec)) workload.Spec {
	t.Helper()
	profile, err := devices.Select("nvidia-a10", nil)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return workload.Main(profile).Altered(edit)
}

func TestTheStacksThatRunTakeEveryProfile(t *testing.T) {
	for _, name := range []string{"keda-http", "kserve"} {
		for _, profile := range devices.All() {
			if _, err := selected(t, name).Stack().Accepts(workload.Main(profile)); err != nil {
				t.Errorf("%s on %s: %v", profile.Name, name, err)
			}
		}
	}
	for _, name := range []string{"kserve-knative", "kubeai"} {
		folder := selected(t, name)
		if _, err := folder.Stack().Accepts(a10(t, nil)); err != nil || !folder.NeverRun {
			t.Errorf("%s: neverRun is %t, and the error is %v", name, folder.NeverRun, err)
		}
	}
}

func TestAFieldThatCannotBeExpressedIsRefusedByName(t *testing.T) {
	for _, test := range []struct {
		stack, field string
		edit         func(workload.Spec)
	}{
		{"kserve", "scaling.yield", func(m workload.Spec) { m.Service.Spec.Scaling.Yield = new(false) }},
		{"kserve", "endpoint.coldStart.mode", workload.Spec.Reject},
		{"keda-http", "scaling.queue", func(m workload.Spec) { m.Service.Spec.Endpoint.MaxQueue = 50 }},
		{"kserve-knative", "pod.priorityClassName", func(m workload.Spec) { m.Service.Spec.PriorityClassName = "high" }},
		{"kubeai", "engine.command", func(m workload.Spec) { m.Runtime.Spec.Container.Command = []string{"vllm"} }},
	} {
		_, err := selected(t, test.stack).Stack().Accepts(a10(t, test.edit))
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("cannot express " + test.field)))
	}
}

func TestPlaceholders(t *testing.T) {
	given := values{
		"name": "m", "port": int64(80), "engine.args": []any{"a", "b"}, "pod": map[string]any{"x": 1.0, "y": 1.0},
	}
	for template, want := range map[string]string{
		`"${port}"`:                               `80`,
		`"${port:text}"`:                          `"80"`,
		`"${name}:${port}"`:                       `"m:80"`,
		`"$${HOME} $(HOME) $$"`:                   `"${HOME} $(HOME) $$"`,
		`["x", "${engine.args}", ["${name}"]]`:    `["x", "a", "b", ["m"]]`,
		`["${engine.command}"]`:                   `[]`,
		`{"limit": "${scaling.queue:text}"}`:      `{}`,
		`{"$merge": "${pod}", "y": 2}`:            `{"x": 1, "y": 2}`,
		`{"$merge": "${podAnnotations}", "#": 2}`: `{"#": 2}`,
	} {
		g := NewWithT(t)
		var tree any
		g.Expect(json.Unmarshal([]byte(template), &tree)).To(Succeed())
		filled, err := given.fill(tree, nil)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(json.Marshal(filled)).To(MatchJSON(want), template)
	}
}

func TestAProfilesTextStaysText(t *testing.T) {
	pieces := []string{
		"${name}", "${nothing}", "$${", "$merge", "\n---\n", ": ", "- ", "\"", "#", "&a", "*a", "1e3", "null",
	}
	random, folder := rand.New(rand.NewPCG(25, 0)), selected(t, "keda-http")
	for range 200 {
		g := NewWithT(t)
		var text string
		for range 1 + random.IntN(4) {
			text += pieces[random.IntN(len(pieces))]
		}
		m := a10(t, func(m workload.Spec) { m.AddArgument(text) })
		given, err := valuesOf(m, workload.BackendPod(m, ""))
		g.Expect(err).NotTo(HaveOccurred())
		objects, err := folder.render(given)
		g.Expect(err).NotTo(HaveOccurred())
		var deployment appsv1.Deployment
		g.Expect(runtime.DefaultUnstructuredConverter.FromUnstructured(objects[0].Object, &deployment)).To(Succeed())
		g.Expect(deployment.Spec.Template.Spec.Containers[0].Args).To(Equal(m.Args()))
	}
}

func TestAnObjectOutsideTheNamespaceIsRefusedBeforeAnyIsMade(t *testing.T) {
	g, cluster := NewWithT(t), kubetest.Start(t)
	role := "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: '${name}'}}"
	judged := selected(t, exported(t, "keda-http", "everywhere.yaml", "", role)).Stack()
	site := stack.Site{Cluster: cluster, Namespace: &corev1.Namespace{}}
	_, err := judged.Deploy(t.Context(), site, workload.Of(devices.All()[0], metav1.NamespaceDefault, "model"))
	g.Expect(err).To(MatchError(ContainSubstring("everywhere.yaml: kind: its objects are in no namespace")))
	var anchors corev1.ConfigMapList
	g.Expect(cluster.List(t.Context(), &anchors, client.HasLabels{workload.ServiceLabel})).To(Succeed())
	g.Expect(anchors.Items).To(BeEmpty())
}

func TestTheAddOnIsFoundHoweverItWasInstalled(t *testing.T) {
	pod := func(name, instance, component string) labels.Set {
		const prefix = "app.kubernetes.io/"
		return labels.Set{prefix + "name": name, prefix + "instance": instance, prefix + "component": component}
	}
	for i, installs := range [][]labels.Set{
		{pod("http", "operator", "add-on"), pod("http-add-on", "a-release", "operator")},
		{pod("http", "interceptor", "add-on"), pod("http-add-on", "a-release", "interceptor")},
		{pod("http", "external-scaler", "add-on"), pod("http-add-on", "a-release", "scaler")},
	} {
		for j, component := range selected(t, "keda-http").ControlPlane {
			selector, err := labels.Parse(component.Selector)
			for _, labelled := range installs {
				if err != nil || selector.Matches(labelled) != (i == j) {
					t.Errorf("the %s's selector is wrong about %s (%v)", component.Role, labelled, err)
				}
			}
		}
	}
}

func TestKServeIsGivenALimitForEachRequest(t *testing.T) {
	for request, limit := range map[string]string{"4": "4", "20m": "1"} {
		g := NewWithT(t)
		m := a10(t, func(m workload.Spec) { m.Service.Spec.Resources.CPU = new(resource.MustParse(request)) })
		given, err := valuesOf(m, workload.BackendPod(m, ""))
		g.Expect(err).NotTo(HaveOccurred())
		objects, err := selected(t, "kserve").render(given)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(objects[0].MarshalJSON()).To(ContainSubstring(
			`{"limits":{"cpu":%q,"memory":"16Gi","nvidia.com/gpu":"1"},"requests":{"cpu":%q,"memory":"16Gi"}}`, limit, request))
	}
}
