//go:build lab

package labtest

import (
	"io"
	"net"
	"path/filepath"
	"strings"
	"sync"
	"testing"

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
		kubeconfig, cut := c.behindRelay(t)
		run, dir := startRun(t, "--level=scale-to-zero", "--device=ascend", "--kubeconfig="+kubeconfig)
		for _, moment := range []string{"waiting for the engine to load", "waiting for every replica to generate", "waiting for the stream to end", "waiting for the activation timeout"} {
			if !run.until(moment) {
				t.Fatalf("the output never showed %q", moment)
			}
			cut()
		}
		run.exits(0, "a port-forward dropped")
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
		if check := report.Check(reports.CheckIntegratedAllocation); check.Status != reports.StatusError || !strings.Contains(check.Message, "identity is unobserved") {
			t.Errorf("allocation: %+v, want it unobserved", check)
		}
		if check := report.Check(reports.CheckIntegratedInference); check.Status != reports.StatusPassed {
			t.Errorf("inference: %+v, want it passed", check)
		}
	})
}

// behindRelay returns a kubeconfig that leads through a relay, and a function that cuts all its connections.
func (c cluster) behindRelay(t *testing.T) (kubeconfig string, cut func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	var open sync.Map
	cut = func() {
		open.Range(func(conn, _ any) bool { conn.(net.Conn).Close(); open.Delete(conn); return true })
	}
	t.Cleanup(func() { listener.Close(); cut() })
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
			open.Store(client, true)
			go func() { _, _ = io.Copy(server, client); server.Close() }()
			go func() { _, _ = io.Copy(client, server); client.Close() }()
		}
	}()
	config, err := clientcmd.Load(c.Kubeconfig)
	must(t, err)
	for _, entry := range config.Clusters {
		entry.Server = "https://" + listener.Addr().String()
	}
	kubeconfig = filepath.Join(t.TempDir(), "kubeconfig")
	must(t, clientcmd.WriteToFile(*config, kubeconfig))
	return kubeconfig, cut
}
