// Package tenancy keeps runs apart on a shared cluster. A run owns one labelled namespace; what runs
// share, an operator that one of them installed and simulated nodes, goes when the last of them does.
package tenancy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/conformance/internal/stack/template"
	"github.com/assay-project/assay/conformance/internal/workload"
)

const (
	// heartbeatAnnotation changes every heartbeatPeriod while a run lives, so that Clean spares it.
	heartbeatAnnotation = "assay.dev/heartbeat"
	heartbeatPeriod     = 3 * time.Second
	lastGraceSeconds    = 2
	removalLimit        = 5 * time.Minute
)

// Claim creates the namespace of a run, and marks it as in use until leave is called.
func Claim(
	ctx context.Context, cluster *kube.Cluster, name, runID string,
) (_ *corev1.Namespace, leave func(), _ error) {
	namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels.Set{
		workload.RunLabel: runID,
		// Engines mount their driver from the host.
		podSecurityLabel: "privileged",
	}}}
	// Once sent, the request must be seen through, or an interrupt could lose track of the namespace.
	creating, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	err := cluster.Create(creating, namespace)
	if apierrors.IsAlreadyExists(err) {
		return nil, nil, fmt.Errorf("the namespace %s exists, and a run touches only one that it made, or that an ended "+
			"run kept with -keep; choose a new name, or run `assay clean`", name)
	}
	if err != nil {
		return nil, nil, err
	}
	return namespace, startHeartbeat(ctx, cluster, name), nil
}

func startHeartbeat(ctx context.Context, cluster *kube.Cluster, namespace string) (stop func()) {
	return every(ctx, heartbeatPeriod, func(ctx context.Context) {
		// If this beat is lost, the next may get through.
		_ = annotate(ctx, cluster, namespace, heartbeatAnnotation, time.Now().Format(time.RFC3339Nano))
	})
}

// every calls beat once a period, until ctx ends or stop is called. stop returns when the last call has.
func every(ctx context.Context, period time.Duration, beat func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var beating sync.WaitGroup
	beating.Go(func() { wait.UntilWithContext(ctx, beat, period) })
	return func() {
		cancel()
		beating.Wait()
	}
}

func annotate(ctx context.Context, cluster *kube.Cluster, namespace, key, value string) error {
	plain := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}
	annotated := plain.DeepCopy()
	annotated.Annotations = map[string]string{key: value}
	return cluster.Patch(ctx, annotated, client.MergeFrom(plain))
}

// AwaitServiceAccount waits until pods can be created in a new namespace.
func AwaitServiceAccount(ctx context.Context, cluster *kube.Cluster, namespace string) error {
	return kube.Await(ctx, "the namespace's default ServiceAccount", time.Minute, func(ctx context.Context) error {
		return cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "default"}, &corev1.ServiceAccount{})
	})
}

// Remove deletes a run's namespace and runtimes, lifts any cordon of its, and returns when they are gone.
func Remove(ctx context.Context, cluster *kube.Cluster, namespace *corev1.Namespace) error {
	if err := cluster.Uncordon(ctx, namespace.Labels[workload.RunLabel]); err != nil {
		return err
	}
	if err := empty(ctx, cluster, namespace.Name); err != nil {
		return err
	}
	if err := deleteNamespace(ctx, cluster, namespace); err != nil {
		return err
	}
	return noctaya.DeleteRuntimes(ctx, cluster, namespace.Labels[workload.RunLabel])
}

// empty ends a namespace's services and pods. Kubernetes would otherwise put off the namespace's
// removal by half the longest grace period, which for a gateway is minutes.
func empty(ctx context.Context, cluster *kube.Cluster, namespace string) error {
	return kube.Await(ctx, "the pods of "+namespace+" to go", removalLimit, func(ctx context.Context) error {
		pods, err := cluster.Pods(ctx, namespace, labels.Everything())
		err = errors.Join(err, noctaya.DeleteServices(ctx, cluster, namespace),
			template.DeleteServices(ctx, cluster, namespace))
		for _, pod := range pods {
			err = errors.Join(err, client.IgnoreNotFound(cluster.Delete(ctx, &pod, client.GracePeriodSeconds(lastGraceSeconds))))
		}
		if len(pods) > 0 {
			return errors.Join(errors.New(kube.Describe(pods...)), err)
		}
		return err
	})
}

func deleteNamespace(ctx context.Context, cluster *kube.Cluster, namespace *corev1.Namespace) error {
	return kube.Await(ctx, "the namespace "+namespace.Name+" to go", removalLimit, func(ctx context.Context) error {
		var live corev1.Namespace
		err := cluster.Get(ctx, client.ObjectKeyFromObject(namespace), &live)
		switch {
		case apierrors.IsNotFound(err) || err == nil && live.UID != namespace.UID:
			return nil
		case err == nil && live.DeletionTimestamp == nil:
			err = cluster.Delete(ctx, &live, client.Preconditions{UID: &live.UID})
		}
		return cmp.Or(err, errors.New("it is still terminating"))
	})
}
