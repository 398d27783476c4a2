// Package observe collects a run's evidence and facts from its cluster while the checks run. It judges nothing.
package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/evidence"
	"github.com/assay-project/assay/conformance/internal/harness/facts"
	"github.com/assay-project/assay/conformance/internal/manifests"
	"github.com/assay-project/assay/conformance/internal/run/imagefacts"
	"github.com/assay-project/assay/conformance/internal/run/podlogs"
	routerv1 "github.com/assay-project/assay/operator/api/router/v1alpha1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// Observer watches one run on a cluster.
type Observer struct {
	env     harness.Env
	outputs harness.Outputs
	keeper  *evidence.Keeper
	images  *imagefacts.Recorder
	logs    []*podlogs.Follower
	// since is when the run began. Older lines of the stack's logs are not this run's evidence.
	since time.Time
	// earlierEvents are those that a kept namespace had before the run.
	earlierEvents sets.Set[types.UID]

	stopSampling context.CancelFunc
	sampling     sync.WaitGroup
	// The sampler alone touches the fields below until it has stopped.
	timelineBegun bool
	events        map[types.UID]corev1.Event
	nodes         map[string]*corev1.Node
}

// The roles of images and logs, besides those in the baseline.
const (
	roleEngine      = "engine"
	roleGateway     = "gateway"
	roleOperator    = "operator"
	roleKEDAAdapter = "keda-adapter"
)

// Start begins to follow logs and to sample the cluster. Only Finish ends that.
func Start(ctx context.Context, env harness.Env, outputs harness.Outputs, since time.Time) (*Observer, error) {
	o := &Observer{
		env: env, outputs: outputs, keeper: outputs.Evidence.NewKeeper(), since: since,
		images: imagefacts.ForCluster(ctx, env.Cluster, outputs.Redactor),
		events: map[types.UID]corev1.Event{}, nodes: map[string]*corev1.Node{},
	}
	if err := o.learnSecrets(ctx); err != nil {
		return nil, err
	}
	if err := o.keepCapacity(ctx, "before"); err != nil {
		return nil, err
	}
	o.noteKubernetes(ctx)
	o.sampleEvents(ctx)
	o.earlierEvents = sets.KeySet(o.events)
	clear(o.events)

	others, err := o.findNeighbours(ctx)
	if err != nil {
		return nil, err
	}
	shared := o.stackTargets()
	for i := range shared {
		shared[i].Foreign = others.areIn
	}
	for _, target := range append(shared, o.ownTargets()...) {
		follower, err := podlogs.Follow(ctx, env.Cluster.Clientset, outputs.Evidence, target)
		if err != nil {
			return nil, errors.Join(fmt.Errorf("follow the logs of the %s: %w", target.Role, err), o.stopLogs())
		}
		o.logs = append(o.logs, follower)
	}
	sampling, stop := context.WithCancel(context.WithoutCancel(ctx))
	o.stopSampling = stop
	o.sampling.Go(func() { o.sampleUntil(sampling) })
	return o, nil
}

// ownTargets are the pods in the run's namespace.
func (o *Observer) ownTargets() []podlogs.Target {
	namespace := o.env.Namespace.Name
	return []podlogs.Target{
		{Role: roleEngine, Namespace: namespace, Selector: manifests.PlainLabel},
		{Role: "backend", Namespace: namespace, Selector: v1alpha1.LabelRuntime + ",!" + batchv1.JobNameLabel},
		{Role: roleGateway, Namespace: namespace, Selector: v1alpha1.LabelGateway},
		{Role: roleGateway, Namespace: namespace, Selector: routerv1.LabelRouter},
		{Role: "prewarm", Namespace: namespace, Selector: batchv1.JobNameLabel},
	}
}

// stackTargets are the pods that were there before the run.
func (o *Observer) stackTargets() (targets []podlogs.Target) {
	for _, plugin := range o.env.Profile.PluginPods {
		targets = append(targets, podlogs.Target{
			Role: facts.RolePlugin, Selector: plugin.Selector, Containers: []string{plugin.Container}, Since: o.since,
		})
	}
	operator := o.env.Operator
	if !operator.Deployed {
		return targets
	}
	return append(targets,
		podlogs.Target{Role: roleOperator, Namespace: operator.Namespace, Selector: operator.Selector, Since: o.since},
		podlogs.Target{Role: facts.RoleKEDA, Selector: harness.KEDAOperatorSelector, Since: o.since},
		podlogs.Target{Role: roleKEDAAdapter, Selector: harness.KEDAAdapterSelector, Since: o.since},
	)
}

// Finish stops observing, and saves the final state. Call it before the namespace goes. What needs no cluster is done
// even if ctx has ended, but the logs may take longer than ctx allows.
func (o *Observer) Finish(ctx context.Context) error {
	o.stopSampling()
	o.sampling.Wait()
	secretsErr := o.learnSecrets(ctx)
	o.sample(ctx)
	o.sampleSlowly(ctx)
	o.timeImagePull()
	stateErr := o.keepFinalState(ctx)
	o.outputs.Facts.SawImages(o.images.Images(ctx))
	logsErr := o.stopLogs()
	return cmp.Or(secretsErr, stateErr, logsErr)
}

func (o *Observer) stopLogs() error {
	errs := make([]error, len(o.logs))
	var stopping sync.WaitGroup
	for i, follower := range o.logs {
		stopping.Go(func() { errs[i] = follower.Stop() })
	}
	stopping.Wait()
	return errors.Join(errs...)
}

func (o *Observer) learnSecrets(ctx context.Context) error {
	secrets, err := podlogs.RegisterSecrets(ctx, o.env.Cluster.Clientset, o.env.Namespace.Name, o.outputs.Redactor)
	o.images.AddPullSecrets(secrets...)
	return err
}

// noteKubernetes leaves the version unknown if it cannot be read.
func (o *Observer) noteKubernetes(ctx context.Context) {
	if version, err := o.env.Cluster.Version(ctx); err == nil {
		o.outputs.Facts.SawKubernetes(version)
	}
}

func (o *Observer) sampleUntil(ctx context.Context) {
	const period, slowEvery = 500 * time.Millisecond, 20
	round := 0
	wait.UntilWithContext(ctx, func(ctx context.Context) {
		if round%slowEvery == 0 {
			o.sampleSlowly(ctx)
		}
		o.sample(ctx)
		round++
	}, period)
}
