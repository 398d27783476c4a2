package target

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab/simulate"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/conformance/internal/run/doctor"
	"github.com/assay-project/assay/conformance/internal/run/weights"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/reports"
)

// This file gives a run a model that comes from no hub.

// folderFor returns the files that a run copies to its claim: the user's, or else the lab's stand-in. They go on the
// kind of storage that the profile has for its cache.
func folderFor(c config.Config, profile Profile) (folder weights.Folder, err error) {
	if c.OwnWeights.Folder != "" {
		folder, err = weights.OpenFolder(c.OwnWeights.Folder)
	} else {
		folder, err = weights.StandInFolder()
	}
	folder.Shared = profile.cache.Strategy == workload.CacheSharedPVC
	if c.NamesCluster() {
		folder.StorageClass = profile.cache.Class
	}
	return folder, err
}

// makeRoomForWeights refuses a folder before the lab starts, and gives each node devices for all replicas if the
// weights will keep them to one.
func (l *embeddedLab) makeRoomForWeights() error {
	if workload.Main(l.profile.Declared).WeightsClaim() == "" {
		return nil
	}
	folder, err := folderFor(l.config, l.profile)
	l.labConfig.WeightsBytes = folder.Size()
	if folder.OnOneNode() && !l.config.Host {
		l.labConfig.Devices = cmp.Or(l.labConfig.Devices, simulate.EnoughDevices(l.profile.Declared))
	}
	return err
}

// hasStandIn reports whether the lab replaces the profile's own pvc:// or oci:// model.
func (l *embeddedLab) hasStandIn() bool {
	_, _, fromHub := workload.Main(l.profile.Declared).Hub()
	return !fromHub && l.config.Weights == ""
}

// findSupply returns nil unless the run loads a pvc:// model.
func (c *cluster) findSupply(ctx context.Context) (weights.Supply, error) {
	claim := workload.Main(cmp.Or(c.inLab, c.profile.Declared)).WeightsClaim()
	switch {
	case claim == "" || !c.config.Level.Includes(reports.LevelRuntime):
		return nil, nil
	case c.config.OwnWeights.Folder != "" || c.inLab != nil:
		return folderFor(c.config, c.profile)
	}
	// That is where kubectl would put the profile's service, and so where the service would find its claim.
	namespace := cmp.Or(workload.Written(c.profile.Declared).Namespace(), contextNamespace(c.connection),
		metav1.NamespaceDefault)
	if namespace == c.config.Namespace {
		return nil, fmt.Errorf("the claim %s is in the namespace %s, which a run would take for its own and remove; "+
			"choose another -namespace", claim, namespace)
	}
	return weights.FindClaim(ctx, c.connection, client.ObjectKey{Namespace: namespace, Name: claim})
}

func contextNamespace(connection *kube.Cluster) string {
	kubeconfig, err := clientcmd.Load(connection.Kubeconfig)
	if err != nil || kubeconfig.Contexts[kubeconfig.CurrentContext] == nil {
		return ""
	}
	return kubeconfig.Contexts[kubeconfig.CurrentContext].Namespace
}

// reachedBy returns the nodes on which a pod could mount the weights. With no supply, that is all of them.
func reachedBy(supply weights.Supply, nodes []corev1.Node) []corev1.Node {
	return slices.DeleteFunc(slices.Clone(nodes), func(node corev1.Node) bool {
		return supply != nil && !supply.Reaches(&node)
	})
}

// chooseNodeForWeights is chooseNode for weights that only one node can have. It chooses among the nodes that reach
// them. It is empty if no node has the devices, which the doctor then reports.
func (c *cluster) chooseNodeForWeights(ctx context.Context, p plan, reached []corev1.Node) (string, error) {
	eligible, err := allocation.For(c.connection, p.profile).Capacity(ctx, workload.Main(p.profile))
	if err != nil || len(eligible) == 0 || p.simulateOn != "" {
		return "", err
	}
	best, bestRank := "", []int{-1}
	for _, candidate := range eligible {
		i := slices.IndexFunc(reached, func(node corev1.Node) bool { return node.Name == candidate.Name })
		if i < 0 {
			continue
		}
		hostname := reached[i].Labels[corev1.LabelHostname]
		if p.kept != nil && p.kept.PinnedTo() == hostname {
			return hostname, nil // the earlier run's weights are there
		}
		// A node of the profile's product comes first, and then the one with the most free devices.
		rank := []int{0, candidate.Free()}
		if p.published.has(p.profile, reached[i]) {
			rank[0] = 1
		}
		if slices.Compare(rank, bestRank) > 0 {
			best, bestRank = hostname, rank
		}
	}
	if bestRank[0] < 0 {
		return "", fmt.Errorf("the claim %s is bound to or in use on other nodes than those with the devices (%s); "+
			"end the pods that mount it, or give -weights a folder", p.supply, prose.List(eligible))
	}
	return best, nil
}

// helperImage is the image that copies, reads and unpacks weights: that of Assay's operator. It is the user's, or else
// that of an operator that runs, or else this version's. It is empty for a model from a hub.
func (c *cluster) helperImage(ctx context.Context, p plan) (string, error) {
	switch {
	case p.supply == nil && workload.Main(p.profile).WeightsImage() == "":
		return "", nil
	case c.inLab != nil:
		return c.labOperatorImage, nil
	case c.config.OperatorImage != "":
		return c.config.ImageOf(build.Operator), nil
	}
	pods, err := noctaya.Reference().Controller().Pods(ctx, c.connection)
	if len(pods) > 0 {
		return pods[0].Spec.Containers[0].Image, nil
	}
	return c.config.ImageOf(build.Operator), err
}

// addWeightsNeeds tells the doctor what the weights need.
func (c *cluster) addWeightsNeeds(needs *doctor.Needs, p plan) {
	needs.Weights = p.supply
	if !c.config.Needs.Devices && p.supply == nil {
		return
	}
	// The lab's own model has an address that only its pods reach.
	if model := needs.Spec.WeightsImage(); model != "" && c.inLab == nil {
		needs.Images = append(needs.Images, model)
	}
}

// provideWeights puts a pvc:// model where the run's pods can mount it, and records what the model is.
func (c *cluster) provideWeights(ctx context.Context, setup Setup, p plan, allocator allocation.Allocator) error {
	if c.fetchModel != nil {
		if err := c.fetchModel(ctx); err != nil {
			return err
		}
	}
	m := workload.Main(p.profile)
	if _, digest, isImage := strings.Cut(m.WeightsImage(), "@"); isImage {
		setup.Facts.SawWeights(digest, "the digest of the model's image")
	}
	if p.supply == nil {
		return nil
	}
	to := weights.Destination{
		Cluster: c.connection, Namespace: c.namespace, Spec: m, Image: p.helperImage, Say: setup.Say,
	}
	nodes, err := allocator.Capacity(ctx, m)
	if err != nil {
		return err
	}
	for _, node := range nodes {
		to.Nodes = append(to.Nodes, node.Name)
	}
	files, err := p.supply.Provide(ctx, to)
	if err != nil {
		return fmt.Errorf("weights: %w", err)
	}
	sums := setup.Evidence.NewKeeper().Keep(files.Sums(), "weights", "SHA256SUMS")
	setup.Facts.SawWeights(files.Revision(), "the digest of "+sums+", which lists the files as a pod read them")
	setup.Say("the weights have the revision " + files.Revision())
	return nil
}
