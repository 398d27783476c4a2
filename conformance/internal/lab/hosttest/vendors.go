package hosttest

import (
	"cmp"
	_ "embed"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/internal/programs"
	"github.com/assay-project/assay/stub/simulation"
)

//go:embed testdata/nvml.c
var nvmlSource string

const (
	// DeviceGroup may open the devices of an Ascend host.
	DeviceGroup = "HwHiAiUser"
	// DriverVersion is that of an NVIDIA host's libraries.
	DriverVersion = "999.0.simulated"
	// SpecFile is where WriteSpec puts an NVIDIA host's CDI spec.
	SpecFile = "/etc/cdi/nvidia.yaml"
)

// Devices says what a pretend host has.
type Devices struct {
	Count int
	// Product and MemoryMiB, if set, replace those of the vendor's default profile.
	Product   string
	MemoryMiB int
}

// NVIDIA returns a host with NVIDIA's real container toolkit over a simulated driver. It has no CDI spec yet.
func NVIDIA(t testing.TB, has Devices) *Host {
	t.Helper()
	profile, node := has.describe(t, "nvidia")
	described := simulation.Host{Allocation: node.Allocation(node.IDs()), ProcessArgs: profile.Tool.InUse.Command[1:]}
	described.Processes.Device = nvidiaProcess(described.ProcessArgs)

	h := newHost(t)
	h.makeDevices("root", "666", described, "/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/nvidia-uvm-tools")
	h.WriteFile("/usr/bin/nvidia-smi", described.AppendTo(h.read(h.Stub)), 0o755)
	for _, name := range []string{"nvidia-ctk", "nvidia-cdi-hook", "nvidia-container-runtime"} {
		program, err := programs.Find(name)
		must(t, err)
		h.Run(Root, "install", program, "/usr/bin")
	}
	hardware := profile.Simulation.Hardware
	h.installLibrary("libcuda", "")
	h.installLibrary("libnvidia-ml", nvmlSource,
		fmt.Sprintf("-DPRODUCT=%q", hardware.Product), "-DMEMORY_MIB="+strconv.Itoa(hardware.MemoryMiB),
		fmt.Sprintf("-DVERSION=%q", DriverVersion), `-DUUIDS="`+strings.Join(node.IDs(), `","`)+`"`)
	h.Run(Root, "ldconfig")
	return h
}

// WriteSpec has the real nvidia-ctk write an NVIDIA host's CDI spec.
func (h *Host) WriteSpec() {
	h.t.Helper()
	h.Run(Root, "nvidia-ctk", "cdi", "generate", "--output="+SpecFile)
}

// nvidiaProcess is the template of a row with the fields that --query-compute-apps asks for.
func nvidiaProcess(args []string) string {
	_, fields, _ := strings.Cut(args[0], "=")
	return strings.NewReplacer(",", ", ", "pid", "4242", "gpu_uuid", "{{.ID}}", "process_name", "simulated",
		"used_memory", "{{.MemoryUsedMiB}} MiB").Replace(fields)
}

// installLibrary compiles one of the driver's libraries into the system's folder for them.
func (h *Host) installLibrary(name, source string, flags ...string) {
	h.t.Helper()
	file := filepath.Join(h.t.TempDir(), name+".so."+DriverVersion)
	gcc := exec.Command("gcc", append(flags, "-shared", "-fPIC", "-Wl,-soname,"+name+".so.1", "-o", file, "-xc", "-")...)
	gcc.Stdin = strings.NewReader(source)
	_, err := programs.Output(gcc)
	must(h.t, err)
	multiarch, err := programs.Output(exec.Command("gcc", "-print-multiarch"))
	must(h.t, err)
	h.Run(Root, "install", file, filepath.Join("/usr/lib", strings.TrimSpace(string(multiarch))))
}

// Ascend returns a host with the files of Huawei's driver, whose devices are open only to DeviceGroup.
func Ascend(t testing.TB, has Devices) *Host {
	t.Helper()
	_, node := has.describe(t, "ascend")
	described := simulation.Host{Allocation: node.Allocation(node.IDs()), Processes: simulation.ToolOutput{
		Head:   "| NPU   Chip     | Process id   | Process name             | Process memory(MB)      |",
		Device: `| {{printf "%-5d" .InPod}} 0        | 4242         | simulated                | {{.MemoryUsedMiB}} |`,
	}}

	h := newHost(t)
	h.Run(Root, "sh", "-c", "echo "+DeviceGroup+":x:"+groupID+": >>/etc/group")
	h.makeDevices(groupID, "660", described, "/dev/davinci_manager", "/dev/devmm_svm", "/dev/hisi_hdc")
	h.WriteFile("/usr/local/bin/npu-smi", described.AppendTo(h.read(h.Stub)), 0o755)
	const noDriver = "Simulated: there is no driver here.\n"
	for path, content := range map[string]string{
		"/usr/local/Ascend/driver/lib64/README": noDriver,
		"/usr/local/Ascend/driver/version.info": "Version=simulated\n",
		"/usr/local/dcmi/README":                noDriver,
		"/etc/ascend_install.info":              "Driver_Install_Status=simulated\n",
	} {
		h.WriteFile(path, []byte(content), 0o644)
	}
	return h
}

// describe returns the vendor's default profile with these devices in its simulation, and a node that has them.
func (d Devices) describe(t testing.TB, vendor string) (*devices.Profile, *simulation.Node) {
	t.Helper()
	profile, err := devices.Select(vendor, nil)
	must(t, err)
	hardware := &profile.Simulation.Hardware
	hardware.Product = cmp.Or(d.Product, hardware.Product)
	hardware.MemoryMiB = cmp.Or(d.MemoryMiB, hardware.MemoryMiB)
	node, err := simulation.NewNode(simulation.Config{Resource: vendor, Count: d.Count, Hardware: *hardware})
	must(t, err)
	return profile, node
}

// makeDevices makes a character device for each device and control file. All have the numbers of /dev/full, which
// can be opened and which nothing else keeps open. Each is a file of its own, with its own locks and times.
func (h *Host) makeDevices(group, mode string, described simulation.Host, controls ...string) {
	h.t.Helper()
	files := slices.Clone(controls)
	for _, device := range described.Devices {
		files = append(files, device.File)
	}
	for _, file := range files {
		h.Run(Root, "mknod", "--mode="+mode, file, "c", "1", "7")
	}
	h.Run(Root, append([]string{"chgrp", group}, files...)...)
}
