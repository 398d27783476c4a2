package devices_test

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/stub/simulation"
)

// edited loads a copy of a built-in folder in which one file went through edit.
func edited(t *testing.T, file string, edit func(string) string) (*devices.Profile, error) {
	t.Helper()
	dir := t.TempDir()
	wantError(t, os.CopyFS(dir, os.DirFS("amd-mi300x")))
	text, err := os.ReadFile(filepath.Join(dir, file))
	wantError(t, err)
	wantError(t, os.WriteFile(filepath.Join(dir, file), []byte(edit(string(text))), 0o600))
	return devices.Load(dir)
}

// counters returns a section tool.counters with more patterns, to put in place of the line that starts with topology.
func counters(more string) string {
	return "  counters:\n    command: [other-smi, use]\n" +
		"    patterns: {device: GPU, id: (x), memoryUsed: (x), " + more + "}\n  topology:"
}

func TestMistakesNameFileAndField(t *testing.T) {
	patterns := func(device, id string) string {
		return "parser: regex\n  patterns: {device: '" + device + "', id: '" + id + "', product: '(.)'}"
	}
	for _, test := range []struct{ file, old, new, want string }{
		{"profile.yaml", "coldStart:", "coldstart:", `unknown field "limits.coldstart"`},
		{"profile.yaml", "coldStart: 12m", "coldStart: 12 minutes", "limits.coldStart: expected a time such as 90s"},
		{"profile.yaml", "coldStart: 12m", "coldStart: 720", "limits.coldStart: expected a time such as 90s"},
		{"profile.yaml", "  coldStart: 12m\n", "", "limits.coldStart: required"},
		{"profile.yaml", "title:", "name: twice\ntitle:", `"name" already set`},
		{"profile.yaml", `'^amdgpu_xcp_`, `'(^amdgpu_xcp_`, "identity.ids[2].pattern: error parsing regexp"},
		{"profile.yaml", "(?P<physical>", "(", "identity.ids[0].pattern: expected a group"},
		{"profile.yaml", "[pod-status,", "[env,", "identity.sources[0]"},
		{"profile.yaml", `'\bMI300X\b'`, `'.*'`, "match.product"},
		{"profile.yaml", `'\bMI300X\b'`, `'.+'`, "match.product: expected a pattern"},
		{"profile.yaml", "[Paris]", "[France.]", "an echo would pass"},
		{"profile.yaml", "[Paris]", "['?!']", "has no letter or digit"},
		{"profile.yaml", "  topology:", "  inUse: {command: [amd-smi], pattern: '\\d*'}\n  topology:", "tool.inUse.pattern"},
		{"profile.yaml", "  topology:", "  inUse: {command: [''], pattern: x}\n  topology:", "tool.inUse.command"},
		{"profile.yaml", "parser: amd-smi", patterns("^", "(.)"), "tool.patterns.device"},
		{"profile.yaml", "  topology:", "  counters: {command: []}\n  topology:", "tool.counters.command: required"},
		{"profile.yaml", "  topology:", "  counters: {command: [x]}\n  topology:", "tool.counters.patterns: device"},
		{"profile.yaml", "  topology:", counters("load: x"), "tool.counters.patterns.load: expected one group"},
		{"profile.yaml", "  topology:", counters("load: (x), product: (x)"), "belong in tool.patterns"},
		{"profile.yaml", "  topology:", counters("load: (x), power: (x)"), `field "tool.counters.patterns.power"`},
		{"profile.yaml", "BDF: {{.ID}}", "PCI: {{.ID}}", "simulation.hardware.toolOutput: "},
		{"profile.yaml", "effect: PreferNoSchedule", "effect: noschedule", "simulation.taint.effect"},
		{"service.yaml", "NodeLocalPVC", "nodelocalpvc", "spec.cache.strategy"},
		{"service.yaml", "  scaling:", "  scaling:\n    scalerMode: External-Push", "spec.scaling.scalerMode"},
		{"hardwareprofile.yaml", "type: Node", "type: node", "spec.scheduling.type"},
		{"hardwareprofile.yaml", "resourceType: Memory", "resourceType: memory", "spec.identifiers[1].resourceType"},
		{"profile.yaml", "[Paris]", "[France]", "knownAnswer.answers[0]"},
		{"profile.yaml", "[Paris]", "Paris", "knownAnswer.answers: expected a list"},
		{
			"profile.yaml", "[Paris]", "[Yes]",
			"knownAnswer.answers[0]: expected text, but YAML reads this as true; put it in quotes",
		},
		{"profile.yaml", "tokens: 4000", "tokens: 4,000", "longStream.tokens: expected a whole number"},
		{"profile.yaml", `'\bMI300X\b'`, `'Radeon-MI300X'`, "simulation.hardware.product: expected a product"},
		{"profile.yaml", "[amd-smi, static", "[amd-smi static] #", "tool.command: no shell splits"},
		{"service.yaml", "max: 2", `max: "2"`, `spec.scaling.max: "2" takes no quotes`},
		{"runtime.yaml", "image: ", "image: https://", "spec.container.image"},
		{"runtime.yaml", "resourceName: amd.com/gpu", "resourceName: gpu", "spec.accelerator.resourceName"},
		{"runtime.yaml", "    args:", "    command: [vllm, --port=1]\n    args:", `move "--port=1" to args`},
		{
			"runtime.yaml", "    args:", "    volumeMounts: [{name: a, mountPath: /a}]\n    args:", `"a" is not in spec.volumes`,
		},
		{"runtime.yaml", "  lifecycle:", "  volumes: [{name: a, configMap: {name: a}}]\n  lifecycle:", "spec.volumes[0]"},
		{"runtime.yaml", "--port=8000", "--port=8080", "but the engine's --port is 8080"},
		{"runtime.yaml", "operator: Exists", "operator: exists", "spec.accelerator.tolerations[0].operator"},
		{"runtime.yaml", "operator: Exists", "operator: Exists, value: x", "spec.accelerator.tolerations[0].value"},
		{"runtime.yaml", "os: linux", "os: GNU Linux", "spec.accelerator.nodeSelector: "},
		{"hardwareprofile.yaml", "operator: Exists", "operator: exists", "spec.scheduling.node.tolerations[0].operator"},
		{"hardwareprofile.yaml", "identifier: amd.com/gpu", "identifier: nvidia.com/gpu", "expected amd.com/gpu"},
		{"profile.yaml", "tokens: 4000", "tokens: 8192", "longStream.tokens"},
		{"profile.yaml", "parser: amd-smi", "parser: rocm", "tool.parser"},
		{"profile.yaml", "parser: amd-smi", patterns("GPU", "."), "tool.patterns.id"},
		{"profile.yaml", "{{.Product}}", "{{.Name}}", "simulation.hardware.toolOutput.device"},
		{"profile.yaml", "  taint:", "  hostFiles: [{path: /etc/../bin/sh}]\n  taint:", "simulation.hostFiles[0].path"},
		{"profile.yaml", "name:", "# " + strings.Repeat("x", 1<<18) + "\nname:", "larger than the limit"},
		{"runtime.yaml", "resourceName:", "resource:", `unknown field "spec.accelerator.resource"`},
		{"runtime.yaml", "os: linux", "os: true", "spec.accelerator.nodeSelector.kubernetes.io/os: expected text"},
		{"runtime.yaml", "kind: InferenceRuntime", "kind: LLMService", "kind: expected InferenceRuntime"},
		{"service.yaml", "memory: 32Gi", "memory: 32 GB", "spec.resources.memory: expected a quantity"},
		{"service.yaml", "name: vllm-amd-mi300x", "name: other", "spec.runtime.name"},
		{"service.yaml", "spec:", "---\nspec:", "expected one YAML document, got 2"},
		{"hardwareprofile.yaml", "  identifiers:", "\tidentifiers:", "line 6"},
	} {
		t.Run(test.want, func(t *testing.T) {
			_, err := edited(t, test.file, func(text string) string { return strings.Replace(text, test.old, test.new, 1) })
			wantError(t, err, test.file+": ", test.want)
		})
	}
}

func TestAFileAsWindowsSavesItLoadsTheSame(t *testing.T) {
	got, err := edited(t, "profile.yaml", func(text string) string {
		return "\ufeff" + strings.ReplaceAll("# mine\n---\n"+text+"---\n", "\n", "\r\n")
	})
	wantError(t, err)
	want := named(t, "amd")
	want.Default = false // a vendor's name selects only built-in profiles
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAProfileAsPeopleTypeItLoadsTheSame(t *testing.T) {
	typed := strings.NewReplacer(
		"tokens: 4000", `tokens: "4000"`,
		"parser: amd-smi", "parser: AMD-SMI",
		"[pod-status,", "[Pod-Status,",
	)
	got, err := edited(t, "profile.yaml", typed.Replace)
	wantError(t, err)
	want := named(t, "amd")
	if want.Default = false; !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestWhatOnlyFaultsNeedIsAskedForOnlyByThem(t *testing.T) {
	p, err := edited(t, "profile.yaml", strings.NewReplacer("wrongProduct:", "#", "shareID:", "#").Replace)
	wantError(t, err)
	for fault, field := range map[simulation.Fault]string{simulation.WrongDevice: "wrongProduct: ",
		simulation.SharedDevice: "shareID: "} {
		_, err = p.PluginDaemonSet(devices.PluginOptions{Devices: 2, Fault: fault})
		wantError(t, err, field)
	}
}

func TestAVendorInCapitalsIsTheSameVendor(t *testing.T) {
	p, err := edited(t, "runtime.yaml", strings.NewReplacer("vendor: amd", "vendor: Ascend").Replace)
	wantError(t, err)
	if p.Vendor != "ascend" || p.Runtime.Spec.Vendor != "ascend" {
		t.Errorf("the vendor is %q, and %q in the runtime", p.Vendor, p.Runtime.Spec.Vendor)
	}
}

func TestACopyMayChangeItsLimitsOrTakeANewName(t *testing.T) {
	for _, oldNew := range [][]string{
		{"coldStart: 12m", "coldStart: 1h"},
		{"name: amd-mi300x", "name: amd-mi300", `\bMI300X\b`, `\bMI300[AX]\b`},
	} {
		_, err := edited(t, "profile.yaml", strings.NewReplacer(oldNew...).Replace)
		wantError(t, err)
	}
}

func TestANewVendorsToolIsSimulatedWithoutARebuild(t *testing.T) {
	p, err := edited(t, "profile.yaml", strings.NewReplacer("[amd-smi, static", "[hl-smi, static").Replace)
	wantError(t, err)
	if got := p.Simulated("stub").Tool.Command; !slices.Equal(got, []string{"/assay-stub", "tool"}) {
		t.Errorf("command = %q", got)
	}
}

func TestACommandForCountersIsSimulatedToo(t *testing.T) {
	p, err := edited(t, "profile.yaml", strings.NewReplacer("  topology:", counters("load: (x)")).Replace)
	wantError(t, err)
	got := p.Simulated("stub").Tool.Counters.Command
	if !slices.Equal(got, []string{"/assay-stub", "tool"}) || p.Tool.Counters.Command[0] != "other-smi" {
		t.Errorf("the command is %q, and %q in the original", got, p.Tool.Counters.Command)
	}
}

func TestParseCacheListing(t *testing.T) {
	files, err := devices.ParseCacheListing(
		[]byte("/cache/b c\t7\t1700000000.5000000000\r\n/cache/a\t988097824\t1700000001.0000000000\n"))
	want := []devices.CachedFile{
		{Path: "/cache/a", Size: 988097824, Modified: "1700000001.0000000000"}, {
			Path: "/cache/b c", Size: 7, Modified: "1700000000.5000000000",
		},
	}
	if err != nil || !slices.Equal(files, want) {
		t.Errorf("got %v, %v", files, err)
	}
	_, err = devices.ParseCacheListing([]byte("find: unrecognized: -printf\n"))
	wantError(t, err, "unrecognized: -printf")
}
