//go:build lab

package labtest

import (
	"context"
	"errors"
	"flag"
	"slices"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/conformance/internal/stack/noctaya"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/stub/engine"
)

var onEarlierRelease = flag.Bool("earlier-release", false,
	"run TestSharingIsFair on the operator of "+earlierRelease+", where each of its parts must fail")

// installEarlier installs the chart and the programs of the earlier release in a lab that has no operator.
func (c cluster) installEarlier(t testing.TB, source string) {
	t.Helper()
	operator, gateway := c.pushOld(t, source, build.Operator), c.pushOld(t, source, build.Gateway)
	c.release(t, "install", source, operator, gateway, "--create-namespace")
}

type change = func(workload.Spec)

// addModel deploys a service that keeps a backend for five minutes after a request, and waits for its gateway.
func addModel(t testing.TB, run *harness.T, name string, changes ...change) *harness.Service {
	t.Helper()
	service, err := run.Apply(t.Context(), name, func(m workload.Spec) {
		m.Disposable()
		scaling := &m.Service.Spec.Scaling
		scaling.ScaleDownStabilization.Duration, scaling.ActivationTimeout.Duration = 5*time.Minute, 5*time.Minute
		for _, apply := range changes {
			apply(m)
		}
	})
	must(t, err)
	service.Gateway.Limit = 6 * time.Minute
	must(t, service.AwaitGateway(t.Context()))
	return service
}

func scaling(edit func(*v1alpha1.Scaling)) change {
	return func(m workload.Spec) { edit(&m.Service.Spec.Scaling) }
}

func onNode(node string) change {
	return func(m workload.Spec) {
		accelerator := &m.Runtime.Spec.Accelerator
		accelerator.NodeSelector = labels.Merge(accelerator.NodeSelector, labels.Set{corev1.LabelHostname: node})
	}
}

func loadingFor(load time.Duration) change {
	return func(m workload.Spec) {
		env := m.Runtime.Spec.Container.Env
		env[slices.IndexFunc(env,
			func(v v1alpha1.EnvVar) bool { return v.Name == engine.EnvStartupDelay })].Value = load.String()
	}
}

func awaitShortage(t *testing.T, service *harness.Service) {
	t.Helper()
	must(t, kube.Await(t.Context(), service.Name()+" to wait", time.Minute,
		service.Handle.(*noctaya.Service).HasReason(v1alpha1.ReasonNoDeviceFree)))
}

func isServedSoon(t *testing.T, service *harness.Service) {
	t.Helper()
	if len(askAll(t.Context(), []*harness.Service{service}, 45*time.Second)) == 0 {
		t.Errorf("%s was not served", service.Name())
	}
}

// TestSharingIsFair has two nodes with two devices each.
func TestSharingIsFair(t *testing.T) {
	c := startCluster(t, "nvidia", lab.Config{Nodes: 3, Devices: 2, WithoutOperator: *onEarlierRelease})
	if *onEarlierRelease {
		c.installEarlier(t, buildRelease(t, earlierRelease))
	}
	var workers corev1.NodeList
	must(t, c.List(t.Context(), &workers, client.HasLabels{"nvidia.com/gpu.present"}))
	first, second := workers.Items[0].Name, workers.Items[1].Name
	namespace := func(t *testing.T, name string) *harness.T {
		run := c.attempt(t, name, nil)
		t.Cleanup(func() { must(t, run.End(context.Background())) })
		return run
	}
	occupyOne := func(t *testing.T, run *harness.T, node string) {
		pod, err := run.StartIdlePod(t.Context(), node, 1, time.Minute)
		must(t, err)
		run.Cleanup(func(ctx context.Context) error { return run.RemovePod(ctx, pod) })
	}

	t.Run("room stays with the service for which it was made", func(t *testing.T) {
		y, x := namespace(t, "made-y"), namespace(t, "made-x")
		occupyOne(t, y, first)
		isServedSoon(t, addModel(t, y, "idle", onNode(first)))
		awaitShortage(t, addModel(t, x, "least", onNode(first), scaling(func(s *v1alpha1.Scaling) { s.Min = 1 })))
		isServedSoon(t, addModel(t, y, "asked", onNode(first)))
	})

	t.Run("no device is kept free for a large pod", func(t *testing.T) {
		y, x := namespace(t, "free-y"), namespace(t, "free-x")
		busy := addModel(t, y, "busy", onNode(first), scaling(func(s *v1alpha1.Scaling) { s.TimeSlice.Duration = time.Hour }))
		_, stop, err := busy.Warm(t.Context())
		must(t, err)
		defer stop()
		large := addModel(t, y, "large", onNode(first), func(m workload.Spec) {
			m.Service.Spec.Resources.Accelerators = new(int32(2))
		})
		defer large.KeepAwake(t.Context())()
		awaitShortage(t, large)
		isServedSoon(t, addModel(t, x, "small", onNode(first)))
	})

	t.Run("the only ready replica is kept while another loads", func(t *testing.T) {
		run, ctx := namespace(t, "ready"), t.Context()
		occupyOne(t, run, first)
		occupyOne(t, run, second)
		busy := addModel(t, run, "busy", loadingFor(20*time.Second), scaling(func(s *v1alpha1.Scaling) {
			s.Max, s.Target = 2, 2
		}))
		ready, stop, err := busy.Warm(ctx)
		must(t, err)
		defer stop()
		waiter := addModel(t, run, "waiter", onNode(ready[0].Spec.NodeName))
		stopLoad := busy.Gateway.Load(ctx, 3)
		NewWithT(t).Eventually(busy.Replicas, time.Minute).WithContext(ctx).
			Should(And(HaveLen(2), HaveEach(HaveField("Spec.NodeName", Not(BeEmpty())))))

		defer waiter.KeepAwake(ctx)()
		awaitShortage(t, waiter)
		held := kube.Hold(ctx, "a ready replica", 25*time.Second, func(ctx context.Context) error {
			_, err := busy.ReadyReplicas(ctx, 1)
			return err
		})
		isServedSoon(t, waiter) // once both are ready, one of them can go
		_, err = stopLoad()
		must(t, errors.Join(held, err))
	})
}

func TestATypoFailsNoRequestWhileADeviceIsFree(t *testing.T) {
	c, ctx := startCluster(t, "nvidia", lab.Config{Devices: 2}), t.Context()
	service := addModel(t, c.attempt(t, "typo", nil), "model")
	before, err := service.Settle(ctx)
	must(t, err)
	must(t, kube.Await(ctx, "the status", time.Minute,
		service.Handle.(*noctaya.Service).HasReason(v1alpha1.ReasonAvailable)))
	stop := service.Gateway.Load(ctx, 3)
	setArgument := func(argument string) {
		c.tool(t, "kubectl", "patch", "llmservice", service.Name(), "--namespace=typo", "--type=merge",
			`--patch={"spec": {"runtime": {"argsOverride": ["`+argument+`"]}}}`)
	}

	setArgument("--port=8ooo")
	must(t, kube.Await(ctx, "the rollback", 2*time.Minute,
		service.Handle.(*noctaya.Service).HasReason(v1alpha1.ReasonRolledBack)))
	g := NewWithT(t)
	status, err := service.Handle.Status(ctx)
	must(t, err)
	g.Expect(status.Summary).To(ContainSubstring("8ooo"), "the engine's own complaint")
	g.Eventually(service.Replicas, time.Minute).WithContext(ctx).Should(ConsistOf(HaveField("UID", before[0].UID)))

	setArgument("--port=8000")
	g.Eventually(service.Replicas, 2*time.Minute).WithContext(ctx).
		Should(ConsistOf(HaveField("UID", Not(Equal(before[0].UID)))))
	must(t, service.Handle.(*noctaya.Service).HasReason(v1alpha1.ReasonAsExpected)(ctx))
	streams, err := stop()
	must(t, err)
	t.Logf("%d streams were complete", streams)
}
