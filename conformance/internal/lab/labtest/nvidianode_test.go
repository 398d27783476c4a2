//go:build lab

package labtest

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/lab/hosttest"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/programs"
)

// nvidiaPlugin names the Helm release of NVIDIA's device plugin, and its DaemonSet.
const nvidiaPlugin = "nvidia-device-plugin"

// nvidiaNode is a lab on a pretend host with two GPUs. All its containers go through NVIDIA's real container runtime.
// It has no simulated plugin, and no label says that it is simulated.
type nvidiaNode struct {
	*kube.Cluster
	kubeconfig, registry string
	// commands and answers are the two ends of a shell on the node.
	commands io.Writer
	answers  *bufio.Reader
}

// throughNVIDIA puts NVIDIA's runtime where containerd looks for runc, in the folder $1 of the pretend host.
const throughNVIDIA = `cd "$1" && mkdir lowlevel && mv bin/runc lowlevel && cat >bin/runc <<'END' && chmod 755 bin/runc
#!/bin/sh
PATH=${0%/*}/../lowlevel:$PATH exec nvidia-container-runtime "$@"
END`

// labWithShell starts a lab, and then becomes a shell on its node. As a first process, it takes the lab with it.
const labWithShell = `"$1" lab up --device=amd --dir=lab && echo done &&
exec nsenter --user --mount --target="$(cat lab/lab.pid)" sh`

func startNVIDIANode(t *testing.T) *nvidiaNode {
	t.Helper()
	host := hosttest.NVIDIA(t, hosttest.Devices{Count: 2})
	cluster := filepath.Join(host.Home(hosttest.Root), ".cache/assay/programs", programs.Cluster.Name)
	host.Run(hosttest.Root, "sh", "-c", throughNVIDIA, "sh", cluster)
	shell := host.Command(hosttest.Root, "unshare", "--pid", "--kill-child", "--mount-proc",
		"sh", "-c", "exec 2>&1; "+labWithShell, "sh", host.Install(filepath.Join(home, "bin", "assay")))
	commands, err := shell.StdinPipe()
	must(t, err)
	answers, err := shell.StdoutPipe()
	must(t, err)
	must(t, shell.Start())
	t.Cleanup(func() { _ = shell.Wait() })

	n := &nvidiaNode{commands: commands, answers: bufio.NewReader(answers)}
	n.registry = regexp.MustCompile(`image registry +(\S+)`).FindStringSubmatch(n.answer(t))[1]
	n.kubeconfig = filepath.Join(host.Reclaim(filepath.Join(host.Dir, "lab")), lab.KubeconfigFile)
	kubeconfig, err := os.ReadFile(n.kubeconfig)
	must(t, err)
	n.Cluster, err = kube.Connect(kubeconfig)
	must(t, err)
	n.kubectl(t, "delete", "daemonset", "--selector="+devices.LabelSimulated)
	n.kubectl(t, "label", "node", "lab", devices.LabelSimulated+"-", "nvidia.com/gpu.present=true")

	plugin, err := programs.Find(nvidiaPlugin)
	must(t, err)
	n.pushCUDAImage(t, "plugin", build.Image{Binary: plugin, Path: "/usr/bin/" + nvidiaPlugin})
	engine := build.ImageOf(build.Stub, filepath.Dir(host.Stub))
	engine.Aliases = []string{"sh", "sleep"} // nvidia-smi must come from the runtime
	n.pushCUDAImage(t, "engine", engine)

	// The doctor would ask the public hub for the profile's model.
	noWayOut := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(noWayOut.Close)
	t.Setenv("HTTPS_PROXY", noWayOut.URL)
	return n
}

// answer reads what the node's shell prints, up to the line "done".
func (n *nvidiaNode) answer(t *testing.T) string {
	t.Helper()
	var text strings.Builder
	for {
		line, err := n.answers.ReadString('\n')
		if err != nil {
			t.Fatalf("the node's shell ended:\n%s%s", &text, line)
		}
		if line == "done\n" {
			return text.String()
		}
		text.WriteString(line)
	}
}

// run runs a command on the node, which must succeed.
func (n *nvidiaNode) run(t *testing.T, command string) {
	t.Helper()
	_, err := fmt.Fprintln(n.commands, command, "&& echo done || exit")
	must(t, err)
	n.answer(t)
}

// tool runs kubectl or helm in the namespace of the device plugin.
func (n *nvidiaNode) tool(t *testing.T, which string, args ...string) string {
	t.Helper()
	program, err := programs.Find(which)
	must(t, err)
	where := []string{"--kubeconfig=" + n.kubeconfig, "--namespace=" + metav1.NamespaceSystem}
	out, err := programs.Output(exec.CommandContext(t.Context(), program, append(where, args...)...))
	must(t, err)
	return string(out)
}

func (n *nvidiaNode) kubectl(t *testing.T, args ...string) string {
	t.Helper()
	return n.tool(t, "kubectl", args...)
}

// pushCUDAImage pushes an image that runs as root and asks for all GPUs, as those made from NVIDIA's do.
func (n *nvidiaNode) pushCUDAImage(t *testing.T, repository string, of build.Image) {
	t.Helper()
	of.Arch = runtime.GOARCH
	image, err := of.Build()
	must(t, err)
	file, err := image.ConfigFile()
	must(t, err)
	file.Config.User = ""
	file.Config.Env = append(file.Config.Env, "NVIDIA_VISIBLE_DEVICES=all", "NVIDIA_DRIVER_CAPABILITIES=compute,utility")
	image, err = mutate.Config(image, file.Config)
	must(t, err)
	tag, err := name.NewTag(n.registry+"/"+repository+":lab", name.Insecure)
	must(t, err)
	must(t, remote.Write(tag, image))
}

// installPlugin installs NVIDIA's chart with its own defaults, but for the image and these values.
func (n *nvidiaNode) installPlugin(t *testing.T, values ...string) {
	t.Helper()
	dir, err := programs.NVIDIADevicePlugin.Dir()
	must(t, err)
	values = append(values, "image.repository="+lab.RegistryInPods+"/plugin", "image.tag=lab")
	n.tool(t, "helm", "upgrade", "--install", nvidiaPlugin, filepath.Join(dir, "deployments/helm", nvidiaPlugin),
		"--set="+strings.Join(values, ","))
	n.awaitGPUs(t, 2)
}

// awaitGPUs waits until the newest plugin has registered, and the node offers that many.
func (n *nvidiaNode) awaitGPUs(t *testing.T, want int64) {
	t.Helper()
	const plugin = "daemonset/" + nvidiaPlugin
	defer func() {
		if t.Failed() {
			t.Log(n.kubectl(t, "describe", "pods", "--selector=app.kubernetes.io/name="+nvidiaPlugin))
		}
	}()
	n.kubectl(t, "rollout", "status", "--timeout=1m", plugin)
	must(t, kube.Await(t.Context(), "the node to offer its GPUs", time.Minute, func(ctx context.Context) error {
		var node corev1.Node
		must(t, n.Get(ctx, client.ObjectKey{Name: "lab"}, &node))
		offered := node.Status.Allocatable.Name("nvidia.com/gpu", "").Value()
		if log := n.kubectl(t, "logs", plugin); offered != want || !strings.Contains(log, "Registered device plugin") {
			return fmt.Errorf("it offers %d, and the plugin says:\n%s", offered, log)
		}
		return nil
	}))
}

// writeNVIDIAProfile writes the A10's profile with the stub as its image. Its tool, its rules for identity and its
// selectors for the plugin stay the real ones.
func writeNVIDIAProfile(t *testing.T) string {
	t.Helper()
	declared, err := devices.Select("nvidia-a10", nil)
	must(t, err)
	small := declared.Simulated(lab.RegistryInPods + "/engine:lab")
	small.Runtime.Spec.Accelerator = declared.Runtime.Spec.Accelerator
	profile := struct {
		Extends      string             `json:"extends"`
		Name         string             `json:"name"`
		Limits       devices.Limits     `json:"limits"`
		LongStream   devices.LongStream `json:"longStream"`
		CacheListing []string           `json:"cacheListing"`
		Inspection   devices.Inspection `json:"inspection"`
	}{declared.Name, "a10-with-stub", small.Limits, small.LongStream, small.CacheListing, small.Inspection}

	dir := t.TempDir()
	write := func(name string, content any) {
		text, err := yaml.Marshal(content)
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, name), text, 0o644))
	}
	write("profile.yaml", profile)
	write("runtime.yaml", small.Runtime)
	write("service.yaml", small.Service)
	return dir
}
