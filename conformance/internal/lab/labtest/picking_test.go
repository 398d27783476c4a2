//go:build lab

package labtest

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance"
	"github.com/assay-project/assay/conformance/check"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/suites"
	"github.com/assay-project/assay/reports"
)

func wantOnly(t *testing.T, report *reports.Report, id reports.CheckID, status reports.Status) {
	t.Helper()
	g := NewWithT(t)
	g.Expect(report.Check(id).Status).To(Equal(status))
	g.Expect(report.Checks).To(HaveEach(Or(HaveField("ID", id), HaveField("Status", reports.StatusNotRun))))
	g.Expect(report.Claim.Level).To(Equal(reports.ClaimNone))
	g.Expect(report.Run.Error).To(BeEmpty())
}

func TestEachCheckPassesAlone(t *testing.T) {
	c := startCluster(t, "ascend", lab.Config{})
	for _, check := range suites.All {
		t.Run(string(check.ID), func(t *testing.T) {
			run, dir := startRun(t, "--level=scale-to-zero", "--device=ascend", "--kubeconfig="+c.kubeconfig,
				"--only="+string(check.ID))
			run.exits(0, "PARTIAL")
			wantOnly(t, verified(t, dir), check.ID, reports.StatusPassed)
		})
	}
}

var rerunLine = regexp.MustCompile(`(?m)^Rerun: +assay run (.*)$`)

func TestARerunInAKeptNamespaceReusesTheWeights(t *testing.T) {
	g := NewWithT(t)
	first, dir := startRun(t, "--level=scale-to-zero", "--device=ascend", "--only=runtime.serves,scale.drain",
		"--inject=no-drain", "--keep")
	t.Cleanup(func() { _, _ = lab.Down(context.Background(), dir+"-lab") })
	printed := rerunLine.FindStringSubmatch(first.exits(1))
	g.Expect(printed).NotTo(BeNil())
	weights := readFile(t, dir, "evidence/cache/after-prewarm.txt")
	g.Expect(weights).NotTo(BeEmpty())

	// The user has fixed what was wrong.
	fixed := strings.Replace(printed[1], "--inject=no-drain", "", 1)
	again := func(only string, says ...string) (*reports.Report, string) {
		run, dir := startRun(t, strings.Fields(strings.Replace(fixed, "--only=scale.drain", "--only="+only, 1))...)
		run.exits(0, says...)
		return verified(t, dir), dir
	}
	report, dir2 := again("scale.drain", "the main service reuses the weights")
	wantOnly(t, report, reports.CheckScaleDrain, reports.StatusPassed)
	g.Expect(readFile(t, dir2, "evidence/cache/after-prewarm.txt")).To(Equal(weights), "the files have other times")
	g.Expect(report.Untested).To(ContainElement(HavePrefix("downloading the weights")))
	g.Expect(readFile(t, dir2, "evidence/cluster/events.txt")).
		NotTo(ContainSubstring("Pod/engine "), "those events are the first run's")

	_, dir3 := again("runtime.serves", "the engine's pod reuses the weights")
	g.Expect(readFile(t, dir3, "evidence/manifests/engine-pod.yaml")).To(ContainSubstring("claimName: engine-weights"))

	_, dir4 := again("scale.prewarm", "starts with an empty cache")
	g.Expect(readFile(t, dir4, "evidence/cache/after-prewarm.txt")).NotTo(Equal(weights))
}

func TestAVendorsChecksReachTheEngineAndTheGateway(t *testing.T) {
	c := startCluster(t, "ascend", lab.Config{})
	tool := check.Check{ID: "acme.tool", Level: reports.LevelRuntime,
		Run: func(ctx context.Context, t *check.T) (string, error) {
			engine, err := t.Engine(ctx)
			if err != nil {
				return "", err
			}
			env := t.Env()
			if err := env.Client.Get(ctx, client.ObjectKey{Namespace: env.Namespace, Name: engine.Pod.Name},
				&corev1.Pod{}); err != nil {
				return "", err
			}
			output, err := engine.Exec(ctx, "npu-smi", "info")
			return fmt.Sprintf("%.5s has a 910B3: %t, simulated: %t",
				engine.Pod.Name, strings.Contains(string(output), "910B3"), env.Simulated), err
		}}
	asks := check.Check{ID: "acme.asks", Level: reports.LevelIntegrated,
		Run: func(ctx context.Context, t *check.T) (string, error) {
			gateway, err := t.Gateway(ctx)
			if err != nil {
				return "", err
			}
			return gateway.Ask(ctx, t.Env().Profile.KnownAnswer.Prompt, 16)
		}}
	keys := t.TempDir()
	must(t, reports.GenerateKeyPair(keys, ""))
	for level, want := range map[reports.Level][]string{
		reports.LevelRuntime:    {"engin has a 910B3: true, simulated: true", ""},
		reports.LevelIntegrated: {"model has a 910B3: true, simulated: true", "Paris is the simulated answer."},
	} {
		g := NewWithT(t)
		result, err := conformance.Run(t.Context(), conformance.Options{
			Level: string(level), Device: "ascend", Kubeconfig: c.kubeconfig, Checks: []check.Check{tool, asks},
			Out: t.TempDir(), Key: filepath.Join(keys, reports.PrivateKeyFile),
		}, io.Discard)
		must(t, err)
		g.Expect([]string{result.Report.Check(tool.ID).Message, result.Report.Check(asks.ID).Message}).To(Equal(want))
		g.Expect(result.Failure).NotTo(HaveOccurred())
		g.Expect(result.Report.Claim.Level).To(Equal(level.Claim()))
	}
}
