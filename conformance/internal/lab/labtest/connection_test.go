//go:build lab

package labtest

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/reports"
)

func TestAwkwardClusters(t *testing.T) {
	c := startCluster(t, "ascend", lab.Config{})
	t.Run("dropped connections", func(t *testing.T) {
		t.Parallel()
		relay := c.startRelay(t)
		run, dir := startRun(t, "--level=scale-to-zero", "--device=ascend", "--kubeconfig="+relay.kubeconfig)
		for _, moment := range []string{
			"waiting for the engine to load", "waiting for the activation timeout", "waiting for the stream to end",
			"waiting for every replica to generate",
		} {
			if !run.until(moment) {
				t.Fatalf("the output never showed %q", moment)
			}
			relay.cut()
		}
		run.exits(0, "a dropped port-forward, so this attempt does not count")
		wantTopLevel(t, verified(t, dir), 2)
	})
	t.Run("no device plugin can run", func(t *testing.T) {
		t.Parallel()
		namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: "assay-simulation"}}
		must(t, c.Create(t.Context(), namespace))
		must(t, c.Create(t.Context(), &corev1.ResourceQuota{
			ObjectMeta: metav1.ObjectMeta{Namespace: namespace.Name, Name: "no-pods"},
			Spec:       corev1.ResourceQuotaSpec{Hard: corev1.ResourceList{corev1.ResourcePods: resource.MustParse("0")}},
		}))
		run, dir := startRun(t, "--level=integrated", "--device=amd", "--simulate", "--kubeconfig="+c.kubeconfig)
		run.exits(1)
		report := verified(t, dir)
		if check := report.Check(reports.CheckIntegratedAllocation); check.Status != reports.StatusError ||
			!strings.Contains(check.Message, "identity is unobserved") {
			t.Errorf("allocation: %+v, want it unobserved", check)
		}
		if check := report.Check(reports.CheckIntegratedInference); check.Status != reports.StatusPassed {
			t.Errorf("inference: %+v, want it passed", check)
		}
	})
}

// A stopped relay is the worst case: nothing is refused, and nothing is ever answered.
func TestARunSurvivesTheLossOfItsCluster(t *testing.T) {
	c := startCluster(t, "ascend", lab.Config{})
	for _, ending := range []struct {
		name   string
		signal os.Signal
		code   int
	}{{"second-signal", syscall.SIGTERM, 1}, {"kill", os.Kill, -1}} {
		t.Run(ending.name, func(t *testing.T) {
			relay := c.startRelay(t)
			run, dir := startRun(t, "--level=scale-to-zero", "--device=ascend", "--kubeconfig="+relay.kubeconfig,
				"--namespace="+ending.name)
			if !run.until("waiting for the backend to stay at zero") {
				t.Fatal("the run never got to the top level")
			}
			relay.stopped.Store(true)
			must(t, run.cmd.Process.Signal(syscall.SIGTERM))
			signalled := time.Now()
			run.signalAt("another signal ends the wait", ending.signal).exits(ending.code)
			t.Logf("the run had ended %s after the first signal", time.Since(signalled).Round(10*time.Millisecond))

			report := verified(t, dir)
			if report.Claim.Level != reports.ClaimIntegrated || !report.Run.Interrupted || len(report.Images) == 0 {
				t.Errorf("claim %s, interrupted %t, %d images", report.Claim.Level, report.Run.Interrupted, len(report.Images))
			}
			if want := "the clean-up did not finish (removing the namespace " +
				ending.name; !strings.Contains(report.Run.Error, want) {
				t.Errorf("the run's error is %q", report.Run.Error)
			}
			start(t, "clean", "--kubeconfig", c.kubeconfig).exits(0, "removing the namespace "+ending.name)
		})
	}
}

// relay stands between a run and its cluster.
type relay struct {
	// kubeconfig leads through the relay.
	kubeconfig string
	// stopped, once set, makes the relay drop all that it is sent, and keep its connections open.
	stopped atomic.Bool
	open    sync.Map
}

// cut closes every connection.
func (r *relay) cut() {
	for conn := range r.open.Range {
		conn.(net.Conn).Close()
		r.open.Delete(conn)
	}
}

func (r *relay) pass(to, from net.Conn) {
	defer to.Close()
	_, _ = io.Copy(unlessStopped{r, to}, from)
}

type unlessStopped struct {
	*relay
	to io.Writer
}

func (u unlessStopped) Write(p []byte) (int, error) {
	if u.stopped.Load() {
		return len(p), nil
	}
	return u.to.Write(p)
}

func (c cluster) startRelay(t *testing.T) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	r := &relay{kubeconfig: filepath.Join(t.TempDir(), "kubeconfig")}
	t.Cleanup(func() { listener.Close(); r.cut() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", strings.TrimPrefix(c.Config.Host, "https://"))
			if err != nil {
				client.Close()
				continue
			}
			r.open.Store(client, true)
			go r.pass(server, client)
			go r.pass(client, server)
		}
	}()
	config, err := clientcmd.Load(c.Kubeconfig)
	must(t, err)
	for _, entry := range config.Clusters {
		entry.Server = "https://" + listener.Addr().String()
	}
	must(t, clientcmd.WriteToFile(*config, r.kubeconfig))
	return r
}
