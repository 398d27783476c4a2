package conformance

import (
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/stub/engine"
)

// toolWithCounters prints one A10's counters. They are the second pair once the file of the first argument exists.
const toolWithCounters = `#!/bin/sh
counters='%[2]s'
[ -e %[1]s ] && counters='%[3]s'
echo 'uuid, name, memory.total [MiB], memory.used [MiB], utilization.gpu [%%]'
echo "GPU-11111111-2222-3333-4444-555555555555, NVIDIA A10, 23028 MiB, $counters"
`

func TestAnEndpointIsOnTheDeviceOnlyIfItsLoadFollowsTheRequests(t *testing.T) {
	for name, c := range map[string]struct {
		quiet, serving string
		want           reports.Status
		says           string
	}{
		"it follows":         {"20000 MiB, 0 %", "20000 MiB, 60 %", reports.StatusPassed, "had load while the engine"},
		"no memory counter":  {"[N/A], 0 %", "[N/A], 60 %", reports.StatusPassed, "had load while the engine"},
		"only memory":        {"20000 MiB, 0 %", "20000 MiB, 0 %", reports.StatusFailed, "stayed idle"},
		"another's workload": {"20000 MiB, 90 %", "20000 MiB, 90 %", reports.StatusNotApplicable, "stop other work"},
		"no counters":        {"[N/A], [N/A]", "[N/A], [N/A]", reports.StatusNotApplicable, "gave no number"},
	} {
		t.Run(name, func(t *testing.T) {
			generated := filepath.Join(t.TempDir(), "generated")
			onPath(t, "nvidia-smi", fmt.Sprintf(toolWithCounters, generated, c.quiet, c.serving))
			server := httptest.NewServer(engine.New(engine.Config{
				TokenDelay: 10 * time.Millisecond,
				OnToken:    func() { _ = os.WriteFile(generated, nil, 0o600) },
			}))
			defer server.Close()

			options := Options{Device: "nvidia", Level: "runtime", Endpoint: server.URL, Only: []string{"runtime.on-device"}}
			report, _ := signed(t, options, quietly)
			check := report.Check(reports.CheckRuntimeOnDevice)
			if check.Status != c.want || !strings.Contains(check.Message, c.says) {
				t.Errorf("%s: %s\nwant %s with %q", check.Status, check.Message, c.want, c.says)
			}
			shown := report.Observations.CheckUse(report.Observations.DeviceUses[0]) == nil
			if shown != (c.want == reports.StatusPassed) {
				t.Errorf("by the report's own readings, shown is %t", shown)
			}
		})
	}
}

func TestAReadingThatFailsIsTriedAgainAndNeverWeakensTheProof(t *testing.T) {
	const failure = `{ echo "Failed to initialize NVML: Unknown Error"; exit 255; }`
	for name, c := range map[string]struct {
		// trouble comes before the tool's output. $calls counts the tool's calls, and $generated is set by a token.
		trouble, serving string
		want             reports.Status
		says             string
	}{
		"at first, on the device": {"[ $calls -le 3 ] && " + failure, "60 %", reports.StatusPassed, "had load"},
		"at first, on the CPU":    {"[ $calls -le 3 ] && " + failure, "0 %", reports.StatusFailed, "stayed idle"},
		"always":                  {failure, "60 %", reports.StatusError, "NVML: Unknown Error"},
		"during the stream":       {"[ $generated ] && " + failure, "60 %", reports.StatusError, "NVML: Unknown Error"},
		"its number goes":         {"", "[N/A]", reports.StatusError, "no longer gives the load"},
	} {
		t.Run(name, func(t *testing.T) {
			generated := filepath.Join(t.TempDir(), "generated")
			counting := fmt.Sprintf("\necho >> $0.calls; calls=$(wc -l < $0.calls); [ -e %s ] && generated=1\n", generated)
			tool := fmt.Sprintf(toolWithCounters, generated, "20000 MiB, 0 %", "20000 MiB, "+c.serving)
			onPath(t, "nvidia-smi", strings.Replace(tool, "\n", counting+c.trouble+"\n", 1))
			server := httptest.NewServer(engine.New(engine.Config{
				TokenDelay: 10 * time.Millisecond,
				OnToken:    func() { _ = os.WriteFile(generated, nil, 0o600) },
			}))
			defer server.Close()
			profile := write(t, "profile.yaml", "extends: nvidia-a10\nname: troubled\nlimits: {request: 8s}\n")

			options := Options{Device: filepath.Dir(profile), Level: "runtime", Endpoint: server.URL}
			options.Only = []string{"runtime.on-device"}
			report, _ := signed(t, options, quietly)
			check := report.Check(reports.CheckRuntimeOnDevice)
			if check.Status != c.want || !strings.Contains(check.Message, c.says) {
				t.Errorf("%s: %s\nwant %s with %q", check.Status, check.Message, c.want, c.says)
			}
		})
	}
}

func TestASlowToolStillShowsThatADeviceIsIdle(t *testing.T) {
	const idle = "20000 MiB, 0 %"
	onPath(t, "nvidia-smi", fmt.Sprintf(toolWithCounters, "none", idle, idle)+"sleep 1.3\n")
	server := httptest.NewServer(engine.New(engine.Config{TokenDelay: 10 * time.Millisecond}))
	defer server.Close()
	// One reading fits into the limit of a request, but the ten that an idle device needs do not.
	profile := write(t, "profile.yaml", "extends: nvidia-a10\nname: slow\nlimits: {request: 3s}\n")

	options := Options{
		Device: filepath.Dir(profile), Level: "runtime", Endpoint: server.URL, Only: []string{"runtime.on-device"},
	}
	report, _ := signed(t, options, quietly)
	check := report.Check(reports.CheckRuntimeOnDevice)
	if check.Status != reports.StatusFailed || !strings.Contains(check.Message, "stayed idle") {
		t.Errorf("%s: %s\nwant it failed, since the device stayed idle", check.Status, check.Message)
	}
}
