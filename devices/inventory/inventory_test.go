package inventory_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/assay-project/assay/devices/inventory"
)

// tools are keyed by the start of a fixture's name.
var tools = map[string]inventory.Tool{
	"npu":    {Command: []string{"npu-smi"}, Parser: inventory.ParserNPUSMI},
	"nvidia": {Command: []string{"nvidia-smi"}, Parser: inventory.ParserNvidiaSMI},
	"regex": {Command: []string{"amd-smi"}, Parser: inventory.ParserRegex, Patterns: inventory.Patterns{
		Device: regexp.MustCompile(`GPU: \d+`), ID: regexp.MustCompile(`BDF: (\S+)`), Product: regexp.MustCompile(`MARKET_NAME: (.+)`),
		Memory: regexp.MustCompile(`SIZE: (.+)`), Health: regexp.MustCompile(`STATE: (.+)`),
	}},
}

// layouts gives what fixtures hold: driver, runtime, firmware, devices and links. A "+" joins several.
var layouts = map[string]string{
	"npu-910b":     "23.0.rc2.3|||[{4 910B3 65536 OK 0000:C1:00.0 false []} {3 910B4-1 32768 Alarm 0000:C2:00.0 false []}]|[]",
	"npu-310p-duo": "25.2.0|||[{2 310P3 44280 OK 0000:82:00.0 false []} {3 310P3 43690 Warning 0000:82:00.0 false []}]|[]",
	"npu-a3":       "25.2.0|||[{6 Ascend910 65536 OK 0000:91:00.0 false []} {7 Ascend910 65536 OK 0000:93:00.0 false []}]|[]",
	"nvidia-csv":   "595.80||94.02.5C.00.04|[{GPU-a NVIDIA A10 23028  00000000:17:00.0 false []} {GPU-b NVIDIA A100-SXM4-40GB 0  00000000:CA:00.0 true []}]|[]",
	"nvidia-query": "610.20|CUDA 13.3|96.00.30.00.01|[{GPU-a NVIDIA H100 PCIe 81559 needs Reset 00000000:17:00.0 true [{  9984}]}]|[]",
	"nvidia-list":  "610.20|||[{GPU-a NVIDIA H100 PCIe 0   true [{MIG-a0 1g.10gb 0}]} {GPU-b NVIDIA H100 PCIe 0   false []}]|[{GPU0 GPU1 NV12}]",
	"nvidia-table": "580.10|CUDA 13.0||[{00000000:17:00.0 NVIDIA H100 PCIe 81559  00000000:17:00.0 true []} {00000000:CA:00.0 NVIDIA A10 23028  00000000:CA:00.0 false []}]|[]",
	"nvidia-xml":   "535.104.05|CUDA 12.2|92.00.19.00.10|[{GPU-a NVIDIA A100-SXM4-40GB 40960  00000000:17:00.0 true [{  4864}]}]|[]",
	"regex-amd":    "|||[{0000:05:00.0 AMD Instinct MI300X 0 unknown  false []} {0000:26:00.0 AMD Instinct MI300X 196608 good  false []}]|[]",

	"npu-a3+npu-board":         "25.2.0||7.5.0.2.220|[{6 Ascend910 65536 OK 0000:91:00.0 false []} {7 Ascend910 65536 OK 0000:93:00.0 false []}]|[]",
	"nvidia-list+nvidia-query": "610.20|CUDA 13.3|96.00.30.00.01|[{GPU-a NVIDIA H100 PCIe 81559 needs Reset 00000000:17:00.0 true [{MIG-a0 1g.10gb 9984}]} {GPU-b NVIDIA H100 PCIe 0   false []}]|[{GPU0 GPU1 NV12}]",
	"nvidia-list+nvidia-table": "610.20|CUDA 13.0||[{GPU-a NVIDIA H100 PCIe 0   true [{MIG-a0 1g.10gb 0}]} {GPU-b NVIDIA H100 PCIe 0   false []}]|[{GPU0 GPU1 NV12}]",
}

func fixture(t testing.TB, names string) (text string) {
	for name := range strings.SplitSeq(names, "+") {
		data, err := os.ReadFile("testdata/" + name + ".txt")
		if err != nil {
			t.Fatal(err)
		}
		text += string(data)
	}
	return text
}

func TestEachLayoutHoweverItWasSaved(t *testing.T) {
	for name, want := range layouts {
		vendor, _, _ := strings.Cut(name, "-")
		text := fixture(t, name)
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for form, output := range map[string]string{
			"clean": text, "Windows": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "PowerShell": utf16,
			"pasted": "$ tool\n" + strings.ReplaceAll(text, "\n", " \n") + "$ ",
		} {
			found, err := tools[vendor].Parse([]byte(output))
			got := fmt.Sprintf("%s|%s|%s|%v|%v", found.Driver, found.Runtime, found.Firmware, found.Devices, found.Links)
			if err != nil || got != want || found.Simulated || form == "clean" && found.Raw != text {
				t.Errorf("%s, %s:\n got %s, %v\nwant %s", name, form, got, err, want)
			}
		}
	}
}

func TestOutputThatCannotBeTrustedIsRefusedAndKept(t *testing.T) {
	npu, csv := fixture(t, "npu-910b"), fixture(t, "nvidia-csv")
	var many strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&many, "GPU %d: A10 (UUID: GPU-%[1]d)\n", i)
	}
	for _, test := range []struct{ tool, output, want string }{
		{"npu", "dcmi module initialize failed. ret is -8005", "-8005"},
		{"npu", npu[:strings.Index(npu, "| 0 ")], "ends before the second row of NPU 4"},
		{"npu", strings.Replace(npu, "| 0             | 0000:C1", "0000:C1", 1), "expected the second row of NPU 4"},
		{"npu", "ascendhal_version=7.1\nVersion=24.1.0\nInnerversion=V100\n", `driver "24.1.0" but no device`},
		{"npu", npu + npu, "appears twice"},
		{"nvidia", strings.Replace(csv, "GPU-b", "GPU-a", 1), "appears twice"},
		{"nvidia", "No devices were found", "No devices were found"},
		{"nvidia", csv[:len(csv)-20], "8 columns, got 7"},
		{"nvidia", fixture(t, "nvidia-xml")[:400], "cut short"},
		{"nvidia", many.String(), "limit of 1024"},
		{"regex", "GPU: 0\nMARKET_NAME: X\nBDF: N/A\n", "has no ID"},
	} {
		found, err := tools[test.tool].Parse([]byte(test.output))
		if err == nil || !strings.Contains(err.Error(), test.want) || len(found.Devices) > 0 || found.Raw != test.output {
			t.Errorf("got %v, %v; want the error %q", found.Devices, err, test.want)
		}
	}
}

func TestAWarningBetweenRowsHidesNoDevice(t *testing.T) {
	output := strings.Replace(fixture(t, "nvidia-csv"), "\n1, ", "\nWARNING: infoROM is corrupted at gpu 0000:CA:00.0\n1, ", 1)
	other := "# another table\n" + strings.Repeat("x, ", 7) + "x\n"
	if found, err := tools["nvidia"].Parse([]byte(output + other)); err != nil || len(found.Devices) != 2 {
		t.Errorf("got %v, %v", found.Devices, err)
	}
}

func TestMemoryMayHaveAFraction(t *testing.T) {
	found, err := tools["regex"].Parse([]byte("GPU: 0\nMARKET_NAME: X\nBDF: 1\nSIZE: 15.5 GB\n"))
	if err != nil || found.Devices[0].MemoryMiB != 15872 {
		t.Errorf("got %v, %v", found.Devices, err)
	}
}

func TestRun(t *testing.T) {
	run := func(ctx context.Context, command ...string) (inventory.Inventory, error) {
		return inventory.Tool{Command: command, Parser: inventory.ParserNvidiaSMI}.Run(ctx)
	}
	if found, err := run(t.Context(), "cat", "testdata/nvidia-csv.txt"); err != nil || len(found.Devices) != 2 {
		t.Errorf("got %v, %v", found, err)
	}
	if found, err := run(t.Context(), "cat", "testdata/nvidia-csv.txt", "missing"); err == nil || len(found.Devices) > 0 || !strings.Contains(found.Raw, "GPU-a") {
		t.Errorf("a tool that fails gives %v, %v", found, err)
	}
	if _, err := run(t.Context(), "head", "-c", "5000000", "/dev/zero"); err == nil || !strings.Contains(err.Error(), "limit of 4 MiB") {
		t.Errorf("a flood gives %v", err)
	}
	if _, err := run(t.Context(), "no-such-smi"); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("a missing tool gives %v", err)
	}
}

func FuzzParse(f *testing.F) {
	for name := range layouts {
		f.Add([]byte(fixture(f, name)))
	}
	f.Fuzz(func(t *testing.T, output []byte) {
		for name, tool := range tools {
			found, err := tool.Parse(output)
			if (err == nil) != (len(found.Devices) > 0) {
				t.Errorf("%s: %v with the error %v", name, found.Devices, err)
			}
			for _, device := range found.Devices {
				if device.ID == "" || device.Product == "" || device.MemoryMiB < 0 {
					t.Errorf("%s: %+v", name, device)
				}
			}
			if marked, _ := tool.Parse(append([]byte("# SIMULATED\n"), output...)); !marked.Simulated {
				t.Errorf("%s lost the mark of simulation", name)
			}
		}
	})
}
