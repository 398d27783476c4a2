//go:build lab

package labtest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya/helm"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

func TestHelmInstallsUpgradesAndUninstalls(t *testing.T) {
	c, ctx := startCluster(t, "nvidia", lab.Config{WithoutOperator: true}), t.Context()
	installer, err := helm.Find(ctx, func(string) {}, c.Kubeconfig)
	must(t, err)
	values := helm.Values{
		Replicas: 2, Operator: helm.Component{Image: c.images.Operator}, Gateway: helm.Component{Image: c.images.Gateway},
	}
	must(t, installer.Install(ctx, values))
	must(t, kube.Await(ctx, "two operators", 2*time.Minute, c.RolledOut(helm.Namespace, helm.Deployment)))
	run := c.attempt(t, "models", nil)
	service, err := run.Main(ctx)
	must(t, err)
	_, err = service.Wake(ctx, harness.AsJSON)
	must(t, err)

	// Other references to the same images roll the operator, the gateway and, for its sidecar, the backend.
	values.Operator.Image = strings.Replace(values.Operator.Image, ":lab@", "@", 1)
	values.Gateway.Image = strings.Replace(values.Gateway.Image, ":lab@", "@", 1)
	stop := service.Gateway.Load(ctx, 2)
	must(t, installer.Upgrade(ctx, values))
	must(t, kube.Await(ctx, "every pod to have the new images", 4*time.Minute, func(ctx context.Context) error {
		operators, err1 := c.PodsMatching(ctx, helm.Namespace, "")
		others, err2 := c.PodsMatching(ctx, run.Namespace.Name, "")
		for _, pod := range append(operators, others...) {
			for _, container := range pod.Spec.Containers {
				if container.Image == c.images.Operator || container.Image == c.images.Gateway || !kube.Ready(pod) &&
					!kube.Finished(pod) {
					return errors.New(kube.Describe(pod))
				}
			}
		}
		return errors.Join(err1, err2)
	}))
	streams, err := stop()
	must(t, err)
	t.Logf("%d streams went through the upgrade", streams)

	must(t, installer.Uninstall(ctx))
	must(t, kube.Await(ctx, "the operator to go", time.Minute, func(ctx context.Context) error {
		if pods, err := c.PodsMatching(ctx, helm.Namespace, ""); err != nil || len(pods) > 0 {
			return fmt.Errorf("%s: %w", kube.Describe(pods...), err)
		}
		return nil
	}))
	var cache corev1.PersistentVolumeClaim
	must(t, c.Get(ctx, client.ObjectKey{Namespace: run.Namespace.Name, Name: v1alpha1.CacheName(service.Name())}, &cache))
	if cache.DeletionTimestamp != nil {
		t.Error("uninstalling deletes the cache")
	}
	must(t, service.AwaitZero(ctx))
	_, err = service.Wake(ctx, harness.AsStream)
	must(t, err)
}
