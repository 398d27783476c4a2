package conformance

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/conformance/internal/harness/evidence"
	"github.com/assay-project/assay/conformance/internal/harness/redact"
	"github.com/assay-project/assay/conformance/internal/run/config"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/operator/api/v1alpha1"
	"github.com/assay-project/assay/reports"
)

// planter fills every field of a value that can hold text with a secret of its own.
type planter struct {
	random *rand.Rand
	// planted holds, by secret, the field and the text around it.
	planted map[string]string
}

var (
	// A field that says what was tested may look random, so it gets only secrets that their place gives away.
	identityField = regexp.MustCompile(`\.(Name|Image|URI|Revision)$|^Options\.(\w+|Only\[\]|Skip\[\])$`)
	// In these, any text is withheld, however ordinary it looks.
	settingField = regexp.MustCompile(`(Command|Args|ArgsOverride|Topology|CacheListing|Idle|Files)\[\]$|` +
		`(Env|HTTPHeaders)\[\]\.Value$|Annotations\[\]$`)
)

func (p *planter) text(field string) string {
	forms := []string{"https://%s@host/a", "https://me:%s@host", "https://host/a?sig=%s", "me:%s@host", "DB_PASS=%s"}
	secret := fmt.Sprintf("word%d", 1e6+p.random.IntN(9e6))
	switch kind := p.random.IntN(3); {
	case kind == 0 && !identityField.MatchString(field):
		forms = []string{"%s", "see %s", "/a/%s/b"}
		secret = fmt.Sprintf("%016x%016x", p.random.Uint64(), p.random.Uint64())
	case kind == 1 && settingField.MatchString(field):
		forms = []string{"--some-flag=%s", `a "%s" & <b>`, `{"a":["%s"]}`}
	}
	text := fmt.Sprintf(forms[p.random.IntN(len(forms))], secret)
	p.planted[secret] = field + ": " + text
	return text
}

func (p *planter) fill(v reflect.Value, field string) {
	switch v.Kind() {
	case reflect.String:
		v.SetString(p.text(field))
	case reflect.Pointer:
		if v.Type() == reflect.TypeFor[*regexp.Regexp]() {
			v.Set(reflect.ValueOf(regexp.MustCompile(p.text(field))))
			return
		}
		v.Set(reflect.New(v.Type().Elem()))
		p.fill(v.Elem(), field)
	case reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		p.fill(v.Index(0), field+"[]")
	case reflect.Map:
		key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		key.SetString("some-label")
		p.fill(value, field+"[]")
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(key, value)
	case reflect.Struct:
		if _, ownEncoding := v.Addr().Interface().(json.Marshaler); ownEncoding {
			return // a quantity, a time or a port
		}
		for i := range v.NumField() {
			f := v.Type().Field(i)
			// Of the fields with no JSON name, only the manifests are a user's. Checks are a program's.
			hidden := f.Tag.Get("json") == "-" && f.Type.Kind() != reflect.Pointer
			if f.IsExported() && !hidden && f.Name != "Checks" {
				p.fill(v.Field(i), field+"."+f.Name)
			}
		}
	}
}

func TestASecretInAnyFieldThatAUserCanWriteIsNotPublished(t *testing.T) {
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	key, err := reports.DefaultSigningKey()
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(12) {
		p := planter{random: rand.New(rand.NewPCG(seed, 22)), planted: map[string]string{}}
		var profile devices.Profile
		var options config.Options
		p.fill(reflect.ValueOf(&profile).Elem(), "Profile")
		p.fill(reflect.ValueOf(&options).Elem(), "Options")
		if len(p.planted) < 200 {
			t.Fatalf("only %d fields were found", len(p.planted))
		}

		dir, redactor := t.TempDir(), redact.New()
		redactor.Review(config.Config{Options: options}.Written(&profile))
		folder, err := evidence.New(dir, redactor)
		if err != nil {
			t.Fatal(err)
		}
		documents := []any{profile, profile.Runtime, profile.Service, profile.HardwareProfile}
		quoted, _ := json.Marshal(documents) // KeepJSON would fail too
		keeper := folder.NewKeeper()
		keeper.KeepYAML(documents, "manifests.yaml")
		keeper.KeepJSON(documents, "manifests.json")
		keeper.KeepJSONLine(string(quoted), "log.jsonl")
		report := reports.New("nvidia-a10", reports.LevelRendering)
		report.Run = reports.Run{Started: time.Now(), Ended: time.Now(), Command: options.Command()}
		report.Workarounds = options.Workarounds
		failed := reports.Check{ID: reports.CheckRenderingMounts, Status: reports.StatusFailed, Message: string(quoted)}
		report.Record(failed)
		if err := folder.Finish(report, key); err != nil || folder.Lost() != nil {
			t.Fatal(err, folder.Lost())
		}

		verified, err := reports.Verify(dir, key.Public())
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range append(verified.Files, reports.File{Path: reports.ReportFile}) {
			text := read(t, filepath.Join(dir, file.Path))
			for secret, where := range p.planted {
				if strings.Contains(text, secret) {
					t.Errorf("seed %d: %s holds the secret of %s", seed, file.Path, where)
				}
			}
		}
	}
}

const runtimeWithSecrets = `    command: [env, NGC_TOKEN=zq01, vllm, serve]
    env:
      - {name: TOKEN, value: zq02}
      - {name: DB_PASS, value: zqplain}
      - {name: PASSWORD, value: "zq a b c"}
      - {name: HTTP_PROXY, value: "user:zq03@host"}
      - {name: HTTPS_PROXY, value: "http://user:zq04@host"}
      - {name: INDEX_URL, value: "https://zq05@host/simple"}
      - {name: CALLBACK, value: "https://host/a?token=zq06"}
      - {name: UNHEARD_OF, value: zq07}
      - {name: VLLM_LOGGING_LEVEL, value: DEBUG}
      - {name: ALLOC_CONF, value: "expandable_segments:True"}
    args:
      - --api-key
      - zq08
      - zq09
      - --kv-cache-dtype=fp8
      - --download-dir=HOME/models
`

func TestAPublishedRunHoldsNoSecretAndCanBeRepeated(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	device := copyProfile(t,
		"    args:\n", strings.ReplaceAll(runtimeWithSecrets, "HOME", home),
		"  lifecycle:\n", "  prewarm: {command: [fetch, --token, zq10]}\n  lifecycle:\n",
		"default: true\n", "public: [ALLOC_CONF]\n",
		"  runtime:\n    name:", "  runtime:\n    argsOverride: [--hf-token, zq11]\n    name:")
	workaround := "set NGC_KEY=zq12 in " + home + "/.profile"
	report, dir := signed(t, Options{Device: device, Workarounds: []string{workaround}}, quietly)
	if !report.Passed() {
		t.Fatalf("shortfalls %q", report.Shortfalls())
	}
	secrets := []string{"zqplain", "zq a b c", home}
	for i := range 12 {
		secrets = append(secrets, fmt.Sprintf("zq%02d", i+1))
	}
	wantAbsent(t, dir, secrets...)

	// The published manifests are a profile again, which differs from the user's only in what was withheld.
	again := t.TempDir()
	for _, file := range []string{"manifests/profile.yaml", "rendered/runtime.yaml", "rendered/service.yaml"} {
		text := read(t, filepath.Join(dir, "evidence", file))
		if err := os.WriteFile(filepath.Join(again, filepath.Base(file)), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if repeated, _ := signed(t, Options{Device: again}, quietly); !repeated.Passed() {
		t.Errorf("the repeated run has the shortfalls %q", repeated.Shortfalls())
	}
	text := regexp.MustCompile(`REDACTED-\w{8}`).ReplaceAllString(read(t, filepath.Join(again, "runtime.yaml")), "X")
	var published v1alpha1.InferenceRuntime
	if err := yaml.UnmarshalStrict([]byte(text), &published); err != nil {
		t.Fatal(err)
	}
	engine := published.Spec.Container
	got := slices.Concat([]string{engine.Image}, engine.Command, engine.Args, published.Spec.Prewarm.Command)
	for _, variable := range engine.Env {
		got = append(got, variable.Name+"="+variable.Value)
	}
	want := strings.Fields(`docker.io/vllm/vllm-openai:v0.25.1 env NGC_TOKEN=X vllm serve --api-key X X
		--kv-cache-dtype=fp8 --download-dir=~/models {{.Model.Path}} --served-model-name={{.Service.Name}} --port=8000
		--max-model-len=8192 fetch --token X TOKEN=X DB_PASS=X PASSWORD=X HTTP_PROXY=X HTTPS_PROXY=http://X@host
		INDEX_URL=https://X@host/simple CALLBACK=https://host/a?X UNHEARD_OF=X VLLM_LOGGING_LEVEL=DEBUG
		ALLOC_CONF=expandable_segments:True`)
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
