package lab

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab/internal/node"
	"github.com/assay-project/assay/conformance/internal/lab/simulate"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// MostNodes is how many nodes a lab can have.
const MostNodes = node.MostNodes

func (c Config) nodeCount() int { return max(1, c.Nodes) }

func (c Config) checkNodes() error {
	if c.Nodes < 0 || c.Nodes > MostNodes {
		return fmt.Errorf("lab-nodes is %d, expected 1 to %d", c.Nodes, MostNodes)
	}
	return nil
}

// workers are all nodes but the first.
func (c Config) workers() []string { return node.Names(c.nodeCount())[1:] }

// deviceNodes are the workers, or the only node.
func (c Config) deviceNodes() []string {
	if len(c.workers()) == 0 {
		return []string{node.Name}
	}
	return c.workers()
}

// devicesPerNode is enough for the profile's most replicas. Where the cache lets replicas run on several nodes, no
// node has room for more than its share, so that they must.
func (c Config) devicesPerNode() int {
	m := workload.Main(c.Profile)
	nodes := len(c.deviceNodes())
	switch {
	case c.Devices > 0:
		return c.Devices
	case nodes == 1 || m.CacheIsOnOneNode():
		return simulate.EnoughDevices(c.Profile)
	}
	share := (int(m.Scaling().Max) + nodes - 1) / nodes
	if m.Accelerators() == 1 {
		return share
	}
	return share*m.Accelerators() + 1 // no replica fits on one more device, and it lets a run show isolation
}

// workerTaints are the profile's, as a real node has them. The first node takes whatever does not tolerate them.
func (c Config) workerTaints() []string {
	var taints []string
	for _, taint := range c.Profile.SimulatedNode().Taints {
		taint.Effect = corev1.TaintEffectNoSchedule
		taints = append(taints, taint.ToString())
	}
	return taints
}

// awaitNodes returns when every node takes pods. A new node is tainted as not ready, and a controller lifts the
// taint some time after kubelet has advertised the node's devices.
func (c Config) awaitNodes(ctx context.Context, cluster *kube.Cluster) error {
	notReady := func(taint corev1.Taint) bool { return taint.Key == corev1.TaintNodeNotReady }
	return kube.Await(ctx, "every node to take pods", startLimit, func(ctx context.Context) error {
		for _, name := range node.Names(c.nodeCount()) {
			var each corev1.Node
			if err := cluster.Get(ctx, client.ObjectKey{Name: name}, &each); err != nil {
				return err
			}
			if slices.ContainsFunc(each.Spec.Taints, notReady) {
				return fmt.Errorf("%s is tainted as not ready", name)
			}
		}
		return nil
	})
}

// simulateDevices returns when the devices of every node can be allocated.
func simulateDevices(ctx context.Context, cluster *kube.Cluster, plugin simulate.Plugin, nodes []string) error {
	installs, ctx := errgroup.WithContext(ctx)
	for _, name := range nodes {
		installs.Go(func() error { return plugin.Install(ctx, cluster, name, startLimit) })
	}
	return installs.Wait()
}

// KillNode ends a worker as a power cut would: its processes die, and nothing is told. It does not come back.
// Only the lab of [Start] takes such a request.
func (l *Lab) KillNode(name string) error {
	if !slices.Contains(l.config.workers(), name) {
		return fmt.Errorf("cannot kill the node %q: the lab's workers are %s", name, prose.List(l.config.workers()))
	}
	return json.NewEncoder(l.process.lifeline).Encode(node.Request{Kill: name})
}
