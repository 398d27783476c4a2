package template

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	. "github.com/onsi/gomega"
)

var update = flag.Bool("update", false, "write the JSON Schema again from the types")

const schemaFile = "../../../../stacks/stack.schema.json"

func TestTheSchemaFollowsTheTypes(t *testing.T) {
	g := NewWithT(t)
	schema, err := jsonschema.For[Description](nil)
	g.Expect(err).NotTo(HaveOccurred())
	schema.Schema = "https://json-schema.org/draft/2020-12/schema"
	schema.Title = "Assay serving stack (stack.yaml)"
	schema.Properties["controlPlane"].MinItems = new(1)
	for _, feature := range Features {
		features := schema.Properties["features"].Items
		features.Enum = append(features.Enum, feature)
	}
	want, err := json.MarshalIndent(schema, "", "  ")
	g.Expect(err).NotTo(HaveOccurred())
	if *update {
		g.Expect(os.WriteFile(schemaFile, append(want, '\n'), 0o644)).To(Succeed())
	}
	g.Expect(os.ReadFile(schemaFile)).To(MatchJSON(want), "run make generate")
}

func TestTheSchemaTakesEveryStackAndNoUnknownField(t *testing.T) {
	g := NewWithT(t)
	text, err := os.ReadFile(schemaFile)
	g.Expect(err).NotTo(HaveOccurred())
	var schema jsonschema.Schema
	g.Expect(json.Unmarshal(text, &schema)).To(Succeed())
	resolved, err := schema.Resolve(nil)
	g.Expect(err).NotTo(HaveOccurred())
	for _, folder := range BuiltIn() {
		var document map[string]any
		g.Expect(json.Unmarshal(folder.description, &document)).To(Succeed())
		g.Expect(resolved.Validate(document)).To(Succeed(), folder.Name)
		document["location"] = document["address"]
		g.Expect(resolved.Validate(document)).To(MatchError(ContainSubstring("location")))
	}
}

func TestTheDocsListEveryValueAndField(t *testing.T) {
	g := NewWithT(t)
	page, err := os.ReadFile("../../../../docs/validate/stacks.md")
	g.Expect(err).NotTo(HaveOccurred())
	for _, name := range plainValues {
		g.Expect(string(page)).To(ContainSubstring("`" + name + "`"))
	}
	for field := range reflect.TypeFor[Description]().Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		g.Expect(string(page)).To(MatchRegexp("`" + name + "[`.]"))
	}
}
