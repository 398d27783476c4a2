package reports_test

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"fmt"
	"os/exec"
	"reflect"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/internal/reporting/gate"
	"github.com/assay-project/assay/internal/reporting/sample"
	"github.com/assay-project/assay/reports"
)

var update = flag.Bool("update", false, "write the JSON Schemas again from the types")

// The fixtures were signed once, with keys that no longer exist. If one stops verifying, the code is wrong.
const (
	fixture    = "testdata/v1"
	fixtureKey = "testdata/v1.pub"
	// The hardware of these is made up.
	hardwareFixture    = "testdata/v1-hardware/report"
	hardwareFixtureKey = "testdata/v1-hardware/assay.pub"
	countersFixture    = "testdata/v2-hardware/counters"
	openFilesFixture   = "testdata/v2-hardware/open-files"
	version2Key        = "testdata/v2-hardware/assay.pub"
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

func TestVersion2ReportsVerifyUnderTheirOwnRules(t *testing.T) {
	key, err := reports.LoadPublicKey(version2Key)
	sample.Must(t, err)
	// The second has an extended check in error, and no reading of a device.
	for dir, method := range map[string]reports.Method{
		countersFixture: reports.MethodCounters, openFilesFixture: reports.MethodOpenFiles,
	} {
		r, err := reports.Verify(dir, key)
		sample.Must(t, err)
		if !r.Passed() || !r.Claim.EndToEnd || r.Claim.DeviceProof != method {
			t.Errorf("%s claims %+v, and falls short by %q", dir, r.Claim, r.Shortfalls())
		}
		if warned := strings.Contains(r.Warning(), "no load was seen"); warned != (method == reports.MethodOpenFiles) {
			t.Errorf("%s has the warning %q", dir, r.Warning())
		}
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
	return validator(t, schema)
}

func validator(t *testing.T, schema *jsonschema.Schema) func(string) error {
	resolved, err := schema.Resolve(nil)
	sample.Must(t, err)
	return func(document string) error {
		var value any
		sample.Must(t, json.Unmarshal([]byte(document), &value))
		return resolved.Validate(value)
	}
}

// storedJSON finishes r and returns its report.json.
func storedJSON(t *testing.T, r *reports.Report) string {
	return sample.Read(t, sample.Folder(t, r, sample.Key(t)), reports.ReportFile)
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
		reflect.TypeFor[reports.Moment]():     enum(reports.Moments()...),
		reflect.TypeFor[reports.Method]():     enum(reports.Methods()...),
		reflect.TypeFor[reports.Metric]():     enum(reports.Metrics()...),
		reflect.TypeFor[reports.Unit]():       enum(reports.UnitSeconds, reports.UnitTokensPerSecond),
	}})
	sample.Must(t, err)
	schema.Properties["schemaVersion"].Enum = []any{reports.SchemaVersion}
	seen := schema.Properties["observations"].Properties
	uses, readings := seen["deviceUses"], seen["deviceReadings"]
	uses.MaxItems = new(reports.MaxDeviceUses)
	uses.Items.Properties["devices"].MaxItems = new(reports.MaxDevicesInUse)
	readings.MaxItems = new(reports.MaxDeviceReadings)
	readings.Items.Properties["memoryUsedMiB"].Minimum = new(0.0)
	load := readings.Items.Properties["loadPercent"]
	load.Minimum, load.Maximum = new(0.0), new(100.0)
	measurements := schema.Properties["measurements"]
	measurements.MaxItems = new(reports.MaxMeasurements)
	samples := measurements.Items.Properties["samples"]
	samples.Types, samples.Type, samples.Items.Minimum = nil, "array", new(0.0)
	samples.MinItems, samples.MaxItems = new(1), new(reports.MaxSamples)
	validate := published(t, "schema/report.v3.schema.json", "Assay report.json, version 3", schema)

	stored := storedJSON(t, sample.Measured())
	sample.Must(t, validate(stored))
	sample.Must(t, validate(storedJSON(t, sample.Endpoint())))
	for old, wrong := range map[string]string{
		`"passed"`:              `"ok"`,
		`"schemaVersion": 3`:    `"schemaVersion": 2`,
		`"cold-start"`:          `"warm-start"`,
		`"unit": "s"`:           `"unit": "ms"`,
		`"claim"`:               `"claims"`,
		`"moment": "idle"`:      `"moment": "busy"`,
		`"method": "counters"`:  `"method": "trust"`,
		`"loadPercent": 35`:     `"loadPercent": 101`,
		`"memoryUsedMiB": 3400`: `"memoryUsedMiB": -1`,
	} {
		if validate(strings.Replace(stored, old, wrong, 1)) == nil {
			t.Errorf("the schema accepts %s", wrong)
		}
	}
}

func TestTheSchemasOfEarlierVersionsAreAsReleased(t *testing.T) {
	for _, c := range []struct {
		file, released string
		fixtures       []string
	}{
		{
			"schema/report.v1.schema.json", "9e1c7c2cd3116ce4deacdcf5fd180018b608160e38fbbbddd23f7f43dd083e0f",
			[]string{fixture, hardwareFixture},
		},
		{
			"schema/report.v2.schema.json", "7586775f5540a591eb001fca1e459e1a19a73641e2077f6e01eb298b6ad17c41",
			[]string{countersFixture, openFilesFixture},
		},
	} {
		data := []byte(sample.Read(t, c.file))
		if got := fmt.Sprintf("%x", sha256.Sum256(data)); got != c.released {
			t.Errorf("%s was changed: its SHA-256 is %s", c.file, got)
		}
		var schema jsonschema.Schema
		sample.Must(t, json.Unmarshal(data, &schema))
		validate := validator(t, &schema)
		for _, dir := range c.fixtures {
			sample.Must(t, validate(sample.Read(t, dir, reports.ReportFile)))
		}
		if validate(storedJSON(t, sample.Hardware())) == nil {
			t.Errorf("%s accepts a report of a later version", c.file)
		}
	}
}

func TestPolicySchema(t *testing.T) {
	schema, err := jsonschema.For[gate.Policy](nil)
	sample.Must(t, err)
	for _, name := range []string{"keys", "devices", "images", "waive"} {
		list := schema.Properties[name]
		list.Types, list.Type, list.MinItems = nil, "array", new(1)
	}
	schema.Properties["devices"].Items.Properties["level"].Enum = enum(reports.Levels()...).Enum
	hardware := schema.Properties["devices"].Items.Properties["hardware"]
	hardware.Types, hardware.Type = nil, "boolean"
	for _, field := range schema.Properties["waive"].Items.Properties {
		field.MinLength = new(1)
	}
	validate := published(t, "schema/policy.schema.json", "Assay gate policy", schema)

	policy, err := gate.LoadPolicy("../internal/reporting/gate/testdata/policy.yaml")
	sample.Must(t, err)
	data, err := json.Marshal(policy)
	sample.Must(t, err)
	sample.Must(t, validate(string(data)))
	if validate(`{"keys": ["k"], "devices": []}`) == nil {
		t.Error("the schema accepts a policy that requires nothing")
	}
	if validate(`{"keys": ["k"], "devices": [{"name": "d", "level": "runtime"}], "waive": [{"run": "a"}]}`) == nil {
		t.Error("the schema accepts a waiver with no reason")
	}
}

func TestAVerifierNeedsNoKubernetesAndNoOtherFolder(t *testing.T) {
	const module = "github.com/assay-project/assay/"
	output, err := programs.Output(exec.CommandContext(t.Context(), "go", "list", "-deps", "./..."))
	sample.Must(t, err)
	if !strings.Contains(string(output), module+"internal/reporting/text") {
		t.Fatalf("go list gave %q", output)
	}
	for _, path := range strings.Fields(string(output)) {
		ownFolder := strings.HasPrefix(path, module+"reports") || strings.HasPrefix(path, module+"internal/reporting/")
		// sigs.k8s.io/json is a strict JSON parser, which needs only the standard library.
		kubernetes := strings.Contains(path, "k8s.io/") && !strings.HasPrefix(path, "sigs.k8s.io/json")
		if kubernetes || strings.HasPrefix(path, module) && !ownFolder {
			t.Errorf("reports imports %s", path)
		}
	}
}
