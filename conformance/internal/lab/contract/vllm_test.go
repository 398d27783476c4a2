//go:build vllm

package contract

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/lab/engines/vllmtest"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/operator/render"
)

func vllm(t *testing.T) program {
	python, env := vllmtest.Python(t)
	return program{
		command: []string{python, "-m", vllmtest.Module, "serve"}, env: env, engine: engines.VLLM,
		embeddingFlags: []string{"--runner=pooling", "--convert=embed"},
	}
}

// prewarmed returns a cache that the operator's command has filled from a hub, which has gone since.
func prewarmed(t *testing.T, p program, kind hub.Kind) (children *render.Children, cache string) {
	server, cache := serve(t, mirror(t)), t.TempDir()
	children = rendered(t, engines.VLLM, "nvidia", server.URL, func(m workload.Spec) {
		if kind == hub.ModelScope { // as the Ascend profiles have it
			m.Service.Spec.Model.Source.URI = "modelscope://" + engines.Model.ID
			m.Service.Spec.Model.Source.Revision = ""
			args := &m.Runtime.Spec.Container.Args
			*args = slices.DeleteFunc(*args, func(arg string) bool { return strings.HasPrefix(arg, "--revision") })
			m.SetHub(kind, server.URL)
		}
	})
	must(t, prewarm(t, p.command[0], children, cache, p.env...))
	server.Close()
	return children, cache
}

func (s *server) wantKnownAnswer(t *testing.T) {
	t.Helper()
	s.awaitHealthy(t)
	client := probe.Client{BaseURL: "http://" + s.address}
	record := client.Chat(t.Context(), probe.Request{Model: "model", Prompt: "What is the capital of France?"})
	must(t, record.KnownAnswer([]string{"Paris"}))
}

func TestVLLMKeepsTheContract(t *testing.T) {
	p := vllm(t)
	children, cache := prewarmed(t, p, hub.HuggingFace)
	keepsTheContract(t, p, children, cache, "--enforce-eager")
}

func TestVLLMStartsFromModelScopesCacheAlone(t *testing.T) {
	p := vllm(t)
	children, cache := prewarmed(t, p, hub.ModelScope)
	p.start(t, children, cache, "--enforce-eager").wantKnownAnswer(t)
}

// On a CPU, vLLM 0.25 traces the model again at each start. What lasts, and takes most of the time, is the kernels.
func TestVLLMReplicasThatStartTogetherLeaveAUsableCompileCache(t *testing.T) {
	foundGraph := regexp.MustCompile("Directly load AOT|Compiling model again")
	p := vllm(t)
	children, cache := prewarmed(t, p, hub.HuggingFace)
	t.Run("two replicas compile at once", func(t *testing.T) {
		replicas := []*server{p.start(t, children, cache), p.start(t, children, cache)}
		for _, replica := range replicas {
			replica.wantKnownAnswer(t)
			if foundGraph.MatchString(replica.output(t)) {
				t.Error("a replica found the cache filled, so the two did not overlap")
			}
		}
		compiled := filepath.Join(cache, "compile/vllm/torch_compile_cache/torch_aot_compile/*")
		if entries, _ := filepath.Glob(compiled); len(entries) != 1 {
			t.Errorf("the cache has the entries %q, want one that both wrote to", entries)
		}
	})
	t.Run("a third builds no kernel", func(t *testing.T) {
		before := kernels(t, cache)
		third := p.start(t, children, cache)
		third.wantKnownAnswer(t)
		if !foundGraph.MatchString(third.output(t)) {
			t.Error("it did not find what the others compiled")
		}
		if after := kernels(t, cache); len(before) == 0 || !slices.Equal(before, after) {
			t.Errorf("the kernels were\n%q\nand are\n%q", before, after)
		}
	})
}

// kernels lists the compiled libraries in a cache, with their times.
func kernels(t *testing.T, cache string) (found []string) {
	must(t, filepath.WalkDir(filepath.Join(cache, "compile"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".so" {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			found = append(found, entry.Name()+" "+info.ModTime().String())
		}
		return err
	}))
	return found
}

// On Ascend, torch loads the backend torch_npu, which fails without a driver. A backend that fails stands in for it.
func TestVLLMsImagePrewarmsFromModelScopeWithoutADriver(t *testing.T) {
	p, site := vllm(t), t.TempDir()
	metadata := filepath.Join(site, "torch_vendor-1.dist-info")
	must(t, os.Mkdir(metadata, 0o755))
	for path, content := range map[string]string{
		filepath.Join(metadata, "METADATA"):         "Metadata-Version: 2.1\nName: torch_vendor\nVersion: 1\n",
		filepath.Join(metadata, "entry_points.txt"): "[torch.backends]\ntorch_vendor = torch_vendor:load\n",
		filepath.Join(site, "torch_vendor.py"):      "raise ImportError('there is no driver')\n",
	} {
		must(t, os.WriteFile(path, []byte(content), 0o644))
	}
	model, dir := smallModel(t)
	children := rendered(t, engines.Llama, "ascend", serve(t, hub.Mirror(model, dir)).URL)
	env := append(p.env, "PYTHONPATH="+site)

	err := prewarm(t, p.command[0], children, t.TempDir(), append(env, "TORCH_DEVICE_BACKEND_AUTOLOAD=1")...)
	if err == nil || !strings.Contains(err.Error(), "torch_vendor") {
		t.Fatalf("with backends loaded, the download gave %v; want the backend's failure", err)
	}
	must(t, prewarm(t, p.command[0], children, t.TempDir(), env...))
}

// release is vLLM's in an image's tag. vllm-ascend numbers its images after the release that they hold.
var release = regexp.MustCompile(`:v(\d+\.\d+\.\d+)`)

func TestVLLMParsesEveryProfilesArguments(t *testing.T) {
	byRelease := map[string][]*devices.Profile{}
	for _, profile := range devices.All() {
		if profile.Family().HasOwnWays() {
			continue
		}
		// Gaudi's images are numbered after Intel's software. Its arguments are tried on the first profile's release.
		match := release.FindStringSubmatch(profile.Runtime.Spec.Container.Image)
		if match == nil {
			match = release.FindStringSubmatch(devices.All()[0].Runtime.Spec.Container.Image)
		}
		byRelease[match[1]] = append(byRelease[match[1]], profile)
	}
	for version, profiles := range byRelease {
		t.Run(version, func(t *testing.T) {
			lines := map[string][]string{"a mistake": {"org/model", "--max-model-length=2048"}}
			for _, profile := range profiles {
				args := workload.Main(profile).Args()
				if slices.Equal(args[:2], []string{"vllm", "serve"}) {
					args = args[2:]
				}
				lines[profile.Name] = args
			}
			input, err := json.Marshal(lines)
			must(t, err)
			python, env := vllmtest.PythonFor(t, version)
			cmd := exec.CommandContext(t.Context(), python, "testdata/parse_arguments.py", string(input))
			cmd.Env = append(env, "HOME="+t.TempDir(), "HF_HUB_OFFLINE=1", "VLLM_LOGGING_STREAM=ext://sys.stderr")
			output, err := programs.Output(cmd)
			must(t, err)
			var parsed struct {
				Version string
				Refused []string
			}
			must(t, json.Unmarshal(output, &parsed))
			if parsed.Version != version || !slices.Equal(parsed.Refused, []string{"a mistake"}) {
				t.Errorf("vLLM %s refuses the arguments of %q; want %s to refuse only the mistake",
					parsed.Version, parsed.Refused, version)
			}
		})
	}
}
