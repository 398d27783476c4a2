package template

import (
	"errors"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"k8s.io/client-go/kubernetes/scheme"
	strictjson "sigs.k8s.io/json"
)

// objectTemplate is one file of a folder, other than stack.yaml.
type objectTemplate struct {
	file string
	// document is its content as JSON, and tree is that decoded.
	document []byte
	tree     *unstructured.Unstructured
}

func parseTemplate(file string, document []byte) (objectTemplate, error) {
	t := objectTemplate{file: file, document: document, tree: &unstructured.Unstructured{}}
	if err := utiljson.Unmarshal(document, &t.tree.Object); err != nil {
		return t, err
	}
	kind, name := t.tree.GetKind(), t.tree.GetName()
	namespace, _, _ := unstructured.NestedFieldNoCopy(t.tree.Object, "metadata", "namespace")
	switch {
	case kind == "" || t.tree.GetAPIVersion() == "" || strings.Contains(kind+t.tree.GetAPIVersion(), "$"):
		return t, errors.New("apiVersion and kind are required, with no placeholder")
	case t.tree.IsList():
		return t, errors.New("items: expected one object in each file, not a list")
	case kind == "Secret":
		return t, errors.New("kind: a Secret would end up in the report; name it in the profile, and use -secrets-from")
	case !strings.Contains(name, "${name}"):
		return t, fmt.Errorf("metadata.name is %.80q, expected one with ${name}, since a run has several services", name)
	case namespace != nil && namespace != "${namespace}":
		return t, errors.New("metadata.namespace: an object cannot leave the run's namespace; leave the field out")
	}
	return t, nil
}

// render returns the object of one service.
func (t objectTemplate) render(given values) (*unstructured.Unstructured, error) {
	filled, err := given.fillObject(t.tree.Object, nil)
	if err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{Object: filled}
	object.SetNamespace(given["namespace"].(string))
	return object, checkFields(object)
}

// checkFields finds unknown and mistyped fields in Kubernetes' own kinds. The cluster finds them in any other.
func checkFields(object *unstructured.Unstructured) error {
	if !scheme.Scheme.Recognizes(object.GroupVersionKind()) {
		return nil
	}
	typed, newErr := scheme.Scheme.New(object.GroupVersionKind())
	document, encodeErr := object.MarshalJSON()
	if err := errors.Join(newErr, encodeErr); err != nil {
		return err
	}
	unknown, err := strictjson.UnmarshalStrict(document, typed)
	return errors.Join(append(unknown, err)...)
}

// resource is the kind as RBAC names it, such as deployments.apps.
func (t objectTemplate) resource() string {
	plural, _ := meta.UnsafeGuessKindToResource(t.tree.GroupVersionKind())
	return plural.GroupResource().String()
}

// in puts a file's name before each of some mistakes. It keeps nil.
func in(file string, err error) error {
	several, joined := err.(interface{ Unwrap() []error })
	switch {
	case err == nil:
		return nil
	case !joined:
		return fmt.Errorf("%s: %w", file, err)
	}
	var named []error
	for _, each := range several.Unwrap() {
		named = append(named, in(file, each))
	}
	return errors.Join(named...)
}
