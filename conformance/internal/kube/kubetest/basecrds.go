package kubetest

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/operator/chart"
)

type schema = apiextensionsv1.JSONSchemaProps

// additions are the fields that docs/operate/api.md lists as added to the base API, by kind.
var additions = map[string][]string{
	"LLMService": {
		"spec.env", "spec.priorityClassName", "spec.scaling.yield", "spec.scaling.timeSlice", "spec.scaling.holdTime",
		"spec.model.source.revision", "spec.resources.requests", "spec.resources.limits", "spec.nodeSelector",
		"spec.tolerations", "spec.scaling.scalerMode", "spec.endpoint.replicas", "spec.endpoint.maxRequestsPerBackend",
		"spec.endpoint.responseTimeout", "spec.endpoint.stallTimeout", "spec.endpoint.allowedOrigins",
		"spec.endpoint.routing",
	},
	"InferenceRuntime": {
		"spec.accelerator.hostMounts", "spec.accelerator.runtimeClassName", "spec.accelerator.deviceClassName",
		"spec.prewarm", "spec.container.command", "spec.container.securityContext", "spec.container.serviceEnv",
		"spec.container.volumeMounts", "spec.volumes",
	},
}

// baseValues are rules that refuse the values which only Assay's operator takes, by kind and field.
var baseValues = map[string]map[string]string{
	"LLMService": {"spec.model.source": "!has(self.secretRef) || self.uri.startsWith('oci://')"},
	"InferenceRuntime": {
		"spec":                "self.vendor in ['nvidia', 'ascend']",
		"spec.container.args": "self.all(arg, !arg.contains('.Model.Revision'))",
		"spec.container.env":  "self.all(v, !has(v.value) || !v.value.contains('.Model.Revision'))",
	},
}

// BaseCRDs returns the serving CRDs as another operator has them: with the base API and nothing else.
func BaseCRDs(t testing.TB) (crds []*unstructured.Unstructured) {
	t.Helper()
	files, _ := fs.Glob(chart.FS, chart.Dir+"/crds/*.yaml") // the pattern is valid
	for _, file := range files {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		text, err := fs.ReadFile(chart.FS, file)
		if err == nil {
			err = yaml.Unmarshal(text, crd)
		}
		if err != nil {
			t.Fatal(err)
		}
		kind, root := crd.Spec.Names.Kind, crd.Spec.Versions[0].Schema.OpenAPIV3Schema
		for _, field := range additions[kind] {
			path := strings.Split(field, ".")
			parent, name := path[:len(path)-1], path[len(path)-1]
			edit(t, root, parent, func(s *schema) { remove(t, s, name) })
		}
		for field, rule := range baseValues[kind] {
			edit(t, root, strings.Split(field, "."), func(s *schema) {
				s.XValidations = append(s.XValidations, apiextensionsv1.ValidationRule{Rule: rule})
			})
		}
		fields, err := runtime.DefaultUnstructuredConverter.ToUnstructured(crd)
		if err != nil {
			t.Fatal(err)
		}
		crds = append(crds, &unstructured.Unstructured{Object: fields})
	}
	return crds
}

func edit(t testing.TB, s *schema, path []string, change func(*schema)) {
	if len(path) == 0 {
		change(s)
		return
	}
	child, found := s.Properties[path[0]]
	if !found {
		t.Fatalf("the CRD has no field %s", path[0])
	}
	edit(t, &child, path[1:], change)
	s.Properties[path[0]] = child
}

// remove takes a field out of an object, with the rules that read it.
func remove(t testing.TB, object *schema, name string) {
	if _, found := object.Properties[name]; !found {
		t.Fatalf("the CRD has no field %s", name)
	}
	delete(object.Properties, name)
	object.XValidations = slices.DeleteFunc(object.XValidations, func(rule apiextensionsv1.ValidationRule) bool {
		return strings.Contains(rule.Rule, "self."+name)
	})
}
