// Package family describes kinds of inference engine. families.yaml has the built-in ones, and a device profile may
// describe another.
package family

import (
	"cmp"
	_ "embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/internal/parallelism"
)

// Family is how one kind of engine behaves.
type Family struct {
	// Owner is the whole text of owned_by at /v1/models, in any letter case. It is empty for an unknown engine.
	Owner   string  `json:"owner"`
	Version Version `json:"version,omitzero"`
	Listen  Listen  `json:"listen,omitzero"`
	Health  Health  `json:"health,omitzero"`
	Metrics Metrics `json:"metrics"`
	Flags   Flags   `json:"flags,omitzero"`
	// Parallelism is empty for an engine that uses all the devices that it sees.
	Parallelism parallelism.Spellings `json:"parallelism,omitzero"`
	// Caches are the variables that name the folders of what the engine compiles.
	Caches []string `json:"caches,omitempty"`
	// ModelScope is the variable that, if true, has the engine download from ModelScope.
	ModelScope string `json:"modelScope,omitempty"`
}

// Version is the route, if any, that answers JSON with a release number in the field "version".
type Version struct {
	Path string `json:"path"`
	// Optional lets the engine count as real without an answer there.
	Optional bool `json:"optional,omitempty"`
}

// Listen is the API's address, unless --host and --port say otherwise. An empty Host is every address.
type Listen struct {
	Host string `json:"host,omitempty"`
	Port int32  `json:"port,omitempty"`
}

// Health is where the engine answers 200 once its model is loaded. Probes ask the first path. Port 0 is the API's.
type Health struct {
	Paths []string `json:"paths,omitempty"`
	Port  int32    `json:"port,omitempty"`
}

// Metrics is the engine's Prometheus page, with the fields of a runtime's metrics. Port 0 is the API's.
type Metrics struct {
	// EnabledBy lists flags, and variables as NAME=VALUE, of which the page needs one. With none, it is always there.
	EnabledBy   []string `json:"enabledBy,omitempty"`
	Path        string   `json:"path,omitempty"`
	Port        int32    `json:"port,omitempty"`
	Running     string   `json:"running"`
	QueueDepth  string   `json:"queueDepth,omitempty"`
	KVCacheUtil string   `json:"kvCacheUtil,omitempty"`
	TTFT        string   `json:"ttft,omitempty"`
}

// Flags are the spellings of the flags for the model, and for the most tokens of a request.
type Flags struct {
	Model         []string `json:"model,omitempty"`
	ContextLength []string `json:"contextLength,omitempty"`
}

// defaultName is the family of a runtime that names none.
const defaultName = "vllm"

//go:embed families.yaml
var builtInFile []byte

var builtIn = sync.OnceValue(func() (families map[string]Family) {
	if err := yaml.UnmarshalStrict(builtInFile, &families); err != nil {
		panic(err) // the file is compiled in, and a test reads it
	}
	return families
})

// Names lists the built-in families.
func Names() []string { return slices.Sorted(maps.Keys(builtIn())) }

// Default is vLLM, whose ways an operator of the API assumes.
func Default() Family { return builtIn()[defaultName] }

// Named returns a built-in family by its name, in any letter case. Any other name gives the defaults, with no Owner.
func Named(name string) Family {
	return builtIn()[strings.ToLower(cmp.Or(name, defaultName))].WithDefaults()
}

// OwnedBy returns the built-in family whose engines give themselves that name.
func OwnedBy(owner string) (Family, bool) {
	for _, f := range builtIn() {
		if f.Owns(owner) {
			return f, true
		}
	}
	return Family{}, false
}

// Owns reports whether owner is the name that the family's engines give themselves.
func (f Family) Owns(owner string) bool { return f.Owner != "" && strings.EqualFold(f.Owner, owner) }

// HasOwnWays is false for vLLM, and for an unknown engine, which is taken to behave as vLLM does.
func (f Family) HasOwnWays() bool { return f.Owner != "" && f.Owner != Default().Owner }

// WithDefaults fills in vLLM's value for all that is left out, except for Owner, Version and Parallelism.
func (f Family) WithDefaults() Family {
	vllm := Default()
	f.Listen.Port = cmp.Or(f.Listen.Port, vllm.Listen.Port)
	f.Health.Paths = listOr(f.Health.Paths, vllm.Health.Paths)
	f.Metrics.Path = cmp.Or(f.Metrics.Path, vllm.Metrics.Path)
	f.Metrics.Running = cmp.Or(f.Metrics.Running, vllm.Metrics.Running)
	f.Metrics.QueueDepth = cmp.Or(f.Metrics.QueueDepth, vllm.Metrics.QueueDepth)
	f.Metrics.KVCacheUtil = cmp.Or(f.Metrics.KVCacheUtil, vllm.Metrics.KVCacheUtil)
	f.Metrics.TTFT = cmp.Or(f.Metrics.TTFT, vllm.Metrics.TTFT)
	f.Flags.Model = listOr(f.Flags.Model, vllm.Flags.Model)
	f.Flags.ContextLength = listOr(f.Flags.ContextLength, vllm.Flags.ContextLength)
	f.Caches = listOr(f.Caches, vllm.Caches)
	f.ModelScope = cmp.Or(f.ModelScope, vllm.ModelScope)
	return f
}

func listOr(list, fallback []string) []string {
	if len(list) == 0 {
		return fallback
	}
	return list
}

// NeedsParallelFlags is true for an engine that uses one device unless told otherwise.
func (f Family) NeedsParallelFlags() bool { return len(f.Parallelism.Tensor) > 0 }

// ParallelFlags are the family's own or, if it has none, vLLM's, which many engines take too.
func (f Family) ParallelFlags() parallelism.Spellings {
	if f.NeedsParallelFlags() {
		return f.Parallelism
	}
	return Default().Parallelism
}

// Enabled reports whether an engine with these arguments and variables serves the page.
func (m Metrics) Enabled(args []string, getenv func(string) string) bool {
	return len(m.EnabledBy) == 0 || slices.ContainsFunc(m.EnabledBy, func(setting string) bool {
		if strings.HasPrefix(setting, "-") {
			return slices.Contains(args, setting)
		}
		name, value, _ := strings.Cut(setting, "=")
		return getenv(name) == value
	})
}
