// Package observe collects a run's evidence while the checks run, and its baseline when they have.
// It judges nothing.
package observe

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/imagefacts"
	"github.com/assay-project/assay/conformance/internal/podlogs"
	"github.com/assay-project/assay/conformance/internal/redact"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
)

// Observer watches one run on a cluster.
type Observer struct {
	run      *harness.Run
	images   *imagefacts.Recorder
	redactor *redact.Redactor
	logs     []*podlogs.Follower

	stopSampling context.CancelFunc
	sampling     sync.WaitGroup
	// The sampler alone touches the fields below until it has stopped.
	timeline []reports.Sample
	events   map[types.UID]corev1.Event
	nodes    map[string]*corev1.Node
	// stack holds one container for each role outside the run's namespace.
	stack map[string]component
	// rejected holds the pods that ended without ever being replicas, with kubelet's reason.
	rejected map[string]string
}

// component is a container of the stack under test.
type component struct {
	pod       *corev1.Pod
	container *corev1.Container
}

// The roles of images and logs.
const (
	roleEngine      = "engine"
	roleGateway     = "gateway"
	roleOperator    = "operator"
	roleKEDA        = "keda"
	roleKEDAAdapter = "keda-adapter"
	rolePlugin      = "device-plugin"
)

// Start begins to follow logs and to sample the cluster. Only Finish ends that.
func Start(ctx context.Context, run *harness.Run, images *imagefacts.Recorder, redactor *redact.Redactor) (*Observer, error) {
	o := &Observer{
		run: run, images: images, redactor: redactor,
		events: map[types.UID]corev1.Event{}, nodes: map[string]*corev1.Node{}, stack: map[string]component{}, rejected: map[string]string{},
	}
	if err := o.learnSecrets(ctx); err != nil {
		return nil, err
	}
	if _, err := run.KeepCapacity(ctx, "before"); err != nil {
		return nil, err
	}
	namespace := run.Namespace.Name
	for _, target := range append(o.stackTargets(),
		podlogs.Target{Role: roleEngine, Namespace: namespace, Selector: harness.PlainLabel},
		podlogs.Target{Role: "backend", Namespace: namespace, Selector: v1alpha1.LabelRuntime + ",!" + batchv1.JobNameLabel},
		podlogs.Target{Role: roleGateway, Namespace: namespace, Selector: v1alpha1.LabelGateway},
		podlogs.Target{Role: "prewarm", Namespace: namespace, Selector: batchv1.JobNameLabel},
	) {
		follower, err := podlogs.Follow(ctx, run.Cluster.Clientset, run.Evidence, target)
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

// stackTargets are the pods that were there before the run. Their older lines are not this run's evidence.
func (o *Observer) stackTargets() (targets []podlogs.Target) {
	since := o.run.Report.Run.Started
	for _, plugin := range o.run.Profile.PluginPods {
		targets = append(targets, podlogs.Target{Role: rolePlugin, Selector: plugin.Selector, Containers: []string{plugin.Container}, Since: since})
	}
	if operator := o.run.Operator; operator.Deployed {
		targets = append(targets,
			podlogs.Target{Role: roleOperator, Namespace: operator.Namespace, Selector: operator.Selector, Since: since},
			podlogs.Target{Role: roleKEDA, Selector: harness.KEDAOperatorSelector, Since: since},
			podlogs.Target{Role: roleKEDAAdapter, Selector: harness.KEDAAdapterSelector, Since: since},
		)
	}
	return targets
}

// Finish stops observing, saves the final state, and completes the report. Call it before the namespace goes.
func (o *Observer) Finish(ctx context.Context) error {
	o.stopSampling()
	o.sampling.Wait()
	o.sample(ctx)
	o.sampleSlowly(ctx)
	err := errors.Join(o.keepFinalState(ctx), o.stopLogs(), o.learnSecrets(ctx))

	report := o.run.Report
	report.Observations.Timeline = o.timeline
	report.Images = o.images.Images(ctx)
	o.timeImagePull()
	return err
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
	secrets, err := podlogs.RegisterSecrets(ctx, o.run.Cluster.Clientset, o.run.Namespace.Name, o.redactor)
	o.images.AddPullSecrets(secrets...)
	return err
}

func (o *Observer) sampleUntil(ctx context.Context) {
	const period, slowEvery = 500 * time.Millisecond, 20
	for round := 0; ; round++ {
		if round%slowEvery == 0 {
			o.sampleSlowly(ctx)
		}
		o.sample(ctx)
		select {
		case <-ctx.Done():
			return
		case <-time.After(period):
		}
	}
}
