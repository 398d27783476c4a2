package test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"

	"github.com/assay-project/assay/internal/servertest"
)

// waitLimit bounds every wait. It is generous, for a busy machine.
const waitLimit = 90 * time.Second

var binaryDir string

func TestMain(m *testing.M) {
	defer func() { _ = os.RemoveAll(binaryDir) }()
	m.Run()
}

var operatorBinary = sync.OnceValues(func() (path string, err error) {
	if binaryDir, err = os.MkdirTemp("", "assay-operator-"); err != nil {
		return "", err
	}
	path = filepath.Join(binaryDir, "assay-operator")
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", path,
		"../cmd/assay-operator").CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w: %s", err, output)
	}
	return path, nil
})

// replica is one running operator.
type replica struct {
	process         *exec.Cmd
	metrics, health string
}

// helm installs or upgrades the chart, with its webhook at port on loopback.
func (c *cluster) helm(verb string, port int, flags ...string) error {
	_, err := c.run("helm", append([]string{verb, "assay", chartDir, "--namespace", systemNamespace, "--create-namespace",
		"--set", "gateway.image=" + gatewayImage, "--set", "webhook.port=" + strconv.Itoa(port)}, flags...)...)
	if err != nil {
		return err
	}
	if _, err := c.run("kubectl", "wait", "--for=condition=Established", "crd", "--all"); err != nil {
		return err
	}
	service := &corev1.Service{}
	if err := c.Get(ctx, client.ObjectKey{Namespace: systemNamespace, Name: "assay-webhook"}, service); err != nil {
		return err
	}
	service.Spec.Type, service.Spec.ExternalName = corev1.ServiceTypeExternalName, "localhost"
	return c.Update(ctx, service)
}

// startOperator does what kubelet would with the chart's Deployment, and returns when the replica is ready.
func (c *cluster) startOperator(webhookPort int, flags ...string) (*replica, error) {
	binary, err := operatorBinary()
	if err != nil {
		return nil, err
	}
	var deployment appsv1.Deployment
	if err := c.Get(ctx, client.ObjectKey{Namespace: systemNamespace, Name: "assay-operator"}, &deployment); err != nil {
		return nil, err
	}
	pod := deployment.Spec.Template.Spec
	user, err := c.env.AddUser(
		envtest.User{Name: "system:serviceaccount:" + systemNamespace + ":" + pod.ServiceAccountName}, nil)
	if err != nil {
		return nil, err
	}
	text, err := user.KubeConfig()
	if err != nil {
		return nil, err
	}
	kubeconfig := filepath.Join(c.dir, "operator.kubeconfig")
	if err := os.WriteFile(kubeconfig, text, 0o600); err != nil {
		return nil, err
	}

	r := &replica{metrics: loopback(freePort()), health: loopback(freePort())}
	r.process, err = c.start(binary, slices.Concat(pod.Containers[0].Args, flags, []string{"--kubeconfig=" + kubeconfig,
		"--metrics-address=" + r.metrics, "--health-address=" + r.health, "--webhook-address=" + loopback(webhookPort)})...)
	if err != nil {
		return nil, err
	}
	err = until(func() (bool, error) {
		_, err := fetch(r.health + pod.Containers[0].ReadinessProbe.HTTPGet.Path)
		return err == nil, nil
	})
	if err != nil {
		return nil, fmt.Errorf("the operator is not ready: %w\n%s", err, r.log())
	}
	return r, nil
}

func (r *replica) log() string {
	text, _ := os.ReadFile(r.process.Stdout.(*os.File).Name())
	return string(text)
}

func (r *replica) scrape() (string, error) { return fetch(r.metrics + "/metrics") }

func fetch(address string) (string, error) {
	response, err := (&http.Client{Timeout: waitLimit}).Get("http://" + address)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", response.Status, body)
	}
	return string(body), err
}

func until(done func() (bool, error)) error {
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, waitLimit, true, func(context.Context) (bool, error) {
		return done()
	})
}

func freePort() int {
	port, err := servertest.ReservePort()
	if err != nil {
		panic(err)
	}
	return port
}

func loopback(port int) string { return "127.0.0.1:" + strconv.Itoa(port) }
