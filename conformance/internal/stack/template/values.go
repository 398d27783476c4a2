package template

import (
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/assay-project/assay/conformance/internal/workload"
)

// values are what a template can be given, by name. Each is a decoded JSON value. One that the profile does not set
// is absent.
type values map[string]any

// plainValues are the names besides those of the pod, the engine and their fields.
var plainValues = []string{
	"name", "namespace", "port", "accelerators", "podAnnotations", "limitedResources", "model.name", "model.uri",
	"scaling.min", "scaling.max", "scaling.target", "scaling.queue",
	"scaling.idleSeconds", "scaling.activationSeconds", "scaling.drainSeconds",
}

// valuesOf returns the values of one service. pod is its workload.BackendPod.
func valuesOf(m workload.Spec, pod *corev1.Pod) (values, error) {
	seconds := func(d time.Duration) int64 { return int64(math.Ceil(d.Seconds())) }
	scaling := m.Scaling()
	given := values{
		"name": m.Name(), "namespace": m.Namespace(),
		"port": int64(m.Port().IntVal), "accelerators": int64(m.Accelerators()),
		"model.name": m.ServedName(), "model.uri": m.Model().URI,

		"scaling.min": int64(scaling.Min), "scaling.max": int64(scaling.Max), "scaling.target": int64(scaling.Target),

		"scaling.idleSeconds":       seconds(scaling.Stabilization),
		"scaling.activationSeconds": seconds(scaling.ActivationTimeout),
		"scaling.drainSeconds":      seconds(scaling.DrainTimeout),
	}
	if !m.Drains() {
		given["scaling.drainSeconds"] = int64(0)
	}
	if m.StatesQueue() {
		given["scaling.queue"] = int64(scaling.Queue)
	}
	limited, err := runtime.DefaultUnstructuredConverter.ToUnstructured(withLimits(pod.Spec.Containers[0].Resources))
	if err != nil {
		return nil, err
	}
	given["limitedResources"] = limited
	whole, err := runtime.DefaultUnstructuredConverter.ToUnstructured(pod)
	if err != nil {
		return nil, err
	}
	if annotations, set, _ := unstructured.NestedMap(whole, "metadata", "annotations"); set {
		given["podAnnotations"] = annotations
	}
	spec := whole["spec"].(map[string]any)
	engine := spec["containers"].([]any)[0].(map[string]any)
	// The template says where the engine goes, and under which name.
	delete(spec, "containers")
	delete(engine, "name")
	for name, object := range map[string]map[string]any{"pod": spec, "engine": engine} {
		given[name] = object
		for field, value := range object {
			given[name+"."+field] = value
		}
	}
	return given, nil
}

// withLimits gives each request that has no limit one of its own size. A limit on the CPU is at least a whole one,
// since a small request is only a share, and was not meant to slow the engine.
func withLimits(asked corev1.ResourceRequirements) *corev1.ResourceRequirements {
	limited := asked.DeepCopy()
	for name, request := range asked.Requests {
		if _, hasLimit := asked.Limits[name]; hasLimit {
			continue
		}
		if name == corev1.ResourceCPU && request.CmpInt64(1) < 0 {
			request = resource.MustParse("1")
		}
		limited.Limits[name] = request
	}
	return limited
}

// isValue reports whether some service may have a value of that name.
func isValue(name string) bool {
	object, field, hasField := strings.Cut(name, ".")
	kind, isObject := map[string]reflect.Type{
		"pod": reflect.TypeFor[corev1.PodSpec](), "engine": reflect.TypeFor[corev1.Container](),
	}[object]
	if !isObject || !hasField {
		return isObject || slices.Contains(plainValues, name)
	}
	return slices.ContainsFunc(reflect.VisibleFields(kind), func(f reflect.StructField) bool {
		return strings.HasPrefix(f.Tag.Get("json")+",", field+",")
	})
}

func unknownValue(name string) error {
	return fmt.Errorf("there is no value %.80q; the values are pod, engine, their fields as in engine.image, %s",
		name, strings.Join(plainValues, ", "))
}

// lostBy names the values that the profile sets, and that would not reach the stack if only those in used do.
// The times and the numbers of replicas are not among them, since the checks see whether a stack keeps to those.
func (v values) lostBy(used []string) (lost []string) {
	for _, name := range slices.Sorted(maps.Keys(v)) {
		object, _, isField := strings.Cut(name, ".")
		ofPod := isField && (object == "pod" || object == "engine")
		mustArrive := ofPod || name == "podAnnotations" || name == "scaling.queue"
		if mustArrive && !slices.Contains(used, name) && !slices.Contains(used, object) {
			lost = append(lost, name)
		}
	}
	return lost
}
