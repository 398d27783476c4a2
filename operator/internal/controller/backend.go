package controller

import (
	"context"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	hardwarev1 "github.com/assay-project/assay/operator/api/hardware/v1"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/operator/internal/label"
	"github.com/assay-project/assay/operator/internal/rollout"
	"github.com/assay-project/assay/operator/internal/status"
	"github.com/assay-project/assay/operator/render"
)

// weightsGate keeps a backend pod from being scheduled, and so from holding a device, until its weights are cached.
var weightsGate = corev1.PodSchedulingGate{Name: label.WeightsGate}

// syncBackend never changes the replica count of an existing Deployment.
//
// While weights are being fetched, a backend that is ready keeps its old template and serves on. Any other gets the
// new template behind a scheduling gate, so a request waits for the new model rather than waking the old.
func (p *pass) syncBackend(ctx context.Context, want *render.Children) error {
	backend := want.Backend
	rollout.MarkRevision(&backend.Spec.Template)
	if p.seen.Prewarming {
		if slices.ContainsFunc(status.Active(p.seen.BackendPods), isReady) {
			return nil
		}
		backend.Spec.Template.Spec.SchedulingGates = []corev1.PodSchedulingGate{weightsGate}
	}
	step := rollout.Next(backend.Spec.Template, p.seen.Backend, p.seen.BackendPods, time.Now())
	p.seen.FailedStart = step.Record.Cause()
	if p.seen.AwaitsTurn = !p.takeTurn(step); p.seen.AwaitsTurn {
		return nil
	}
	if err := p.ensureDeviceClaim(ctx, want.DeviceClaim); err != nil {
		return err
	}

	// The stamp leaves out what changes within a rollout, since a new stamp drops others' labels from the template.
	backend.Spec.Template = step.Template
	if err := stamp(backend); err != nil {
		return err
	}
	backend.Spec.Strategy, backend.Annotations[rollout.Annotation] = step.Strategy, step.Record.Text()
	err := apply(ctx, p.parent, backend, func(live *appsv1.Deployment) {
		replicas := live.Spec.Replicas
		overwriteDeployment(live, backend)
		live.Spec.Replicas = replicas
		delete(live.Labels, hardwarev1.LabelQueueName)
		delete(live.Labels, hardwarev1.LabelPriorityClass)
		if seen := p.seen.Backend; seen != nil { // so that the write fails if the step rests on an older version
			live.ResourceVersion = seen.ResourceVersion
		}
	})
	if err != nil || step.Record.LastReady != nil {
		return err
	}
	return p.pruneDeviceClaims(ctx, want)
}

func isReady(pod corev1.Pod) bool { return !status.ReadySince(&pod).IsZero() }

// overwriteDeployment keeps others' labels and annotations on the pods until the operator has a change of its own to
// roll out. It always keeps the mark of `kubectl rollout restart`, whose removal would restart the pods once more.
func overwriteDeployment(live, want *appsv1.Deployment) {
	before := live.Spec.Template.ObjectMeta
	live.Spec = *want.Spec.DeepCopy()
	pods := &live.Spec.Template.ObjectMeta
	if live.Annotations[annotationRendered] == want.Annotations[annotationRendered] {
		pods.Labels = labels.Merge(before.Labels, pods.Labels)
		pods.Annotations = labels.Merge(before.Annotations, pods.Annotations)
	}
	if restartedAt := before.Annotations[rollout.RestartedAt]; restartedAt != "" {
		metav1.SetMetaDataAnnotation(pods, rollout.RestartedAt, restartedAt)
	}
}

func (p *pass) ensureDeviceClaim(ctx context.Context, want *resourcev1.ResourceClaimTemplate) error {
	if want == nil {
		return nil
	}
	served, err := p.dra.served()
	if err != nil {
		return err
	}
	if !served {
		return status.Because(v1alpha1.ReasonInvalidConfiguration,
			"Runtime %s sets deviceClassName, but the cluster lacks resource.k8s.io/v1; "+
				"use Kubernetes 1.34 or later, or a device plugin", p.seen.Runtime)
	}
	_, err = ensure(ctx, p.parent, want)
	return err
}

// pruneDeviceClaims deletes old templates once the rollout has replaced every pod that refers to them.
func (p *pass) pruneDeviceClaims(ctx context.Context, want *render.Children) error {
	live := p.seen.Backend
	if live == nil || live.Annotations[annotationRendered] != want.Backend.Annotations[annotationRendered] ||
		live.Status.ObservedGeneration < live.Generation || live.Status.UpdatedReplicas < live.Status.Replicas {
		return nil
	}
	if served, err := p.dra.served(); !served {
		return err
	}
	var templates resourcev1.ResourceClaimTemplateList
	if err := p.listChildren(ctx, &templates); err != nil {
		return err
	}
	return prune(ctx, p.parent, templates.Items, func(t *resourcev1.ResourceClaimTemplate) bool {
		return want.DeviceClaim == nil || t.Name != want.DeviceClaim.Name
	})
}
