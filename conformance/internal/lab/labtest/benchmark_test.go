//go:build lab

package labtest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/stub/engine"
)

// BenchmarkMainJob alternates the main job with the same job run one check at a time, each in a lab of its own.
func BenchmarkMainJob(b *testing.B) {
	const rounds, target = 3, 90.0
	seconds := func(args ...string) float64 {
		began := time.Now()
		run, _ := startRun(b, append(args, "--level=scale-to-zero", "--device=ascend")...)
		run.exits(0)
		return time.Since(began).Seconds()
	}
	var sideBySide, serial []float64
	for range rounds {
		serial = append(serial, seconds("--serial"))
		sideBySide = append(sideBySide, seconds())
	}
	b.Logf("side by side %.1f; serial %.1f", sideBySide, serial)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(sideBySide), "job-s")
	b.ReportMetric(median(serial), "serial-s")
	if median(sideBySide) > target {
		b.Errorf("the main job takes %.0f s (target %.0f)", median(sideBySide), target)
	}
}

// BenchmarkColdStartAndRelease alternates a service with a bare Deployment of the same stub, which loads for 3 s.
func BenchmarkColdStartAndRelease(b *testing.B) {
	const rounds, stabilization = 5, 10 * time.Second
	c, ctx := startCluster(b, "nvidia", lab.Config{}), b.Context()
	run := c.attempt(b, "bench", func(profile *devices.Profile) {
		for i, variable := range profile.Runtime.Spec.Container.Env {
			if variable.Name == engine.EnvStartupDelay {
				profile.Runtime.Spec.Container.Env[i].Value = "3s"
			}
		}
		profile.Service.Spec.Scaling.ScaleDownStabilization.Duration = stabilization
	})
	service, err := run.Main(ctx)
	must(b, err)
	bare := c.bareDeployment(b, workload.PlainPod(service.Spec, 1))

	var cold, bareCold, release, bareRelease []float64
	for range rounds {
		began := time.Now()
		bare.scale(b, 1)
		bare.awaitHealthy(b, 20*time.Millisecond, time.Minute)
		bareCold, began = append(bareCold, time.Since(began).Seconds()), time.Now()
		bare.scale(b, 0)
		bare.awaitGone(b)
		bareRelease = append(bareRelease, time.Since(began).Seconds())

		record, err := service.Gateway.Answer(ctx, harness.AsStream)
		must(b, err)
		must(b, service.AwaitZero(ctx))
		cold, release = append(cold, record.FirstToken.Sub(record.Start).Seconds()),
			append(release, time.Since(record.End).Seconds())
	}
	b.Logf("cold %.2f, bare %.2f; release %.2f, bare %.2f", cold, bareCold, release, bareRelease)
	ratio, over := median(cold)/median(bareCold), slices.Max(release)-stabilization.Seconds()
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(cold), "cold-s")
	b.ReportMetric(median(bareCold), "bare-cold-s")
	b.ReportMetric(ratio, "x-bare")
	b.ReportMetric(over, "worst-release-over-stabilization-s")
	b.ReportMetric(median(bareRelease), "bare-release-s")
	if ratio > 1.05 || over > 6 {
		b.Errorf("cold start %.2f x bare (target 1.05); release %.1f s after the stabilization (target 6)", ratio, over)
	}
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

type bareDeployment struct {
	cluster
	deployment *appsv1.Deployment
}

func (c cluster) bareDeployment(b *testing.B, pod *corev1.Pod) bareDeployment {
	pod.Spec.RestartPolicy = corev1.RestartPolicyAlways
	deployment := &appsv1.Deployment{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: "bare"},
		Spec: appsv1.DeploymentSpec{
			Replicas: new(int32(0)), Selector: &metav1.LabelSelector{MatchLabels: pod.Labels},
			Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: pod.Labels}, Spec: pod.Spec},
		},
	}
	must(b, c.Create(b.Context(), deployment))
	return bareDeployment{c, deployment}
}

func (d bareDeployment) scale(b *testing.B, replicas int) {
	must(b, d.Patch(b.Context(), d.deployment,
		client.RawPatch(types.MergePatchType, fmt.Appendf(nil, `{"spec":{"replicas":%d}}`, replicas))))
}

func (d bareDeployment) pods(ctx context.Context) ([]corev1.Pod, error) {
	return d.Pods(ctx, d.deployment.Namespace, labels.SelectorFromSet(d.deployment.Spec.Selector.MatchLabels))
}

// awaitHealthy asks the engine itself, and often, so that kubelet's probe period does not pad the baseline.
func (d bareDeployment) awaitHealthy(b *testing.B, period, limit time.Duration) corev1.Pod {
	var pods []corev1.Pod
	must(b, kube.Await(b.Context(), "the bare pod's address", limit, func(ctx context.Context) (err error) {
		if pods, err = d.pods(ctx); len(pods) == 0 || pods[0].Status.PodIP == "" {
			return errors.Join(err, errors.New(kube.Describe(pods...)))
		}
		return nil
	}))
	must(b, wait.PollUntilContextTimeout(b.Context(), period, limit, true, func(ctx context.Context) (bool, error) {
		_, err := d.Clientset.CoreV1().Pods(pods[0].Namespace).ProxyGet("http", pods[0].Name, "8000", "/health", nil).
			DoRaw(ctx)
		return err == nil, nil
	}))
	return pods[0]
}

func (d bareDeployment) awaitGone(b *testing.B) {
	must(b, kube.Await(b.Context(), "the bare pod to go", time.Minute, func(ctx context.Context) error {
		if pods, err := d.pods(ctx); err != nil || len(pods) > 0 {
			return errors.Join(err, errors.New(kube.Describe(pods...)))
		}
		return nil
	}))
}
