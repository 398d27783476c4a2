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
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

// gatewayRestart: a rollout of the gateway under load cuts no stream and refuses no request.
func gatewayRestart(ctx context.Context, run *harness.Run, service *harness.Service) (string, error) {
	return underLoad(ctx, run, service, restart{
		what: "the gateway", namespace: run.Namespace.Name, selector: v1alpha1.LabelGateway + "=" + service.Name,
		begin: func(ctx context.Context, _ []corev1.Pod) error { return service.RollGateway(ctx) },
	})
}

// operatorRestart: a restart of the operator under load disturbs no request, and no backend.
func operatorRestart(ctx context.Context, run *harness.Run, service *harness.Service) (string, error) {
	return underLoad(ctx, run, service, restart{
		what: "the operator", namespace: run.Operator.Namespace, selector: run.Operator.Selector, begin: deleting(run),
	})
}

// kedaRestart: a restart of KEDA under load disturbs no request, and afterwards the backend still goes to zero and wakes.
func kedaRestart(ctx context.Context, run *harness.Run, service *harness.Service) (string, error) {
	observed, err := underLoad(ctx, run, service, restart{what: "KEDA", selector: harness.KEDAOperatorSelector, begin: deleting(run)})
	if err != nil {
		return "", err
	}
	if err := service.AwaitZero(ctx); err != nil {
		return "", err
	}
	_, err = service.Wake(ctx, harness.AsJSON)
	return observed + "; the backend then went to zero and woke again", err
}

// restart replaces the pods that match a selector.
type restart struct {
	what, namespace, selector string
	begin                     func(ctx context.Context, old []corev1.Pod) error
}

func deleting(run *harness.Run) func(context.Context, []corev1.Pod) error {
	return func(ctx context.Context, old []corev1.Pod) (err error) {
		for _, pod := range old {
			err = errors.Join(err, client.IgnoreNotFound(run.Cluster.Delete(ctx, &pod)))
		}
		return err
	}
}

// underLoad keeps streams in flight from before the restart begins until the old pods are gone and new ones ready.
func underLoad(ctx context.Context, run *harness.Run, service *harness.Service, r restart) (string, error) {
	if _, err := service.Wake(ctx, harness.AsJSON); err != nil {
		return "", harness.Unobserved(err)
	}
	limits := run.Profile.Limits
	// No more than one replica's share, so that the backend has no reason to change.
	streams := int(min(2, service.Scaling().Target))
	stop := service.Gateway.Load(ctx, streams, 3*limits.Ready.Duration+limits.Drain.Duration)
	err := replace(ctx, run, service, r, streams)
	completed, loadErr := stop()
	return fmt.Sprintf("%s was replaced under load; all %d streams were sound, and the backend ran on", r.what, completed), cmp.Or(loadErr, err)
}

func replace(ctx context.Context, run *harness.Run, service *harness.Service, r restart, streams int) error {
	limits := run.Profile.Limits
	var backends, after []corev1.Pod
	if err := run.Await(ctx, "streams to be in flight", limits.Ready.Duration, func(ctx context.Context) error {
		return errors.Join(service.ReadyReplicas(1, &backends)(ctx), service.Pending(streams)(ctx))
	}); err != nil {
		return harness.Unobserved(err)
	}
	old, err := run.Cluster.PodsMatching(ctx, r.namespace, r.selector)
	if len(old) == 0 {
		return harness.Unobserved(cmp.Or(err, errors.New("there is no pod of "+r.what)))
	}
	if err := r.begin(ctx, old); err != nil {
		return harness.Unobserved(err)
	}
	if err := run.Await(ctx, "new pods of "+r.what+" in place of the old", limits.Ready.Duration+limits.Drain.Duration, func(ctx context.Context) error {
		now, err := run.Cluster.PodsMatching(ctx, r.namespace, r.selector)
		if err == nil && (overlap(old, now) || len(kube.ReadyOnly(now)) < len(kube.ReadyOnly(old))) {
			return errors.New(kube.Describe(now...))
		}
		return err
	}); err != nil {
		return err
	}
	if err := service.ReadyReplicas(1, &after)(ctx); err != nil || !overlap(backends, after) {
		return errors.Join(errors.New("the restart replaced the backend too"), err)
	}
	return nil
}

func overlap(a, b []corev1.Pod) bool {
	return slices.ContainsFunc(a, func(x corev1.Pod) bool {
		return slices.ContainsFunc(b, func(y corev1.Pod) bool { return x.UID == y.UID })
	})
}
