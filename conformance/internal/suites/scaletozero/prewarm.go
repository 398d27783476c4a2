package scaletozero

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/assay-project/assay/conformance/internal/harness"
	"github.com/assay-project/assay/conformance/internal/harness/allocation"
	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/reports"
)

// Prewarm checks that the weights are downloaded once, without holding a device.
var Prewarm = harness.Check{
	ID:    reports.CheckScalePrewarm,
	Level: reports.LevelScaleToZero,
	Summary: "A Job with no accelerator downloaded the weights. " +
		"The backend mounts the volume that the Job filled. " +
		"After all starts, the weights have the same sizes and modification times. " +
		"The volume holds no second copy of them, leaving aside the engine's compile caches",
	Uses: harness.UsesMainService,
	Faults: []harness.Fault{
		harness.StubFault("cold-cache", "Each start fetches the weights again", "did not reuse the cache"),
	},
	Run: harness.OnMain(prewarm),
}

func prewarm(ctx context.Context, t *harness.T, service *harness.Service) (string, error) {
	if !t.Stack.Prewarms {
		return "", harness.NotApplicable("the stack " + t.Stack.Name + " does not prewarm")
	}
	if !service.Cache().Prewarm {
		return "", harness.NotApplicable("the profile's service has prewarming off")
	}
	job := service.Prewarmed.Pod
	if allocation.Limit(&job.Spec, service.CountedAs()) > 0 || len(job.Spec.ResourceClaims) > 0 {
		return "", fmt.Errorf("the prewarm pod %s held an accelerator", job.Name)
	}
	if service.Prewarmed.ListErr != nil {
		return "", harness.Unobserved(service.Prewarmed.ListErr)
	}
	// A backend that ignored the cache would leave it unchanged too.
	template, err := service.Template(ctx)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	pod := &template.Spec
	filledAt, filled := workload.MountAt(&job.Spec, &job.Spec.Containers[0], workload.CacheDir)
	engine := kube.Container(pod, t.Stack.Container)
	readAt, read := workload.MountAt(pod, engine, workload.CacheDir)
	sameVolume := read != nil && equality.Semantic.DeepEqual(read.VolumeSource, filled.VolumeSource)
	if !sameVolume || readAt.SubPath != filledAt.SubPath {
		return "", errors.New("the backend does not mount the volume that the prewarm Job filled")
	}
	if _, err := service.Wake(ctx, harness.AsJSON); err != nil {
		return "", harness.Unobserved(fmt.Errorf("no backend serves from the cache: %w", err))
	}
	ready, stop, err := service.Warm(ctx)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	stop()
	later, err := service.ListCache(ctx, job, "after-starts", ready[0].Spec.NodeName)
	if err != nil {
		return "", harness.Unobserved(err)
	}
	later = withoutCompileCaches(later, service.Prewarmed.Files, engine.Env, t.Profile.Family().Caches)
	return unchanged(service.Prewarmed.Files, later)
}

// withoutCompileCaches leaves out what the engine compiled: the files in the folders that its variables name for
// that. Whatever was prewarmed, and whatever is in a hub's own folder, stays. So does a folder that holds those.
func withoutCompileCaches(
	files, prewarmed []devices.CachedFile, env []corev1.EnvVar, variables []string,
) []devices.CachedFile {
	weights := []string{workload.EnvValue(env, "HF_HOME"), workload.EnvValue(env, "MODELSCOPE_CACHE")}
	for _, file := range prewarmed {
		weights = append(weights, file.Path)
	}
	files = slices.Clone(files)
	for _, name := range variables {
		compiled := workload.EnvValue(env, name)
		overlaps := func(other string) bool { return isWithin(other, compiled) || isWithin(compiled, other) }
		if !slices.ContainsFunc(weights, overlaps) {
			files = slices.DeleteFunc(files, func(file devices.CachedFile) bool { return isWithin(file.Path, compiled) })
		}
	}
	return files
}

// isWithin reports whether file is dir or lies below it. Nothing lies below an empty dir.
func isWithin(file, dir string) bool {
	return dir != "" && strings.HasPrefix(path.Clean(file)+"/", strings.TrimSuffix(path.Clean(dir), "/")+"/")
}

// unchanged judges the weights: every file of at least a hundredth of the largest. Hub clients
// rewrite small lock and index files even when they fetch nothing.
func unchanged(before, after []devices.CachedFile) (string, error) {
	var largest, bytes int64
	for _, file := range before {
		largest = max(largest, file.Size)
	}
	if largest < leastWeights {
		return "", fmt.Errorf("the prewarm Job left no weights in the cache: its largest file has %d bytes", largest)
	}
	small := func(file devices.CachedFile) bool { return file.Size < largest/100 }
	before, after = slices.DeleteFunc(slices.Clone(before), small), slices.DeleteFunc(slices.Clone(after), small)
	for _, file := range before {
		if !slices.Contains(after, file) {
			return "", fmt.Errorf("a start did not reuse the cache: %s was rewritten or removed", file.Path)
		}
		bytes += file.Size
	}
	for _, file := range after {
		if !slices.Contains(before, file) {
			return "", fmt.Errorf("a start did not reuse the cache: it added %s, of %d bytes", file.Path, file.Size)
		}
	}
	return fmt.Sprintf("a Job with no accelerator fetched %d bytes of weights, and later starts left them unchanged",
		bytes), nil
}

// leastWeights tells weights from a configuration file that came without them.
const leastWeights = 64 << 10
