//go:build lab

package labtest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/faults"
	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/helm"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/suites/extended"
	"github.com/assay-project/assay/conformance/internal/tenancy"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
)

// extendedFault alters manifests, or acts on the main service when the check says that it waits for something.
type extendedFault struct {
	cause  string
	tamper func(harness.Manifests)
	when   string
	act    func(*testing.T, *harness.Run, *harness.Service)
}

var extendedFaults = map[reports.CheckID]extendedFault{
	"extended.stray-paths": {cause: "no demand and no backend", when: "to stay at zero", act: func(t *testing.T, _ *harness.Run, s *harness.Service) {
		t.Cleanup(s.KeepAwake(t.Context()))
	}},
	"extended.cold-stream-error": {cause: "expected an error event", tamper: func(m harness.Manifests) {
		m.Service.Spec.Endpoint.ColdStart.Mode = v1alpha1.ColdStartReject
	}},
	"extended.cancelled-start": {cause: "still holds its device", tamper: func(m harness.Manifests) {
		m.Runtime.Spec.Container.Env = append(m.Runtime.Spec.Container.Env, v1alpha1.EnvVar{Name: "STUB_FAULT", Value: "ignore-sigterm"})
	}},
	"extended.offline-wake": {cause: "did not wake", tamper: func(m harness.Manifests) {
		m.Runtime.Spec.Container.Env = append(m.Runtime.Spec.Container.Env, v1alpha1.EnvVar{Name: "HF_HUB_OFFLINE", Value: "0"})
	}},
	"extended.gateway-restart":  {cause: "a stream under load", when: "new pods of the gateway", act: kill(v1alpha1.LabelGateway)},
	"extended.operator-restart": {cause: "a stream under load", when: "new pods of the operator", act: kill(v1alpha1.LabelRuntime)},
	"extended.keda-restart":     {cause: "a stream under load", when: "new pods of KEDA", act: kill(v1alpha1.LabelRuntime)},
	"extended.backend-killed": {cause: "!!!!", when: "the stream of the killed pod", act: func(t *testing.T, run *harness.Run, s *harness.Service) {
		garbage, err := faults.Find("garbage-output")
		must(t, err)
		broken := run.Sent(s.Manifests)
		garbage.Tamper(broken)
		must(t, run.Cluster.Patch(t.Context(), broken.Runtime, client.MergeFrom(s.Runtime)))
		var ready []corev1.Pod
		must(t, run.Await(t.Context(), "only a broken backend", time.Minute, func(ctx context.Context) error {
			pods, err := s.Replicas(ctx)
			if err != nil || len(pods) != 1 || !slices.ContainsFunc(pods[0].Spec.Containers[0].Env, func(v corev1.EnvVar) bool { return v.Value == garbage.Name }) {
				s.Gateway.Question(ctx, harness.AsJSON)
				return errors.Join(errors.New(kube.Describe(pods...)), err)
			}
			return s.ReadyReplicas(1, &ready)(ctx)
		}))
	}},
	"extended.prompt-release": {cause: "expected within the stabilization", tamper: func(m harness.Manifests) {
		m.Service.Spec.Scaling.ScaleDownStabilization.Duration += 10 * time.Second
	}},
	"extended.authentication":   {cause: "expected 401", tamper: func(m harness.Manifests) { m.Service.Spec.Endpoint.Authentication = nil }},
	"extended.hardware-profile": {cause: "node selector lacks", tamper: func(m harness.Manifests) { m.Service.Annotations = nil }},
}

// kill ends the run's pods that have a label, with no time to drain.
func kill(label string) func(*testing.T, *harness.Run, *harness.Service) {
	return func(t *testing.T, run *harness.Run, _ *harness.Service) {
		must(t, run.Cluster.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(run.Namespace.Name), client.HasLabels{label}, client.GracePeriodSeconds(1)))
	}
}

func TestExtendedFaults(t *testing.T) {
	c := startCluster(t, "ascend", lab.Config{})
	for _, check := range extended.Suite.Checks {
		name := strings.TrimPrefix(string(check.ID), "extended.")
		t.Run(name, func(t *testing.T) {
			fault, exists := extendedFaults[check.ID]
			if !exists {
				t.Fatal("no fault shows that this check can fail")
			}
			run := c.harness(t, name)
			defer func() { must(t, tenancy.Remove(t.Context(), c.Cluster, run.Namespace)) }()
			run.Operator = harness.Operator{Namespace: helm.Namespace, Features: harness.Features}
			run.Tamper = fault.tamper
			run.Progress = func(line string) {
				if fault.when != "" && strings.Contains(line, fault.when) {
					fault.when = ""
					service, err := run.Main(t.Context())
					must(t, err)
					fault.act(t, run, service)
				}
			}
			result := run.Perform(t.Context(), check)
			if t.Log(result.Message); result.Status != reports.StatusFailed || !strings.Contains(result.Message, fault.cause) {
				t.Errorf("%s, want it failed with %q", result.Status, fault.cause)
			}
		})
	}
}

func TestExtendedChecks(t *testing.T) {
	run, dir := startRun(t, "--level=scale-to-zero", "--device=ascend-310p-pro", "--extended")
	run.until("")
	_ = run.cmd.Wait()
	report := verified(t, dir)
	wantTopLevel(t, report, 2)
	extended := slices.DeleteFunc(report.Checks, func(c reports.Check) bool { return c.ID.Core() })
	if len(extended) != 11 {
		t.Errorf("%d extended checks, want 11", len(extended))
	}
	for _, check := range extended {
		// How soon the pods go depends on the machine's load. BenchmarkColdStartAndRelease holds that target.
		late := check.ID == "extended.prompt-release" && strings.Contains(check.Message, "the pods were gone")
		if check.Status != reports.StatusPassed && !late {
			t.Errorf("%s: %s: %s", check.ID, check.Status, check.Message)
		}
	}
	// The authentication check's keys are 26 characters of base32.
	key := regexp.MustCompile(`\b[A-Z2-7]{26}\b`)
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if text, _ := os.ReadFile(path); key.Match(text) && entry.Name() != reports.AttestationFile {
			t.Errorf("%s holds a bearer key", path)
		}
		return err
	}))
}
