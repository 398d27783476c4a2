package main

import (
	"cmp"
	"math"
	"os"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"
)

// The stock pattern of a quantity admits exponents that Go cannot parse, such as 1e1.5, or only in minutes.
const (
	stockExponent = `([eE](\+|-)?(([0-9]+(\.[0-9]*)?)|(\.[0-9]+)))`
	safeExponent  = `([eE](\+|-)?[0-9]{1,2})`
)

// editCRD rewrites the CRD in a file.
func editCRD(file string, edit func(*apiextensionsv1.CustomResourceDefinitionSpec)) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	var crd struct {
		metav1.TypeMeta `json:",inline"`
		Metadata        metav1.ObjectMeta                            `json:"metadata"`
		Spec            apiextensionsv1.CustomResourceDefinitionSpec `json:"spec"`
	}
	if err := yaml.UnmarshalStrict(text, &crd); err != nil {
		return err
	}
	edit(&crd.Spec)
	if text, err = yaml.Marshal(crd); err != nil {
		return err
	}
	return os.WriteFile(file, text, 0o644)
}

// serveOlderProfiles adds v1alpha1, which has the schema of v1.
func serveOlderProfiles(crd *apiextensionsv1.CustomResourceDefinitionSpec) {
	older := crd.Versions[0]
	older.Name, older.Storage = "v1alpha1", false
	crd.Versions = append(crd.Versions[:1], older)
}

// admitOnlyDecodable refuses the values that a stock schema admits and the Go types cannot hold. One stored object
// with such a value would stop the operator from reading any.
func admitOnlyDecodable(crd *apiextensionsv1.CustomResourceDefinitionSpec) {
	for _, version := range crd.Versions {
		tighten(version.Schema.OpenAPIV3Schema)
	}
}

func tighten(s *apiextensionsv1.JSONSchemaProps) {
	switch {
	case s.XIntOrString && s.Pattern != "": // a quantity
		s.Pattern, s.MaxLength = strings.Replace(s.Pattern, stockExponent, safeExponent, 1), new(int64(64))
	case s.XIntOrString || s.Format == "int32": // Kubernetes 1.34 does not enforce the format
		s.Minimum, s.Maximum = cmp.Or(s.Minimum, new(float64(math.MinInt32))), cmp.Or(s.Maximum, new(float64(math.MaxInt32)))
	case s.Items != nil:
		tighten(s.Items.Schema)
	case s.AdditionalProperties != nil:
		tighten(s.AdditionalProperties.Schema)
	}
	for name, property := range s.Properties {
		tighten(&property)
		s.Properties[name] = property
	}
}
