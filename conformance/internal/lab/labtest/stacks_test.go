//go:build lab

package labtest

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

// wantAllButAdmission expects the verdict on a stack that does everything, except to limit the requests that it holds.
func wantAllButAdmission(t *testing.T, dir, name, version string) *reports.Report {
	t.Helper()
	g, report := NewWithT(t), verified(t, dir)
	for _, check := range report.Checks {
		switch {
		case check.ID == reports.CheckScaleAdmission:
			g.Expect(check.Status).To(Equal(reports.StatusFailed), check.Message)
			g.Expect(check.Message).To(ContainSubstring("does not limit the requests that it holds"))
		case check.ID == reports.CheckScalePrewarm:
			g.Expect(check.Status).To(Equal(reports.StatusNotApplicable), check.Message)
		case strings.HasPrefix(string(check.ID), "scale."):
			g.Expect(check.Status).To(Equal(reports.StatusPassed), "%s: %s", check.ID, check.Message)
		default:
			g.Expect(check.WentWrong()).To(BeFalse(), "%s: %s", check.ID, check.Message)
		}
	}
	g.Expect(report.Run.Error).To(BeEmpty())
	g.Expect(report.Claim.Level).To(BeEquivalentTo(reports.LevelIntegrated))
	g.Expect(report.Run.Stack).To(And(HaveField("Name", name), HaveField("Version", ContainSubstring(version))))
	g.Expect(report.Images).NotTo(ContainElement(HaveField("Role", "operator")), "Assay's own operator had a part")
	for _, role := range []string{"http-operator", "interceptor", "scaler", "keda"} {
		g.Expect(report.Images).To(ContainElement(And(HaveField("Role", role), HaveField("Digest", Not(BeEmpty())))))
		g.Expect(filepath.Glob(filepath.Join(dir, "evidence/logs", role, "*/*"))).NotTo(BeEmpty(), role)
	}
	g.Expect(readFile(t, dir, "report.html")).To(And(ContainSubstring("Did not hold"), ContainSubstring("Held")))
	g.Expect(readFile(t, dir, "evidence/manifests/model/scaledobject.yaml")).NotTo(ContainSubstring("REDACTED"))
	return report
}

func TestTheAddOnIsJudged(t *testing.T) {
	run, dir := startRun(t, "--level=scale-to-zero", "--device=ascend", "--stack=KEDA-http")
	run.exits(1, "with keda-http")
	wantDeviceProof(t, wantAllButAdmission(t, dir, "keda-http", "0.15.0"), 2)
}

func TestBothStacksOnARealEngine(t *testing.T) {
	for name, version := range map[string]string{"keda-http": "0.15.0", "kserve": "0.20.0"} {
		t.Run(name, func(t *testing.T) {
			run, dir := startRun(t, "--level=scale-to-zero", "--device=nvidia", "--engine=llama.cpp", "--stack="+name)
			run.exits(1)
			wantAllButAdmission(t, dir, name, version)
		})
	}
}

// withoutDrainHook returns a copy of keda-http that has none.
func withoutDrainHook(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "stack")
	start(t, "stacks", "--export", "keda-http", dir).exits(0)
	file := filepath.Join(dir, "deployment.yaml")
	text, err := os.ReadFile(file)
	must(t, err)
	before, _, _ := bytes.Cut(text, []byte("          lifecycle:"))
	must(t, os.WriteFile(file, before, 0o600))
	return dir
}

func TestWithoutItsHookTheAddOnFailsTheDrain(t *testing.T) {
	for _, engine := range []string{"stub", "llama.cpp"} {
		t.Run(engine, func(t *testing.T) {
			run, dir := startRun(t, "--level=scale-to-zero", "--device=nvidia", "--only=scale.drain",
				"--engine="+engine, "--stack="+withoutDrainHook(t))
			run.exits(1, "did not survive")
			wantOnly(t, verified(t, dir), reports.CheckScaleDrain, reports.StatusFailed)
		})
	}
}

func TestAStackUnderDRAWithMeasuringAndExtendedChecks(t *testing.T) {
	g := NewWithT(t)
	run, dir := startRun(t, "--level=scale-to-zero", "--device=nvidia", "--stack=kserve", "--allocation=dra",
		"--extended", "--measure", "--samples=1", "--skip=scale.admission")
	run.exits(1)
	report := verified(t, dir)
	ran := []reports.CheckID{
		"extended.accuracy", "extended.operator-restart", "extended.keda-restart", "extended.backend-killed",
		"extended.node-drain",
	}
	for _, check := range report.Checks {
		g.Expect(check.WentWrong()).To(BeFalse(), "%s: %s", check.ID, check.Message)
		if slices.Contains(ran, check.ID) {
			g.Expect(check.Status).To(Equal(reports.StatusPassed), "%s: %s", check.ID, check.Message)
		} else if harness.Group(check.ID) == "extended" {
			g.Expect(check).To(And(HaveField("Status", reports.StatusSkipped), HaveField("Message", ContainSubstring("kserve"))))
		}
	}
	g.Expect(report.Run.Error).To(BeEmpty())
	g.Expect(report.Claim.Integrations).To(ContainElement("allocation/dra"))
	for _, metric := range []reports.Metric{reports.MetricColdStart, reports.MetricScaleOut, reports.MetricRelease} {
		g.Expect(report.Measurements).To(ContainElement(HaveField("Name", metric)))
	}
}

func TestTheGuideToJudgingAStack(t *testing.T) {
	g := NewWithT(t)
	page := openGuide(t, "validate/judge-your-own-stack.md", freshCheckout(t))
	page.follow("Start from the nearest stack")
	page.follow("Make it yours")
	g.Expect(page.follow("Rehearse in the lab")).To(ContainSubstring("PASSED: integrated"))

	addOn, err := config.FindStack("keda-http")
	must(t, err)
	c := startCluster(t, "nvidia", lab.Config{WithoutOperator: true, CRDs: addOn.CRDs})
	named := []string{"--device=nvidia", "--kubeconfig=" + c.kubeconfig}
	start(t, append([]string{"doctor", "--stack=kserve"}, named...)...).exits(1, "inferenceservices.serving.kserve.io")

	page.on(c, map[string]string{"CONTEXT": c.contextName(t)})
	page.follow("Examine the cluster")
	g.Expect(page.follow("Run the suite")).To(And(ContainSubstring("Did not hold"), ContainSubstring("with my-keda-http")))
	var namespaces corev1.NamespaceList
	must(t, c.List(t.Context(), &namespaces, client.HasLabels{workload.RunLabel}))
	g.Expect(namespaces.Items).To(BeEmpty())

	// A later run takes over a kept namespace, with the weights that are in it.
	kept := append([]string{"--level=integrated", "--only=integrated.inference", "--stack=keda-http", "--namespace=kept"},
		named...)
	first, _ := startRun(t, append(kept, "--keep")...)
	first.exits(0)
	second, _ := startRun(t, kept...)
	second.exits(0, "reuses the weights")
}
