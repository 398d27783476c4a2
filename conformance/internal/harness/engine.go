package harness

import (
	"cmp"
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/probe"
)

// EnginePod is the name of the plain pod in which the runtime level runs the engine.
const EnginePod = "engine"

// EngineContainer returns the runtime level's pod once its container runs, loaded or not.
func (r *Run) EngineContainer(ctx context.Context) (*corev1.Pod, error) {
	return r.engine.get(func() (*corev1.Pod, error) {
		m := r.Sent(ManifestsOf(r.Profile, r.Namespace.Name, EnginePod))
		pod := PlainPod(m, m.Accelerators())
		pod.Name = EnginePod
		r.KeepYAML(pod, "manifests", "engine-pod.yaml")
		if err := r.Cluster.Create(ctx, pod); err != nil {
			return nil, Unobserved(fmt.Errorf("create the engine's pod: %w", err))
		}
		err := r.Await(ctx, "the engine's container to run", r.Profile.Limits.Prewarm.Duration, r.PodRuns(pod))
		r.Seen.Node = pod.Spec.NodeName
		return pod, err
	})
}

// Engine returns the engine of the runtime level once it is ready: the user's endpoint, or the plain pod.
func (r *Run) Engine(ctx context.Context) (Model, error) {
	if r.Endpoint != nil {
		return r.endpointModel(ctx), nil
	}
	pod, err := r.EngineContainer(ctx)
	if err != nil {
		return Model{}, err
	}
	// With no prewarm Job, this pod fetches the weights itself.
	limit := r.Profile.Limits.Prewarm.Duration + r.Profile.Limits.ColdStart.Duration
	err = r.Await(ctx, "the engine to load the model", limit, func(ctx context.Context) error {
		if err := r.PodRuns(pod)(ctx); err != nil || kube.Ready(*pod) {
			return err
		}
		return fmt.Errorf("%s", kube.Describe(*pod))
	})
	return r.engineIn(pod, ManifestsOf(r.Profile, r.Namespace.Name, EnginePod)), err
}

// endpointModel uses the server's own name for the profile's model, or for the only one that it has.
func (r *Run) endpointModel(ctx context.Context) Model {
	model := Model{run: r, Via: "at " + r.Endpoint.BaseURL, Name: r.Profile.ModelID(), Client: *r.Endpoint, Limit: r.Profile.Limits.Request.Duration}
	served := model.Identify(ctx).Models
	for _, candidate := range served {
		if candidate.Root == r.Profile.ModelID() || len(served) == 1 {
			model.Name, r.Seen.EndpointModel = candidate.ID, cmp.Or(candidate.Root, candidate.ID)
		}
	}
	return model
}

func (r *Run) engineIn(pod *corev1.Pod, m Manifests) Model {
	return Model{
		run: r, Via: "at the pod " + pod.Name, Name: m.ServedName(), Limit: r.Profile.Limits.Request.Duration,
		Client: probe.Client{HTTP: r.Cluster.PodClient(pod.DeepCopy(), m.Port()), BaseURL: tunnelURL},
	}
}

// ReleaseEngine removes the runtime level's pod, if there is one.
func (r *Run) ReleaseEngine(ctx context.Context) error {
	if r.engine.value == nil {
		return nil
	}
	return r.RemovePod(ctx, r.engine.value)
}

// PodRuns holds once a plain pod's container runs. It keeps pod up to date.
func (r *Run) PodRuns(pod *corev1.Pod) kube.Condition {
	return func(ctx context.Context) error {
		if err := r.Cluster.Get(ctx, client.ObjectKeyFromObject(pod), pod); err != nil {
			return err
		}
		switch {
		case kube.Finished(*pod):
			return kube.Final(fmt.Errorf("%s; its log is in the report's evidence/logs", kube.Describe(*pod)))
		case pod.Status.Phase != corev1.PodRunning:
			return fmt.Errorf("%s", kube.Describe(*pod))
		}
		return nil
	}
}

// RemovePod deletes a pod, and returns when it is gone and so holds no device.
func (r *Run) RemovePod(ctx context.Context, pod *corev1.Pod) error {
	return r.Await(ctx, "the pod "+pod.Name+" to go", r.Profile.Limits.Drain.Duration, func(ctx context.Context) error {
		err := r.Cluster.Delete(ctx, pod)
		if apierrors.IsNotFound(err) {
			return nil
		}
		return cmp.Or(err, fmt.Errorf("it is still terminating"))
	})
}
