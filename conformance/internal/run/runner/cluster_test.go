package runner

import (
	"context"
	"errors"
	"io"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/harnesstest"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/kube/kubetest"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/conformance/internal/suites"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

// impatient returns a profile whose every wait ends after a second.
func impatient() *devices.Profile {
	profile := devices.All()[0].Simulated("127.0.0.1:1/stub")
	second := metav1.Duration{Duration: time.Second}
	profile.Limits = devices.Limits{
		Ready: second, Prewarm: second, ColdStart: second, ScaleOut: second, ScaleDown: second, Request: second,
		Drain: second,
	}
	return profile
}

// The API server has the CRDs, and nothing that acts on them.
func TestAnOperatorThatMakesNothingIsWaitedForOnce(t *testing.T) {
	g := NewWithT(t)
	cluster := kubetest.Start(t, "../../../../operator/chart/assay/crds", "../../../../operator/chart/assay/shared-crds")
	var waits []string
	say := func(line string) {
		if strings.Contains(line, ": waiting for") {
			waits = append(waits, line)
		}
	}
	p := &performer{
		session: harnesstest.NewSession(t, cluster, noctaya.Reference(), impatient(), "run", say),
		console: newConsole(io.Discard, false),
	}

	g.Expect(p.perform(t.Context(), suites.All[0], nil)).To(And(
		HaveField("Status", reports.StatusFailed), HaveField("Message", ContainSubstring("the stack to make the backend"))))
	for _, check := range suites.All[1:] {
		if check.Uses.Any(harness.UsesEngine) {
			continue
		}
		result := p.perform(t.Context(), check, nil)
		g.Expect(result.Status).To(Equal(reports.StatusError), "%+v", result)
		g.Expect(result.Message).To(Equal("not run, because the stack made no backend; see rendering.workload"))
	}
	g.Expect(waits).To(HaveLen(1))

	// Nor is there a kubelet. With no reference, the check of accuracy does not wait for the engine at all.
	for _, check := range suites.All {
		want := reports.StatusError
		if check.ID == "extended.accuracy" {
			want = reports.StatusSkipped
		}
		if check.Uses.Any(harness.UsesEngine) {
			g.Expect(p.perform(t.Context(), check, nil).Status).To(Equal(want))
		}
	}
	g.Expect(waits).To(HaveLen(2))
}

// behindProxy returns a way to the cluster that ends when the proxy is closed.
func behindProxy(t *testing.T, cluster *kube.Cluster) (*kube.Cluster, *httptest.Server) {
	g := NewWithT(t)
	address, err := url.Parse(cluster.Config.Host)
	g.Expect(err).NotTo(HaveOccurred())
	proxy := httputil.NewSingleHostReverseProxy(address)
	proxy.Transport, err = rest.TransportFor(cluster.Config)
	g.Expect(err).NotTo(HaveOccurred())
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)

	kubeconfig, err := clientcmd.Write(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"proxy": {Server: server.URL}},
		Contexts:       map[string]*clientcmdapi.Context{"proxy": {Cluster: "proxy"}},
		CurrentContext: "proxy",
	})
	g.Expect(err).NotTo(HaveOccurred())
	proxied, err := kube.Connect(kubeconfig)
	g.Expect(err).NotTo(HaveOccurred())
	return proxied, server
}

func TestAClusterThatVanishesFailsNoCheckAndIsWaitedForOnce(t *testing.T) {
	g := NewWithT(t)
	cluster, proxy := behindProxy(t, kubetest.Start(t))
	quiet := func(string) {}
	p := &performer{
		session: harnesstest.NewSession(t, cluster, noctaya.Reference(), impatient(), "run", quiet),
		console: newConsole(io.Discard, false),
	}
	perform := func(id reports.CheckID, run func(context.Context, *harness.T) (string, error)) reports.Check {
		return p.perform(t.Context(), harness.Check{ID: id, Run: run}, nil)
	}
	passes := func(context.Context, *harness.T) (string, error) { return "fine", nil }

	g.Expect(perform("a.before", func(ctx context.Context, t *harness.T) (string, error) {
		return "", t.Cluster.Get(ctx, client.ObjectKey{Name: "absent"}, &corev1.Node{})
	}).Status).To(Equal(reports.StatusFailed))

	during := perform("a.during", func(context.Context, *harness.T) (string, error) {
		proxy.Close()
		return "", errors.New("the backend is scaled to 1")
	})
	g.Expect(during.Status).To(Equal(reports.StatusError))
	g.Expect(during.Message).To(HavePrefix("the backend is scaled to 1; the API server no longer answers"))

	g.Expect(perform("a.next", passes).Message).To(HavePrefix("expected the API server to answer within 1s"))
	g.Expect(perform("a.last", passes).Message).To(HaveSuffix("still does not answer; see a.next"))
}

func TestOnlyAnInconclusiveAttemptIsMadeAgainAndNotForEver(t *testing.T) {
	quiet := func(string) {}
	p := &performer{
		session: harnesstest.NewSession(t, kubetest.Start(t), noctaya.Reference(), impatient(), "run", quiet),
		console: newConsole(io.Discard, false),
	}
	wrong := errors.New("wrong")
	inconclusive := harness.Inconclusive(errors.New("too soon"))
	for _, c := range []struct {
		// attempts are all that the runner should make.
		attempts []error
		want     reports.Status
		says     string
	}{
		{[]error{wrong}, reports.StatusFailed, "wrong"},
		{[]error{harness.Unobserved(wrong)}, reports.StatusError, "wrong"},
		{[]error{inconclusive, wrong}, reports.StatusFailed, "wrong"},
		{[]error{inconclusive, nil}, reports.StatusPassed, "attempt 2, after an inconclusive result"},
		{[]error{inconclusive, inconclusive, inconclusive}, reports.StatusError, "too soon"},
	} {
		made := 0
		result := p.perform(t.Context(), harness.Check{ID: "a.one", Run: func(context.Context, *harness.T) (string, error) {
			made++
			return "fine", c.attempts[made-1]
		}}, nil)
		if made != len(c.attempts) || result.Status != c.want || !strings.Contains(result.Message, c.says) {
			t.Errorf("%v took %d attempts, and gave %+v", c.attempts, made, result)
		}
	}
}
