package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/lab/internal/node"
	"github.com/assay-project/assay/conformance/internal/lab/machine"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
)

// This file gives a lab the devices of Config.Machine.

// checkMachine refuses what a lab on real devices cannot do.
func (c Config) checkMachine() error {
	m := workload.Main(c.Profile)
	_, _, fromHub := m.Hub()
	switch {
	case c.nodeCount() > 1:
		return errors.New("with -host the lab has one node, as the machine is one; leave out -lab-nodes")
	case c.Devices > 0:
		return errors.New("with -host the lab has all devices that are free; leave out -lab-devices")
	case c.Profile.Allocation() == devices.AllocationDRA:
		return errors.New("-host has a device plugin, and no DRA driver; use -allocation=device-plugin, or a cluster")
	case c.Engine == engines.VLLM:
		return errors.New("-engine=vllm is a build for CPUs; leave it out, and -host runs the profile's own engine")
	case !c.OwnEngine:
		return nil
	case !fromHub && !c.WithoutHub:
		return fmt.Errorf("the lab cannot reach the profile's model %s; give -weights a folder that holds it", m.Model().URI)
	}
	_, err := c.Machine.Fit(c.Profile)
	return err
}

// addRealDevices puts the devices and their driver into a node's spec. It returns those of their files that are
// closed to other users.
func (c Config) addRealDevices(spec *node.Spec, recipe machine.Recipe) (closed []string, err error) {
	inLab, err := recipe.ForLab()
	if err != nil {
		return nil, err
	}
	spec.Files = append(spec.Files, node.File{Path: "/etc/cdi/assay.json", Content: inLab.Spec, Mode: 0o644})
	spec.Devices = &node.Devices{Resource: string(c.Profile.Resource()), CDINames: map[string]string{}}
	for i, device := range c.Machine.Free {
		spec.Devices.CDINames[device.ID] = inLab.Names[i]
	}
	spec.HostPaths = inLab.HostPaths
	for _, path := range workload.Main(c.Profile).HostPaths() {
		target, err := filepath.EvalSymlinks(path)
		if err != nil {
			continue // a volume may ask kubelet to make its folder
		}
		for _, hidden := range slices.DeleteFunc([]string{filepath.Clean(path), target}, isVisible) {
			spec.HostPaths[hidden] = target
		}
	}
	closed = slices.DeleteFunc(recipe.DeviceFiles(), isOpenToAll)
	spec.KeepGroups = len(closed) > 0 && os.Geteuid() != 0
	return closed, nil
}

func isVisible(path string) bool { return !node.Hides(path) }

func isOpenToAll(file string) bool {
	const othersMay = 0o006
	info, err := os.Stat(file)
	return err == nil && info.Mode()&othersMay == othersMay
}

// awaitRealDevices labels the node as the vendor's software would, and returns when its devices can be allocated.
func (c Config) awaitRealDevices(ctx context.Context, cluster *kube.Cluster, wanted labels.Set) error {
	key, driver := c.Profile.NodeLabels.Driver, c.Machine.Seen.Driver
	if key != "" && len(validation.IsValidLabelValue(driver)) == 0 {
		wanted[key] = driver
	}
	what := fmt.Sprintf("the node to advertise %d %s", len(c.Machine.Free), c.Profile.Resource())
	return kube.Await(ctx, what, startLimit, func(ctx context.Context) error {
		var lab corev1.Node
		if err := cluster.Get(ctx, client.ObjectKey{Name: node.Name}, &lab); err != nil {
			return err
		}
		if count := lab.Status.Allocatable.Name(c.Profile.Resource(), "").Value(); int(count) < len(c.Machine.Free) {
			return fmt.Errorf("it advertises %d", count)
		}
		lab.Labels = labels.Merge(lab.Labels, wanted)
		return cluster.Update(ctx, &lab)
	})
}

// onRealDevices gives a simulation the machine's own tool and device files, so that the devices judge its engine.
func onRealDevices(running, declared *devices.Profile) {
	running.Tool, running.PluginPods = declared.Tool, nil
	running.Inspection.DeviceFiles, running.Inspection.NoCounters = declared.Inspection.DeviceFiles, ""
	running.Runtime.Spec.Accelerator.HostMounts = slices.Clone(declared.Runtime.Spec.Accelerator.HostMounts)
}
