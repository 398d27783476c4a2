package reports_test

import (
	"encoding/json"
	"flag"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/reports/gate"
	"github.com/assay-project/assay/reports/internal/sample"
)

var update = flag.Bool("update", false, "write the JSON Schemas again from the types")

// The fixture was signed once, with a key that no longer exists. If it stops verifying, the code is wrong.
const (
	fixture    = "testdata/v1"
	fixtureKey = "testdata/v1.pub"
)

func TestAVersion1ReportStillVerifies(t *testing.T) {
	key, err := reports.LoadPublicKey(fixtureKey)
	sample.Must(t, err)
	r, err := reports.Verify(fixture, key)
	sample.Must(t, err)
	if got := describe(r.Claim); got != "scale-to-zero-verified multiReplica" || !r.Passed() {
		t.Errorf("got %q", got)
	}
}

func TestANewCoreCheckLeavesStoredReportsAuthentic(t *testing.T) {
	if got := reports.CurrentRulesVersion(); got != reports.SchemaVersion {
		t.Fatalf("new reports have the version %d, and the rules of %d", reports.SchemaVersion, got)
	}
	version, undo := reports.AddVersion(reports.LevelRuntime, "runtime.new")
	defer undo()
	key, err := reports.LoadPublicKey(fixtureKey)
	sample.Must(t, err)
	r, err := reports.Verify(fixture, key)
	sample.Must(t, err)
	if !r.Passed() {
		t.Errorf("the stored report now falls short: %q", r.Shortfalls())
	}
	r.SchemaVersion = version
	if got := reports.ComputeClaim(r.Report).Level; got != reports.ClaimRendering {
		t.Errorf("the same results earn %s under the new rules, want the new check to be missed", got)
	}
}

func enum[T ~string](values ...T) *jsonschema.Schema {
	schema := &jsonschema.Schema{Type: "string"}
	for _, value := range values {
		schema.Enum = append(schema.Enum, string(value))
	}
	return schema
}

// published checks that the schema's file is current, and returns a validator of JSON documents.
func published(t *testing.T, path, title string, schema *jsonschema.Schema) func(string) error {
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", title
	data, err := json.MarshalIndent(schema, "", "  ")
	sample.Must(t, err)
	if *update {
		sample.Write(t, path, string(data)+"\n")
	}
	if sample.Read(t, path) != string(data)+"\n" {
		t.Errorf("%s differs from the types; run go test ./reports -run Schema -update", path)
	}
	resolved, err := schema.Resolve(nil)
	sample.Must(t, err)
	return func(document string) error {
		var value any
		sample.Must(t, json.Unmarshal([]byte(document), &value))
		return resolved.Validate(value)
	}
}

func TestReportSchema(t *testing.T) {
	claims := []reports.ClaimLevel{reports.ClaimNone}
	for _, level := range reports.Levels() {
		claims = append(claims, level.Claim())
	}
	schema, err := jsonschema.For[reports.Report](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[reports.Level]():      enum(reports.Levels()...),
		reflect.TypeFor[reports.ClaimLevel](): enum(claims...),
		reflect.TypeFor[reports.Status]():     enum(reports.Statuses()...),
	}})
	sample.Must(t, err)
	schema.Properties["schemaVersion"].Enum = []any{reports.SchemaVersion}
	validate := published(t, "schema/report.v1.schema.json", "Assay report.json, version 1", schema)

	stored := sample.Read(t, fixture, reports.ReportFile)
	sample.Must(t, validate(stored))
	sample.Must(t, validate(views(t, sample.Hardware())[reports.ReportFile]))
	for old, wrong := range map[string]string{`"passed"`: `"ok"`, `"schemaVersion": 1`: `"schemaVersion": 2`, `"claim"`: `"claims"`} {
		if validate(strings.Replace(stored, old, wrong, 1)) == nil {
			t.Errorf("the schema accepts %s", wrong)
		}
	}
}

func TestPolicySchema(t *testing.T) {
	schema, err := jsonschema.For[gate.Policy](nil)
	sample.Must(t, err)
	for _, name := range []string{"keys", "devices", "images"} {
		list := schema.Properties[name]
		list.Types, list.Type, list.MinItems = nil, "array", new(1)
	}
	schema.Properties["devices"].Items.Properties["level"].Enum = enum(reports.Levels()...).Enum
	validate := published(t, "schema/policy.schema.json", "Assay gate policy", schema)

	policy, err := gate.LoadPolicy("gate/testdata/policy.yaml")
	sample.Must(t, err)
	data, err := json.Marshal(policy)
	sample.Must(t, err)
	sample.Must(t, validate(string(data)))
	if validate(`{"keys": ["k"], "devices": []}`) == nil {
		t.Error("the schema accepts a policy that requires nothing")
	}
}

func TestAVerifierNeedsNoKubernetesAndNoOtherFolder(t *testing.T) {
	const module = "github.com/assay-project/assay/"
	output, err := programs.Output(exec.CommandContext(t.Context(), "go", "list", "-deps", "./..."))
	sample.Must(t, err)
	if !strings.Contains(string(output), module+"reports/gate") {
		t.Fatalf("go list gave %q", output)
	}
	for _, path := range strings.Fields(string(output)) {
		if strings.Contains(path, "k8s.io/") || strings.HasPrefix(path, module) && !strings.HasPrefix(path, module+"reports") {
			t.Errorf("reports imports %s", path)
		}
	}
}
