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
	"k8s.io/utils/ptr"

	"github.com/assay-project/assay/devices/inventory"
)

// tools are keyed by the start of a fixture's name.
var tools = map[string]inventory.Tool{
	"amd":    {Command: []string{"amd-smi"}, Parser: inventory.ParserAMDSMI},
	"npu":    {Command: []string{"npu-smi"}, Parser: inventory.ParserNPUSMI},
	"nvidia": {Command: []string{"nvidia-smi"}, Parser: inventory.ParserNvidiaSMI},
	"regex": {Command: []string{"amd-smi"}, Parser: inventory.ParserRegex, Patterns: inventory.Patterns{
		Device: regexp.MustCompile(`GPU: \d+`), ID: regexp.MustCompile(`BDF: (\S+)`),
		Product: regexp.MustCompile(`MARKET_NAME: (.+)`),
		Memory:  regexp.MustCompile(`SIZE: (.+)`), Health: regexp.MustCompile(`STATE: (.+)`),
		MemoryUsed: regexp.MustCompile(`USED: (.+)`), Load: regexp.MustCompile(`BUSY: (.+)`),
	}},
}

// amdInUse is what amd-smi's static and metric say together, in any mix of text and JSON.
const amdInUse = `driver 6.12.12, firmware 00123456
0002:00:00.0, AMD Instinct MI300X VF, 196288 MiB, used 177020, load 71, OK, bus 0002:00:00.0
0000:26:00.0, AMD Instinct MI300X, 24574 MiB, used 0, 2 uncorrectable ECC errors, bus 0000:26:00.0, partitions []`

// layouts gives what fixtures hold, as describe writes it. A "+" joins several.
var layouts = map[string]string{
	"npu-910b": `driver 23.0.rc2.3
4, 910B3, 65536 MiB, used 61002, load 12, OK, bus 0000:C1:00.0
3, 910B4-1, 32768 MiB, used 3301, load 0, Alarm, bus 0000:C2:00.0`,
	"npu-310p-duo": `driver 25.2.0
2, 310P3, 44280 MiB, used 20111, load 0, OK, bus 0000:82:00.0
3, 310P3, 43690 MiB, used 1300, load 0, Warning, bus 0000:82:00.0`,
	"npu-a3+npu-board": `driver 25.2.0, firmware 7.5.0.2.220
6, Ascend910, 65536 MiB, used 3100, load 0, OK, bus 0000:91:00.0
7, Ascend910, 65536 MiB, used 2900, load 0, OK, bus 0000:93:00.0`,
	"npu-950": `driver 25.7.rc1
3, Ascend950PR, 131072 MiB, used 120411, load 64, OK, bus 0000:2A:00.0`,

	"nvidia-csv": `driver 595.80, firmware 94.02.5C.00.04
GPU-a, NVIDIA A10, 23028 MiB, bus 00000000:17:00.0
GPU-b, NVIDIA A100-SXM4-40GB, bus 00000000:CA:00.0, partitions []`,
	"nvidia-query": `driver 610.20, CUDA 13.3, firmware 96.00.30.00.01
GPU-a, NVIDIA H100 PCIe, 81559 MiB, used 4100, load 35, needs Reset, bus 00000000:17:00.0, partitions [{  9984}]`,
	"nvidia-list": `driver 610.20, links [{GPU0 GPU1 NV12}]
GPU-a, NVIDIA H100 PCIe, partitions [{MIG-a0 1g.10gb 0}]
GPU-b, NVIDIA H100 PCIe`,
	"nvidia-table": `driver 580.10, CUDA 13.0
00000000:17:00.0, NVIDIA H100 PCIe, 81559 MiB, used 12, bus 00000000:17:00.0, partitions []
00000000:CA:00.0, NVIDIA A10, 23028 MiB, used 0, load 0, bus 00000000:CA:00.0`,
	"nvidia-xml": `driver 535.104.05, CUDA 12.2, firmware 92.00.19.00.10
GPU-a, NVIDIA A100-SXM4-40GB, 40960 MiB, used 37, load 8, bus 00000000:17:00.0, partitions [{  4864}]`,
	"nvidia-list+nvidia-query": `driver 610.20, CUDA 13.3, firmware 96.00.30.00.01, links [{GPU0 GPU1 NV12}]
GPU-a, NVIDIA H100 PCIe, 81559 MiB, used 4100, load 35, needs Reset, bus 00000000:17:00.0, ` +
		`partitions [{MIG-a0 1g.10gb 9984}]
GPU-b, NVIDIA H100 PCIe`,
	"nvidia-list+nvidia-table": `driver 610.20, CUDA 13.0, links [{GPU0 GPU1 NV12}]
GPU-a, NVIDIA H100 PCIe, partitions [{MIG-a0 1g.10gb 0}]
GPU-b, NVIDIA H100 PCIe`,

	"amd-static": `driver 6.12.12, firmware 00123456
0002:00:00.0, AMD Instinct MI300X VF, 196288 MiB, bus 0002:00:00.0
0000:26:00.0, AMD Instinct MI300X, 24574 MiB, bus 0000:26:00.0, partitions []`,
	"amd-static+amd-metric":           amdInUse,
	"amd-static+amd-metric-json":      amdInUse,
	"amd-static-json+amd-metric":      amdInUse,
	"amd-metric-json+amd-static-json": amdInUse,

	"regex-amd": `
0000:05:00.0, AMD Instinct MI300X, unknown
0000:26:00.0, AMD Instinct MI300X, 196608 MiB, used 1536, load 0.5, good`,
}

// facts is a list that leaves out what is not known.
type facts []string

func (f *facts) add(known bool, fact string) {
	if known {
		*f = append(*f, fact)
	}
}

// describe writes a line for the host and one for each device.
func describe(found inventory.Inventory) string {
	var host facts
	host.add(found.Driver != "", "driver "+found.Driver)
	host.add(found.Runtime != "", found.Runtime)
	host.add(found.Firmware != "", "firmware "+found.Firmware)
	host.add(found.Links != nil, fmt.Sprint("links ", found.Links))
	lines := []string{strings.Join(host, ", ")}
	for _, device := range found.Devices {
		lines = append(lines, describeDevice(device))
	}
	return strings.Join(lines, "\n")
}

func describeDevice(d inventory.Device) string {
	line := facts{d.ID, d.Product}
	line.add(d.MemoryMiB != 0, fmt.Sprint(d.MemoryMiB, " MiB"))
	line.add(d.MemoryUsedMiB != nil, fmt.Sprint("used ", ptr.Deref(d.MemoryUsedMiB, 0)))
	line.add(d.LoadPercent != nil, fmt.Sprint("load ", ptr.Deref(d.LoadPercent, 0)))
	line.add(d.Health != "", d.Health)
	line.add(d.BusID != "", "bus "+d.BusID)
	line.add(d.Partitioned, fmt.Sprint("partitions ", d.Partitions))
	line.add(d.Sharing != "", d.Sharing)
	return strings.Join(append(line, d.Warnings...), ", ")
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

var indentation = regexp.MustCompile(`(?m)^[ \t]+`)

func TestLetterCaseChangesOnlyTheLetterCase(t *testing.T) {
	for _, name := range []string{"npu-910b", "npu-950", "nvidia-csv", "nvidia-query", "amd-static+amd-metric"} {
		vendor, _, _ := strings.Cut(name, "-")
		for _, convert := range []func(string) string{strings.ToLower, strings.ToUpper} {
			found, err := tools[vendor].Parse([]byte(convert(fixture(t, name))))
			if err != nil || !strings.EqualFold(describe(found), layouts[name]) {
				t.Errorf("%s:\n got %s, %v\nwant %s", name, describe(found), err, layouts[name])
			}
		}
	}
}

func TestEachLayoutHoweverItWasSaved(t *testing.T) {
	for name, want := range layouts {
		vendor, _, _ := strings.Cut(name, "-")
		text := fixture(t, name)
		utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for form, output := range map[string]string{
			"clean": text, "Windows": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "PowerShell": utf16,
			"pasted":     "$ tool\n" + strings.ReplaceAll(text, "\n", " \n") + "$ ",
			"unindented": indentation.ReplaceAllString(text, ""),
		} {
			found, err := tools[vendor].Parse([]byte(output))
			got := describe(found)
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
		{"npu", strings.Replace(fixture(t, "npu-950"), "| 3      | Asc", "| 3 Asc", 1), "expected at least 4 columns"},
		{"amd", fixture(t, "amd-metric"), "GPU 0 has no PCI address"},
		{"amd", fixture(t, "amd-static-json")[:200], "cut short"},
		{"amd", fixture(t, "amd-static") + fixture(t, "regex-amd"), "GPU 0 appears twice"},
		{"amd", `{"gpu_data": 7}`, "expected a list of GPUs"},
		{"amd", `{"error": "driver not loaded", "code": -1}`, "driver not loaded"},
		{"regex", "GPU: 0\nMARKET_NAME: X\nBDF: N/A\n", "has no ID"},
	} {
		found, err := tools[test.tool].Parse([]byte(test.output))
		if err == nil || !strings.Contains(err.Error(), test.want) || len(found.Devices) > 0 || found.Raw != test.output {
			t.Errorf("got %v, %v; want the error %q", found.Devices, err, test.want)
		}
	}
}

func TestAWarningBetweenRowsHidesNoDevice(t *testing.T) {
	output := strings.Replace(fixture(t, "nvidia-csv"), "\n1, ",
		"\nWARNING: infoROM is corrupted at gpu 0000:CA:00.0\n1, ", 1)
	other := "# another table\n" + strings.Repeat("x, ", 7) + "x\n"
	if found, err := tools["nvidia"].Parse([]byte(output + other)); err != nil || len(found.Devices) != 2 {
		t.Errorf("got %v, %v", found.Devices, err)
	}
}

func TestANumberIsReadOrKnownToBeAbsentOrWarnedOf(t *testing.T) {
	for lines, want := range map[string]string{
		"SIZE: 15.5 GB":                      "15872 MiB, ok",
		"SIZE: 205822885888 B\nUSED: 2048KB": "196288 MiB, used 2, ok",
		"USED: 0\nBUSY: 0":                   "used 0, load 0, ok",
		"USED: N/A\nBUSY: [Not Supported]":   "ok",
		"SIZE: 205822885888":                 `ok, memory: expected an amount such as 512 MiB, got "205822885888"`,
		"USED: 1,024 MiB":                    `ok, memory in use: expected an amount such as 512 MiB, got "1,024 MiB"`,
		"BUSY: 65535 %":                      `ok, load: expected from 0 to 100 %, got "65535 %"`,
		"BUSY: 101":                          `ok, load: expected from 0 to 100 %, got "101"`,
		"SIZE: 8\nUSED: 9":                   `8 MiB, ok, memory in use: expected at most the device's 8 MiB, got "9"`,
	} {
		found, err := tools["regex"].Parse([]byte("GPU: 0\nMARKET_NAME: X\nBDF: 1\nSTATE: ok\n" + lines))
		if got := describe(found); err != nil || got != "\n1, X, "+want {
			t.Errorf("%q: got %s, %v; want %s", lines, got, err, want)
		}
	}
}

func TestMemoryThatNPUSMIDoesNotMeasureIsNotZero(t *testing.T) {
	output := strings.Replace(fixture(t, "npu-950"), "120411/ 131072", "0 / 0", 1)
	found, err := tools["npu"].Parse([]byte(output))
	if err != nil || found.Devices[0].MemoryUsedMiB != nil {
		t.Errorf("got %s, %v", describe(found), err)
	}
}

func TestOtherFormsOfAMDSMI(t *testing.T) {
	const card = "0000:0c:00.0, MI300X, "
	for output, want := range map[string]string{
		`{"gpu": 0, "asic": {"market_name": "MI300X"}, "bus": {"bdf": "0000:0C:00.0"}, ` +
			`"usage": {"gfx_activity": {"value": "N/A", "unit": "%"}}, "mem_usage": {"used_vram": 283}}`: "used 283, ",
		"WARNING: User is missing groups\n" + `[{"gpu": 0, "bdf": "0000:0c:00.0"}, {"cpu": 0}]` +
			"\nGPU: 0\nMARKET_NAME: MI300X\nVRAM_SIZE: 192 GB": "196608 MiB, ",
	} {
		found, err := tools["amd"].Parse([]byte(output))
		if got := describe(found); err != nil || got != "\n"+card+want+"bus 0000:0c:00.0" {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
	for mode, want := range map[string]bool{"SPX": false, "CPX": true} {
		output := "GPU: 0\nMARKET_NAME: X\nBDF: 1\nPARTITION:\nCOMPUTE_PARTITION: " + mode
		found, err := tools["amd"].Parse([]byte(output))
		if err != nil || found.Devices[0].Partitioned != want {
			t.Errorf("%s: got %s, %v", mode, describe(found), err)
		}
	}
}

func TestRun(t *testing.T) {
	run := func(ctx context.Context, command ...string) (inventory.Inventory, error) {
		return inventory.Tool{Command: command, Parser: inventory.ParserNvidiaSMI}.Run(ctx)
	}
	if found, err := run(t.Context(), "cat", "testdata/nvidia-csv.txt"); err != nil || len(found.Devices) != 2 {
		t.Errorf("got %v, %v", found, err)
	}
	if found, err := run(t.Context(), "cat", "testdata/nvidia-csv.txt", "missing"); err == nil || len(found.Devices) > 0 ||
		!strings.Contains(found.Raw, "GPU-a") {
		t.Errorf("a tool that fails gives %v, %v", found, err)
	}
	if _, err := run(t.Context(), "head", "-c", "5000000", "/dev/zero"); err == nil ||
		!strings.Contains(err.Error(), "limit of 4 MiB") {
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
				used, load := ptr.Deref(device.MemoryUsedMiB, 0), ptr.Deref(device.LoadPercent, 0)
				inRange := device.MemoryMiB >= 0 && used >= 0 && load >= 0 && load <= 100
				if device.ID == "" || device.Product == "" || !inRange {
					t.Errorf("%s: %+v", name, device)
				}
			}
			if marked, _ := tool.Parse(append([]byte("# SIMULATED\n"), output...)); !marked.Simulated {
				t.Errorf("%s lost the mark of simulation", name)
			}
		}
	})
}
