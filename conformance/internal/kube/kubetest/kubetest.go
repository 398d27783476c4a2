// Package kubetest gives tests a real API server on loopback, with no nodes and no controllers.
package kubetest

import (
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/internal/programs"
)

// Start returns the administrator of an API server that has the CRDs in the given folders, and ends with the test.
func Start(t *testing.T, crds ...string) *kube.Cluster {
	t.Helper()
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	program := func(name string) string {
		path, err := programs.Find(name)
		must(err)
		return path
	}
	environment := &envtest.Environment{
		UseExistingCluster: new(false), ControlPlaneStartTimeout: 3 * time.Minute, ControlPlaneStopTimeout: time.Minute,
		CRDInstallOptions: envtest.CRDInstallOptions{Paths: crds, ErrorIfPathMissing: true, MaxTime: time.Minute},
	}
	environment.ControlPlane.Etcd = &envtest.Etcd{Path: program("etcd")}
	environment.ControlPlane.KubectlPath = program("kubectl")
	environment.ControlPlane.GetAPIServer().Path = program("kube-apiserver")
	environment.ControlPlane.GetAPIServer().Configure().Set("advertise-address", "127.0.0.1").
		Set("endpoint-reconciler-type", "none")
	_, err := environment.Start()
	must(err)
	t.Cleanup(func() { must(environment.Stop()) })
	cluster, err := kube.Connect(environment.KubeConfig)
	must(err)
	return cluster
}
