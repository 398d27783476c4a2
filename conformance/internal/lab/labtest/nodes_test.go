//go:build lab

package labtest

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
)

// withSharedCache writes a profile that is a built-in one but for its cache, and returns the folder.
func withSharedCache(t testing.TB, builtIn string) string {
	t.Helper()
	dir := t.TempDir()
	profile := "extends: " + builtIn + "\nname: shared-cache\n"
	must(t, os.WriteFile(filepath.Join(dir, "profile.yaml"), []byte(profile), 0o644))
	must(t, os.WriteFile(filepath.Join(dir, "service.yaml"), []byte("spec: {cache: {strategy: SharedPVC}}\n"), 0o644))
	return dir
}

// runLeavingNothing returns the report of a run that passed, and whose lab then left no process and no file.
func runLeavingNothing(t *testing.T, args ...string) *reports.Report {
	t.Helper()
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	before := hostState(t)
	run, dir := startRun(t, append(args, "--level=scale-to-zero")...)
	run.until("scale.release")
	processes := descendants(run.cmd.Process.Pid)
	run.exits(0)
	if len(processes) == 0 {
		t.Error("the lab's processes were not seen")
	}
	wantGone(t, processes)
	if after := hostState(t); after != before {
		t.Errorf("the lab changed the host from\n%s\nto\n%s", before, after)
	}
	if left, _ := filepath.Glob(filepath.Join(temp, "*")); len(left) > 0 {
		t.Errorf("files left: %q", left)
	}
	return verified(t, dir)
}

// wantHosts checks on how many nodes replicas served at once. The first node of several has no devices.
func wantHosts(t *testing.T, report *reports.Report, want int) {
	t.Helper()
	var hosts []string
	for _, replica := range report.Observations.ServingAtOnce {
		hosts = append(hosts, replica.Devices[0].Node)
	}
	slices.Sort(hosts)
	if len(slices.Compact(slices.Clone(hosts))) != want || slices.Contains(hosts, "lab") {
		t.Errorf("the replicas were on %q, want %d workers", hosts, want)
	}
}

func TestANodeLocalCacheKeepsReplicasOnOneWorker(t *testing.T) {
	report := runLeavingNothing(t, "--device=ascend", "--lab-nodes=3")
	wantTopLevel(t, report, 2)
	wantHosts(t, report, 1)
}

func TestASharedCacheSpreadsReplicasOverWorkers(t *testing.T) {
	report := runLeavingNothing(t, "--device="+withSharedCache(t, "ascend-910b3"), "--lab-nodes=3")
	wantTopLevel(t, report, 2)
	wantHosts(t, report, 2)
}

func TestANamedClusterIsCordonedOnlyOnRequest(t *testing.T) {
	device := withSharedCache(t, "ascend-910b3")
	c := startCluster(t, device, lab.Config{Nodes: 4})
	drain := func(want string, args ...string) {
		run, dir := startRun(t, append(args, "--kubeconfig="+c.kubeconfig, "--device="+device,
			"--level=scale-to-zero", "--only=extended.node-drain")...)
		run.until("")
		_ = run.cmd.Wait()
		check := verified(t, dir).Check("extended.node-drain")
		t.Log(check.Message)
		if check.Status != reports.StatusPassed || !strings.Contains(check.Message, want) ||
			!strings.Contains(check.Message, "1 of 2 backends") {
			t.Errorf("the check is %s, want a pass with %q and a budget for the backends", check.Status, want)
		}
	}
	drain("that needs -cordon")
	drain("cordoned, the service answered from lab-", "--cordon")

	// A killed run's cordon goes with `assay clean`, and any other stays.
	must(t, c.Cordon(t.Context(), "lab-4", "someone-else"))
	run, _ := startRun(t, "--kubeconfig="+c.kubeconfig, "--device="+device, "--level=scale-to-zero",
		"--only=extended.node-drain", "--cordon")
	run.signalAt("the eviction of", os.Kill).exits(-1)
	if cordoned := c.cordoned(t); len(cordoned) != 2 {
		t.Fatalf("cordoned after the kill: %q, want the run's node and lab-4", cordoned)
	}
	start(t, "clean", "--kubeconfig="+c.kubeconfig).exits(0)
	if cordoned := c.cordoned(t); !slices.Equal(cordoned, []string{"lab-4"}) {
		t.Errorf("cordoned after the clean-up: %q, want only lab-4", cordoned)
	}
	must(t, kube.Await(t.Context(), "the runs' volumes to go", time.Minute, c.hasNoVolumes))
}

func (c cluster) cordoned(t *testing.T) (names []string) {
	t.Helper()
	var nodes corev1.NodeList
	must(t, c.List(t.Context(), &nodes, client.MatchingFields{"spec.unschedulable": "true"}))
	for _, node := range nodes.Items {
		names = append(names, node.Name)
	}
	return names
}

func (c cluster) hasNoVolumes(ctx context.Context) error {
	var volumes corev1.PersistentVolumeList
	err := c.List(ctx, &volumes)
	if len(volumes.Items) > 0 {
		return fmt.Errorf("%s is left", volumes.Items[0].Name)
	}
	return err
}

func TestAServiceOutlivesAKilledNode(t *testing.T) {
	c, ctx := startCluster(t, withSharedCache(t, "ascend-910b3"), lab.Config{Nodes: 3}), t.Context()
	service, err := c.attempt(t, "lost", nil).Main(ctx)
	must(t, err)
	stream, err := service.StartStream(ctx)
	must(t, err)
	// This leaves the gateway an idle connection, down which the request after the kill goes unacknowledged.
	_, err = service.Gateway.Answer(ctx, harness.AsJSON)
	must(t, err)

	lost, killed := stream.Pod.Spec.NodeName, time.Now()
	must(t, c.killNode(lost))
	time.Sleep(300 * time.Millisecond) // the lab does not say when the node is dead, and the connection is kept for 2 s
	late := service.Gateway.Question(ctx, harness.AsJSON)
	cut := stream.Wait()
	t.Logf("the stream failed after %s, and a new request after %s", cut.End.Sub(killed), late.End.Sub(killed))
	if cut.ErrorEvent == "" || cut.Done {
		t.Errorf("the stream ended with no error event: %v", cut.Complete())
	}
	if late.Status != http.StatusBadGateway {
		t.Errorf("the request after the kill got %d, want 502: %v", late.Status, late.Complete())
	}

	// Kubernetes' own toleration would keep the pod on the dead node for five minutes.
	must(t, kube.Await(ctx, "the service to recover", 3*time.Minute, func(ctx context.Context) error {
		_, err := service.Gateway.Answer(ctx, harness.AsJSON)
		return err
	}))
	t.Logf("the service answered again after %s", time.Since(killed))
	moved, err := service.AwaitReplicas(ctx, "the backend that answered", 1, time.Minute)
	must(t, err)
	if moved[0].Spec.NodeName == lost {
		t.Errorf("the ready backend is still on %s", lost)
	}
	gateways, err := c.PodsMatching(ctx, "lost", v1alpha1.LabelGateway)
	must(t, err)
	if len(gateways) != 1 || gateways[0].Spec.NodeName != "lab" {
		t.Errorf("want one gateway on the untainted node, but %s", kube.Describe(gateways...))
	}
}

// BenchmarkThreeNodes alternates the start of a lab of three nodes with that of a lab of one.
func BenchmarkThreeNodes(b *testing.B) {
	const rounds, target = 3, 60.0
	profile, err := devices.Select("ascend", nil)
	must(b, err)
	seconds := func(nodes int) float64 {
		running, err := lab.Start(b.Context(), lab.Config{Profile: profile, Nodes: nodes})
		must(b, err)
		defer running.Stop()
		return running.Startup.Seconds()
	}
	var one, three []float64
	for range rounds {
		one = append(one, seconds(1))
		three = append(three, seconds(3))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(three), "three-nodes-s")
	b.ReportMetric(median(one), "one-node-s")
	if median(three) > target {
		b.Errorf("three nodes are ready after %.0f s (target %.0f)", median(three), target)
	}
}
