package profile

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// object is a JSON object within a workload.
type object = map[string]any

// mainContainer is the engine in each pod template of an LLMInferenceService.
const mainContainer = "main"

// legacyPredictors are the fields that an InferenceService had before predictor.model.
var legacyPredictors = []string{
	"sklearn", "xgboost", "tensorflow", "pytorch", "triton", "onnx", "huggingface", "pmml", "lightgbm", "paddle",
}

// target is one place in a workload that a profile governs.
type target struct {
	// name is the path of pod. It keys the record, and outlasts KServe's move of a legacy predictor into predictor.model.
	name string
	// pod holds nodeSelector and tolerations, and container holds resources. Either is nil if the workload lacks it.
	pod, container object
	containerPath  string
	// shortFields is true for an LLMService.
	shortFields bool
	// spec is set for the templates of an LLMInferenceService, whose container may be created.
	spec object
}

func targetsOf(workload *unstructured.Unstructured) ([]*target, error) {
	spec := at(workload.Object, "spec")
	switch kind := workload.GetKind(); kind {
	case "LLMService":
		return []*target{{name: "spec", pod: spec, container: spec, containerPath: "spec", shortFields: true}}, nil
	case "InferenceService":
		return []*target{predictor(at(spec, "predictor"))}, nil
	case "LLMInferenceService":
		var targets []*target
		for _, path := range []string{"template", "worker", "prefill.template", "prefill.worker"} {
			// Only spec.template is implied. A new worker would turn on multi-node serving.
			if pod := at(spec, strings.Split(path, ".")...); pod != nil || path == "template" {
				t := &target{name: "spec." + path, pod: pod, spec: spec}
				t.pick(t.indexOf(mainContainer))
				targets = append(targets, t)
			}
		}
		return targets, nil
	default:
		return nil, fmt.Errorf("kind %s takes no hardware profile", kind)
	}
}

func predictor(pod object) *target {
	t := &target{name: "spec.predictor", pod: pod}
	for _, field := range slices.Concat([]string{"model"}, legacyPredictors) {
		if container := at(pod, field); container != nil {
			t.container, t.containerPath = container, t.name+"."+field
			return t
		}
	}
	t.pick(max(0, t.indexOf("kserve-container")))
	return t
}

func (t *target) containers() []any {
	list, _ := t.pod["containers"].([]any)
	return list
}

func (t *target) indexOf(name string) int {
	return slices.IndexFunc(t.containers(), func(item any) bool {
		container, _ := item.(object)
		return container["name"] == name
	})
}

func (t *target) pick(i int) {
	if list := t.containers(); i >= 0 && i < len(list) {
		t.container, _ = list[i].(object)
		t.containerPath = fmt.Sprintf("%s.containers[%d]", t.name, i)
	}
}

// makeContainer fails if there is no container and none may be made: to skip the target would bypass the bounds.
func (t *target) makeContainer(added *targetRecord) error {
	switch {
	case t.container != nil:
		return nil
	case t.spec == nil:
		return fmt.Errorf("%s has no model or container to give the resources to; add one", t.name)
	case len(t.containers()) > 0:
		return fmt.Errorf("%s has containers but none named %q; give the engine that name", t.name, mainContainer)
	case t.pod == nil:
		t.pod, added.MadeTemplate = within(t.spec, "template"), true
	}
	t.pod["containers"], added.MadeContainer = []any{object{"name": mainContainer}}, true
	t.pick(0)
	return nil
}

// at returns the object at a path, or nil.
func at(o object, path ...string) object {
	for _, key := range path {
		o, _ = o[key].(object)
	}
	return o
}

// within returns the object at a path, and makes it if need be.
func within(o object, path ...string) object {
	for _, key := range path {
		if at(o, key) == nil {
			o[key] = object{}
		}
		o = at(o, key)
	}
	return o
}

// remove deletes the entry at a path, and then each object on the way to it that this has left empty.
func remove(o object, path ...string) {
	if len(path) > 1 {
		inner := at(o, path[0])
		if remove(inner, path[1:]...); len(inner) > 0 {
			return
		}
	}
	delete(o, path[0])
}
