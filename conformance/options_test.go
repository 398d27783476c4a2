package conformance

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/conformance/internal/run/config"
)

func write(t *testing.T, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func parse(args ...string) (Options, error) {
	fs := flag.NewFlagSet("test", flag.ContinueOnError)
	fs.SetOutput(io.Discard)
	fs.String("kubeconfig", "", "another package's")
	flags := RegisterFlags(fs)
	if err := fs.Parse(args); err != nil {
		return Options{}, err
	}
	return flags.Options()
}

func wantError(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("error %v, want one with %q", err, text)
		}
	}
}

func TestEveryOptionHasAFlag(t *testing.T) {
	count := 0
	new(config.Options).FlagSet().VisitAll(func(*flag.Flag) { count++ })
	// Checks and Abandon can be given only from Go.
	if fields := reflect.TypeFor[Options]().NumField() - 2; count != fields {
		t.Errorf("%d flags for %d options", count, fields)
	}
}

func TestFlagsThatAreSetWinOverTheFile(t *testing.T) {
	const clean = "level: integrated\ndevice: ascend\nmax-replicas: 3\nkeep: true\n" +
		"workaround: [a, b]\nonly: [p, q]\nskip: v,w\n"
	want := Options{
		Level: "integrated", Device: "nvidia", MaxReplicas: 3, Kubeconfig: "k", Workarounds: []string{"a", "b"},
		Only: []string{"p", "q"}, Skip: []string{"v", "w"},
	}
	for name, text := range map[string]string{
		"clean":          clean,
		"Windows":        "\ufeff# mine\r\n" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"quoted numbers": strings.Replace(clean, "3", `"3"`, 1),
	} {
		got, err := parse("-device=nvidia", "-config", write(t, "assay.yaml", text), "-keep=false", "-kubeconfig=k")
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v; want %+v", name, got, err, want)
		}
	}
}

func TestABadConfigNamesItsMistake(t *testing.T) {
	for text, want := range map[string]string{
		"maxReplicas: 2":                    `unknown option "maxReplicas": the options are`,
		"max-replicas: two":                 `"two" is not a valid value for max-replicas`,
		"level: [runtime, integrated]":      "takes one value",
		"level: runtime\nlevel: integrated": "already set",
		"\tlevel: runtime":                  "look for tabs",
		"device: {name: x}":                 "cannot be nested",
		"level: runtime\n---\ndevice: amd":  "expected one YAML document, got 2",
		"# " + strings.Repeat("x", 300<<10): "larger than the limit",
	} {
		_, err := parse("-config", write(t, "assay.yaml", text))
		wantError(t, err, "assay.yaml", want)
	}
}

// An empty level would give the rendering level, and an empty context the lab in place of the user's cluster.
func TestAnEmptyValueInAFileIsRefusedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"device: amd\nlevel:\n":                   "line 2: level is empty",
		"# mine\r\ncontext: \r\ndevice: amd\r\n":  "line 2: context is empty",
		"---\n---\nlevel: runtime\ncontext: null": "line 4: context is empty",
		"context: ~":                    "line 1: context is empty",
		`context: ""`:                   "line 1: context is empty",
		"kubeconfig: ' '":               "line 1: kubeconfig is empty",
		"only:\n  - scale.drain\n  -\n": "line 3: an item of only is empty",
	} {
		_, err := parse("-config", write(t, "assay.yaml", text))
		wantError(t, err, "assay.yaml: "+want)
	}
	if _, err := parse("-config", write(t, "assay.yaml", "skip: []\nkeep: false\nsamples: 0")); err != nil {
		t.Errorf("an empty list, false and 0 are values, but got %v", err)
	}

	for text, want := range map[string]string{
		"name: x\noperator: {namespace: ns, selector: a=b}\nfeatures:": "line 3: features is empty",
		"name: x\noperator:\n  namespace:\n  selector: a=b":            "line 3: namespace is empty",
	} {
		_, err := config.Parse(config.Options{Implementation: write(t, "other.yaml", text), Context: "c"}, nil)
		wantError(t, err, "other.yaml: "+want)
	}
}

func TestAnEmptyFlagIsRefused(t *testing.T) {
	for _, name := range []string{"level", "context", "kubeconfig", "config", "only", "endpoint"} {
		for _, value := range []string{"", " "} {
			_, err := parse("-device=amd", "-"+name+"="+value)
			wantError(t, err, "the flag -"+name+" is empty")
		}
	}
}

func TestBadOptionsAreRefusedBeforeAnythingStarts(t *testing.T) {
	other := write(t, "other.yaml", "name: x\noperator: {namespace: ns, selector: a=b}")
	for _, c := range []struct {
		options Options
		want    string
	}{
		{Options{Level: "zero", Device: "ascend"}, "rendering, runtime, integrated, scale-to-zero"},
		{Options{Level: "scale-to-zero", Device: "tpu"}, "ascend-910b3"},
		{Options{Level: "scale-to-zero"}, "nvidia-h100"},
		{Options{Device: "amd", ScalerMode: "pull"}, "external-push, metrics-api"},
		{Options{Device: "amd", Stack: "knative"}, "assay, keda-http, kserve"},
		{Options{Device: "amd", Stack: "kubeai"}, "models.kubeai.org"},
		{Options{Device: "amd", Stack: "kserve", Implementation: other}, "leave one of them out"},
		{Options{Device: "amd", Stack: "kserve", ScalerMode: "metrics-api"}, "leave out -scaler-mode"},
		{Options{Device: "amd", Stack: "kserve", Level: "runtime", Endpoint: "http://localhost:1"}, "leave out -stack"},
		{Options{Device: "amd", Inject: "fire"}, "no-drain"},
		{Options{Device: "amd", Inject: "no-drain"}, "use -level=scale-to-zero"},
		{Options{Device: "amd", Level: "runtime", Inject: "wrong-device", Context: "c"}, "lab's device plugin"},
		{Options{Device: "amd", MaxReplicas: -1}, "max-replicas"},
		{Options{Device: "amd", Level: "scale-to-zero", MaxReplicas: 64}, "maxQueue"},
		{Options{Device: "amd", Context: "c"}, "a run on a named cluster needs a level"},
		{Options{Device: "amd", Extended: true}, "-level=scale-to-zero"},
		{Options{Device: "amd", Namespace: "My Run"}, "lower-case"},
		{Options{Device: "amd", Level: "runtime", Endpoint: "localhost:8000"}, "http://localhost:8000"},
		{Options{Device: "amd", Level: "integrated", Endpoint: "http://localhost:1"}, "only the runtime level"},
		{Options{Device: "amd", ImageMirror: "https://mirror.example"}, "image-mirror"},
		{Options{Device: "amd", Level: "runtime", Engine: "tgi"}, "stub, llama.cpp and vllm"},
		{Options{Device: "amd", Engine: "vLLM"}, "runs no engine"},
		{Options{Device: "amd", Level: "runtime", Engine: "vllm", Context: "c"}, "engine is for the embedded lab"},
		{Options{Device: "amd", Level: "runtime", Engine: "stub", Context: "c"}, "use -simulate"},
		{Options{Device: "amd", Level: "runtime", EngineImage: "engine:1"}, "engine-image needs -host"},
		{Options{Device: "amd", Level: "runtime", Engine: "llama.cpp", Inject: "cut-stream"}, "needs the stub"},
		{Options{Device: "amd", Only: []string{"rendering.probe", "scale.drian"}}, `no check is named "scale.drian"`},
		{Options{Device: "amd", Skip: []string{"probes"}}, `skip: no check is named "probes"`},
		{Options{Device: "amd", Only: []string{"scale.drain"}}, "add -level=scale-to-zero"},
		{Options{Device: "amd", Skip: []string{"rendering"}}, "no check to run"},
		{
			Options{Device: "amd", Level: "scale-to-zero", Inject: "slow-release"},
			"add -extended, or -only=extended.prompt-release",
		},
		{Options{Device: "amd", HubEndpoint: "hub.example"}, "https://hub.example"},
		{Options{Device: "amd", Implementation: other}, "-kubeconfig"},
		{
			Options{Device: "amd", Implementation: write(t, "i.yaml", "name: x\nfeature: []"), Context: "c"},
			`unknown field "feature"`,
		},
		{Options{Device: "amd", Level: "runtime", Kubeconfig: write(t, "k", "apiVersion: v1\nkind: Config")}, "-context"},
		{Options{Device: "amd", Level: "scale-to-zero", Key: write(t, "bad.key", "no key")}, "bad.key"},
	} {
		c.options.Out = filepath.Join(t.TempDir(), "report")
		_, err := Run(t.Context(), c.options, io.Discard)
		wantError(t, err, c.want)
		if _, err := os.Stat(c.options.Out); err == nil {
			t.Errorf("%+v made its report's folder", c.options)
		}
	}
}

func TestAModelOrImageThatCannotBeHadIsNamedBeforeTheLabStarts(t *testing.T) {
	t.Setenv("ASSAY_CACHE_DIR", t.TempDir())
	out := filepath.Join(t.TempDir(), "report")
	options := Options{
		Level: "runtime", Device: "amd", Out: out, Engine: "vllm", HubEndpoint: "http://127.0.0.1:1",
		ImageMirror: "127.0.0.1:1",
	}
	_, err := Run(t.Context(), options, io.Discard)
	wantError(t, err, "cannot get the model HuggingFaceTB/SmolLM2-135M-Instruct from http://127.0.0.1:1",
		"cannot get the engine's image 127.0.0.1:1/vllm/vllm-openai-cpu:v0.25.1")
	options.EngineImage = "./no-such-layout"
	_, err = Run(t.Context(), options, io.Discard)
	wantError(t, err, "OCI image layout in ./no-such-layout")
	if _, err := os.Stat(out); err == nil {
		t.Error("a run started")
	}
}

func TestAPathMayStartAtHome(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	s, err := config.Parse(config.Options{Level: "runtime", Kubeconfig: "~/.kube/config", Device: "./~/x"}, nil)
	if err != nil || s.Kubeconfig != "/home/me/.kube/config" || s.Device != "./~/x" {
		t.Errorf("got %+v, %v", s.Options, err)
	}
}

func TestACommandKeepsTextAsText(t *testing.T) {
	options := config.Options{
		Level: "runtime", Device: "./my device's $(x)", Keep: true, Only: []string{"a", "b"},
		Workarounds: []string{"c", "d; e"},
	}
	want := `assay run --device='./my device'\''s $(x)' --keep=true --level=runtime ` +
		`--only=a,b --workaround=c --workaround='d; e'`
	if got := options.Command(); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAMirrorRedirectsEveryImage(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("a", 64)
	got, err := Images(Options{
		Level: "scale-to-zero", Device: "nvidia", ImageMirror: "mirror.example:5000/all/",
		OperatorImage: "r.example/team/operator:1" + digest, KEDAImages: "ghcr.io/kedacore",
	})
	want := []string{
		"mirror.example:5000/all/vllm/vllm-openai:v0.25.1",
		"mirror.example:5000/all/team/operator:1" + digest,
		"mirror.example:5000/all/assay-project/assay-gateway:dev",
		"mirror.example:5000/all/kedacore/keda:2.20.2",
		"mirror.example:5000/all/kedacore/keda-metrics-apiserver:2.20.2",
	}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, %v\nwant %q", got, err, want)
	}
}
