//go:build lab

package labtest

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya/helm"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

const (
	// earlierRelease is a commit of this repository, so a shallow clone cannot run the test.
	earlierRelease = "59ec754"
	checkout       = "../../../.."
	chartFolder    = "operator/chart/assay"
)

// TestAnUpgradeFromTheEarlierReleaseLosesNoStream follows the steps in docs/operate/operator.md, from that
// release's own chart and programs.
func TestAnUpgradeFromTheEarlierReleaseLosesNoStream(t *testing.T) {
	source := buildRelease(t, earlierRelease)
	c, ctx := startCluster(t, "nvidia", lab.Config{WithoutOperator: true, Devices: 4}), t.Context()
	c.installEarlier(t, source)

	run := c.attempt(t, "models", nil)
	prewarmed, err := run.Main(ctx)
	must(t, err)
	replicated, err := run.Apply(ctx, "replicated", func(m workload.Spec) {
		m.Disposable()
		spec := &m.Service.Spec
		spec.Scaling.Min, spec.Scaling.Max, spec.Endpoint.Replicas = 2, 2, 2
		spec.Endpoint.Authentication = &v1alpha1.Authentication{SecretRef: v1alpha1.SecretKeyRef{Key: "api-key"}}
	})
	must(t, err)
	asleep, err := run.Apply(ctx, "asleep", func(m workload.Spec) {
		m.Disposable()
		m.Service.Spec.Scaling.ScalerMode = v1alpha1.ScalerMetricsAPI
	})
	must(t, err)
	must(t, errors.Join(replicated.AwaitGateway(ctx), asleep.AwaitCold(ctx)))
	busy := []*harness.Service{prewarmed, replicated}
	var stops []func() (int, error)
	for _, service := range busy {
		_, err := service.Wake(ctx, harness.AsJSON)
		must(t, err)
		stops = append(stops, service.Gateway.Load(ctx, 3))
	}
	cache := c.cacheOf(t, prewarmed)

	c.upgrade(t)
	must(t, kube.Await(ctx, "only new pods", 4*time.Minute, func(ctx context.Context) error {
		if err := asleep.AtZero(ctx); err != nil {
			return kube.Final(fmt.Errorf("the upgrade woke a service: %w", err))
		}
		return errors.Join(c.onlyNewPods(ctx, helm.Namespace), c.onlyNewPods(ctx, run.Namespace.Name))
	}))
	for i, stop := range stops {
		streams, err := stop()
		if err != nil || streams == 0 {
			t.Errorf("%s, after %d complete streams: %v", busy[i].Name(), streams, err)
		}
		t.Logf("%d streams of %s went through the upgrade", streams, busy[i].Name())
	}

	must(t, prewarmed.AwaitZero(ctx))
	for _, service := range append(busy, asleep) {
		must(t, service.AwaitGateway(ctx))
		_, err := service.Wake(ctx, harness.AsStream)
		must(t, err)
		var stored v1alpha1.LLMService
		must(t, c.Get(ctx, client.ObjectKeyFromObject(service.Service), &stored))
		if stored.Generation != 1 || !meta.IsStatusConditionFalse(stored.Status.Conditions, v1alpha1.ConditionDegraded) {
			t.Errorf("%s has the generation %d, and the conditions %v",
				service.Name(), stored.Generation, stored.Status.Conditions)
		}
	}
	if c.cacheOf(t, prewarmed).UID != cache.UID {
		t.Error("the upgrade replaced the cache")
	}
}

// upgrade moves from an earlier release to the checkout.
func (c cluster) upgrade(t testing.TB) {
	t.Helper()
	c.tool(t, "kubectl", "apply", "--server-side", "--force-conflicts", "-f", filepath.Join(checkout, chartFolder, "crds"))
	c.release(t, "upgrade", checkout, c.images.Operator, c.images.Gateway, "--reset-then-reuse-values")
}

// buildRelease returns a folder with a commit's source, and with its operator and gateway in bin.
func buildRelease(t testing.TB, commit string) string {
	t.Helper()
	source, archive := t.TempDir(), filepath.Join(t.TempDir(), "source.tar")
	if _, err := programs.Output(exec.Command("git", "-C", checkout, "archive", "--output="+archive, commit)); err != nil {
		t.Fatalf("this clone lacks the release %s; run `git fetch --unshallow`: %v", commit, err)
	}
	_, err := programs.Output(exec.Command("tar", "-xf", archive, "-C", source))
	must(t, err)
	must(t, build.Compile(t.Context(), source, filepath.Join(source, "bin"), commit, nil, build.Operator, build.Gateway))
	return source
}

// pushOld puts one program of buildRelease into the lab's registry, and returns the reference by which pods pull it.
func (c cluster) pushOld(t testing.TB, source string, command build.Command) string {
	t.Helper()
	description := build.ImageOf(command, filepath.Join(source, "bin"))
	description.Arch = runtime.GOARCH
	image, err := description.Build()
	must(t, err)
	path := "/earlier/" + command.Name() + ":" + earlierRelease
	tag, err := name.NewTag(c.registry+path, name.Insecure)
	must(t, err)
	must(t, remote.Write(tag, image, remote.WithContext(t.Context())))
	registryOfPods, _, _ := strings.Cut(c.images.Operator, "/")
	return registryOfPods + path
}

// release has helm install or upgrade the chart of a source tree, and waits for the operator's rollout.
func (c cluster) release(t testing.TB, verb, source, operator, gateway string, flags ...string) {
	t.Helper()
	args := []string{
		verb, helm.Release, filepath.Join(source, chartFolder), "--namespace=" + helm.Namespace,
		"--set=operator.image=" + operator, "--set=gateway.image=" + gateway,
	}
	c.tool(t, "helm", append(args, flags...)...)
	must(t, kube.Await(t.Context(), "the operator", 2*time.Minute, c.RolledOut(helm.Namespace, helm.Deployment)))
}

// tool runs a pinned program against the lab.
func (c cluster) tool(t testing.TB, program string, args ...string) {
	t.Helper()
	path, err := programs.Find(program)
	must(t, err)
	_, err = programs.Output(exec.CommandContext(t.Context(), path, append(args, "--kubeconfig="+c.kubeconfig)...))
	must(t, err)
}

// onlyNewPods holds when every pod of a namespace that has not finished is ready, and has nothing of the earlier
// release.
func (c cluster) onlyNewPods(ctx context.Context, namespace string) error {
	pods, err := c.PodsMatching(ctx, namespace, "")
	for _, pod := range pods {
		for _, container := range pod.Spec.Containers {
			if !kube.Finished(pod) && (strings.HasSuffix(container.Image, earlierRelease) || !kube.Ready(pod)) {
				return errors.New(kube.Describe(pod))
			}
		}
	}
	return err
}

func (c cluster) cacheOf(t *testing.T, service *harness.Service) (claim corev1.PersistentVolumeClaim) {
	t.Helper()
	key := client.ObjectKey{Namespace: service.Service.Namespace, Name: v1alpha1.CacheName(service.Name())}
	must(t, c.Get(t.Context(), key, &claim))
	return claim
}
