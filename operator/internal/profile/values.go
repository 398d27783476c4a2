package profile

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	hardwarev1 "github.com/assay-project/assay/operator/api/hardware/v1"
)

// The two maps under resources, and the key in values.Resources for an LLMService's short fields.
const (
	requests = "requests"
	limits   = "limits"
	short    = ""
)

// values are the governed fields of one target.
type values struct {
	Resources    map[string]corev1.ResourceList
	NodeSelector map[string]string
	Tolerations  []corev1.Toleration
	// TensorParallelSize is that of a predictor's workerSpec, as it is written.
	TensorParallelSize string
}

// value is a quantity with the path at which the user wrote it.
type value struct {
	resource.Quantity
	field string
	// config names the config that holds the value, if the workload does not.
	config string
}

func (t *target) read() (values, error) {
	var written struct {
		NodeSelector map[string]string
		Tolerations  []corev1.Toleration
		Resources    struct{ Requests, Limits object }
	}
	text, err := json.Marshal(object{
		"nodeSelector": t.pod["nodeSelector"], "tolerations": t.pod["tolerations"], "resources": t.container["resources"],
	})
	if err == nil {
		err = json.Unmarshal(text, &written)
	}
	if err != nil {
		return values{}, fmt.Errorf("%s: write resources, nodeSelector and tolerations as in a Pod: %w", t.name, err)
	}

	v := values{
		Resources: map[string]corev1.ResourceList{}, NodeSelector: written.NodeSelector, Tolerations: written.Tolerations,
	}
	v.TensorParallelSize = t.multiNode.writtenSize()
	resources := at(t.container, "resources")
	lists := map[string]object{requests: at(resources, requests), limits: at(resources, limits)}
	if t.shortFields {
		lists[short] = object{
			"accelerators": resources["accelerators"], "cpu": resources["cpu"], "memory": resources["memory"],
		}
	}
	for list, entries := range lists {
		v.Resources[list] = corev1.ResourceList{}
		for name, entry := range entries {
			if entry == nil {
				continue
			}
			if v.Resources[list][corev1.ResourceName(name)], err = parseQuantity(fmt.Sprint(entry)); err != nil {
				return values{}, fmt.Errorf("%s: %w", t.field(list, corev1.ResourceName(name)), err)
			}
		}
	}
	return v, nil
}

func (t *target) field(list string, name corev1.ResourceName) string {
	if list == short {
		return fmt.Sprintf("%s.resources.%s", t.containerPath, name)
	}
	return fmt.Sprintf("%s.resources.%s[%s]", t.containerPath, list, name)
}

// find returns nil if the user wrote nothing there.
func (t *target) find(v values, list string, name corev1.ResourceName) *value {
	q, ok := v.Resources[list][name]
	if !ok {
		return nil
	}
	return &value{Quantity: q, field: t.field(list, name), config: t.config}
}

// Reference is the profile that a workload names. An empty Name is none; an empty Namespace is to be looked up.
type Reference struct{ Namespace, Name string }

// ReferenceOf reads a workload's annotations.
func ReferenceOf(workload *unstructured.Unstructured) Reference {
	annotations := workload.GetAnnotations()
	return Reference{
		Namespace: annotations[hardwarev1.AnnotationProfileNamespace], Name: annotations[hardwarev1.AnnotationProfileName],
	}
}

// Touched reports whether an update changes the reference or a governed field. Another spelling of a quantity is no
// change.
func Touched(before, after *unstructured.Unstructured) bool {
	if ReferenceOf(before) != ReferenceOf(after) || !slices.Equal(BaseRefs(before), BaseRefs(after)) {
		return true
	}
	for _, label := range []string{hardwarev1.LabelQueueName, hardwarev1.LabelPriorityClass} {
		if before.GetLabels()[label] != after.GetLabels()[label] {
			return true
		}
	}
	was, wasErr := governed(before)
	is, isErr := governed(after)
	return wasErr != nil || isErr != nil || !equality.Semantic.DeepEqual(was, is)
}

func governed(workload *unstructured.Unstructured) (map[string]values, error) {
	targets, err := targetsOf(workload)
	all := map[string]values{}
	for _, t := range targets {
		if all[t.recordKey()], err = t.read(); err != nil {
			break
		}
	}
	return all, err
}

func sortedKeys[K ~string, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
