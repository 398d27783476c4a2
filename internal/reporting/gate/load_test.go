package gate

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/assay-project/assay/internal/reporting/sample"
)

const minimal = "keys: [assay.pub]\ndevices:\n  - name: nvidia-a10\n    level: runtime\n"

func TestAPolicyReadsTheSameHoweverItWasSaved(t *testing.T) {
	path, clean := filepath.Join(t.TempDir(), "policy.yaml"), sample.Read(t, "testdata/policy.yaml")
	load := func(content string) *Policy {
		sample.Write(t, path, content)
		policy, err := LoadPolicy(path)
		sample.Must(t, err)
		return policy
	}
	want := load(clean)
	if want.Keys[0] != filepath.Join(filepath.Dir(path), "assay.pub") ||
		want.Devices[0].Stack["driver/version"] != "24.10" {
		t.Errorf("got %+v", want)
	}
	if want.Waive[0].Run != "01234567" {
		t.Errorf("a run's ID that looks like a number was read as %q", want.Waive[0].Run)
	}
	for _, saved := range []string{
		"\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"---\n" + clean + "---\n",
		strings.ReplaceAll(clean, "true", "yes"),
	} {
		if got := load(saved); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v from %q", got, saved)
		}
	}
}

func TestPoliciesThatWouldBeWeakerThanTheyLookAreRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "policy.yaml")
	for content, want := range map[string]string{
		"":                                         "requires nothing",
		"keys: [k]\n":                              "requires nothing",
		"keys: [k]\ndevices: []\n":                 "line 2: the value is empty",
		"devices: [{name: d, level: runtime}]":     "trusts no key",
		"keys: [k]\ndevices: [{name: d}]":          "needs a level",
		"keys: [k]\ndevices: [{level: runtime}]":   "has no name",
		minimal + "    hardwre: true\n":            `line 5: an entry of devices has the unknown field "hardwre"`,
		minimal + "    hardware:\n":                "line 5: the value is empty",
		minimal + "images:\n  -\n":                 "line 6: the value is empty",
		minimal + "waive: [{run: a}]":              "has no reason",
		minimal + "waive: [{reason: a}]":           "has no run",
		minimal + "waive: [{run: a, reason: ' '}]": "line 5: the value is empty",
		minimal + "waive: [{run: a, reson: b}]":    `unknown field "reson"`,
		minimal + "waive: [abc]":                   "expected fields",
		minimal + "stack:\n":                       "line 5: the value is empty",
		minimal + "stack: [a, b]\n":                "expected one value",
		minimal + "    stack: kserve\n":            "put stack beside devices",
		minimal + "stackDigest: sha256:abc\n":      "needs stack beside it",
		minimal + "stack: a\nstackDigest: abc\n":   "sha256: and 64 digits",
		minimal + "stack: a\nstackdigest: abc\n":   `unknown field "stackdigest"`,
		minimal + "images: []\n":                   "line 5: the value is empty",
		minimal + "maxAge: ''\n":                   "line 5: the value is empty",
		minimal + "maxAge: 30\n":                   "such as 30d",
		minimal + "maxAge: -1h\n":                  "such as 30d",
		minimal + "images: ['sha256:abc']\n":       "a whole digest",
		minimal + "images: ['op@']\n":              "a whole digest",
		minimal + "images: ['$DIGEST']\n":          "a whole digest",
		minimal + "    level: rendering\n":         "already defined",
		minimal + "---\nmaxAge: 1d\n":              "second YAML document",
		minimal + strings.Repeat("#", 300<<10):     "larger than the limit",
		"devices: " + strings.Repeat("[", 100<<10): "exceeded max depth",
	} {
		sample.Write(t, path, content)
		_, err := LoadPolicy(path)
		sample.WantError(t, err, want)
	}
}

func FuzzPolicy(f *testing.F) {
	f.Add(minimal)
	f.Add(sample.Read(f, "testdata/figures.yaml"))
	f.Add(sample.Read(f, "testdata/policy.yaml"))
	f.Fuzz(func(t *testing.T, content string) {
		policy, err := parsePolicy([]byte(content))
		if err != nil {
			return
		}
		policy.Keys = []string{"../../../reports/testdata/v1.pub"}
		if decision, err := Check(policy, Evidence{}, now); err != nil || decision.Allowed {
			t.Errorf("with no report: %+v, %v", decision, err)
		}
	})
}
