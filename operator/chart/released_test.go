package chart_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

// releasedFields lists the CRDs' fields as the release e2f78e6 had them. It is never changed.
const releasedFields = "testdata/e2f78e6-fields.txt"

// fieldFacts has a line for each fact that a stored resource relies on: a field's type, default and allowed values.
// It also has one for each field that is required.
func fieldFacts(g *WithT) (facts []string) {
	files, err := filepath.Glob("assay/*crds/*.yaml")
	g.Expect(err).NotTo(HaveOccurred())
	for _, file := range files {
		text, err := os.ReadFile(file)
		g.Expect(err).NotTo(HaveOccurred())
		var crd apiextensionsv1.CustomResourceDefinition
		g.Expect(yaml.Unmarshal(text, &crd)).To(Succeed())
		for _, version := range crd.Spec.Versions {
			if version.Served {
				facts = append(facts, factsOf(crd.Spec.Names.Kind+"/"+version.Name, *version.Schema.OpenAPIV3Schema)...)
			}
		}
	}
	return facts
}

func factsOf(path string, schema apiextensionsv1.JSONSchemaProps) []string {
	facts := []string{fmt.Sprintf("%s type=%q", path, schema.Type)}
	if schema.Default != nil {
		facts = append(facts, fmt.Sprintf("%s default=%s", path, schema.Default.Raw))
	}
	for _, value := range schema.Enum {
		facts = append(facts, fmt.Sprintf("%s allows=%s", path, value.Raw))
	}
	for _, name := range schema.Required {
		facts = append(facts, path+" requires="+name)
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		facts = append(facts, factsOf(path+"."+name, schema.Properties[name])...)
	}
	if schema.Items != nil {
		facts = append(facts, factsOf(path+"[]", *schema.Items.Schema)...)
	}
	if values := schema.AdditionalProperties; values != nil && values.Schema != nil {
		facts = append(facts, factsOf(path+".*", *values.Schema)...)
	}
	return facts
}

func TestEveryReleasedFieldIsKeptAndNoneBecomesRequired(t *testing.T) {
	g := NewWithT(t)
	text, err := os.ReadFile(releasedFields)
	g.Expect(err).NotTo(HaveOccurred())
	released, today := strings.Split(strings.TrimSpace(string(text)), "\n"), fieldFacts(g)

	for _, fact := range released {
		if !strings.Contains(fact, " requires=") && !slices.Contains(today, fact) {
			t.Errorf("gone or changed: %s", fact)
		}
	}
	for _, fact := range today {
		object, _, isRequirement := strings.Cut(fact, " requires=")
		if isRequirement && slices.Contains(released, object+` type="object"`) && !slices.Contains(released, fact) {
			t.Errorf("a stored resource may lack this: %s", fact)
		}
	}
}
