package devices_test

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/identity"
	"github.com/assay-project/assay/devices/inventory"
)

func parsed(t *testing.T, p *devices.Profile, output string) inventory.Inventory {
	t.Helper()
	seen, err := p.Tool.Parse([]byte(output))
	wantError(t, err)
	return seen
}

func toolOutput(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("inventory/testdata/" + name + ".txt")
	wantError(t, err)
	return string(text)
}

func TestTwoVGPUsAreNeverDistinctDevices(t *testing.T) {
	for product, want := range map[string]error{
		"NVIDIA A10":     nil,
		"NVIDIA A10-4Q":  identity.ErrShared,
		"NVIDIA A10-24C": identity.ErrShared,
	} {
		p := named(t, "nvidia-a10")
		pods := allocate(t, p, "")
		for i, pod := range pods {
			output := strings.Replace(pod.Inventory.Raw, "NVIDIA A10", product, 1)
			pods[i].Inventory = new(parsed(t, p, output))
			if err := p.CheckInventory(*pods[i].Inventory); (err == nil) != (want == nil) {
				t.Errorf("%s against %s: %v", product, p.Name, err)
			}
		}
		if err := distinct(p, pods); !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", product, err, want)
		}
	}
}

func TestAnMI300XIsKnownByItsPCIDeviceID(t *testing.T) {
	const output = "GPU: 0\n ASIC:\n  MARKET_NAME: %s\n  DEVICE_ID: %s\n BUS:\n  BDF: 0002:00:00.0\n"
	p := named(t, "amd")
	check := func(name, id string) error {
		return p.CheckInventory(parsed(t, p, fmt.Sprintf(output, name, id)))
	}
	wantError(t, check("AMD Radeon Graphics", "0x74b5"))
	wantError(t, check("AMD Radeon Graphics", "0x74A1"))
	wantError(t, check("N/A", "0x74a1"))
	wantError(t, check("AMD Radeon Graphics", "0x74a5"), "wrong device", "MI325X")
	wantError(t, check("AMD Radeon Graphics", "0x164e"), "wrong device", "AMD Radeon Graphics")
	wantError(t, check("AMD Instinct MI308X", "0x74a1"), "wrong device")
}

func TestAnAMDPartitionWithTheCardsAddressIsAShare(t *testing.T) {
	for units, want := range map[string]error{"304": nil, "38": identity.ErrShared} {
		p := named(t, "amd")
		pods := allocate(t, p, "")
		for i, pod := range pods {
			asic := "ASIC:\n        DEVICE_ID: 0x74a1\n        NUM_COMPUTE_UNITS: " + units
			pods[i].Inventory = new(parsed(t, p, strings.Replace(pod.Inventory.Raw, "ASIC:", asic, 1)))
		}
		if err := distinct(p, pods); !errors.Is(err, want) {
			t.Errorf("%s compute units: got %v, want %v", units, err, want)
		}
	}
}

func TestWhatAMDsGPUOperatorSetsUpIsFound(t *testing.T) {
	p := named(t, "amd")
	selectors := []labels.Set{
		p.Runtime.Spec.Accelerator.NodeSelector,
		p.HardwareProfile.Spec.Scheduling.Node.NodeSelector,
	}
	for _, label := range []string{"feature.node.kubernetes.io/amd-gpu", "feature.node.kubernetes.io/amd-vgpu"} {
		node := labels.Set{label: "true", corev1.LabelOSStable: "linux"}
		for _, selector := range selectors {
			if !selector.AsSelector().Matches(node) {
				t.Errorf("%s does not select a node that has %s", selector, node)
			}
		}
	}
	findsPlugin := func(pods devices.PluginPods) bool {
		selector, err := labels.Parse(pods.Selector)
		wantError(t, err)
		return pods.Container == "device-plugin" && selector.Matches(labels.Set{"daemonset-name": "my-config"})
	}
	if !slices.ContainsFunc(p.PluginPods, findsPlugin) {
		t.Errorf("none of %v finds the operator's plugin", p.PluginPods)
	}
}

func TestAProductMatchesWhateverSeparatesItsWords(t *testing.T) {
	p := named(t, "amd")
	matches := func(pattern, product string) bool {
		p.Match.Product = regexp.MustCompile(pattern)
		return p.CheckInventory(inventory.Inventory{Devices: []inventory.Device{{Product: product}}}) == nil
	}
	for _, pattern := range []string{`HL-225`, `^HL_225$`, `HL 225`, `(?i)hl\-2[0-9]5|other`} {
		for _, product := range []string{"HL-225", "HL_225", "HL 225"} {
			if !matches(pattern, product) {
				t.Errorf("`%s` does not match %s", pattern, product)
			}
		}
		if matches(pattern, "HL-325") || matches(pattern, "HL225") {
			t.Errorf("`%s` matches another product", pattern)
		}
	}
	if !matches(`HL[-_]225`, "HL-225") {
		t.Error("a dash in a character class does not match a dash")
	}
}

func TestTheAscendProfilesReadNPUSMIWithAColumnForTheName(t *testing.T) {
	p := named(t, "ascend")
	output := toolOutput(t, "npu-950")
	wantError(t, p.CheckInventory(parsed(t, p, output)), "wrong device", `device 3 is "Ascend950PR"`)
	idle, _, _ := strings.Cut(output, "| Process id")
	if inUse := p.Tool.InUse.Pattern.MatchString; inUse(idle) || !inUse(output) {
		t.Error("the pattern does not tell an idle device from a busy one")
	}
}

func TestGaudisPatternsReadHLSMI(t *testing.T) {
	const output = "name, serial, bus_id, driver_version, memory.total [MiB], memory.used [MiB], " +
		"utilization.aip [%]\r\n" +
		"HL-225, AB10000001, 0000:19:00.0, 1.22.0-abc1234, 98304 MiB, 98304 MiB, 41 %\r\n" +
		"HL-225, AB10000002, 0000:b3:00.0, 1.22.0-abc1234, 98304 MiB, 768 MiB, N/A\r\n"
	p := named(t, "intel")
	seen := parsed(t, p, output)
	want := []inventory.Device{
		{ID: "AB10000001", Product: "HL-225", MemoryMiB: 98304, MemoryUsedMiB: new(98304), LoadPercent: new(41.0)},
		{ID: "AB10000002", Product: "HL-225", MemoryMiB: 98304, MemoryUsedMiB: new(768)},
	}
	want[0].BusID, want[1].BusID = "0000:19:00.0", "0000:b3:00.0"
	if !reflect.DeepEqual(seen.Devices, want) || seen.Driver != "1.22.0-abc1234" {
		t.Errorf("got %+v", seen)
	}
	_, err := p.Tool.Parse([]byte("name, uuid, power.draw [W], temperature.aip [C]\nHL-225, 01P0, 102, 29\n"))
	wantError(t, err, "has no ID")
}
