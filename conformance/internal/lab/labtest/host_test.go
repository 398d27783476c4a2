//go:build lab

package labtest

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/lab/hosttest"
	"github.com/assay-project/assay/conformance/internal/release/build"
	"github.com/assay-project/assay/internal/hub"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/reports"
)

// onHost is assay as one user has it on a pretend host.
type onHost struct {
	*hosttest.Host
	t     *testing.T
	user  hosttest.User
	assay string
}

func as(t *testing.T, user hosttest.User, host *hosttest.Host) onHost {
	return onHost{Host: host, t: t, user: user, assay: host.Install(filepath.Join(home, "bin", "assay"))}
}

func (h onHost) start(args ...string) *command {
	h.t.Helper()
	return startCommand(h.t, h.Command(h.user, append([]string{h.assay}, args...)...))
}

func (h onHost) startRun(args ...string) *command {
	h.t.Helper()
	return h.start(append([]string{"run", "--host", "--verbose", "--out=report"}, args...)...)
}

// report is that of startRun, which must be authentic.
func (h onHost) report() *reports.Report {
	h.t.Helper()
	h.Run(h.user, "cp", filepath.Join(h.Home(h.user), ".config/assay/assay.pub"), h.Dir)
	key, err := reports.LoadPublicKey(h.Reclaim(filepath.Join(h.Dir, "assay.pub")))
	must(h.t, err)
	result, err := reports.Verify(h.Reclaim(filepath.Join(h.Dir, "report")), key)
	must(h.t, err)
	return result.Report
}

// write makes a folder of files that every user of the host may read, and returns its path.
func (h onHost) write(folder string, files map[string]string) string {
	dir := filepath.Join(h.Dir, folder)
	must(h.t, os.Mkdir(dir, 0o755))
	for name, content := range files {
		must(h.t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}

// state is what a run must leave as it was.
func (h onHost) state() string {
	return h.Run(hosttest.Root, "sh", "-c", "cat /proc/self/mounts; "+
		`find /dev /etc /usr/local -xdev ! -path '/dev/pts*' ! -path '/dev/shm*' -printf '%p %m %U %G %s\n' | sort`)
}

// wantTopLevel runs the top level, which must pass as a simulation on Assay's own plugin, and change nothing.
func (h onHost) wantTopLevel(replicas int, origin string, args ...string) (*reports.Report, string) {
	h.t.Helper()
	g := NewWithT(h.t)
	before := h.state()
	output := h.startRun(append(args, "--level=scale-to-zero")...).exits(0, "SIMULATED", "PASSED: scale-to-zero-verified")
	g.Expect(h.state()).To(Equal(before))
	report := h.report()
	wantTopLevel(h.t, report, replicas)
	g.Expect(report.Observations.Simulated).To(BeTrue())
	g.Expect(report.Check(reports.CheckIntegratedOnDevice).Status).To(Equal(reports.StatusPassed))
	g.Expect(report.Claim.Integrations).To(And(ContainElement("plugin/assay"), Not(ContainElement("plugin/vendor"))))
	g.Expect(report.Untested).To(ContainElement(HavePrefix("the vendor's device plugin and container runtime")))
	g.Expect(baselineValue(report, "driver/device plugin")).To(HavePrefix("Assay's, with CDI from " + origin))
	return report, output
}

func TestRootValidatesAnNVIDIAHostByItsOwnSpec(t *testing.T) {
	h := as(t, hosttest.Root, hosttest.NVIDIA(t, hosttest.Devices{Count: 2}))
	h.WriteSpec()
	report, _ := h.wantTopLevel(2, hosttest.SpecFile, "--device=nvidia", "--engine=stub")
	NewWithT(t).Expect(report.Check(reports.CheckIntegratedIsolation).Status).To(Equal(reports.StatusPassed))
}

func TestAUserValidatesAnUnknownGPUBesideABusyOne(t *testing.T) {
	g := NewWithT(t)
	h := as(t, hosttest.Outsider, hosttest.NVIDIA(t, hosttest.Devices{Count: 3, Product: "NVIDIA RTX A5000"}))
	h.Serve(hosttest.Root)
	const busy = "GPU-00000000-0000-0000-0000-000000000000"
	report, output := h.wantTopLevel(2, "nvidia-ctk cdi generate", "--engine=stub", "--measure", "--samples=1")
	g.Expect(output).To(ContainSubstring("the device " + busy + " is left alone"))
	g.Expect(fmt.Sprint(report.Observations.DeviceUses)).NotTo(ContainSubstring(busy))
	g.Expect(report.Device).To(Equal("nvidia-rtx-a5000"))
	g.Expect(report.Measurements).NotTo(BeEmpty())
}

func TestRootValidatesAnotherStackOnAnAscendHost(t *testing.T) {
	h := as(t, hosttest.Root, hosttest.Ascend(t, hosttest.Devices{Count: 1}))
	h.startRun("--level=integrated", "--device=ascend", "--engine=stub", "--stack=keda-http").exits(0,
		"PASSED: integrated")
	NewWithT(t).Expect(h.report().Run.Stack.Name).To(Equal("keda-http"))
}

func TestRootValidatesAnAscendHost(t *testing.T) {
	h := as(t, hosttest.Root, hosttest.Ascend(t, hosttest.Devices{Count: 2}))
	h.wantTopLevel(2, "the files that the profile lists", "--device=ascend", "--engine=stub")
}

// stubAnswers has the stub answer the built-in profiles' question.
const stubAnswers = `STUB_ANSWERS={"What is the capital of France? Answer in one word.": "Paris is the answer."}`

// stubAsVLLM is an image that a built-in profile can run as it stands: the stub, with GNU find.
func stubAsVLLM(h onHost) v1.Image {
	stub := build.ImageOf(build.Stub, filepath.Dir(h.Stub))
	stub.Arch = runtime.GOARCH
	image, err := stub.Build()
	must(h.t, err)
	find, err := build.Image{Binary: "/usr/bin/find", Path: "/usr/bin/find", Arch: runtime.GOARCH}.Build()
	must(h.t, err)
	layers, err := find.Layers()
	must(h.t, err)
	image, err = mutate.AppendLayers(image, layers...)
	must(h.t, err)
	image, err = mutate.Config(image, v1.Config{Entrypoint: []string{stub.Path}, Env: []string{
		"PATH=/usr/local/bin:/usr/bin", "STUB_TOKEN_DELAY=20ms", stubAnswers,
	}})
	must(h.t, err)
	return image
}

// Nothing here tells Assay that the engine is the stub, so the run takes the way that one on hardware does.
func TestAUserValidatesOneAscendChipWithNoNetwork(t *testing.T) {
	h := as(t, hosttest.Member, hosttest.Ascend(t, hosttest.Devices{Count: 1}))
	image, err := layout.Write(filepath.Join(h.Dir, "image"), empty.Index)
	must(t, err)
	must(t, image.AppendImage(stubAsVLLM(h)))
	h.Run(hosttest.Root, "chmod", "-R", "a+rX", string(image))
	profile := h.write("profile", map[string]string{
		"profile.yaml": "{extends: ascend-910b3, name: impatient, longStream: {tokens: 400}}",
		"service.yaml": "spec: {scaling: {scaleDownStabilization: 5s}}",
	})
	weights := h.write("weights", map[string]string{"model.safetensors": "simulated weights"})

	_, output := h.wantTopLevel(1, "the files that the profile lists",
		"--device="+profile, "--engine-image="+string(image), "--weights="+weights)
	NewWithT(t).Expect(output).To(ContainSubstring("whose tool says that they are simulated"))
}

const llamaRuntime = `spec:
  family: llama.cpp
  container:
    image: %s
    args: ["{{.Model.Path}}", "--served-model-name={{.Service.Name}}", --port, "8000", --host, 0.0.0.0, --metrics,
      --threads, "1", --ctx-size, "2048"]
  metrics: {running: "llamacpp:requests_processing"}
`

// The image comes from a registry, the model from a hub, and the engine is real. Only the device does no work.
func TestAnEngineOnTheCPUEarnsNoHardwareOnAHost(t *testing.T) {
	g := NewWithT(t)
	h := as(t, hosttest.Root, hosttest.NVIDIA(t, hosttest.Devices{Count: 1}))
	h.WriteSpec()
	blobs := registry.WithBlobHandler(registry.NewDiskBlobHandler(t.TempDir()))
	images := httptest.NewServer(registry.New(blobs, registry.Logger(log.New(io.Discard, "", 0))))
	defer images.Close()
	tag, err := name.NewTag(strings.TrimPrefix(images.URL, "http://") + "/makers/llama:b1")
	must(t, err)
	llama, err := engines.Llama.Image(t.Context(), "", func(string) {})
	must(t, err)
	must(t, remote.Write(tag, llama))
	models := httptest.NewServer(hub.Mirror(engines.Model, labWeights(t)))
	defer models.Close()
	profile := h.write("profile", map[string]string{
		"profile.yaml": "{extends: nvidia-a10, name: on-the-cpu, longStream: {tokens: 200}, " +
			"inspection: {idle: [python3, -c, 'import signal; signal.signal(15, exit); signal.pause()']}}",
		"runtime.yaml": fmt.Sprintf(llamaRuntime, tag),
		"service.yaml": "spec: {model: {source: {uri: 'modelscope://" + engines.Model.ID + "', revision: null}}}",
	})

	output := h.startRun("--level=integrated", "--device="+profile, "--hub-endpoint="+models.URL).exits(1, "Hardware: no")
	g.Expect(output).To(MatchRegexp(`(?s)pulling .*makers/llama:b1.*the lab is ready.*downloading the model`))
	report := h.report()
	g.Expect(report.Claim.Hardware).To(BeFalse())
	g.Expect(report.Observations.RealEngine).NotTo(BeNil())
	g.Expect(report.Check(reports.CheckRuntimeServes).Status).To(Equal(reports.StatusPassed))
	onDevice := report.Check(reports.CheckRuntimeOnDevice)
	g.Expect(onDevice.Status).To(Equal(reports.StatusFailed))
	g.Expect(output).To(ContainSubstring("CPU"), "the cause")
	g.Expect(baselineValue(report, "model/origin")).To(HavePrefix("ModelScope at " + models.URL))
	g.Expect(report.Images).To(ContainElement(HaveField("Reference", ContainSubstring("/makers/llama:b1@sha256:"))))
}

func TestAHostThatCannotBeUsedIsRefusedBeforeAnyDownload(t *testing.T) {
	host := hosttest.Ascend(t, hosttest.Devices{Count: 1})
	member, outsider := as(t, hosttest.Member, host), as(t, hosttest.Outsider, host)
	const top = "--level=scale-to-zero"
	member.startRun(top, "--device=nvidia").exits(2, "found no nvidia device", "install the vendor's driver")
	outsider.startRun(top, "--device=ascend").exits(2, "sudo usermod -aG "+hosttest.DeviceGroup)

	var fetched atomic.Int32
	files := registry.New(registry.Logger(log.New(io.Discard, "", 0)))
	images := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet && strings.Contains(r.URL.Path, "/blobs/") {
			fetched.Add(1)
		}
		files.ServeHTTP(w, r)
	}))
	defer images.Close()
	tag, err := name.NewTag(strings.TrimPrefix(images.URL, "http://") + "/engine:1")
	must(t, err)
	must(t, remote.Write(tag, stubAsVLLM(member)))
	small := member.write("small", nil)
	host.Run(hosttest.Root, "mount", "-t", "tmpfs", "-o", "size=64m,mode=777", "small", small)
	weights := member.write("weights", map[string]string{"model.safetensors": "simulated weights"})
	onSmallDisk := host.Command(hosttest.Member, "ASSAY_CACHE_DIR="+small+"/cache", "PATH="+os.Getenv("PATH"),
		member.assay, "run", "--host", top, "--engine-image="+tag.String(), "--weights="+weights)
	startCommand(t, onSmallDisk).exits(2, "0.1 GiB free", "ASSAY_CACHE_DIR")
	NewWithT(t).Expect(fetched.Load()).To(BeNumerically("<=", 1), "only the image's configuration may be fetched")

	simulated := member.start("run", "--level=runtime", "--device=ascend")
	simulated.signalAt("This machine has a device of that vendor: add -host", syscall.SIGTERM).until("")
	host.Serve(hosttest.Member)
	member.startRun(top, "--engine=stub").exits(2, "the device 0 is left alone", "end that process")
}

func TestAKilledRunFreesTheHostsDevice(t *testing.T) {
	g := NewWithT(t)
	h := as(t, hosttest.Root, hosttest.NVIDIA(t, hosttest.Devices{Count: 1}))
	processes := func() string {
		return h.Run(h.user, "nvidia-smi", "--query-compute-apps=pid,gpu_uuid", "--format=csv,noheader")
	}
	before := h.state()
	run := h.startRun("--level=runtime", "--engine=stub")
	g.Expect(run.until("runtime.inventory passed")).To(BeTrue())
	g.Eventually(processes, "1m").Should(ContainSubstring("GPU-"))
	inLab := descendants(run.cmd.Process.Pid)

	must(t, hosttest.Signal(run.cmd, syscall.SIGKILL))
	wantGone(t, inLab)
	g.Expect(processes()).NotTo(ContainSubstring("GPU-"))
	g.Expect(h.state()).To(Equal(before))
}

func TestALabOnAHostOutlivesItsCommand(t *testing.T) {
	h := as(t, hosttest.Member, hosttest.Ascend(t, hosttest.Devices{Count: 2}))
	h.start("lab", "up", "--host", "--engine=stub").exits(0, "this machine's 2 x 910B3")
	defer func() { h.start("lab", "down").exits(0, "The lab is down") }()
	found, err := programs.Find("kubectl")
	must(t, err)
	kubectl := []string{"KUBECONFIG=.assay-lab/kubeconfig", h.Install(found)}
	h.Run(h.user, append(kubectl, "apply", "-f", ".assay-lab/runtime.yaml", "-f", ".assay-lab/service.yaml")...)
	h.Run(h.user, append(kubectl, "patch", "llmservice/demo", "--type=merge", "-p", `{"spec":{"scaling":{"min":1}}}`)...)
	tool := func() string { return h.Run(h.user, "npu-smi", "info") }
	NewWithT(t).Eventually(tool, "2m", "1s").Should(ContainSubstring("4242"), "the engine's process")
}
