package doctor

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/run/imagefacts"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

func TestTheDoctorNamesTheSCCForHostMounts(t *testing.T) {
	g := NewWithT(t)
	cluster := kubetest.Start(t)
	needsOf := func(device, namespace string) Needs {
		profile, err := devices.Select(device, nil)
		g.Expect(err).NotTo(HaveOccurred())
		return Needs{
			Cluster: cluster, Namespace: namespace, Spec: manifestsOf(g, device), Service: true, Stack: noctaya.Reference(),
			Allocator:  allocation.For(cluster, profile),
			Registries: imagefacts.New(imagefacts.Options{Redactor: redact.New()}),
		}
	}
	examine := func(needs Needs) []Finding { return Examine(t.Context(), needs) }
	finding := func(subject string, verdict Verdict, detail string) OmegaMatcher {
		return ContainElement(And(
			HaveField("Subject", subject), HaveField("Verdict", verdict), HaveField("Detail", ContainSubstring(detail))))
	}
	silent := Not(ContainElement(HaveField("Subject", "host mounts")))
	g.Expect(examine(needsOf("ascend", ""))).To(silent, "this is not OpenShift yet")

	kubetest.AddSCCs(t, cluster)
	g.Expect(examine(needsOf("nvidia", ""))).To(silent, "this profile mounts nothing")
	g.Expect(examine(needsOf("ascend", "mine"))).To(finding("host mounts", Problem,
		"scc:hostmount-anyuid --group=system:serviceaccounts:mine`, and then run with -namespace mine"))
	cached := needsOf("nvidia", "")
	cached.Simulate = true
	cached.Spec.Service.Spec.Cache.Strategy = v1alpha1.CacheHostPath
	g.Expect(examine(cached)).To(And(
		finding("host mounts", Problem, "mounts the cache"), finding("simulated devices", Warning, "the SCC privileged")))

	kubetest.Create(t, cluster, `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: remedy}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:openshift:scc:hostmount-anyuid"}
subjects: [{kind: Group, name: "system:serviceaccounts:mine"}]
---
apiVersion: security.openshift.io/v1
kind: SecurityContextConstraints
metadata: {name: drivers}
allowHostDirVolumePlugin: true
groups: ["system:serviceaccounts:listed"]
`)
	g.Eventually(examine, time.Minute, time.Second).WithArguments(needsOf("ascend", "mine")).
		Should(finding("host mounts", OK, "hostmount-anyuid"))
	g.Expect(examine(needsOf("ascend", "listed"))).To(finding("host mounts", OK, "drivers"))
	g.Expect(examine(needsOf("ascend", ""))).To(finding("host mounts", Problem, "-namespace assay-run"))

	nobody := needsOf("ascend", "")
	nobody.Cluster = impersonating(g, cluster, "nobody")
	g.Expect(examine(nobody)).To(finding("host mounts", Warning, "hostmount-anyuid"))
}

func impersonating(g *WithT, cluster *kube.Cluster, name string) *kube.Cluster {
	config, err := clientcmd.Load(cluster.Kubeconfig)
	g.Expect(err).NotTo(HaveOccurred())
	for _, user := range config.AuthInfos {
		user.Impersonate = name
	}
	kubeconfig, err := clientcmd.Write(*config)
	g.Expect(err).NotTo(HaveOccurred())
	other, err := kube.Connect(kubeconfig)
	g.Expect(err).NotTo(HaveOccurred())
	return other
}
