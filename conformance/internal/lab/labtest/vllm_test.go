//go:build lab && vllm

package labtest

import (
	"regexp"
	"strconv"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/lab/engines/vllmtest"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/operator/api/v1alpha1"
)

func TestVLLMPassesEveryCheck(t *testing.T) {
	run, dir := startRun(t, "--level=scale-to-zero", "--device=ascend", "--extended", "--engine=vllm",
		"--engine-image="+vllmtest.Layout(t))
	for run.lines.Scan() {
		t.Log(run.lines.Text())
	}
	run.exits(0)
	report := verified(t, dir)
	wantTopLevel(t, report, 2)
	wantRealEngine(t, report, dir, "vllm "+engines.VLLMVersion, "hf://")
}

// BenchmarkVLLMSecondWake alternates a service with a plain Deployment of the same vLLM, each with its weights on
// a volume of its own. Both are timed from zero to the first token. The first round fills the caches.
func BenchmarkVLLMSecondWake(b *testing.B) {
	const rounds, target = 3, 0.8
	c, ctx := startCluster(b, "nvidia", lab.Config{Engine: engines.VLLM, EngineImage: vllmtest.Layout(b)}), b.Context()
	run := c.attempt(b, "bench", nil)
	service, err := run.Main(ctx)
	must(b, err)
	plain := c.bareDeployment(b, c.withLastingCache(b, workload.PlainPod(service.Spec, 1)))
	known := run.Profile.KnownAnswer

	var wakes, plainStarts []float64
	for round := range 1 + rounds {
		began := time.Now()
		plain.scale(b, 1)
		pod := plain.awaitHealthy(b, 100*time.Millisecond, service.Gateway.Limit)
		client := probe.Client{HTTP: c.PodClient(&pod, service.Port()), BaseURL: "http://localhost"}
		record := client.Chat(ctx, probe.Request{Model: service.ServedName(), Prompt: known.Prompt, Stream: true})
		must(b, record.KnownAnswer(known.Answers))
		plainStart := record.FirstToken.Sub(began)
		plainPhases := c.phases(b, pod, began)
		plain.scale(b, 0)
		plain.awaitGone(b)

		record, err := service.Gateway.Answer(ctx, harness.AsStream)
		must(b, err)
		wake := record.FirstToken.Sub(record.Start)
		pods, err := service.Replicas(ctx)
		must(b, err)
		b.Logf("round %d: wake %.1f s %+v; plain %.1f s %+v",
			round, wake.Seconds(), c.phases(b, pods[0], record.Start), plainStart.Seconds(), plainPhases)
		must(b, service.AwaitZero(ctx))
		if round > 0 {
			wakes, plainStarts = append(wakes, wake.Seconds()), append(plainStarts, plainStart.Seconds())
		}
	}
	ratio := median(wakes) / median(plainStarts)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(wakes), "wake-s")
	b.ReportMetric(median(plainStarts), "plain-s")
	b.ReportMetric(ratio, "x-plain")
	if ratio > target {
		b.Errorf("a second wake takes %.2f x a plain Deployment's start (target %.1f)", ratio, target)
	}
}

func (c cluster) withLastingCache(b *testing.B, pod *corev1.Pod) *corev1.Pod {
	claim := &corev1.PersistentVolumeClaim{
		ObjectMeta: metav1.ObjectMeta{Namespace: pod.Namespace, Name: "plain-cache"},
		Spec: corev1.PersistentVolumeClaimSpec{
			AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
			Resources: corev1.VolumeResourceRequirements{
				Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("2Gi")},
			},
		},
	}
	must(b, c.Create(b.Context(), claim))
	workload.CacheOnClaim(pod, claim.Name)
	return pod
}

// startPhases are whole seconds, each ending at a line of vLLM's log.
type startPhases struct{ PodAndImports, Configuration, EngineImports, Weights, CompileAndWarmUp, Server int }

func (c cluster) phases(b *testing.B, pod corev1.Pod, began time.Time) startPhases {
	log, err := c.Clientset.CoreV1().Pods(pod.Namespace).
		GetLogs(pod.Name, &corev1.PodLogOptions{Container: v1alpha1.ServingContainer, Timestamps: true}).DoRaw(b.Context())
	must(b, err)
	until := func(text string) int {
		line := regexp.MustCompile(`(?m)^(\S+) .*` + text).FindSubmatch(log)
		if line == nil {
			b.Fatalf("the log of %s lacks %s", pod.Name, strconv.Quote(text))
		}
		at, err := time.Parse(time.RFC3339Nano, string(line[1]))
		must(b, err)
		took := at.Sub(began)
		began = at
		return int(took.Round(time.Second).Seconds())
	}
	return startPhases{
		until("non-default args"), until("Using max model len"), until("Initializing a V1 LLM engine"),
		until("Loading weights took"), until("init engine .* took"), until("Application startup complete"),
	}
}
