package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	savedA10 = "GPU 0: NVIDIA A10 (UUID: GPU-a)\n"
	savedT4  = "GPU 1: Tesla T4 (UUID: GPU-t)\n"
)

func TestAProfilesTitleStaysText(t *testing.T) {
	dir := t.TempDir()
	orFatal(t, os.CopyFS(dir, os.DirFS("../../../devices/amd-mi300x")))
	path := filepath.Join(dir, "profile.yaml")
	text, err := os.ReadFile(path)
	orFatal(t, err)
	orFatal(t, os.WriteFile(path,
		[]byte(strings.Replace(string(text), "title: AMD Instinct MI300X", `title: "a\e[2J"`, 1)), 0o644))
	wantExit(t, []string{"devices", dir}, 0, `a\x1b[2J`)
}

func TestDevicesAndInventory(t *testing.T) {
	tools := t.TempDir()
	if err := os.WriteFile(filepath.Join(tools, "nvidia-smi"),
		[]byte("#!/bin/sh\necho 'GPU 0: NVIDIA H100 PCIe (UUID: GPU-h)'\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", tools)
	raw := filepath.Join(t.TempDir(), "raw.txt")
	for _, test := range []struct {
		line, input string
		exit        int
		want        string
	}{
		{"devices", "", 0, "ascend-310p-duo"},
		{"devices ../../../devices/amd-mi300x", "", 0, "amd.com/gpu"},
		{"devices tpu", "", 2, "nvidia-a10"},
		{"inventory", "", 0, "Matches:  nvidia-h100\n"},
		{"inventory --device ascend", "", 2, "found no npu-smi"},
		{"inventory - --device NVIDIA", savedA10, 0, "Matches:  nvidia-a10\n"},
		{"inventory - --device nvidia-h100", savedA10, 1, "wrong device"},
		{"inventory - --device nvidia", savedT4, 0, "Matches:  nvidia-tesla-t4\n"},
		{"inventory - --device nvidia", savedA10 + savedT4, 1, "devices of one product"},
		{"inventory - --json", savedA10, 0, `"raw": "GPU 0`},
		{"inventory -", "# simulated\n" + savedA10, 0, "no hardware evidence"},
		{"inventory -", "GPU 0: \x1b]0;title\a (UUID: GPU-a)", 0, `\x1b]0;title\a`},
		{"inventory - --raw " + raw, "driver not loaded", 2, "driver not loaded"},
	} {
		var output strings.Builder
		root := newRootCommand()
		root.SetArgs(strings.Fields(test.line))
		root.SetIn(strings.NewReader(test.input))
		root.SetOut(&output)
		err := root.ExecuteContext(t.Context())
		if err != nil {
			output.WriteString(err.Error())
		}
		if exitCode(err) != test.exit || !strings.Contains(output.String(), test.want) {
			t.Errorf("assay %s: exit %d, want %d and %q in:\n%s", test.line, exitCode(err), test.exit, test.want, &output)
		}
	}
	if kept, err := os.ReadFile(raw); err != nil || string(kept) != "driver not loaded" {
		t.Errorf("kept %q, %v", kept, err)
	}
}
