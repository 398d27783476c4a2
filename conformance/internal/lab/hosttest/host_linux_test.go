package hosttest

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/conformance/internal/kube"
	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/stub/engine"
	"github.com/assay-project/assay/stub/simulation"
)

func TestTheRealToolkitNamesEachGPUByUUID(t *testing.T) {
	h := NVIDIA(t, Devices{Count: 2})
	h.WriteSpec()
	for who, text := range map[string]string{
		"root":             h.Run(Outsider, "cat", SpecFile),
		"an ordinary user": h.Run(Outsider, "nvidia-ctk", "cdi", "generate"),
	} {
		type edits struct {
			DeviceNodes []struct{ Path string }
			Mounts      []struct{ HostPath string }
		}
		var spec struct {
			Devices []struct {
				Name           string
				ContainerEdits edits
			}
			ContainerEdits edits
		}
		must(t, yaml.Unmarshal([]byte(text), &spec))
		files := map[string]string{}
		for _, device := range spec.Devices {
			files[device.Name] = fmt.Sprint(device.ContainerEdits.DeviceNodes)
		}
		for i := range 2 {
			uuid := fmt.Sprintf("GPU-00000000-0000-0000-0000-%012d", i)
			if want := fmt.Sprintf("[{/dev/nvidia%d}]", i); files[uuid] != want {
				t.Errorf("the spec that %s wrote gives %s the files %q, want %s", who, uuid, files[uuid], want)
			}
		}
		for _, want := range []string{"/usr/bin/nvidia-smi", "libnvidia-ml.so." + DriverVersion} {
			if mounts := fmt.Sprint(spec.ContainerEdits.Mounts); !strings.Contains(mounts, want) {
				t.Errorf("the spec that %s wrote mounts %s, and not %s", who, mounts, want)
			}
		}
	}
	if spec, _ := os.ReadFile(SpecFile); strings.Contains(string(spec), DriverVersion) {
		t.Error("the pretend host's spec is on the real machine")
	}
}

func TestAscendDevicesAreOpenOnlyToTheirGroup(t *testing.T) {
	h := Ascend(t, Devices{Count: 1})
	h.Run(Member, "npu-smi", "info")
	output, err := h.Command(Outsider, "npu-smi", "info").CombinedOutput()
	if err == nil || !strings.Contains(string(output), "/dev/davinci0: permission denied") {
		t.Errorf("outside the group, the tool ended with %v:\n%s", err, output)
	}
}

func TestTheToolFollowsAnEngineOnTheHost(t *testing.T) {
	for vendor, makeHost := range map[string]func(testing.TB, Devices) *Host{"nvidia": NVIDIA, "ascend": Ascend} {
		t.Run(vendor, func(t *testing.T) {
			h := makeHost(t, Devices{Count: 3, Product: "X9", MemoryMiB: 2000})
			profile, err := devices.Select(vendor, nil)
			must(t, err)
			tool := profile.Tool
			shows := func(moment string, inUse bool, want ...string) {
				t.Helper()
				must(t, kube.Await(t.Context(), moment, time.Minute, func(context.Context) error {
					output := h.Run(Member, tool.Command...)
					seen, err := tool.Parse([]byte(output))
					must(t, err)
					var got []string
					for _, device := range seen.Devices {
						got = append(got, fmt.Sprint(device.Product, " ", *device.MemoryUsedMiB, " ", *device.LoadPercent))
					}
					if !slices.Equal(got, want) || !strings.HasPrefix(output, simulation.Mark) {
						return fmt.Errorf("got %q, want %q and the mark, in:\n%s", got, want, output)
					}
					if processes := h.Run(Member, tool.InUse.Command...); tool.InUse.Pattern.MatchString(processes) != inUse {
						return errors.New("the processes are:\n" + processes)
					}
					return nil
				}))
			}
			const idle, held, busy = "X9 100 0", "X9 1800 0", "X9 1800 80"
			shows("an idle host", false, idle, idle, idle)
			url, kill := h.Serve(Member, engine.EnvTokenCount+"=4000")
			shows("an engine", true, held, idle, idle)
			request := strings.NewReader(`{"prompt": "a", "max_tokens": 4000, "stream": true}`)
			stream, err := http.Post(url+"/v1/completions", "application/json", request)
			must(t, err)
			defer stream.Body.Close()
			shows("a stream", true, busy, idle, idle)
			kill()
			shows("a killed engine", false, idle, idle, idle)
			h.Run(Root, "rm", strings.Replace(profile.Simulation.Hardware.DeviceFile, "{{.Index}}", "1", 1))
			shows("a device without its file", false, idle, idle)
		})
	}
}
