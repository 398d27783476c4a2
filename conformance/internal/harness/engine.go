package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/prose"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/internal/openshift"
)

// EnginePod is the name of the plain pod in which the runtime level runs the engine.
const EnginePod = "engine"

// EngineContainer returns the runtime level's pod once its container runs, whether or not the model has loaded.
func (t *T) EngineContainer(ctx context.Context) (*corev1.Pod, error) {
	return t.session.enginePod.get(t, "the engine's container did not start", func() (*corev1.Pod, error) {
		m := t.Sent(t.engineManifests())
		pod := workload.PlainPod(m, m.Accelerators())
		pod.Name = EnginePod
		m.AddWeights(pod, t.StagerImage)
		t.letMainRest(ctx)
		if t.ReadsIdle {
			idle, err := t.readIdle(ctx, nil)
			if err != nil {
				return nil, err
			}
			if idle.Missing != nil && t.NoCounters() == nil {
				// The check that needs the reading comes only after the model has loaded, which can take long.
				t.Say("there is no idle reading, which the on-device checks need: " + prose.Clauses(idle.Missing.Error()))
			}
			if idle.Node != "" {
				pod.Spec.Affinity = workload.PreferablyOn(idle.Node)
			}
		}
		if t.EngineClaim != "" {
			workload.CacheOnClaim(pod, t.EngineClaim)
		}
		openshift.Fit(&pod.Spec, t.Namespace)
		t.KeepYAML(pod, "manifests", "engine-pod.yaml")
		if err := t.createPlain(ctx, pod); err != nil {
			return nil, Unobserved(fmt.Errorf("create the engine's pod: %w", err))
		}
		return pod, t.Await(ctx, "the engine's container to run", t.Profile.Limits.Prewarm.Duration, t.PodRuns(pod))
	})
}

// Engine returns the runtime level's engine once it has loaded the model: the user's endpoint, or the plain pod.
func (t *T) Engine(ctx context.Context) (Model, error) {
	if t.Endpoint != nil {
		return t.endpointModel(ctx), nil
	}
	pod, err := t.EngineContainer(ctx)
	if err != nil {
		return Model{}, err
	}
	pod, err = t.session.engineLoaded.get(t, "the engine did not load the model", func() (*corev1.Pod, error) {
		// With no prewarm Job, this pod fetches the weights itself.
		limit := t.Profile.Limits.Prewarm.Duration + t.Profile.Limits.ColdStart.Duration
		err := t.Await(ctx, "the engine to load the model", limit, kube.All(t.PodRuns(pod), isReady(pod)))
		if why := t.Profile.WhyUnreachable(); err != nil && why != "" {
			err = fmt.Errorf("%w; %s", err, why)
		}
		return pod, err
	})
	if err != nil {
		return Model{}, err
	}
	return t.engineIn(pod, t.engineManifests()), nil
}

// unreadMetrics adds what the profile lacks to a failed scrape. If the engine refused it, waiting will not help.
func (t *T) unreadMetrics(pod *corev1.Pod, err error) error {
	err = fmt.Errorf("read the metrics of %s: %w", pod.Name, err)
	why := t.Profile.WhyNoMetrics()
	if why == "" {
		return err
	}
	err = fmt.Errorf("%w; %s", err, why)
	if errors.Is(err, probe.ErrAnswered) {
		return kube.Final(Unobserved(err))
	}
	return err
}

func (t *T) engineManifests() workload.Spec {
	return workload.Of(t.Profile, t.Namespace.Name, EnginePod)
}

// endpointModel uses the server's own name for the profile's model, or for the only one that it has.
func (t *T) endpointModel(ctx context.Context) Model {
	model := Model{
		t: t, Via: "at " + t.Endpoint.BaseURL, Name: t.Profile.ModelID(),
		Client: *t.Endpoint, Limit: t.Profile.Limits.Request.Duration,
	}
	served := model.describe(ctx).Models
	for _, candidate := range served {
		if candidate.Root == t.Profile.ModelID() || len(served) == 1 {
			model.Name = candidate.ID
			t.Facts.SawEndpointModel(cmp.Or(candidate.Root, candidate.ID))
		}
	}
	return model
}

func (t *T) engineIn(pod *corev1.Pod, m workload.Spec) Model {
	pod = pod.DeepCopy()
	return Model{
		t: t, Pod: pod, Via: "at the pod " + pod.Name, Name: m.ServedName(), Limit: t.Profile.Limits.Request.Duration,
		Client: probe.Through(t.Cluster.PodClient(pod, m.Port())),
	}
}

// PodRuns holds once a plain pod's container runs. It keeps pod up to date.
func (t *T) PodRuns(pod *corev1.Pod) kube.Condition {
	return func(ctx context.Context) error {
		if err := t.Cluster.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
			return err
		}
		switch {
		case kube.Finished(*pod):
			return kube.Final(fmt.Errorf("%s; its log is in the report's evidence/logs", kube.Describe(*pod)))
		case pod.Status.Phase != corev1.PodRunning:
			return errors.New(kube.Describe(*pod))
		}
		return nil
	}
}

// isReady judges pod as it was last read.
func isReady(pod *corev1.Pod) kube.Condition {
	return func(context.Context) error {
		if !kube.Ready(*pod) {
			return errors.New(kube.Describe(*pod))
		}
		return nil
	}
}

// RemovePod deletes a pod, and returns when it is gone and so holds no device.
func (t *T) RemovePod(ctx context.Context, pod *corev1.Pod) error {
	return t.Await(ctx, "the pod "+pod.Name+" to go", t.Profile.Limits.Drain.Duration, func(ctx context.Context) error {
		err := t.Cluster.Delete(ctx, pod)
		if apierrors.IsNotFound(err) {
			return nil
		}
		return cmp.Or(err, errors.New("it is still terminating"))
	})
}
