//go:build lab

package labtest

import (
	"encoding/json"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/conformance/internal/lab"
	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/reports"
)

// gpuTool prints what nvidia-smi would of one A100, in a pod that was given it. Each test writes the body of
// counters, which may use the names above it. since is the time since the counters were first asked for in this pod.
const gpuTool = `import glob, os, socket, sys, time
def fail(): sys.exit("Failed to initialize NVML: Unknown Error")
def since():
    if not os.path.exists("/dev/shm/asked"): open("/dev/shm/asked", "w")
    return time.time() - os.path.getmtime("/dev/shm/asked")
pod = socket.gethostname()
running = any(b"llama-server" in open(p, "rb").read().split(b"\0")[0] for p in glob.glob("/proc/[0-9]*/cmdline"))
def counters(): return %s
if "GIVEN_GPU" not in os.environ: sys.exit("No devices were found")
gpu = "GPU-5b1c7e52-93d0-4a6f-8c21-0e7f3a9d4b68"
if sys.argv[2] == "-L": print(f"GPU 0: NVIDIA A100-SXM4-80GB (UUID: {gpu})")
else: print(f"uuid, name, memory.used [MiB], utilization.gpu [%%]\n{gpu}, NVIDIA A100-SXM4-80GB, {counters()}")`

// givenGPU does a device plugin's part: it tells a container that asked for the GPU that it has it.
const givenGPU = `
metadata: {name: given-gpu}
spec:
  failurePolicy: Fail
  reinvocationPolicy: Never
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]
  matchConditions:
    - name: asks
      expression: object.spec.containers[0].?resources.?limits[?"nvidia.com/gpu"].hasValue()
  mutations:
    - patchType: JSONPatch
      jsonPatch:
        expression: '[JSONPatch{op: "add", path: "/spec/containers/0/env/-",
          value: {"name": "GIVEN_GPU", "value": "0"}}]'
`

// The engine is the real llama.cpp, and nothing in these runs is marked as simulated. Only the counters differ.
func TestNoHardwareWithoutLoadOnTheDevice(t *testing.T) {
	c := startGPUCluster(t)
	for name, test := range map[string]struct {
		level, counters string
		flags           []string
		// wrong is the only check that may not pass. With none, the run must claim hardware by the method of load.
		wrong  reports.CheckID
		status reports.Status
		says   string
	}{
		"the engine is on the CPU with the GPU's file open, and the counters fail for 3 s": {
			"runtime", `fail() if running and since() < 3 else "0 MiB, 0 %"`, nil,
			reports.CheckRuntimeOnDevice, reports.StatusFailed, "fallen back to the CPU",
		},
		"only the operator's backend is on the CPU": {
			"integrated", `"900 MiB, 70 %" if running and pod == "engine" else "0 MiB, 0 %"`, nil,
			reports.CheckIntegratedOnDevice, reports.StatusFailed, "fallen back to the CPU",
		},
		// The preflight stops at a tool that fails. The checks must give no claim to a user who overrides it.
		"the idle reading never comes": {
			"runtime", `"900 MiB, 70 %" if running else fail()`, []string{"--keep-going"},
			reports.CheckRuntimeOnDevice, reports.StatusError, "NVML: Unknown Error",
		},
		"load follows the engines, with no counter of memory and an idle reading that comes late": {
			level: "integrated", counters: `"[N/A], 70 %" if running else fail() if since() < 3 else "[N/A], 0 %"`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			profile := c.gpuProfile(t, test.counters)
			args := []string{"--kubeconfig=" + c.kubeconfig, "--level=" + test.level, "--device=" + profile}
			run, dir := startRun(t, append(args, test.flags...)...)
			if test.wrong == "" {
				run.exits(0)
				if claim := verified(t, dir).Claim; !claim.Hardware || claim.DeviceProof != reports.MethodLoad {
					t.Errorf("the claim is %+v", claim)
				}
				return
			}
			run.exits(1)
			report := verified(t, dir)
			wantNoHardware(t, report, test.wrong)
			check := report.Check(test.wrong)
			if check.Status != test.status || !strings.Contains(check.Message, test.says) {
				t.Errorf("%s is %s: %s", check.ID, check.Status, check.Message)
			}
		})
	}
}

// wantNoHardware expects one check to be all that stands between a report and the claim of hardware.
func wantNoHardware(t *testing.T, report *reports.Report, cause reports.CheckID) {
	t.Helper()
	if seen := report.Observations; seen.Simulated || seen.PhysicalDevice == nil || seen.RealEngine == nil {
		t.Fatalf("want a physical device, a real engine and no trace of simulation; got %+v", seen)
	}
	for _, check := range report.Checks {
		if check.WentWrong() != (check.ID == cause) {
			t.Errorf("%s is %s: %s", check.ID, check.Status, check.Message)
		}
	}
	if report.Claim.Hardware || !strings.Contains(report.NoHardwareCause(), string(cause)) {
		t.Errorf("hardware is %t, with the cause %q", report.Claim.Hardware, report.NoHardwareCause())
	}
}

// startGPUCluster starts a lab with llama.cpp, whose node has one GPU and does not say that it is simulated.
func startGPUCluster(t *testing.T) cluster {
	t.Helper()
	var config lab.Config
	must(t, config.ChooseEngine("llama.cpp"))
	c := startCluster(t, "ascend", config)
	nodes := c.Clientset.CoreV1().Nodes()
	unmarked := fmt.Appendf(nil, `{"metadata":{"labels":{%q:null}}}`, devices.LabelSimulated)
	_, err := nodes.Patch(t.Context(), "lab", types.MergePatchType, unmarked, metav1.PatchOptions{})
	must(t, err)
	withGPU := []byte(`{"status":{"capacity":{"nvidia.com/gpu":"1"},"allocatable":{"nvidia.com/gpu":"1"}}}`)
	_, err = nodes.Patch(t.Context(), "lab", types.MergePatchType, withGPU, metav1.PatchOptions{}, "status")
	must(t, err)
	asking := workload.PlainPod(workload.Of(c.a100(t), metav1.NamespaceDefault, "asking"), 1)
	c.mutatePods(t, givenGPU, asking, func(engine corev1.Container) bool {
		return workload.EnvValue(engine.Env, "GIVEN_GPU") != ""
	})

	// The doctor asks the pods' hub from this host, where the lab's address would be someone else's.
	model, err := engines.Model.Dir()
	must(t, err)
	mirror := httptest.NewServer(hub.Mirror(engines.Model, model))
	t.Cleanup(mirror.Close)
	t.Setenv("HTTP_PROXY", mirror.URL)
	t.Setenv("NO_PROXY", "localhost")
	return c
}

// a100 is that profile with the lab's engine.
func (c cluster) a100(t *testing.T) *devices.Profile {
	t.Helper()
	declared, err := devices.Select("nvidia-a100", nil)
	must(t, err)
	running := c.running(declared)
	running.Runtime.Spec.Accelerator.NodeSelector = nil
	return running
}

// gpuProfile writes a profile for the lab's real engine on an A100, with nothing of the simulation in it.
func (c cluster) gpuProfile(t *testing.T, counters string) string {
	t.Helper()
	running := c.a100(t)
	tool, err := json.Marshal([]string{"python3", "-c", fmt.Sprintf(gpuTool, counters), "nvidia-smi", "-L"})
	must(t, err)
	idle, err := json.Marshal(running.Inspection.Idle)
	must(t, err)
	profile := fmt.Appendf(nil, `name: a100
title: An A100
match: {product: A100}
knownAnswer: {prompt: "What is the capital of France? Answer in one word.", answers: [Paris], maxTokens: 32}
longStream: {prompt: Write a very long story., tokens: 400}
limits: {ready: 2m, prewarm: 5m, coldStart: 3m, scaleOut: 3m, scaleDown: 2m, request: 40s, drain: 4m}
tool: {command: %s, parser: nvidia-smi}
inspection: {idle: %s, openFiles: [python3, -c, 'print("/dev/nvidia0")']}
identity: {sources: [tool], ids: [{pattern: '^(?P<physical>GPU-.+)$'}]}
`, tool, idle)
	runtime, err := yaml.Marshal(running.Runtime)
	must(t, err)
	service, err := yaml.Marshal(running.Service)
	must(t, err)

	dir := t.TempDir()
	for name, text := range map[string][]byte{"profile.yaml": profile, "runtime.yaml": runtime, "service.yaml": service} {
		must(t, os.WriteFile(filepath.Join(dir, name), text, 0o644))
	}
	return dir
}
