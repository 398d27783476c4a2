package extended

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
)

// restart replaces the pods that match a selector.
type restart struct {
	what, namespace, selector string
	// through, if set, carries the streams in place of the gateway.
	through *harness.Model
	begin   func(ctx context.Context, old []corev1.Pod) error
}

func deleting(t *harness.T) func(context.Context, []corev1.Pod) error {
	return func(ctx context.Context, old []corev1.Pod) (err error) {
		for _, pod := range old {
			err = errors.Join(err, client.IgnoreNotFound(t.Cluster.Delete(ctx, &pod)))
		}
		return err
	}
}

// underLoad keeps streams in flight from before the restart begins until the old pods are gone and new ones ready.
func underLoad(ctx context.Context, t *harness.T, service *harness.Service, r restart) (string, error) {
	if _, err := service.Settle(ctx); err != nil {
		return "", harness.Unobserved(err)
	}
	// No more than one replica's share, so that the backend has no reason to change.
	streams := int(min(2, service.Scaling().Target))
	stop := cmp.Or(r.through, &service.Gateway).Load(ctx, streams)
	err := replace(ctx, t, service, r, streams)
	completed, loadErr := stop()
	observed := fmt.Sprintf("%s was replaced under load; all %d streams were complete, and the backend ran on",
		r.what, completed)
	return observed, cmp.Or(loadErr, err)
}

func replace(ctx context.Context, t *harness.T, service *harness.Service, r restart, streams int) error {
	limits := t.Profile.Limits
	if err := t.Await(ctx, "streams to be in flight", limits.Ready.Duration, service.Pending(streams)); err != nil {
		return harness.Unobserved(err)
	}
	before, err := service.AwaitReplicas(ctx, "a ready backend", 1, limits.Ready.Duration)
	if err != nil {
		return harness.Unobserved(err)
	}
	old, err := t.Cluster.PodsMatching(ctx, r.namespace, r.selector)
	if len(old) == 0 {
		return harness.Unobserved(cmp.Or(err, errors.New("there is no pod of "+r.what)))
	}

	if err := r.begin(ctx, old); err != nil {
		return harness.Unobserved(err)
	}
	what := "new pods of " + r.what + " in place of the old"
	err = t.Await(ctx, what, limits.Ready.Duration+limits.Drain.Duration, func(ctx context.Context) error {
		now, err := t.Cluster.PodsMatching(ctx, r.namespace, r.selector)
		if err == nil && (overlap(old, now) || len(kube.ReadyOnly(now)) < len(kube.ReadyOnly(old))) {
			return errors.New(kube.Describe(now...))
		}
		return err
	})
	if err != nil {
		return err
	}

	after, err := service.ReadyReplicas(ctx, 1)
	if kube.Unanswered(err) {
		return err
	}
	if !overlap(before, after) {
		return errors.Join(errors.New("the restart replaced the backend too"), err)
	}
	return nil
}

// killPods is a fault's action: it ends the run's pods that have a label, with no time to drain.
func killPods(label string) func(context.Context, *harness.T) error {
	return func(ctx context.Context, t *harness.T) error {
		return t.Cluster.DeleteAllOf(ctx, &corev1.Pod{},
			client.InNamespace(t.Namespace.Name), client.HasLabels{label}, client.GracePeriodSeconds(1))
	}
}

func overlap(a, b []corev1.Pod) bool {
	return slices.ContainsFunc(a, func(x corev1.Pod) bool {
		return slices.ContainsFunc(b, func(y corev1.Pod) bool { return x.UID == y.UID })
	})
}
