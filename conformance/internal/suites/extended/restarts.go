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

// Restart replaces the pods that match a selector.
type Restart struct {
	What, Namespace, Selector string
	// Through, if set, carries the streams in place of the gateway.
	Through *harness.Model
	Begin   func(ctx context.Context, old []corev1.Pod) error
	// Begun is the moment after Begin.
	Begun harness.Moment
}

func deleting(t *harness.T) func(context.Context, []corev1.Pod) error {
	return func(ctx context.Context, old []corev1.Pod) (err error) {
		for _, pod := range old {
			err = errors.Join(err, client.IgnoreNotFound(t.Cluster.Delete(ctx, &pod)))
		}
		return err
	}
}

// UnderLoad keeps streams in flight from before the restart begins until the old pods are gone and new ones ready.
func UnderLoad(ctx context.Context, t *harness.T, service *harness.Service, r Restart) (string, error) {
	_, lengths, err := service.SettleForStreams(ctx)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	// No more than one replica's share, so that the backend has no reason to change.
	streams := int(min(2, service.Scaling().Target))
	stop := cmp.Or(r.Through, &service.Gateway).WithStreamsOf(lengths.Long).Load(ctx, streams)
	err = replace(ctx, t, service, r, streams)
	completed, loadErr := stop()
	observed := fmt.Sprintf("%s was replaced under load; all %d streams were complete, and the backend ran on",
		r.What, completed)
	return observed, cmp.Or(loadErr, err)
}

func replace(ctx context.Context, t *harness.T, service *harness.Service, r Restart, streams int) error {
	limits := t.Profile.Limits
	if err := t.Await(ctx, "streams to be in flight", limits.Ready.Duration, service.Pending(streams)); err != nil {
		return harness.Unobserved(err)
	}
	before, err := service.AwaitReplicas(ctx, "a ready backend", 1, limits.Ready.Duration)
	if err != nil {
		return harness.Unobserved(err)
	}
	old, err := t.Cluster.PodsMatching(ctx, r.Namespace, r.Selector)
	if len(old) == 0 {
		return harness.Unobserved(cmp.Or(err, errors.New("there is no pod of "+r.What)))
	}

	if err := r.Begin(ctx, old); err != nil {
		return harness.Unobserved(err)
	}
	t.Reach(ctx, r.Begun)
	what := "new pods of " + r.What + " in place of the old"
	err = t.Await(ctx, what, limits.Ready.Duration+limits.Drain.Duration, func(ctx context.Context) error {
		now, err := t.Cluster.PodsMatching(ctx, r.Namespace, r.Selector)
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

// KillPods is a fault's action: it ends the run's pods that have a role, with no time to drain.
func KillPods(role string) func(context.Context, *harness.T) error {
	return func(ctx context.Context, t *harness.T) error {
		return KillMatching(ctx, t, t.Stack.PodsWith(role).Selector)
	}
}

// KillMatching ends the run's pods that match a selector, with no time to drain.
func KillMatching(ctx context.Context, t *harness.T, selector string) error {
	pods, err := t.Cluster.PodsMatching(ctx, t.Namespace.Name, selector)
	for _, pod := range pods {
		err = errors.Join(err, client.IgnoreNotFound(t.Cluster.Delete(ctx, &pod, client.GracePeriodSeconds(1))))
	}
	return err
}

func overlap(a, b []corev1.Pod) bool {
	return slices.ContainsFunc(a, func(x corev1.Pod) bool {
		return slices.ContainsFunc(b, func(y corev1.Pod) bool { return x.UID == y.UID })
	})
}
