// Package job_test checks the manifests that run the suite as a Job against a real API server.
package job_test

import (
	"bytes"
	"context"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance"
	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/run/doctor"
	"github.com/assay-project/assay/conformance/internal/run/imagefacts"
	"github.com/assay-project/assay/conformance/internal/run/tenancy"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/programs"
)

const namespace = "assay-job"

func program(t *testing.T, name string) string {
	path, err := programs.Find(name)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return path
}

// applied returns the administrator of an API server that has the operator's CRDs and these manifests.
func applied(t *testing.T) (admin *kube.Cluster, kubectl func(args ...string) []byte) {
	g := NewWithT(t)
	admin = kubetest.Start(t, "../../operator/chart/assay/crds")
	home := t.TempDir()
	g.Expect(os.WriteFile(filepath.Join(home, "config"), admin.Kubeconfig, 0o600)).To(Succeed())
	kubectl = func(args ...string) []byte {
		out, err := programs.Output(
			exec.Command(program(t, "kubectl"), append(args, "--kubeconfig="+home+"/config", "--cache-dir="+home)...))
		g.Expect(err).NotTo(HaveOccurred())
		return bytes.TrimSpace(out)
	}
	kubectl("apply", "--kustomize=.", "--validate=strict", "--warnings-as-errors")
	return admin, kubectl
}

// optionsInPod lays out the files of the Job's pod in a folder, and reads its arguments as assay would.
func optionsInPod(t *testing.T, admin *kube.Cluster, pod corev1.PodSpec, token []byte) conformance.Options {
	g, dir := NewWithT(t), t.TempDir()
	var config corev1.ConfigMap
	g.Expect(admin.Get(t.Context(), client.ObjectKey{Namespace: namespace, Name: pod.Volumes[0].ConfigMap.Name}, &config)).
		To(Succeed())
	config.Data["token"], config.Data["ca.crt"] = string(token), string(admin.Config.CAData)
	moved := strings.NewReplacer("https://kubernetes.default.svc", admin.Config.Host,
		"/var/run/secrets/kubernetes.io/serviceaccount/", dir+"/", pod.Containers[0].VolumeMounts[0].MountPath+"/", dir+"/")
	for name, content := range config.Data {
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(moved.Replace(content)), 0o600)).To(Succeed())
	}
	var args []string
	for _, arg := range pod.Containers[0].Args[1:] {
		args = append(args, moved.Replace(arg))
	}
	set := flag.NewFlagSet("run", flag.ContinueOnError)
	set.SetOutput(io.Discard)
	flags := conformance.RegisterFlags(set)
	g.Expect(set.Parse(args)).To(Succeed())
	options, err := flags.Options()
	g.Expect(err).NotTo(HaveOccurred())
	return options
}

func TestTheJobMayDoWhatARunDoes(t *testing.T) {
	g, ctx := NewWithT(t), t.Context()
	admin, kubectl := applied(t)
	var job batchv1.Job
	var reader appsv1.Deployment
	g.Expect(admin.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "assay"}, &job)).To(Succeed())
	g.Expect(admin.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "assay-reports"}, &reader)).To(Succeed())
	for _, spec := range []corev1.PodSpec{job.Spec.Template.Spec, reader.Spec.Template.Spec} {
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: "example"}, Spec: spec}
		g.Expect(admin.Create(ctx, pod, client.DryRunAll)).To(Succeed(), "the namespace admits only restricted pods")
	}

	pod := job.Spec.Template.Spec
	options := optionsInPod(t, admin, pod, kubectl("create", "token", pod.ServiceAccountName, "--namespace="+namespace))
	g.Expect(conformance.Images(options)).NotTo(BeEmpty())
	cluster, err := kube.ConnectNamed(options.Kubeconfig, options.Context)
	g.Expect(err).NotTo(HaveOccurred())
	profile, err := devices.Select(options.Device, nil)
	g.Expect(err).NotTo(HaveOccurred())
	examine := func(install bool) []doctor.Finding {
		return doctor.Examine(ctx, doctor.Needs{
			Cluster: cluster, Allocator: allocation.For(cluster, profile), KeptNamespace: "kept", Spec: workload.Main(profile),
			Install: install,
			Stack:   noctaya.Reference(), Service: true, Devices: true, Simulate: true, Extended: true, CopySecrets: true,
			Registries: imagefacts.New(imagefacts.Options{Redactor: redact.New()}),
		})
	}
	permissions := func(verdict doctor.Verdict) OmegaMatcher {
		return ContainElement(And(HaveField("Subject", "permissions"), HaveField("Verdict", verdict)))
	}
	g.Eventually(examine, time.Minute, time.Second).WithArguments(false).Should(permissions(doctor.OK))
	g.Expect(examine(false)).NotTo(ContainElement(HaveField("Detail", ContainSubstring("forbidden"))))
	g.Expect(examine(true)).To(permissions(doctor.Problem), "the role must not allow installing an operator")
	throughDRA, err := profile.WithAllocation(devices.AllocationDRA)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(doctor.Examine(ctx, doctor.Needs{
		Cluster: cluster, Spec: workload.Main(throughDRA),
		Registries: imagefacts.New(imagefacts.Options{Redactor: redact.New()}),
	})).To(permissions(doctor.OK))

	unlock, err := tenancy.Lock(ctx, cluster, func(string) {})
	g.Expect(err).NotTo(HaveOccurred())
	leases := func() []byte { return kubectl("get", "leases", "--namespace=default", "--output=name") }
	g.Expect(leases()).NotTo(BeEmpty(), "the role must allow the lock")
	unlock()
	g.Expect(leases()).To(BeEmpty())

	// With no controller to finish it, the namespace can only begin to go.
	owned, leave, err := tenancy.Claim(ctx, cluster, "assay-example", "example")
	g.Expect(err).NotTo(HaveOccurred())
	leave()
	removing, cancel := context.WithCancel(ctx)
	removed := make(chan error, 1)
	go func() { removed <- tenancy.Remove(removing, cluster, owned) }()
	g.Eventually(func() (corev1.NamespacePhase, error) {
		var live corev1.Namespace
		err := admin.Get(ctx, client.ObjectKeyFromObject(owned), &live)
		return live.Status.Phase, err
	}, time.Minute).Should(Equal(corev1.NamespaceTerminating))
	cancel()
	g.Expect(<-removed).NotTo(MatchError(ContainSubstring("forbidden")))
}
