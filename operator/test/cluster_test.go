package test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/go-logr/logr"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/envtest"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/operator/internal/app"
)

const (
	chartDir        = "../chart/assay"
	systemNamespace = "assay-system"
	gatewayImage    = "registry.example/gateway:test"
)

var ctx = context.Background()

// cluster is a control plane, and the programs that were started beside it.
type cluster struct {
	client.Client
	env        *envtest.Environment
	dir        string
	kubeconfig string
	processes  []*exec.Cmd
}

// startCluster keeps its files in dir. Call stop even if it fails.
func startCluster(dir string) (*cluster, error) {
	log.SetLogger(logr.Discard())
	c := &cluster{env: &envtest.Environment{UseExistingCluster: new(false), ControlPlaneStartTimeout: waitLimit}, dir: dir}
	etcd, etcdErr := programs.Find("etcd")
	apiServer, apiServerErr := programs.Find("kube-apiserver")
	scheme, schemeErr := app.Scheme()
	if err := errors.Join(etcdErr, apiServerErr, schemeErr); err != nil {
		return c, err
	}
	c.env.ControlPlane.Etcd = &envtest.Etcd{Path: etcd}
	server := c.env.ControlPlane.GetAPIServer()
	server.Path = apiServer
	server.Configure().Set("service-cluster-ip-range", "10.96.0.0/16").
		Set("enable-admission-plugins", "OwnerReferencesPermissionEnforcement")
	config, err := c.env.Start()
	if err != nil {
		return c, err
	}
	c.kubeconfig = filepath.Join(dir, "admin.kubeconfig")
	c.Client, err = client.New(config, client.Options{Scheme: scheme})
	return c, errors.Join(err, os.WriteFile(c.kubeconfig, c.env.KubeConfig, 0o600))
}

func (c *cluster) stop() error {
	for _, process := range c.processes {
		_ = process.Process.Kill() // it may have exited
		_ = process.Wait()
	}
	return c.env.Stop()
}

// start runs a program until the cluster stops. Its output goes to a file in the cluster's folder.
func (c *cluster) start(path string, args ...string) (*exec.Cmd, error) {
	output, err := os.CreateTemp(c.dir, filepath.Base(path)+"-*.log")
	if err != nil {
		return nil, err
	}
	defer output.Close()
	process := exec.Command(path, args...)
	process.Stdout, process.Stderr = output, output
	if err := process.Start(); err != nil {
		return nil, err
	}
	c.processes = append(c.processes, process)
	return process, nil
}

// startKubernetes starts the scheduler and those controllers that work without a kubelet.
func (c *cluster) startKubernetes() error {
	for name, flag := range map[string]string{
		"kube-scheduler": "--kube-api-qps=500",
		"kube-controller-manager": "--controllers=deployment,replicaset,job,garbagecollector,resource-claim-controller," +
			"pvc-protection",
	} {
		path, err := programs.Find(name)
		if err != nil {
			return err
		}
		if _, err := c.start(path, flag, "--kubeconfig="+c.kubeconfig, "--leader-elect=false",
			"--secure-port=0"); err != nil {
			return err
		}
	}
	return nil
}

// run runs helm or kubectl against the cluster, and returns all that it printed.
func (c *cluster) run(program string, args ...string) (string, error) {
	path, err := programs.Find(program)
	if err != nil {
		return "", err
	}
	command := exec.Command(path, args...)
	command.Env = append(os.Environ(), "KUBECONFIG="+c.kubeconfig, "KUBECACHEDIR="+filepath.Join(c.dir, "kube"),
		"HELM_DRIVER=secret")
	output, err := command.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("%s %v: %w: %s", program, args, err, output)
	}
	return string(output), err
}

func (c *cluster) installCRDs(paths ...string) error {
	_, err := envtest.InstallCRDs(c.env.Config, envtest.CRDInstallOptions{
		Paths: paths, ErrorIfPathMissing: true, MaxTime: waitLimit,
	})
	return err
}

// installKEDA installs the ScaledObject CRD that KEDA publishes in its Go module.
func (c *cluster) installKEDA() error {
	dir, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/kedacore/keda/v2").Output()
	if err != nil {
		return err
	}
	return c.installCRDs(filepath.Join(strings.TrimSpace(string(dir)), "config/crd/bases/keda.sh_scaledobjects.yaml"))
}

func (c *cluster) newNamespace() (string, error) {
	namespace := &corev1.Namespace{}
	namespace.GenerateName = "team-"
	err := c.Create(ctx, namespace)
	return namespace.Name, err
}
