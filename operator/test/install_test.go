package test

import (
	"os"
	"syscall"
	"time"

	kedav1 "github.com/kedacore/keda/v2/apis/keda/v1alpha1"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	admissionv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/operator/api/v1alpha1"
)

var _ = Describe("On a cluster with someone else's profile CRD, and neither KEDA nor KServe", Ordered, func() {
	const leading = `leader_election_master_status{name="assay-operator"} 1`
	var (
		port          int
		first, second *replica
	)
	profileCRD := func() (string, error) {
		return k8s.run("kubectl", "get", "crd", "hardwareprofiles.infrastructure.opendatahub.io", "-o", "jsonpath={.spec}")
	}
	admit := func() (*v1alpha1.LLMService, error) {
		svc := bound(newService(namespace, "bound"), "gpu")
		return svc, k8s.Create(ctx, svc, client.DryRunAll)
	}
	certificate := func() (*corev1.Secret, error) {
		secret := &corev1.Secret{}
		return secret, k8s.Get(ctx, client.ObjectKey{Namespace: systemNamespace, Name: "assay-webhook-certificate"}, secret)
	}

	BeforeAll(func() {
		shared := k8s
		DeferCleanup(func() { k8s = shared })
		k8s, port = newCluster(), freePort()
		namespace = must(k8s.newNamespace())
		Expect(k8s.installCRDs("testdata/other-profile-crd.yaml")).To(Succeed())
	})

	It("Helm leaves that CRD alone", func() {
		before := must(profileCRD())
		Expect(k8s.helm("install", port)).To(Succeed())
		Expect(profileCRD()).To(Equal(before))
	})

	It("the operator's pod meets the restricted Pod Security Standard", func() {
		edit(systemNamespace, func(ns *corev1.Namespace) { ns.Labels["pod-security.kubernetes.io/enforce"] = "restricted" })
		var d appsv1.Deployment
		Expect(k8s.Get(ctx, client.ObjectKey{Namespace: systemNamespace, Name: "assay-operator"}, &d)).To(Succeed())
		pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: systemNamespace, Name: "a"}, Spec: d.Spec.Template.Spec}
		Expect(k8s.Create(ctx, pod, client.DryRunAll)).To(Succeed())
	})

	It("only workloads that name a profile depend on the webhook", func() {
		deploy(func(svc *v1alpha1.LLMService, _ *v1alpha1.InferenceRuntime) { svc.Spec.Cache = v1alpha1.Cache{} })
		Eventually(func() error { _, err := admit(); return err }).
			Should(MatchError(ContainSubstring("failed calling webhook")))
		edit(model, func(svc *v1alpha1.LLMService) {
			svc.Annotations = map[string]string{"note": "the operator is not running"}
		})
	})

	It("one of two replicas leads, and the other serves the webhook too", func() {
		first = must(k8s.startOperator(freePort()))
		Eventually(first.scrape).Should(ContainSubstring(leading))
		second = must(k8s.startOperator(port))
		Expect(second.scrape()).NotTo(ContainSubstring(leading))

		create(variant(profileYAML, `apiVersion: infrastructure.opendatahub.io/v1alpha1,
  spec: {identifiers: [{identifier: nvidia.com/gpu, minCount: 1, defaultCount: 2}]}`))
		Eventually(admit).Should(haveGPUs(2))
	})

	It("a missing KEDA is a condition that mends itself", func() {
		expectFailure(v1alpha1.ReasonKEDANotInstalled, "install it")
		Expect(service()).To(haveCondition(v1alpha1.ConditionAutoscalingReady, metav1.ConditionFalse,
			v1alpha1.ReasonKEDANotInstalled))
		Expect(k8s.installKEDA()).To(Succeed())
		await[kedav1.ScaledObject](model)
		Eventually(service).Should(beHealthy())
	})

	It("a certificate near its end is renewed, and the webhook is trusted with the new one", func() {
		secret := must(certificate())
		chain, key, err := cert.GenerateSelfSignedCertKeyWithOptions(cert.SelfSignedCertKeyOptions{
			Host: "assay-webhook.assay-system.svc", MaxAge: 48 * time.Hour,
		})
		Expect(err).NotTo(HaveOccurred())
		secret.Data = map[string][]byte{"tls.crt": chain, "tls.key": key, "ca.crt": chain}
		Expect(k8s.Update(ctx, secret)).To(Succeed())
		Eventually(func(g Gomega) {
			renewed := must(certificate())
			g.Expect(must(cert.ParseCertsPEM(renewed.Data["tls.crt"]))[0].NotAfter).
				To(BeTemporally(">", time.Now().AddDate(0, 6, 0)))
			var hooks admissionv1.ValidatingWebhookConfiguration
			g.Expect(k8s.Get(ctx, client.ObjectKey{Name: "assay-hardware-profiles"}, &hooks)).To(Succeed())
			g.Expect(hooks.Webhooks[0].ClientConfig.CABundle).To(Equal(renewed.Data["ca.crt"]))
			g.Expect(admit()).To(haveGPUs(2))
		}).Should(Succeed())
	})

	It("a deleted certificate is replaced", func() {
		old := must(certificate())
		Expect(k8s.Delete(ctx, old)).To(Succeed())
		Eventually(certificate).Should(And(HaveField("UID", Not(Equal(old.UID))), HaveField("Data", HaveKey("tls.crt"))))
		Eventually(admit).Should(haveGPUs(2))
	})

	It("the other replica takes over, and rewrites no child", func() {
		before := await[appsv1.Deployment](model).ResourceVersion
		Expect(first.process.Process.Signal(syscall.SIGTERM)).To(Succeed())
		Expect(first.process.Wait()).To(Succeed())
		edit(model, func(svc *v1alpha1.LLMService) { svc.Spec.Scaling.Max = 3 })
		Eventually(object[kedav1.ScaledObject](model)).Should(HaveField("Spec.MaxReplicaCount", HaveValue(Equal(int32(3)))))
		Expect(backend()).To(HaveField("ResourceVersion", before))
	})

	It("an upgrade keeps the certificate", func() {
		before := must(certificate()).Data
		// It was pointed at loopback.
		_, err := k8s.run("kubectl", "delete", "service", "assay-webhook", "-n", systemNamespace)
		Expect(err).NotTo(HaveOccurred())
		Expect(k8s.helm("upgrade", port, "--set", "replicas=3", "--set", "dashboard.enabled=true",
			"--set", "networkPolicy.enabled=true", "--set", "networkPolicy.serviceNamespaces={"+namespace+"}")).To(Succeed())
		Expect(certificate()).To(HaveField("Data", before))
		Eventually(admit).Should(haveGPUs(2))
	})

	It("uninstalling deletes no service, workload or cache", func() {
		Expect(second.process.Process.Signal(os.Interrupt)).To(Succeed())
		Expect(second.process.Wait()).To(Succeed())
		must(k8s.run("helm", "uninstall", "assay", "--namespace", systemNamespace))
		alive := HaveField("DeletionTimestamp", BeNil())
		Expect(service()).To(alive)
		Expect(backend()).To(alive)
		Expect(object[corev1.PersistentVolumeClaim]("qwen-cache")()).To(alive)
	})

	It("the plain manifest installs too, and can leave that CRD alone", func() {
		before := must(profileCRD())
		must(k8s.run("kubectl", "apply", "--server-side", "-f", "../install.yaml", "-l",
			"app.kubernetes.io/component!=hardware-profile-crd"))
		Expect(profileCRD()).To(Equal(before))
		must(k8s.startOperator(freePort()))
	})
})

var _ = Describe("The chart's own profile CRD", func() {
	It("outlives an upgrade and an uninstall, and is taken up again", func() {
		c := newCluster()
		uid := func() (string, error) {
			return c.run("kubectl", "get", "crd", "hardwareprofiles.infrastructure.opendatahub.io", "-o",
				"jsonpath={.metadata.uid}{.metadata.deletionTimestamp}")
		}
		release := []string{"assay", chartDir, "--namespace", systemNamespace, "--create-namespace"}
		must(c.run("helm", append([]string{"install"}, release...)...))
		before := must(uid())
		must(c.run("helm", append([]string{"upgrade"}, release...)...))
		must(c.run("helm", "uninstall", "assay", "--namespace", systemNamespace))
		must(c.run("helm", append([]string{"install"}, release...)...))
		Expect(uid()).To(Equal(before))
	})
})
