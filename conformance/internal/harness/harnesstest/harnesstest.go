// Package harnesstest gives tests a session of their own on a cluster, without a whole run around it.
package harnesstest

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/harness/evidence"
	"github.com/assay-project/assay/conformance/internal/harness/facts"
	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/devices"
)

// NewSession creates a namespace, and returns a session in it that takes the stack to be running.
func NewSession(
	t testing.TB, cluster *kube.Cluster, judged stack.Stack, profile *devices.Profile, name string, say func(string),
) *harness.Session {
	t.Helper()
	env, outputs := Prepare(t, cluster, judged, profile, name, say)
	return harness.NewSession(env, outputs, harness.Fault{})
}

// Prepare returns what NewSession makes a session of, for a test that changes it or injects a fault.
func Prepare(
	t testing.TB, cluster *kube.Cluster, judged stack.Stack, profile *devices.Profile, name string, say func(string),
) (harness.Env, harness.Outputs) {
	t.Helper()
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name}}
	if err := cluster.Create(t.Context(), namespace); err != nil {
		t.Fatal(err)
	}
	redactor := redact.New()
	folder, err := evidence.New(t.TempDir(), redactor)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := folder.Close(); err != nil {
			t.Error(err)
		}
	})

	env := harness.Env{
		RunID: name, Profile: profile, Declared: profile, Stack: judged, Deploys: true,
		Cluster: cluster, Namespace: namespace, Allocator: allocation.For(cluster, profile),
	}
	outputs := harness.Outputs{
		Evidence: folder, Facts: facts.New(profile, facts.Origin{}), Redactor: redactor, Say: say, Progress: say,
	}
	return env, outputs
}
