package lab

import (
	"cmp"
	"context"
	"os"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/build"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab/internal/node"
	"github.com/assay-project/assay/conformance/internal/simulate"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/programs"
)

// HPASyncPeriod is how often the lab's autoscaler runs. Kubernetes' default is 15 s.
const HPASyncPeriod = node.HPASyncPeriod

func (c Config) plugin(image string) simulate.Plugin {
	return simulate.Plugin{Profile: c.Profile, PluginOptions: devices.PluginOptions{
		Image: image, Namespace: metav1.NamespaceSystem, Fault: c.PluginFault,
		Devices: cmp.Or(c.Devices, simulate.EnoughDevices(c.Profile)),
	}}
}

func simulateDevices(ctx context.Context, cluster *kube.Cluster, plugin simulate.Plugin) error {
	return plugin.Install(ctx, cluster, node.Name, startLimit)
}

// nodeSpec describes a node with the files that the profile's driver would have installed.
func nodeSpec(profile *devices.Profile, binaries string) (spec node.Spec, err error) {
	spec.KubernetesVersion = programs.KubernetesVersion
	if spec.Cluster, err = programs.Cluster.Dir(); err != nil {
		return spec, err
	}
	if spec.Containerd, err = programs.Containerd.Dir(); err != nil {
		return spec, err
	}
	for _, wanted := range profile.SimulatedNode().HostFiles {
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
