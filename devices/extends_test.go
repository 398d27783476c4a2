package devices_test

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/inventory"
)

// written loads a folder that holds the given files, as pairs of a name and a text.
func written(t *testing.T, files ...string) (*devices.Profile, error) {
	t.Helper()
	dir := t.TempDir()
	for file := range slices.Chunk(files, 2) {
		wantError(t, os.WriteFile(filepath.Join(dir, file[0]), []byte(file[1]), 0o600))
	}
	return devices.Load(dir)
}

func TestAProfileInheritsAllThatItLeavesOut(t *testing.T) {
	const text = "extends: NVIDIA-L4\nname: Mine\nlimits: {coldStart: 1h}\nlongStream: {tokens: '99'}\n" +
		"knownAnswer: {answers: [Lutetia]}\nsimulation: null\n"
	got, err := written(t,
		"profile.yaml", "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"),
		"runtime.yaml", "spec: {container: {image: registry.example/engine:1}}")
	wantError(t, err)

	want := named(t, "nvidia-l4")
	want.Name, want.Title = "mine", "mine"
	want.Limits.ColdStart.Duration = time.Hour
	want.LongStream.Tokens = 99
	want.KnownAnswer.Answers = []string{"Lutetia"}
	want.Simulation = nil
	want.Runtime.Spec.Container.Image = "registry.example/engine:1"
	want.Runtime.Name, want.Service.Spec.Runtime.Name = "vllm-mine", "vllm-mine"
	want.Service.Name, want.HardwareProfile.Name = "qwen-mine", "mine"
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}

func TestMistakesInAProfileThatExtendsAnother(t *testing.T) {
	const sibling = "extends: nvidia-a10\nname: mine\n"
	for text, want := range map[string]string{
		"extends: nvidia\nname: mine":        `extends: expected one of amd-mi300x, `,
		"extends: ../nvidia-a10\nname: mine": `got "../nvidia-a10"`,
		"extends: [nvidia-a10]\nname: mine":  "extends: ",
		"Extends: nvidia-a10\nname: mine":    `unknown field "Extends"`,
		"extends: nvidia-a10":                "name: expected letters",
		sibling + "limits: {cold: 1h}":       `unknown field "limits.cold"`,
		sibling + "limits: {drain: null}":    "limits.drain: required",
		sibling + "match: {product: T4}":     "simulation.hardware.product",
	} {
		_, err := written(t, "profile.yaml", text)
		wantError(t, err, "profile.yaml: ", want)
	}
	_, err := written(t, "profile.yaml", sibling, "service.yaml", "spec: {scaling: {maximum: 3}}")
	wantError(t, err, `service.yaml: unknown field "spec.scaling.maximum"`)
}

func TestAStoredProfileKeepsANameThatBecameBuiltIn(t *testing.T) {
	const stored = "extends: nvidia-a10\nname: nvidia-l4\nsimulation: null\n"
	_, err := written(t, "profile.yaml", stored+"match: {product: 'NVIDIA L4$', minMemoryMiB: 20000}")
	wantError(t, err)
	_, err = written(t, "profile.yaml", stored+"match: {product: 'Tesla T4'}")
	wantError(t, err, `"nvidia-l4" is a built-in profile`)
}

func TestABuiltInNameIsEarnedOnlyOnItsOwnProduct(t *testing.T) {
	const refusal = "give yours a name of its own"
	for _, test := range []struct {
		name, match string
		own, other  inventory.Device
	}{
		{
			"nvidia-l4", "product: 'L4|T4'",
			inventory.Device{Product: "NVIDIA L4"}, inventory.Device{Product: "Tesla T4"},
		},
		{
			"nvidia-a10", "product: A10",
			inventory.Device{Product: "NVIDIA A10"}, inventory.Device{Product: "NVIDIA A100"},
		},
		{
			"ascend-310p-duo", "minMemoryMiB: 1",
			inventory.Device{Product: "310P3", MemoryMiB: 44280}, inventory.Device{Product: "310P3", MemoryMiB: 21527},
		},
	} {
		text := fmt.Sprintf("extends: %s\nname: %[1]s\nsimulation: null\nmatch: {%s}", test.name, test.match)
		stored, err := written(t, "profile.yaml", text)
		wantError(t, err)
		// A run judges a copy of the profile.
		copied, err := stored.WithAllocation(devices.AllocationDRA)
		wantError(t, err)
		for _, p := range []*devices.Profile{stored, copied} {
			wantError(t, p.CheckInventory(inventory.Inventory{Devices: []inventory.Device{test.own}}))
			wantError(t, p.CheckInventory(inventory.Inventory{Devices: []inventory.Device{test.other}}), refusal)
		}
	}
}

func FuzzExtends(f *testing.F) {
	for _, name := range []string{"ascend-a3", "nvidia-l4", "intel-gaudi2"} {
		text, err := os.ReadFile(filepath.Join(name, "profile.yaml"))
		if err != nil {
			f.Fatal(err)
		}
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, err := written(t, "profile.yaml", text)
		if err == nil && (p.Name == "" || p.Service.Spec.Runtime.Name != p.Runtime.Name || p.Tool.Validate() != nil) {
			t.Errorf("loaded %+v", p)
		}
	})
}

func TestTheExamplesInTheDocsLoad(t *testing.T) {
	page, err := os.ReadFile("../docs/validate/devices.md")
	wantError(t, err)
	examples := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(examples) != 2 {
		t.Fatalf("%d examples, want counters and a sibling", len(examples))
	}
	p, err := written(t, "profile.yaml", examples[1][1]+examples[0][1])
	wantError(t, err)
	if p.Name != "nvidia-l20" || p.Tool.Counters == nil {
		t.Errorf("got %+v", p)
	}
}
