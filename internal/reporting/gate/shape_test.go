package gate

import (
	"fmt"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
)

func TestAValueOfTheWrongShapeIsNamedInTheWritersWords(t *testing.T) {
	for content, want := range map[string]string{
		"keys: k.pub":                           `line 1: keys is "k.pub", expected a list: write keys: [a, b]`,
		"keys: [[k.pub]]":                       "line 1: an entry of keys is a list, expected one value",
		"keys: [k]\ndevices: {name: d}":         "line 2: devices is a set of fields, expected a list",
		"keys: [k]\ndevices: [nvidia-a10]":      `an entry of devices is "nvidia-a10", expected fields`,
		"- keys: [k]":                           "the policy is a list, expected fields",
		"Keys: [k]":                             `unknown field "Keys"; the fields are keys, maxAge`,
		"? [a]\n: b":                            "a field's name is a list",
		minimal + "    hardware: 'true'":        `line 5: hardware is "true", expected true or false, without quotes`,
		minimal + "    stack: [driver/version]": "stack is a list, expected fields",
		minimal + "    stack: {a/b: [1, 2]}":    "a/b is a list, expected one value",
		minimal + "    stack:\n      a/b: >=24": "without its quotes",
	} {
		_, err := parsePolicy([]byte(content))
		sample.WantError(t, err, want)
	}
}

func TestAliasesAndMergesAreRead(t *testing.T) {
	policy, err := parsePolicy([]byte(`keys: [k]
devices:
  - &first {name: a, level: runtime, measurements: &bounds [{name: release, max: 1m}]}
  - {<<: *first, name: b}
  - {<<: [*first], name: c, measurements: *bounds}
`))
	sample.Must(t, err)
	for i, name := range []string{"a", "b", "c"} {
		want := Device{Name: name, Level: "runtime", Measurements: []Bound{{Name: "release", Max: "1m"}}}
		if !reflect.DeepEqual(policy.Devices[i], want) {
			t.Errorf("got %+v", policy.Devices[i])
		}
	}
}

// bombs are policies within the limit of a file's size that would unfold into far more.
func bombs() map[string]string {
	var fields, merges strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&fields, "k%d,", i)
	}
	for i := range 25 {
		fmt.Fprintf(&merges, "  - &d%d {<<: [*d%d, *d%[2]d]}\n", i+1, i)
	}
	long := strings.Repeat("x", 120<<10)
	return map[string]string{
		"one field again and again": "{" + strings.Repeat("a,", 10_000) + "}",
		"a file of that":            "{" + strings.Repeat("a,", 130_000) + "}",
		"many fields":               "devices: [{stack: {" + fields.String() + "}}]",
		"many uses of a long text":  "maxAge: &a " + long + "\nkeys: [" + strings.Repeat("*a,", 30_000) + "]",
		"few uses of a long text":   "maxAge: &a " + long + "\nkeys: [" + strings.Repeat("*a,", 200) + "]",
		"merges of merges":          "devices:\n  - &d0 {name: a}\n" + merges.String(),
		"a merge of itself":         "devices: [&d {<<: *d}]",
	}
}

func TestBombsAreRefusedWithLittleMemory(t *testing.T) {
	for name, content := range bombs() {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := parsePolicy([]byte(content))
		runtime.ReadMemStats(&after)
		sample.WantError(t, err, "than the limit of")
		if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 64 {
			t.Errorf("%s took %d MiB", name, allocated)
		}
	}
}

func BenchmarkBombs(b *testing.B) {
	policies := bombs()
	policies["baseline: a plain policy"] = sample.Read(b, "testdata/policy.yaml")
	for name, content := range policies {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, _ = parsePolicy([]byte(content))
			}
		})
	}
}

func TestPathsMayStartAtTheHomeFolder(t *testing.T) {
	home, key := t.TempDir(), sample.Key(t)
	t.Setenv("HOME", home)
	sample.Write(t, filepath.Join(home, "k.pub"), string(key.Public().PEM()))
	sample.Write(t, filepath.Join(home, "ci/policy.yaml"),
		"keys: [~/k.pub]\ndevices: [{name: ascend-910b3, level: runtime}]")
	policy, err := LoadPolicy("~/ci/policy.yaml")
	sample.Must(t, err)
	wantUnmet(t, policy, []string{sample.Folder(t, sample.Hardware(), key)}, "")
}
