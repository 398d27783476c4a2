package test

import (
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// The cluster that most specs share, its operator, and the present spec's own namespace.
var (
	k8s       *cluster
	operator  *replica
	namespace string
)

func TestOperator(t *testing.T) {
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(waitLimit)
	SetDefaultEventuallyPollingInterval(50 * time.Millisecond)
	SetDefaultConsistentlyDuration(time.Second)
	SetDefaultConsistentlyPollingInterval(100 * time.Millisecond)
	RunSpecs(t, "Operator")
}

var _ = BeforeSuite(func() {
	k8s = newCluster()
	Expect(k8s.installKEDA()).To(Succeed())
	Expect(k8s.installCRDs("testdata/kserve-crds.yaml")).To(Succeed())
	port := freePort()
	Expect(k8s.helm("install", port, "--set=webhook.kserveNamespace="+hubNamespace,
		"--set=webhook.profileNamespaces={"+hubNamespace+","+otherHubNamespace+"}")).To(Succeed())
	Expect(k8s.startKubernetes()).To(Succeed())
	operator = must(k8s.startOperator(port))
})

var _ = BeforeEach(func() { namespace = must(k8s.newNamespace()) }, OncePerOrdered)

var _ = AfterEach(func() {
	Expect(operator.log()).NotTo(MatchRegexp(`"level":"ERROR".*(cannot \w+ resource|panic)`))
	if CurrentSpecReport().Failed() {
		state, _ := k8s.run("kubectl", "get", "llmservices,deployments,pods,jobs,pvc,events", "--namespace", namespace)
		GinkgoWriter.Println(state)
	}
})

func newCluster() *cluster {
	GinkgoHelper()
	c, err := startCluster(GinkgoT().TempDir())
	DeferCleanup(c.stop)
	Expect(err).NotTo(HaveOccurred())
	return c
}

func must[T any](value T, err error) T {
	GinkgoHelper()
	Expect(err).NotTo(HaveOccurred())
	return value
}
