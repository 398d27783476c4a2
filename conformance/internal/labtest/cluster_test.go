//go:build lab

package labtest

import (
	"context"
	"os"
	"path/filepath"
	"testing"

	"github.com/assay-project/assay/conformance/internal/evidence"
	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/redact"
	"github.com/assay-project/assay/conformance/internal/tenancy"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

// cluster is a lab that runs apart from any run, as a user's cluster does.
type cluster struct {
	*kube.Cluster
	images lab.Images
	// running returns a profile as it runs in this lab.
	running    func(*devices.Profile) *devices.Profile
	profile    *devices.Profile
	kubeconfig string
	// registry is the lab's, as this process reaches it.
	registry string
}

func startCluster(t testing.TB, device string, config lab.Config) cluster {
	t.Helper()
	var err error
	config.Profile, err = devices.Select(device, nil)
	must(t, err)
	running, err := lab.Start(t.Context(), config)
	must(t, err)
	t.Cleanup(running.Stop)
	t.Logf("the lab was ready after %s", running.Startup)
	c := cluster{images: running.Images, profile: config.Profile, registry: running.Registry, kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	c.running = running.Running
	must(t, os.WriteFile(c.kubeconfig, running.Kubeconfig, 0o600))
	c.Cluster, err = kube.Connect(running.Kubeconfig)
	must(t, err)
	return c
}

// harness returns a run with a namespace of its own, with which a test can deploy services.
func (c cluster) harness(t testing.TB, namespace string) *harness.Run {
	t.Helper()
	folder, err := evidence.New(t.TempDir(), redact.New())
	must(t, err)
	t.Cleanup(func() { must(t, folder.Close()) })
	run := &harness.Run{
		Profile: c.running(c.profile), Cluster: c.Cluster, Report: reports.New(c.profile.Name, reports.LevelScaleToZero),
		Evidence: folder, AddSecret: func(string) {}, Progress: func(string) {},
	}
	run.Report.Run.ID = namespace
	var leave func()
	run.Namespace, leave, err = tenancy.Claim(context.Background(), c.Cluster, namespace, namespace)
	must(t, err)
	t.Cleanup(leave)
	must(t, tenancy.AwaitServiceAccount(t.Context(), c.Cluster, namespace))
	return run
}
