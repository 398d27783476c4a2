package devices_test

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/inventory"
)

// wantError expects an error that holds each of the parts, or none if there are no parts.
func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if (err == nil) != (len(parts) == 0) {
		t.Fatalf("error = %v, want %q", err, parts)
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("error = %v, want %q in it", err, part)
		}
	}
}

func simulatedNode(p *devices.Profile) (node corev1.Node) {
	node.Labels = p.SimulatedNode().Labels
	node.Status.Allocatable = corev1.ResourceList{p.Resource(): resource.MustParse("2")}
	return node
}

func named(t *testing.T, device string, nodes ...corev1.Node) *devices.Profile {
	t.Helper()
	p, err := devices.Select(device, nodes)
	wantError(t, err)
	return p
}

func TestSelectWithoutACluster(t *testing.T) {
	for device, want := range map[string]string{
		"ascend": "ascend-910b3", "NVIDIA": "nvidia-a10", " Amd ": "amd-mi300x", "Ascend-310P-Duo": "ascend-310p-duo",
		"intel": "intel-gaudi2", "./ascend-a3": "ascend-a3",
		"./nvidia-h100/": "nvidia-h100", "nvidia-a100/profile.yaml": "nvidia-a100",
	} {
		if got := named(t, device).Name; got != want {
			t.Errorf("%q selects %s, want %s", device, got, want)
		}
	}
	for _, device := range []string{"tpu", "", "./missing"} {
		_, err := devices.Select(device, nil)
		wantError(t, err, "unknown device", "amd, ascend, intel, nvidia", "ascend-910b3, ", "nvidia-a10, ")
	}
	_, err := devices.Select(t.TempDir(), nil)
	wantError(t, err, "profile.yaml: no such file")
}

func TestAVendorSelectsTheProfileThatMatchesTheNodes(t *testing.T) {
	eachProfile(t, func(t *testing.T, p *devices.Profile) {
		want := strings.TrimSuffix(p.Name, "-sglang") // a vendor's name never chooses another engine than its default's
		if got := named(t, p.Vendor, corev1.Node{}, simulatedNode(p)).Name; got != want {
			t.Errorf("selected %s", got)
		}
	})
}

func TestAVendorNeverGuesses(t *testing.T) {
	a10, h100 := simulatedNode(named(t, "nvidia-a10")), simulatedNode(named(t, "nvidia-h100"))
	_, err := devices.Select("nvidia", []corev1.Node{a10, h100})
	wantError(t, err, "several", "nvidia-a10, nvidia-h100")
	_, err = devices.Select("ascend", []corev1.Node{a10})
	wantError(t, err, "no ascend profile", "none advertises huawei.com/Ascend310P or huawei.com/Ascend910")
	a10.Name, a10.Labels = "gpu-1", nil
	_, err = devices.Select("nvidia", []corev1.Node{a10})
	wantError(t, err, "several", "nvidia-a10, nvidia-a100, nvidia-h100",
		"kubectl label node gpu-1 nvidia.com/gpu.product=")
}

func TestSeveralMatchingProfilesAreAllNamed(t *testing.T) {
	a10, l4 := simulatedNode(named(t, "nvidia-a10")), simulatedNode(named(t, "nvidia-l4"))
	_, err := devices.Select("nvidia", []corev1.Node{l4, a10})
	wantError(t, err, "several", "nvidia-a10, nvidia-l4")
	unlabelled := simulatedNode(named(t, "ascend-910b4"))
	unlabelled.Labels = nil
	_, err = devices.Select("ascend", []corev1.Node{unlabelled})
	wantError(t, err, "several", "ascend-910b2c, ascend-910b3, ascend-910b4")
}

func TestEachProductMatchesOneProfileAtMost(t *testing.T) {
	all := devices.All()
	for _, test := range []struct {
		vendor, product string
		memoryMiB       int
		want            string
	}{
		{"nvidia", "NVIDIA L4", 23034, "nvidia-l4"},
		{"nvidia", "NVIDIA L40S", 46068, "nvidia-l40s"},
		{"nvidia", "NVIDIA L40S-48Q", 49152, ""},
		{"nvidia", "NVIDIA L40", 46068, ""},
		{"nvidia", "NVIDIA H100 NVL", 95830, "nvidia-h100"},
		{"nvidia", "NVIDIA H200", 143771, "nvidia-h200"},
		{"nvidia", "NVIDIA H200 NVL", 143771, "nvidia-h200"},
		{"nvidia", "NVIDIA GH200 480GB", 97871, ""},
		{"ascend", "910B2", 65536, "ascend-910b2"},
		{"ascend", "910B2C", 65536, "ascend-910b2c"},
		{"ascend", "910B3", 65536, "ascend-910b3"},
		{"ascend", "910B4", 32768, "ascend-910b4"},
		{"ascend", "910B4-1", 65536, "ascend-910b4-1"},
		{"ascend", "Ascend910", 65536, "ascend-a3"},
		{"ascend", "910C1", 65536, "ascend-a3"},
		{"ascend", "910ProB", 32768, ""},
		{"intel", "HL-205", 32768, ""},
		{"intel", "HL-225", 98304, "intel-gaudi2"},
		{"intel", "HL-325L", 131072, "intel-gaudi3"},
	} {
		seen := inventory.Inventory{Devices: []inventory.Device{{Product: test.product, MemoryMiB: test.memoryMiB}}}
		isDefault := func(p *devices.Profile) bool { return p.Vendor == test.vendor && p.Default }
		usual := all[slices.IndexFunc(all, isDefault)]
		node := simulatedNode(usual)
		node.Labels[usual.NodeLabels.Product] = strings.ReplaceAll(test.product, " ", "-")
		for _, p := range all {
			byTool, byLabel := p.CheckInventory(seen) == nil, p.MatchesNode(&node)
			if want := p.Name == test.want; byTool != want || byLabel != want {
				t.Errorf("%s against %s: %t by the tool, %t by the label", test.product, p.Name, byTool, byLabel)
			}
		}
	}
}

func TestCheckInventory(t *testing.T) {
	check := func(profile string, seen ...inventory.Device) error {
		return named(t, profile).CheckInventory(inventory.Inventory{Devices: seen})
	}
	sound := inventory.Device{ID: "0", Product: "910B3", MemoryMiB: 65536, Health: "OK"}
	alarm := inventory.Device{ID: "1", Product: "910B3", MemoryMiB: 65536, Health: "Alarm"}
	wantError(t, check("ascend-910b3", alarm, sound))
	wantError(t, check("ascend-910b3", alarm), `"Alarm"`)
	wantError(t, check("ascend-910b3"), "sees none")
	wantError(t, check("nvidia-a10", inventory.Device{Product: "NVIDIA A10"}, inventory.Device{Product: "Tesla T4"}),
		"Tesla T4")
	wantError(t, check("nvidia-h100", inventory.Device{Product: "NVIDIA GH100"}), "wrong device")
	wantError(t, check("ascend-310p-pro", inventory.Device{Product: "310P3"}), "shows 0")
}
