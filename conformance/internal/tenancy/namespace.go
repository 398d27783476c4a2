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
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

const (
	// heartbeatAnnotation changes every heartbeatPeriod while a run lives, so that Clean spares it.
	heartbeatAnnotation = "assay.dev/heartbeat"
	heartbeatPeriod     = 3 * time.Second
	lastGraceSeconds    = 2
	removalLimit        = 5 * time.Minute
)

// Claim creates the namespace of a run, and marks it as in use until leave is called.
func Claim(ctx context.Context, cluster *kube.Cluster, name, runID string) (namespace *corev1.Namespace, leave func(), err error) {
	namespace = &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: labels.Set{
		harness.RunLabel: runID,
		// Engines mount their driver from the host.
		podSecurityLabel: "privileged",
	}}}
	// Once sent, the request must be seen through, or an interrupt could lose track of the namespace.
	creating, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
	defer cancel()
	if err := cluster.Create(creating, namespace); apierrors.IsAlreadyExists(err) {
		return nil, nil, fmt.Errorf("the namespace %s exists, and a run touches only one that it made; choose a new name, or run `assay clean`", name)
	} else if err != nil {
		return nil, nil, err
	}
	beating, stop := context.WithCancel(ctx)
	var heart sync.WaitGroup
	heart.Go(func() {
		for beat := 0; ; beat++ {
			select {
			case <-beating.Done():
				return
			case <-time.After(heartbeatPeriod):
			}
			patch := fmt.Appendf(nil, `{"metadata":{"annotations":{%q:"%d"}}}`, heartbeatAnnotation, beat)
			_, _ = cluster.Clientset.CoreV1().Namespaces().Patch(beating, name, types.MergePatchType, patch, metav1.PatchOptions{}) // the next beat may get through
		}
	})
	return namespace, func() { stop(); heart.Wait() }, nil
}

// AwaitServiceAccount waits until pods can be created in a new namespace.
func AwaitServiceAccount(ctx context.Context, cluster *kube.Cluster, namespace string) error {
	return kube.Await(ctx, "the namespace's default ServiceAccount", time.Minute, func(ctx context.Context) error {
		return cluster.Get(ctx, client.ObjectKey{Namespace: namespace, Name: "default"}, &corev1.ServiceAccount{})
	})
}

// Remove deletes a run's namespace and runtimes, and returns when they are gone.
func Remove(ctx context.Context, cluster *kube.Cluster, namespace *corev1.Namespace) error {
	if err := cmp.Or(empty(ctx, cluster, namespace.Name), deleteNamespace(ctx, cluster, namespace)); err != nil {
		return err
	}
	err := cluster.DeleteAllOf(ctx, &v1alpha1.InferenceRuntime{}, client.MatchingLabels{harness.RunLabel: namespace.Labels[harness.RunLabel]})
	if meta.IsNoMatchError(err) || apierrors.IsNotFound(err) || apierrors.IsForbidden(err) {
		return nil // the run made none, or they go with the namespace that owns them
	}
	return err
}

// empty ends a namespace's services and pods. Kubernetes would otherwise put off the namespace's
// removal by half the longest grace period, which for a gateway is minutes.
func empty(ctx context.Context, cluster *kube.Cluster, namespace string) error {
	return kube.Await(ctx, "the pods of "+namespace+" to go", removalLimit, func(ctx context.Context) error {
		var services v1alpha1.LLMServiceList
		_ = cluster.List(ctx, &services, client.InNamespace(namespace)) // a cluster without the API has none
		pods, err := cluster.Pods(ctx, namespace, labels.Everything())
		for _, service := range services.Items {
			err = errors.Join(err, client.IgnoreNotFound(cluster.Delete(ctx, &service)))
		}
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
		return errors.Join(errors.New("it is still terminating"), err)
	})
}
