package main

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/stub/simulation"
)

type env map[string]string

// run runs a command line that is told to stop at once, so a server starts and ends.
func (e env) run(line string) (string, error) {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	var stdout strings.Builder
	err := process{func(name string) string { return e[name] }, &stdout}.run(ctx, strings.Fields(line))
	return stdout.String(), err
}

func (e env) must(t *testing.T, line string) string {
	t.Helper()
	output, err := e.run(line)
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return output
}

func TestTheEngineReusesDownloadedWeightsUnlessTheCacheIsCold(t *testing.T) {
	cache := t.TempDir()
	e := env{"HF_HOME": cache + "/hf", "MODELSCOPE_CACHE": cache + "/ms", "STUB_LISTEN_ADDR": "127.0.0.1:0"}
	list := "assay-stub list-cache " + cache
	e.must(t, "assay-stub download org/m")
	file, _, _ := strings.Cut(e.must(t, list), "\t")
	if err := os.Chtimes(file, time.Time{}, time.Unix(1700000000, 5)); err != nil {
		t.Fatal(err)
	}
	before := e.must(t, list)
	if runtime.GOOS == "linux" {
		if want, err := exec.Command("find", cache, "-type", "f", "-size", "+1M", "-printf",
			`%p\t%s\t%T@\n`).Output(); err != nil || string(want) != before {
			t.Errorf("listed %q, but find gives %q, %v", before, want, err)
		}
	}
	e["VLLM_USE_MODELSCOPE"] = "True"
	if e.must(t, "assay-stub vllm serve org/m --dtype float16"); e.must(t, list) != before {
		t.Error("a warm start changed the cache")
	}
	e["STUB_FAULT"] = "Cold-Cache"
	if e.must(t, "assay-stub org/m"); e.must(t, list) == before {
		t.Error("cold-cache left the cache as it was")
	}
	if e.must(t, "assay-stub org/other"); !strings.Contains(e.must(t, list),
		filepath.Join(cache, "ms", "hub", "models--org--other")) {
		t.Error("the engine did not fetch absent weights into MODELSCOPE_CACHE")
	}
}

func TestTheToolPrintsItsAllocationMarkedAsSimulated(t *testing.T) {
	for _, line := range []string{"/usr/local/bin/npu-smi info", "assay-stub nvidia-smi -L", "assay-stub tool"} {
		if got := (env{simulation.EnvToolOutput: "chip-1\n"}).must(t, line); got != simulation.Mark+"\nchip-1\n" {
			t.Errorf("%s prints %q", line, got)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, test := range []struct {
		env        env
		line, want string
	}{
		{nil, "nvidia-smi", "no simulated device was allocated"},
		{nil, "assay-stub download", "download takes 1"},
		{nil, "assay-stub download org/m", "set HF_HOME"},
		{nil, "assay-stub list-cache /no/such/folder", "no such file"},
		{nil, "assay-stub device-plugin", simulation.EnvConfig},
		{
			env{simulation.EnvConfig: `{"resource":"a/b","count":1,"fault":"melt"}`}, "assay-stub device-plugin",
			"leaked-device",
		},
		{env{"STUB_FAULT": "crash"}, "assay-stub org/m", "fault crash"},
		{env{"STUB_FAULT": "crash"}, "assay-stub download org/m", "fault crash"},
		{env{"STUB_FAULT": "melt"}, "assay-stub download org/m", "garbage-output"},
	} {
		if _, err := test.env.run(test.line); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: got %v, want %q", test.line, err, test.want)
		}
	}
}
