package node

import (
	"crypto/tls"
	"crypto/x509"
	"embed"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"text/template"
	"time"
)

//go:embed config
var configs embed.FS

const (
	configDir       = "/etc/lab"
	pki             = "/etc/kubernetes/pki/"
	adminKubeconfig = "/etc/kubernetes/super-admin.conf"
	kubeconfigFlag  = "--kubeconfig=" + adminKubeconfig
)

// Path is the PATH that the node must be started with.
func Path(systemDirs ...string) string {
	return strings.Join(append([]string{clusterDir + "/bin", containerdDir + "/bin"}, systemDirs...), ":")
}

func startKubernetes(spec Spec, services *supervisor) error {
	if err := writeConfigs(first, spec); err != nil {
		return err
	}
	for _, phase := range [][]string{{"certs", "all"}, {"kubeconfig", "super-admin"}} {
		out, err := exec.Command("kubeadm", "init", "phase", phase[0], phase[1], "--config", configDir+"/kubeadm.yaml").
			CombinedOutput()
		if err != nil {
			return fmt.Errorf("kubeadm: %w: %s", err, out)
		}
	}
	if err := startWorkers(spec, services); err != nil {
		return err
	}
	if err := errors.Join(
		services.start("etcd", "--data-dir=/var/lib/etcd", "--logger=zap", "--log-level=warn",
			"--heartbeat-interval=20", "--election-timeout=100"),
		services.start("kube-apiserver", apiServerFlags...),
		startContainerd(services),
	); err != nil {
		return err
	}
	if err := awaitAPIServer(services.failed); err != nil {
		return err
	}
	return errors.Join(
		join(first, nil, services),
		services.start("kube-controller-manager", kubeconfigFlag, "--leader-elect=false", "--secure-port=0",
			"--root-ca-file="+pki+"ca.crt", "--service-account-private-key-file="+pki+"sa.key",
			"--flex-volume-plugin-dir=/run/flexvolume", "--enable-hostpath-provisioner",
			"--kube-api-qps=200", "--kube-api-burst=400",
			"--horizontal-pod-autoscaler-sync-period="+spec.HPASyncPeriod.String()),
		services.start("kube-scheduler", kubeconfigFlag, "--leader-elect=false", "--secure-port=0"),
		services.start("coredns", "-conf", configDir+"/Corefile"),
	)
}

func startContainerd(services *supervisor) error {
	return services.start("containerd", "--config="+configDir+"/containerd.toml")
}

// join makes a host a node of the cluster.
func join(h host, taints []string, services *supervisor) error {
	kubeletFlags := []string{kubeconfigFlag, "--config=" + configDir + "/kubelet.yaml", "--node-ip=" + h.ip()}
	if len(taints) > 0 {
		kubeletFlags = append(kubeletFlags, "--register-with-taints="+strings.Join(taints, ","))
	}
	return errors.Join(
		services.start("kubelet", kubeletFlags...),
		// The zeros keep kube-proxy from writing settings that belong to the host.
		services.start("kube-proxy", kubeconfigFlag, "--proxy-mode=nftables",
			"--cluster-cidr="+clusterSubnet, "--bind-address="+h.ip(),
			"--oom-score-adj=0", "--conntrack-max-per-core=0",
			"--conntrack-tcp-timeout-established=0", "--conntrack-tcp-timeout-close-wait=0"),
	)
}

var apiServerFlags = []string{
	"--etcd-servers=http://127.0.0.1:2379",
	"--advertise-address=" + nodeIP,
	"--service-cluster-ip-range=" + serviceSubnet,
	"--authorization-mode=RBAC",
	"--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
	"--allow-privileged",
	// With mutating policies, a user can imitate another cluster's admission, such as OpenShift's.
	"--feature-gates=ResourceHealthStatus=true,MutatingAdmissionPolicy=true",
	"--runtime-config=admissionregistration.k8s.io/v1beta1=true",
	"--client-ca-file=" + pki + "ca.crt",
	"--tls-cert-file=" + pki + "apiserver.crt",
	"--tls-private-key-file=" + pki + "apiserver.key",
	"--service-account-issuer=https://kubernetes.default.svc.cluster.local",
	"--service-account-key-file=" + pki + "sa.pub",
	"--service-account-signing-key-file=" + pki + "sa.key",
	"--kubelet-preferred-address-types=InternalIP",
	"--kubelet-client-certificate=" + pki + "apiserver-kubelet-client.crt",
	"--kubelet-client-key=" + pki + "apiserver-kubelet-client.key",
	// The aggregation layer carries KEDA's external metrics.
	"--requestheader-client-ca-file=" + pki + "front-proxy-ca.crt",
	"--requestheader-allowed-names=front-proxy-client",
	"--requestheader-username-headers=X-Remote-User",
	"--requestheader-group-headers=X-Remote-Group",
	"--requestheader-extra-headers-prefix=X-Remote-Extra-",
	"--proxy-client-cert-file=" + pki + "front-proxy-client.crt",
	"--proxy-client-key-file=" + pki + "front-proxy-client.key",
}

// configValues are what the templates in config/ are filled with.
type configValues struct {
	// NodeIP is the first node's address. PodSubnet is the part of ClusterSubnet that the configured node has.
	Name, NodeIP, ClusterSubnet, PodSubnet, ServiceSubnet string
	KubernetesVersion, SandboxImage                       string
	CNIDir, ConfigDir, Kubeconfig                         string
}

func writeConfigs(h host, spec Spec) error {
	values := configValues{
		Name: h.name(), NodeIP: nodeIP,
		ClusterSubnet: clusterSubnet, PodSubnet: h.podSubnet(), ServiceSubnet: serviceSubnet,
		KubernetesVersion: spec.KubernetesVersion, SandboxImage: SandboxImage,
		CNIDir: clusterDir + "/lib/cni", ConfigDir: configDir, Kubeconfig: adminKubeconfig,
	}
	for _, config := range template.Must(template.ParseFS(configs, "config/*")).Templates() {
		var text strings.Builder
		if err := config.Execute(&text, values); err != nil {
			return err
		}
		file := File{Path: configDir + "/" + config.Name(), Content: []byte(text.String()), Mode: 0o644}
		if err := file.write(); err != nil {
			return err
		}
	}
	return nil
}

// awaitAPIServer has no deadline of its own: the caller ends the node when it has waited long enough.
func awaitAPIServer(failed <-chan error) error {
	ca, err := os.ReadFile(pki + "ca.crt")
	if err != nil {
		return err
	}
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ca)
	client := http.Client{
		Timeout: 5 * time.Second, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}},
	}
	defer client.CloseIdleConnections()
	for {
		if response, err := client.Get("https://" + apiServer + "/readyz"); err == nil {
			response.Body.Close()
			if response.StatusCode == http.StatusOK {
				return nil
			}
		}
		select {
		case err := <-failed:
			return err
		case <-time.After(100 * time.Millisecond):
		}
	}
}
