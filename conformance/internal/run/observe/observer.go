// Package observe collects a run's evidence and facts from its cluster while the checks run. It judges nothing.
package observe

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/evidence"
	"github.com/assay-project/assay/conformance/internal/harness/facts"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/run/imagefacts"
	"github.com/assay-project/assay/conformance/internal/run/podlogs"
	"github.com/assay-project/assay/conformance/internal/stack"
	"github.com/assay-project/assay/conformance/internal/workload"
)

// Observer watches one run on a cluster.
type Observer struct {
	env     harness.Env
	outputs harness.Outputs
	// main returns the main service, or nil while there is none.
	main   func() stack.Service
	keeper *evidence.Keeper
	images *imagefacts.Recorder
	logs   []*podlogs.Follower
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
	roleKEDAAdapter = "keda-adapter"
)

// Start begins to follow logs and to sample the cluster. Only Finish ends that.
func Start(ctx context.Context, session *harness.Session, outputs harness.Outputs, since time.Time) (*Observer, error) {
	env := session.Env()
	o := &Observer{
		main: session.Main, env: env, outputs: outputs, keeper: outputs.Evidence.NewKeeper(), since: since,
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
	// The later ones are the preflight's, which pulled the engine's image.
	o.earlierEvents = sets.New[types.UID]()
	for uid, event := range o.events {
		if timeOf(event).Before(since.Truncate(time.Second)) {
			o.earlierEvents.Insert(uid)
			delete(o.events, uid)
		}
	}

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
	targets := []podlogs.Target{{Role: roleEngine, Namespace: namespace, Selector: workload.PlainLabel}}
	for _, kind := range o.env.Stack.Pods {
		targets = append(targets, podlogs.Target{Role: kind.Role, Namespace: namespace, Selector: kind.Selector})
	}
	return targets
}

// stackTargets are the pods that were there before the run.
func (o *Observer) stackTargets() (targets []podlogs.Target) {
	for _, plugin := range o.env.Profile.PluginPods {
		targets = append(targets, podlogs.Target{
			Role: facts.RolePlugin, Selector: plugin.Selector, Containers: []string{plugin.Container}, Since: o.since,
		})
	}
	if !o.env.Deploys {
		return targets
	}
	components := slices.Clone(o.env.Stack.ControlPlane)
	if o.env.Stack.UsesKEDA() {
		components = append(components,
			stack.Component{Role: facts.RoleKEDA, Selector: kube.KEDAOperatorSelector},
			stack.Component{Role: roleKEDAAdapter, Selector: kube.KEDAAdapterSelector},
		)
	}
	for _, c := range components {
		targets = append(targets, podlogs.Target{Role: c.Role, Namespace: c.Namespace, Selector: c.Selector, Since: o.since})
	}
	return targets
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
