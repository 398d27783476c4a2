package chart_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/operator/chart"
)

// template renders the embedded chart.
func template(t *testing.T, flags ...string) (string, error) {
	g, dir := NewWithT(t), t.TempDir()
	helm, err := programs.Find("helm")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.CopyFS(dir, chart.FS)).To(Succeed())
	args := append([]string{"template", "assay", filepath.Join(dir, chart.Dir), "--namespace=assay-system",
		"--kube-version=1.34.0"}, flags...)
	output, err := exec.Command(helm, args...).CombinedOutput()
	return string(output), err
}

// objects parses what template prints, by "Kind/name".
func objects(t *testing.T, flags ...string) map[string]*unstructured.Unstructured {
	g := NewWithT(t)
	text, err := template(t, flags...)
	g.Expect(err).NotTo(HaveOccurred(), text)
	all := map[string]*unstructured.Unstructured{}
	for _, document := range regexp.MustCompile(`(?m)^---$`).Split(text, -1)[1:] {
		o := &unstructured.Unstructured{}
		g.Expect(yaml.UnmarshalStrict([]byte(document), o)).To(Succeed(), document)
		all[o.GetKind()+"/"+o.GetName()] = o
	}
	return all
}

func TestThePlainManifestIsTheChart(t *testing.T) {
	g := NewWithT(t)
	rendered, err := template(t, "--include-crds")
	g.Expect(err).NotTo(HaveOccurred(), rendered)
	plain, err := os.ReadFile("../install.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(strings.HasSuffix(string(plain), rendered)).To(BeTrue(), "install.yaml is out of date; run: make generate")
}

func TestValuesTurnPartsOnAndOff(t *testing.T) {
	g := NewWithT(t)
	usual := objects(t)
	g.Expect(usual).To(HaveKey("PodDisruptionBudget/assay-operator"))
	g.Expect(objects(t, "--set=replicas=1,webhook.enabled=false")).NotTo(HaveKey(MatchRegexp("Budget|Webhook|Secret")))

	all := objects(t, "--set=networkPolicy.enabled=true,networkPolicy.serviceNamespaces={ai},dashboard.enabled=true",
		"--set=alerts.enabled=true,serviceMonitor.enabled=true,serviceMonitor.labels.release=prometheus")
	for _, extra := range []string{
		"NetworkPolicy/assay-operator", "NetworkPolicy/assay-gateways", "NetworkPolicy/assay-backends",
		"ServiceMonitor/assay-operator", "ServiceMonitor/assay-gateways", "PrometheusRule/assay", "ConfigMap/assay-dashboard",
	} {
		g.Expect(usual).NotTo(HaveKey(extra))
		g.Expect(all).To(HaveKey(extra))
	}
	g.Expect(all["ServiceMonitor/assay-gateways"].GetLabels()).To(HaveKeyWithValue("release", "prometheus"))
	dashboard, _, _ := unstructured.NestedString(all["ConfigMap/assay-dashboard"].Object, "data", "assay.json")
	g.Expect(chart.FS.ReadFile(chart.Dir + "/files/dashboard.json")).To(MatchJSON(dashboard))
}

func TestTheSchemaRefusesMistakes(t *testing.T) {
	for _, value := range []string{"replica=2", "replicas=0", "operator.image=a b", "webhook.port=8080",
		"imagePullSecrets={name}"} {
		output, _ := template(t, "--set="+value)
		NewWithT(t).Expect(output).To(ContainSubstring("values don't meet the specifications"), value)
	}
}

func TestTheMutatingWebhookRunsBeforeKServes(t *testing.T) {
	NewWithT(t).Expect(objects(t)).To(HaveKey(Satisfy(func(key string) bool {
		name, mutating := strings.CutPrefix(key, "MutatingWebhookConfiguration/")
		return mutating && name < "inferenceservice.serving.kserve.io"
	})))
}

func TestWithoutSharingTheOperatorLacksItsRights(t *testing.T) {
	g := NewWithT(t)
	on, err := template(t, "--set=sharing.enabled=null,sharing.holdTime=0s")
	g.Expect(err).NotTo(HaveOccurred(), on)
	off, err := template(t, "--set=sharing.enabled=false")
	g.Expect(err).NotTo(HaveOccurred(), off)
	for _, right := range []string{"[pods/eviction]", "[pods/status]", "[persistentvolumes]"} {
		g.Expect(on).To(ContainSubstring(right))
		g.Expect(off).NotTo(ContainSubstring(right))
	}
	g.Expect(on).To(And(ContainSubstring("--hold-time=0s"), Not(ContainSubstring("--sharing"))))
	g.Expect(off).To(ContainSubstring("--sharing=false"))
}
