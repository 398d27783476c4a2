package machine

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	cdi "tags.cncf.io/container-device-interface/specs-go"

	"github.com/assay-project/assay/devices"
	"github.com/assay-project/assay/devices/inventory"
)

// useRoot gives the test an empty machine, whose PATH has only its bin and the system's.
func useRoot(t *testing.T) {
	root = t.TempDir()
	t.Cleanup(func() { root = "/" })
	t.Setenv("PATH", filepath.Join(root, "bin")+":/usr/bin:/bin")
}

func put(t *testing.T, path, content string) string {
	t.Helper()
	path = filepath.Join(root, path)
	g := NewWithT(t)
	g.Expect(os.MkdirAll(filepath.Dir(path), 0o755)).To(Succeed())
	g.Expect(os.WriteFile(path, []byte(content), 0o755)).To(Succeed())
	return path
}

type gpu struct {
	product, mig string
	usedMiB      int
	computes     bool
}

func uuid(i int) string { return fmt.Sprintf("GPU-00000000-0000-0000-0000-%012d", i) }

// withGPUs installs an nvidia-smi that shows these.
func withGPUs(t *testing.T, gpus ...gpu) {
	useRoot(t)
	list := "uuid, name, memory.total [MiB], mig.mode.current, memory.used [MiB], utilization.gpu [%]\n"
	var processes string
	for i, each := range gpus {
		list += fmt.Sprintf("%s, %s, 24000 MiB, %s, %d MiB, 0 %%\n", uuid(i), each.product, each.mig, each.usedMiB)
		if each.computes {
			processes += "4711, " + uuid(i) + "\n"
		}
	}
	put(t, "bin/nvidia-smi", fmt.Sprintf("#!/bin/sh\ncase $1 in\n*compute-apps*) cat %s;;\n*) cat %s;;\nesac\n",
		put(t, "processes", processes), put(t, "list", list)))
	put(t, "dev/nvidiactl", "")
	put(t, "dev/nvidia-uvm", "")
}

func TestOnlyDevicesThatAreWholeAndUnusedAreTaken(t *testing.T) {
	g := NewWithT(t)
	const a10 = "NVIDIA A10"
	withGPUs(t,
		gpu{product: a10, mig: "Disabled", usedMiB: 300, computes: true},
		gpu{product: a10, mig: "Disabled", usedMiB: 2500}, // a desktop's display
		gpu{product: a10, mig: "Disabled", usedMiB: 21000},
		gpu{product: a10, mig: "Enabled"},
		gpu{product: "Tesla T4", mig: "Disabled"},
	)
	found, err := Find(t.Context(), "nvidia-a10")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(found.Free).To(HaveExactElements(HaveField("ID", uuid(1))))
	g.Expect(found.LeftAlone).To(HaveExactElements(
		ContainSubstring("another process"), ContainSubstring("21000 of its 24000 MiB"),
		ContainSubstring("partitions"), ContainSubstring("Tesla T4"),
	))
}

func TestAMachineThatCannotBeUsedIsRefusedWithTheRemedy(t *testing.T) {
	free := gpu{product: "NVIDIA A10", mig: "Disabled"}
	for remedy, spoil := range map[string]func(*testing.T){
		"nvidia-smi is not on PATH": func(t *testing.T) { t.Setenv("PATH", t.TempDir()) },
		"see that the driver is loaded": func(t *testing.T) {
			put(t, "bin/nvidia-smi", "#!/bin/sh\necho NVIDIA-SMI has failed; exit 9\n")
		},
		"sudo nvidia-modprobe": func(*testing.T) { _ = os.Remove(filepath.Join(root, "dev/nvidia-uvm")) },
		"end that process":     func(t *testing.T) { put(t, "processes", "1, "+uuid(0)+"\n") },
	} {
		t.Run(remedy, func(t *testing.T) {
			withGPUs(t, free)
			spoil(t)
			NewWithT(t).Expect(Find(t.Context(), "nvidia")).Error().To(MatchError(ContainSubstring(remedy)))
		})
	}
}

func TestAProductWithNoProfileGetsOne(t *testing.T) {
	g := NewWithT(t)
	withGPUs(t, gpu{product: "NVIDIA RTX A5000", mig: "[N/A]"})
	found, err := Find(t.Context(), "NVIDIA")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(found.Profile.Name).To(Equal("nvidia-rtx-a5000"))
}

func quiet(string) {}

func TestASpecFromBeforeAnUpgradeGivesWayToANewOne(t *testing.T) {
	g := NewWithT(t)
	withGPUs(t, gpu{product: "NVIDIA A10", mig: "Disabled"})
	device, hook := put(t, "dev/nvidia0", ""), put(t, "bin/hook", "")
	specWith := func(library string) string {
		return fmt.Sprintf(`{cdiVersion: 1.1.0, kind: nvidia.com/gpu,
			devices: [{name: all}, {name: %s, containerEdits: {deviceNodes: [{path: %s, gid: 44}], additionalGids: [44]}}],
			containerEdits: {mounts: [{hostPath: %s, containerPath: /lib/cuda}], hooks: [{path: %s}]}}`,
			uuid(0), device, library, hook)
	}
	old, current := put(t, "lib/libcuda.so.570", ""), put(t, "lib/libcuda.so.580", "")
	own := put(t, "etc/cdi/nvidia.yaml", strings.ReplaceAll(specWith(old), "\t", " "))
	put(t, "bin/nvidia-ctk", "#!/bin/sh\necho '"+strings.ReplaceAll(specWith(current), "\t", " ")+"'\n")
	found, err := Find(t.Context(), "nvidia")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(found.Recipe(t.Context(), quiet)).To(HaveField("Origin", own))

	g.Expect(os.Remove(old)).To(Succeed())
	recipe, err := found.Recipe(t.Context(), quiet)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(recipe.Origin).To(HavePrefix("nvidia-ctk cdi generate"))
	inLab, err := recipe.ForLab()
	g.Expect(err).NotTo(HaveOccurred())
	var spec cdi.Spec
	g.Expect(json.Unmarshal(inLab.Spec, &spec)).To(Succeed())
	g.Expect(inLab.HostPaths).To(Equal(map[string]string{
		spec.ContainerEdits.Mounts[0].HostPath: current, spec.ContainerEdits.Hooks[0].Path: hook,
	}))
	g.Expect(spec.Devices).To(Equal([]cdi.Device{{Name: "0", ContainerEdits: withFiles([]string{device})}}))
	g.Expect(cdi.ValidateVersion(&spec)).To(Succeed())
}

func profile(g *WithT, name string) *devices.Profile {
	selected, err := devices.Select(name, nil)
	g.Expect(err).NotTo(HaveOccurred())
	return selected
}

func TestEachVendorsProfileFindsTheFilesOfOneDevice(t *testing.T) {
	const pci = "sys/bus/pci/devices/0000:1b:00.0/"
	for vendor, want := range map[string]struct{ shared, own []string }{
		"ascend": {[]string{"davinci_manager", "devmm_svm"}, []string{"davinci1"}},
		"amd":    {[]string{"kfd"}, []string{"dri/card2", "dri/renderD129"}},
		"intel":  {nil, []string{"accel/accel3", "accel/accel_controlD3"}},
	} {
		t.Run(vendor, func(t *testing.T) {
			g := NewWithT(t)
			useRoot(t)
			for folder, name := range map[string]string{
				"drm/card2": "dri/card2", "drm/controlD66": "dri/card2", "drm/renderD129": "dri/renderD129",
				"accel/accel3": "accel/accel3", "accel/accel_controlD3": "accel/accel_controlD3",
			} {
				put(t, pci+folder+"/uevent", "MAJOR=226\nDEVNAME="+name+"\n")
			}
			create := func(names []string) (paths []string) {
				for _, name := range names {
					paths = append(paths, put(t, "dev/"+name, ""))
				}
				return paths
			}
			create([]string{"davinci0", "davinci10"})
			shared, own := create(want.shared), create(want.own)
			m := Machine{Profile: profile(g, vendor), Free: []inventory.Device{{ID: "1", BusID: "0000:1B:00.0"}}}
			recipe, err := m.Recipe(t.Context(), quiet)
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(recipe.Shared).To(Equal(withFiles(shared)))
			g.Expect(recipe.Own).To(HaveExactElements(withFiles(own)))
		})
	}
}

func TestASpecThatNumbersDevicesInItsOwnWayIsReadByTheirFiles(t *testing.T) {
	g := NewWithT(t)
	useRoot(t)
	zero, one := put(t, "dev/davinci0", ""), put(t, "dev/davinci1", "")
	text, err := json.Marshal(cdi.Spec{Devices: []cdi.Device{
		{Name: "all", ContainerEdits: withFiles([]string{zero, one})},
		{Name: "0", ContainerEdits: withFiles([]string{one})},
		{Name: "1", ContainerEdits: withFiles([]string{zero})},
	}})
	g.Expect(err).NotTo(HaveOccurred())
	put(t, "var/run/cdi/ascend.json", string(text))
	chips := []inventory.Device{{ID: "0"}, {ID: "1"}}
	m := Machine{Profile: profile(g, "ascend"), Seen: inventory.Inventory{Devices: chips}, Free: chips[:1]}
	recipe, err := m.Recipe(t.Context(), quiet)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(recipe.Own).To(HaveExactElements(withFiles([]string{zero})))
}

func TestReplicasShareWhatTheMachineHas(t *testing.T) {
	// The profile has 2 replicas, each with 4 CPUs and 16Gi.
	for _, c := range []struct {
		devices, cpus, memoryGiB int
		want                     string
	}{
		{2, 16, 64, "2 x 4, 16Gi, unchanged"},
		{1, 8, 32, "2 x 4, 16Gi, unchanged"},
		{1, 4, 15, "2 x 3, 12Gi, changed"},
		{2, 8, 31, "2 x 3500m, 14Gi, changed"},
		{2, 16, 15, "1 x 4, 12Gi, changed"},
		{1, 4, 8, "refused"},
	} {
		g := NewWithT(t)
		m := Machine{Free: make([]inventory.Device, c.devices), Room: Room{c.cpus, int64(c.memoryGiB) * gib}}
		fit, err := m.Fit(profile(g, "nvidia-a10"))
		got := fmt.Sprintf("%d x %s, %s, changed", fit.Replicas, &fit.CPU, &fit.Memory)
		if fit.Change == "" {
			got = strings.Replace(got, "changed", "unchanged", 1)
		}
		if err != nil {
			got = "refused"
		}
		g.Expect(got).To(Equal(c.want), "%+v", c)
	}
}
