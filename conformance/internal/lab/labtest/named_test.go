//go:build lab

package labtest

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	storagev1 "k8s.io/api/storage/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya/helm"
	"github.com/assay-project/assay/reports"
)

// TestNamedCluster uses a cluster that has KEDA and Ascend devices, and no operator.
func TestNamedCluster(t *testing.T) {
	c := startCluster(t, "ascend", lab.Config{WithoutOperator: true})
	before := c.contents(t)
	on := func(args ...string) []string {
		return append([]string{"--kubeconfig=" + c.kubeconfig, "--device=ascend", "--operator-image=" + c.images.Operator,
			"--gateway-image=" + c.images.Gateway}, args...)
	}
	leavesNothing := func(name string, test func(*testing.T)) {
		t.Run(name, func(t *testing.T) {
			test(t)
			must(t, kube.Await(t.Context(), "the cluster to be as it was", time.Minute, func(context.Context) error {
				if after := c.contents(t); !slices.Equal(before, after) {
					return fmt.Errorf("it has %q", slices.DeleteFunc(after, func(item string) bool {
						return slices.Contains(before, item)
					}))
				}
				return nil
			}))
		})
	}

	leavesNothing("doctor", func(t *testing.T) {
		doctor := func(args ...string) *command { return start(t, append([]string{"doctor"}, on(args...)...)...) }
		doctor().exits(0, "KEDA 2.20.2 is ready")
		doctor("--operator-image=localhost:5000/assay/operator:absent").exits(1, "does not have")
		doctor("--device=nvidia-h100", "--image-mirror=localhost:5000").exits(1, "nvidia.com/gpu")
		doctor("--kubeconfig="+c.kubeconfigOf(t, "nobody")).exits(1, "forbidden")
		class := &storagev1.StorageClass{ObjectMeta: metav1.ObjectMeta{Name: "lab"}}
		must(t, c.Get(t.Context(), client.ObjectKeyFromObject(class), class))
		must(t, c.Delete(t.Context(), class))
		defer func() { class.ResourceVersion = ""; must(t, c.Create(t.Context(), class)) }()
		run, dir := startRun(t, on("--level=integrated")...)
		run.exits(2, "StorageClass")
		if report := verified(t, dir); report.Claim.Level != reports.ClaimNone {
			t.Errorf("a run that could not start claims %s", report.Claim.Level)
		}
	})

	for _, interruption := range []struct {
		at     string
		signal os.Signal
		claim  reports.ClaimLevel
	}{
		{"installing Assay's", os.Interrupt, reports.ClaimNone},
		{"waiting for the stack to make the backend", syscall.SIGTERM, reports.ClaimNone},
		{"waiting for the engine's container", os.Interrupt, reports.ClaimRendering},
		{"waiting for a backend to be ready", syscall.SIGTERM, reports.ClaimRuntime},
		{"waiting for demand to bring", os.Interrupt, reports.ClaimIntegrated},
	} {
		leavesNothing("interrupted "+interruption.at, func(t *testing.T) {
			run, dir := startRun(t, on("--level=scale-to-zero")...)
			run.signalAt(interruption.at, interruption.signal).exits(1)
			// The rendering level may be over by the time that the signal arrives.
			report := verified(t, dir)
			if level := report.Claim.Level; !report.Run.Interrupted || level != interruption.claim &&
				(interruption.claim != reports.ClaimNone || level != reports.ClaimRendering) {
				t.Errorf("claim %s, interrupted %t; want %s", level, report.Run.Interrupted, interruption.claim)
			}
			t.Log("claim:", report.Claim.Level)
		})
	}

	leavesNothing("two runs, and clean after a kill", func(t *testing.T) {
		killed, _ := startRun(t, on("--level=integrated", "--namespace=killed")...)
		living, dir := startRun(t, on("--level=integrated", "--device=amd", "--simulate", "--namespace=living")...)
		killed.signalAt("waiting for the prewarm Job", os.Kill).exits(-1)
		if !living.until("rendering.workload") {
			t.Fatal("the second run did not start")
		}
		start(t, "clean", "--kubeconfig", c.kubeconfig).
			exits(0, "removing the namespace killed", "keeping the namespace living")
		living.exits(0)
		if report := verified(t, dir); report.Claim.Level != reports.ClaimIntegrated || report.Claim.Hardware {
			t.Errorf("claim %+v, want integrated and no hardware", report.Claim)
		}
		start(t, "clean", "--kubeconfig", c.kubeconfig).exits(0)
	})

	t.Run("another implementation", func(t *testing.T) {
		installer, err := helm.Find(t.Context(), func(string) {}, c.Kubeconfig)
		must(t, err)
		must(t, installer.Install(t.Context(), helm.Values{
			Replicas: 1, Operator: helm.Component{Image: c.images.Operator}, Gateway: helm.Component{Image: c.images.Gateway},
		}))
		file := filepath.Join(t.TempDir(), "other.yaml")
		must(t, os.WriteFile(file, []byte(
			"name: other\noperator: {namespace: assay-system, selector: app.kubernetes.io/name=assay-operator}\n"), 0o644))

		run, dir := startRun(t, on("--level=rendering", "--implementation="+file, "--simulate")...)
		run.exits(0, "in the cluster")
		if report := verified(t, dir); report.Run.Implementation != "other" || report.Claim.Level != reports.ClaimRendering {
			t.Errorf("the implementation %q earned %s", report.Run.Implementation, report.Claim.Level)
		}
		run, _ = startRun(t, on("--level=rendering", "--implementation="+file, "--simulate", "--inject=wrong-probe")...)
		run.exits(1, "in the cluster, the readiness probe is")
		must(t, c.RolledOut(helm.Namespace, helm.Deployment)(t.Context())) // an operator that was there stays
	})
}

// contents names what a run could leave outside its namespace.
func (c cluster) contents(t *testing.T) (names []string) {
	t.Helper()
	for _, kind := range [][2]string{
		{"v1", "Namespace"}, {"v1", "PersistentVolume"}, {"apiextensions.k8s.io/v1", "CustomResourceDefinition"},
		{"rbac.authorization.k8s.io/v1", "ClusterRole"}, {"rbac.authorization.k8s.io/v1", "ClusterRoleBinding"},
		{"admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration"}, {
			"admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration",
		},
	} {
		list := metav1.PartialObjectMetadataList{TypeMeta: metav1.TypeMeta{APIVersion: kind[0], Kind: kind[1] + "List"}}
		must(t, c.List(t.Context(), &list))
		for _, item := range list.Items {
			names = append(names, kind[1]+"/"+item.Name)
		}
	}
	var nodes corev1.NodeList
	must(t, c.List(t.Context(), &nodes))
	return append(names, labels.Set(nodes.Items[0].Labels).String(), labels.Set(nodes.Items[0].Annotations).String(),
		fmt.Sprint(nodes.Items[0].Spec.Taints))
}

// kubeconfigOf writes a kubeconfig that acts as a user with no rights.
func (c cluster) kubeconfigOf(t *testing.T, user string) string {
	t.Helper()
	config, err := clientcmd.Load(c.Kubeconfig)
	must(t, err)
	for _, auth := range config.AuthInfos {
		auth.Impersonate = user
	}
	path := filepath.Join(t.TempDir(), "kubeconfig")
	must(t, clientcmd.WriteToFile(*config, path))
	return path
}
