//go:build lab

package labtest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/harnesstest"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/run/tenancy"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/devices"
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
	killNode func(name string) error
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
	c := cluster{
		images: running.Images, profile: config.Profile, registry: running.Registry,
		kubeconfig: filepath.Join(t.TempDir(), "kubeconfig"),
	}
	c.running, c.killNode = running.Running, running.KillNode
	must(t, os.WriteFile(c.kubeconfig, running.Kubeconfig, 0o600))
	c.Cluster, err = kube.Connect(running.Kubeconfig)
	must(t, err)
	return c
}

// attempt returns a check's view of a namespace of its own, in which a test can deploy services.
// The profile is the lab's, as edit leaves it. edit may be nil.
func (c cluster) attempt(t testing.TB, namespace string, edit func(*devices.Profile)) *harness.T {
	t.Helper()
	return c.attemptOn(t, noctaya.Reference(), namespace, edit)
}

// attemptOn is attempt for any stack.
func (c cluster) attemptOn(t testing.TB, judged stack.Stack, namespace string, edit func(*devices.Profile)) *harness.T {
	t.Helper()
	profile := c.running(c.profile)
	if edit != nil {
		edit(profile)
	}
	session := harnesstest.NewSession(t, c.Cluster, judged, profile, namespace, func(string) {})
	must(t, tenancy.AwaitServiceAccount(t.Context(), c.Cluster, namespace))
	return session.NewT("test.own", 1)
}
