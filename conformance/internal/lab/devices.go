package lab

import (
	"cmp"
	"os"
	"path/filepath"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/lab/internal/node"
	"github.com/assay-project/assay/conformance/internal/lab/simulate"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/programs"
)

// HPASyncPeriod is how often the lab's autoscaler runs. Kubernetes' default is 15 s.
const HPASyncPeriod = 2 * time.Second

// stubOnNode is the copy of the stub that the device plugin mounts, as the vendor's tool, into a real engine's
// container.
const stubOnNode = "/opt/assay/assay-stub"

func (c Config) plugin(image string) simulate.Plugin {
	options := devices.PluginOptions{
		Image: image, Namespace: metav1.NamespaceSystem, Fault: c.PluginFault,
		Devices: c.devicesPerNode(),
	}
	if c.Engine != nil {
		options.StubOnNode = stubOnNode
	}
	return simulate.Plugin{Profile: c.Profile, PluginOptions: options}
}

// checkDevices returns why the lab cannot have its devices, or nil.
func (c Config) checkDevices() error {
	if c.Machine != nil {
		return c.checkMachine()
	}
	_, err := c.plugin("checked").DaemonSet()
	return err
}

// nodeSpec describes nodes with the files that the profile's driver would have installed.
func (c Config) nodeSpec(binaries string) (spec node.Spec, err error) {
	spec.KubernetesVersion = programs.KubernetesVersion
	spec.HPASyncPeriod = cmp.Or(c.HPASyncPeriod, HPASyncPeriod)
	spec.Nodes, spec.WorkerTaints = c.nodeCount(), c.workerTaints()
	if spec.Cluster, err = programs.Cluster.Dir(); err != nil {
		return spec, err
	}
	if spec.Containerd, err = programs.Containerd.Dir(); err != nil {
		return spec, err
	}
	if c.Machine != nil {
		return spec, nil
	}
	hostFiles := c.Profile.SimulatedNode().HostFiles
	if c.Engine != nil {
		hostFiles = append(hostFiles, devices.HostFile{Path: stubOnNode, Stub: true})
	}
	for _, wanted := range hostFiles {
		file := node.File{Path: wanted.Path, Content: []byte(wanted.Content), Mode: 0o644}
		if wanted.Stub {
			file.Mode = 0o755
			if file.Content, err = os.ReadFile(filepath.Join(binaries, build.Stub.Name())); err != nil {
				return spec, err
			}
		}
		spec.Files = append(spec.Files, file)
	}
	return spec, nil
}
