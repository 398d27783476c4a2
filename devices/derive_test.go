package devices_test

import (
	"bytes"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/inventory"
)

func showing(shown ...inventory.Device) inventory.Inventory {
	return inventory.Inventory{Devices: shown}
}

func device(product string, memoryMiB int) inventory.Device {
	return inventory.Device{ID: "0", Product: product, MemoryMiB: memoryMiB}
}

func partitioned(product string, memoryMiB int) inventory.Device {
	return inventory.Device{ID: "0", Product: product, MemoryMiB: memoryMiB, Partitioned: true}
}

// reloaded loads the files of a profile as a folder.
func reloaded(t *testing.T, p *devices.Profile) *devices.Profile {
	t.Helper()
	files, err := p.Files()
	wantError(t, err)
	var pairs []string
	for name, text := range files {
		pairs = append(pairs, name, string(text))
	}
	loaded, err := written(t, pairs...)
	wantError(t, err)
	again, err := loaded.Files()
	wantError(t, err)
	if !maps.EqualFunc(files, again, bytes.Equal) {
		t.Errorf("the folder of %s loads as another profile", p.Name)
	}
	return loaded
}

func TestAVendorsNameGoesByTheTool(t *testing.T) {
	for _, test := range []struct {
		vendor           string
		shown            inventory.Device
		name, from, warn string
	}{
		{"nvidia", device("NVIDIA A10", 23028), "nvidia-a10", "", ""},
		{"nvidia", inventory.Device{Product: "NVIDIA L4", Health: "Reset"}, "nvidia-l4", "", ""},
		{"nvidia", device("Tesla T4", 15360), "nvidia-tesla-t4", "nvidia-a10", ""},
		{"nvidia", device("NVIDIA H800", 81559), "nvidia-h800", "nvidia-h100", ""},
		{"nvidia", device("NVIDIA GB10", 0), "nvidia-gb10", "nvidia-a10", ""},
		{"nvidia", device("NVIDIA GeForce GTX 1660", 6144), "nvidia-geforce-gtx-1660", "nvidia-a10", ""},
		{"nvidia", device("Tesla V100-SXM2-32GB", 32768), "nvidia-tesla-v100-sxm2-32gb", "nvidia-a10", "older than the T4"},
		{"nvidia", device("Tesla P40", 24576), "nvidia-tesla-p40", "nvidia-a10", "older than the T4"},
		{"nvidia", device("NVIDIA A10-4Q", 4096), "nvidia-a10-4q-vgpu", "nvidia-a10", "cannot claim hardware"},
		{"nvidia", partitioned("NVIDIA H100 NVL", 95830), "nvidia-h100-nvl-mig", "nvidia-h100", "cannot claim hardware"},
		{"ascend", device("310P3", 44278), "ascend-310p-duo", "", ""},
		{"ascend", device("310P3", 21527), "ascend-310p-pro", "", ""},
		{"ascend", device("310P1", 44278), "ascend-310p1", "ascend-310p-duo", ""},
		{"ascend", device("310P3vir04", 10763), "ascend-310p3vir04-vnpu", "ascend-310p-duo", "cannot claim hardware"},
		{"ascend", device("910B1", 65536), "ascend-910b1", "ascend-910b3", ""},
		{"ascend", device("910B3", 32768), "ascend-910b3-32gb", "ascend-910b3", ""},
		{"ascend", device("910ProB", 32768), "ascend-910prob", "ascend-910b3", "no build"},
		{"ascend", device("Ascend910_9391", 65536), "ascend-910-9391", "ascend-a3", ""},
		{"amd", device("AMD Instinct MI325X", 262128), "amd-instinct-mi325x", "amd-mi300x", ""},
		{"amd", partitioned("AMD Instinct MI300X", 24574), "amd-instinct-mi300x-partition", "amd-mi300x", "cannot claim"},
		{"intel", device("HL-205", 32768), "intel-hl-205", "intel-gaudi2", "Gaudi 2"},
	} {
		t.Run(test.name, func(t *testing.T) {
			p, err := devices.SelectSeen(test.vendor, showing(test.shown, test.shown))
			wantError(t, err)
			if p.Name != test.name || p.DerivedFrom != test.from {
				t.Fatalf("got %s from %q, want it from %q", p.Name, p.DerivedFrom, test.from)
			}
			if test.from == "" {
				return
			}
			further := strings.Join(p.Warnings[1:], "\n")
			if (further == "") != (test.warn == "") || !strings.Contains(further, test.warn) {
				t.Errorf("warnings %q, want %q", p.Warnings, test.warn)
			}
			if (p.Simulation == nil) != (p.Match.Sharing != "") {
				t.Errorf("simulation %v for the sharing %q", p.Simulation, p.Match.Sharing)
			}
			base := named(t, test.from)
			if !reflect.DeepEqual(p.Runtime.Spec.Container, base.Runtime.Spec.Container) || p.Resource() != base.Resource() {
				t.Errorf("the engine or the resource is not that of %s", base.Name)
			}
			again := reloaded(t, p)
			wantError(t, again.CheckInventory(showing(test.shown)))
			wantError(t, again.CheckInventory(showing(device(test.shown.Product+"S", test.shown.MemoryMiB))), "wrong device")
			wantError(t, base.CheckInventory(showing(test.shown)), "wrong device")
		})
	}
}

func TestADerivedProfileRefusesOtherMemoryAndShares(t *testing.T) {
	p, err := devices.SelectSeen("nvidia", showing(device("NVIDIA A30", 24576)))
	wantError(t, err)
	wantError(t, p.CheckInventory(showing(device("NVIDIA A30", 23028)))) // with ECC
	wantError(t, p.CheckInventory(showing(device("NVIDIA A30", 12288))), "12288")
	wantError(t, p.CheckInventory(showing(device("NVIDIA A30", 49152))), "49152")
	wantError(t, p.CheckInventory(showing(partitioned("NVIDIA A30", 24576))), "whole devices", "-device=nvidia")
}

func TestOnlyANameOfTheUsersOwnPassesOnAShare(t *testing.T) {
	slice := showing(partitioned("NVIDIA A100-SXM4-80GB", 81920))
	namesake, err := written(t, "profile.yaml", "extends: nvidia-a100\nname: nvidia-a100\nmatch: {sharing: mig}")
	wantError(t, err)
	wantError(t, namesake.CheckInventory(slice), "only a share (mig)")
	own, err := written(t, "profile.yaml", "extends: nvidia-a100\nname: my-slices")
	wantError(t, err)
	wantError(t, own.CheckInventory(slice))
}

func TestMixedProductsAreRefused(t *testing.T) {
	for want, seen := range map[string]inventory.Inventory{
		`both "NVIDIA A10" with 23028 MiB and "Tesla T4"`: showing(device("NVIDIA A10", 23028), device("Tesla T4", 15360)),
		`and "NVIDIA H200 (mig)"`:                         showing(device("NVIDIA H200", 1), partitioned("NVIDIA H200", 1)),
		`and "RTX 3060" with 8192 MiB`:                    showing(device("RTX 3060", 12288), device("RTX 3060", 8192)),
		"shows none":                                      showing(),
	} {
		_, err := devices.SelectSeen("nvidia", seen)
		wantError(t, err, want)
		p, err := devices.SelectSeen("nvidia-l4", seen)
		if err != nil || p.Name != "nvidia-l4" {
			t.Errorf("a profile's name gave %v, %v", p, err)
		}
	}
}

func FuzzDerivedName(f *testing.F) {
	for _, product := range []string{
		"NVIDIA", "nvidia l4", "NVIDIA A10 SGLang", "昇腾", "a.(b)+[c", "{{.X}}", "T4\nname: x", "-", "\xff",
		"NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition",
	} {
		f.Add(product, false)
		f.Add(product, true)
	}
	builtIn := devices.All()
	f.Fuzz(func(t *testing.T, product string, split bool) {
		seen := showing(inventory.Device{ID: "0", Product: product, Partitioned: split})
		p, err := devices.SelectSeen("nvidia", seen)
		if err != nil || p.DerivedFrom == "" {
			return
		}
		taken := slices.ContainsFunc(builtIn, func(b *devices.Profile) bool { return b.Name == p.Name || b.Vendor == p.Name })
		if taken || len(validation.IsDNS1035Label("simulated-"+p.Name)) > 0 || split && !strings.HasSuffix(p.Name, "-mig") {
			t.Errorf("%q is named %q", product, p.Name)
		}
		wantError(t, reloaded(t, p).CheckInventory(seen))
	})
}

func TestLongNamesStayApart(t *testing.T) {
	const family = "NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition "
	first, err := devices.SelectSeen("nvidia", showing(device(family+"1", 0)))
	wantError(t, err)
	second, err := devices.SelectSeen("nvidia", showing(device(family+"2", 0)))
	wantError(t, err)
	if first.Name == second.Name || !strings.HasPrefix(first.Name, "nvidia-rtx-pro-6000-blackwell") {
		t.Errorf("got %s and %s", first.Name, second.Name)
	}
}

// labeledNode advertises the resource of a built-in profile. Each label is "key=value".
func labeledNode(t *testing.T, like string, labels ...string) corev1.Node {
	node := simulatedNode(named(t, like))
	node.Name, node.Labels = "gpu-1", map[string]string{}
	for _, label := range labels {
		key, value, _ := strings.Cut(label, "=")
		node.Labels[key] = value
	}
	return node
}

const gpuProduct = "nvidia.com/gpu.product="

func TestAVendorsNameGoesByTheLabels(t *testing.T) {
	const chip = "node.kubernetes.io/npu.chip.name="
	for _, test := range []struct {
		like, labels, name string
		inPod              inventory.Device
	}{
		{"nvidia-a10", gpuProduct + "Tesla-T4 nvidia.com/gpu.memory=15360", "nvidia-tesla-t4", device("Tesla T4", 15360)},
		{"nvidia-a10", gpuProduct + "NVIDIA-A10G", "nvidia-a10g", device("NVIDIA A10G", 23028)},
		{"nvidia-a10", gpuProduct + "NVIDIA-A10-SHARED", "nvidia-a10-time-slicing", device("NVIDIA A10", 23028)},
		{"nvidia-a10", gpuProduct + "NVIDIA-A10-4Q", "nvidia-a10-4q-vgpu", device("NVIDIA A10-4Q", 4096)},
		{
			"nvidia-a100", gpuProduct + "NVIDIA-A100-SXM4-40GB-MIG-1g.5gb nvidia.com/gpu.memory=4864",
			"nvidia-a100-sxm4-40gb-mig-1g-5gb", partitioned("NVIDIA A100-SXM4-40GB", 0),
		},
		{"ascend-910b3", chip + "910B1 mind-cluster/npu-chip-memory=64G", "ascend-910b1", device("910B1", 65536)},
		{"ascend-310p-duo", chip + "310P7", "ascend-310p7", device("310P7", 44278)},
		{
			"amd-mi300x", "amd.com/gpu.product-name=AMD_Instinct_MI325X_OAM amd.com/gpu.vram=256G",
			"amd-instinct-mi325x", device("AMD Instinct MI325X", 262128),
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			like := named(t, test.like)
			node := labeledNode(t, test.like, strings.Fields(test.labels)...)
			p := reloaded(t, named(t, like.Vendor, corev1.Node{}, node, node))
			if p.Name != test.name || p.Resource() != like.Resource() {
				t.Fatalf("got %s for %s", p.Name, p.Resource())
			}
			if whole := simulatedNode(like); !p.MatchesNode(&node) || p.MatchesNode(&whole) || like.MatchesNode(&node) {
				t.Errorf("%s and %s do not each match only their own node", p.Name, like.Name)
			}
			wantError(t, p.CheckInventory(showing(test.inPod)))
			wantError(t, p.CheckNodes([]corev1.Node{node}))
		})
	}
}

func TestNodesFromWhichNothingCanBeDerived(t *testing.T) {
	t4, l20 := labeledNode(t, "nvidia", gpuProduct+"Tesla-T4"), labeledNode(t, "nvidia", gpuProduct+"NVIDIA-L20")
	_, err := devices.Select("nvidia", []corev1.Node{t4, l20})
	wantError(t, err, `both "Tesla T4" and "NVIDIA L20"`, "extends: nvidia-a10")
	_, err = devices.Select("nvidia", []corev1.Node{labeledNode(t, "nvidia", "nvidia.com/gpu.sharing-strategy=mps")})
	wantError(t, err, "kubectl label node gpu-1 nvidia.com/gpu.product=")
	_, err = devices.Select("intel", []corev1.Node{labeledNode(t, "intel", "habana.ai/device.type=GAUDI")})
	wantError(t, err, "another name in hl-smi")

	assumed := named(t, "amd", labeledNode(t, "amd"))
	if len(assumed.Warnings) != 1 || !strings.Contains(assumed.Warnings[0], "kubectl label node gpu-1 amd.com/") {
		t.Errorf("warnings %q", assumed.Warnings)
	}
}

func TestABuiltInProfileIsRefusedWhereNodesHaveOnlyShares(t *testing.T) {
	a10, shared := named(t, "nvidia-a10"), labeledNode(t, "nvidia", gpuProduct+"NVIDIA-A10-SHARED")
	wantError(t, a10.CheckNodes([]corev1.Node{shared, {}}), "gpu-1", "time-slicing", "-device=nvidia")
	wantError(t, a10.CheckNodes([]corev1.Node{shared, simulatedNode(a10)}))
}

func TestAProfileIsDerivedFromWhatADRADriverPublishes(t *testing.T) {
	node := labeledNode(t, "nvidia")
	for product, want := range map[string]string{"Tesla T4": "nvidia-tesla-t4", "NVIDIA L4-4Q": "nvidia-l4-4q-vgpu"} {
		published := []resourcev1.ResourceSlice{{Spec: resourcev1.ResourceSliceSpec{
			Driver: "gpu.nvidia.com", NodeName: &node.Name,
			Devices: []resourcev1.Device{{
				Attributes: map[resourcev1.QualifiedName]resourcev1.DeviceAttribute{"productName": {StringValue: &product}},
			}},
		}}}
		p, err := devices.SelectPublished("nvidia", []corev1.Node{node}, published)
		wantError(t, err)
		if p.Name != want || !p.PublishedOn(&node, published) {
			t.Errorf("%s gives %s", product, p.Name)
		}
	}
}
