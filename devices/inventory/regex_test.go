package inventory_test

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	"github.com/assay-project/assay/devices/inventory"
)

func toolOf(g *WithT, description string) (tool inventory.Tool) {
	g.Expect(yaml.UnmarshalStrict([]byte(description), &tool)).To(Succeed())
	return tool
}

func TestAProfileCanSayHowItsToolSpeaks(t *testing.T) {
	const plain = `{command: [my-smi], parser: regex, patterns: {device: card, id: 'card(\d)', product: 'is (\w+)',
  health: 'state=(.+)', memory: 'of (\d+)', memoryUsed: '(\d+) of'`
	const output = "SDK 3.1\ncard0 is C500, 31457280 of 68719476736, state=Available\n" +
		"card1 is C500 sGPU, 0 of 1073741824, state=Not Available\n"
	g := NewWithT(t)
	told := toolOf(g, plain+`, healthyWord: available, memoryUnit: B, runtime: 'SDK (\S+)', sharing: '(sGPU)'}}`)
	seen, err := told.Parse([]byte(output))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(seen.Runtime).To(Equal("3.1"))
	g.Expect(seen.Devices).To(Equal([]inventory.Device{
		{ID: "0", Product: "C500", Health: "OK", MemoryMiB: 65536, MemoryUsedMiB: new(30)},
		{ID: "1", Product: "C500", Health: "Not Available", MemoryMiB: 1024, MemoryUsedMiB: new(0), Sharing: "sgpu"},
	}))

	seen, err = toolOf(g, plain+"}}").Parse([]byte(output))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(seen.Devices[0].MemoryUsedMiB).To(BeNil(), "bytes must not pass for MiB")
	g.Expect(toolOf(g, plain+", memoryUnit: bytes}}").Validate()).To(MatchError(ContainSubstring("memoryUnit")))
}

func TestTheTablesThatToolsPrintByDefaultAreRead(t *testing.T) {
	const amd = `| AMD-SMI 26.0.0      amdgpu version: 6.14.14  ROCm version: 7.0.0            |
| BDF                        GPU-Name | Mem-Uti   Temp   UEC       Power-Usage |
| GPU  HIP-ID  OAM-ID  Partition-Mode | GFX-Uti    Fan               Mem-Usage |
| 0000:0a:00.0 ...Instinct MI300X OAM | 3 %      40 °C   0           150/750 W |
|   0       0       1        SPX/NPS1 | 71 %       N/A          9000/196592 MB |
| 0000:0b:00.0    AMD Instinct MI300X | N/A        N/A   0           N/A/750 W |
|   1       1       2        CPX/NPS4 | N/A        N/A            100/24574 MB |
`
	const gaudi = `| Driver Version:                                     1.22.0-abcdef0          |
| AIP  Name        Persistence-M| Bus-Id        Disp.A | Volatile Uncor-Events|
|   0  HL-225              N/A  | 0000:0a:00.0     N/A |                   0  |
| N/A   30C   P0  300W /  600W  |  9000MiB /  98304MiB |    71%            9% |
`
	g := NewWithT(t)
	busy := inventory.Device{ID: "0000:0a:00.0", BusID: "0000:0a:00.0", MemoryUsedMiB: new(9000), LoadPercent: new(71.0)}

	seen, err := toolOf(g, "{command: [amd-smi, static], parser: amd-smi}").Parse([]byte(amd))
	g.Expect(err).NotTo(HaveOccurred())
	busy.Product, busy.MemoryMiB = "Instinct MI300X OAM", 196592
	g.Expect(seen.Devices).To(HaveExactElements(busy, HaveField("Sharing", "cpx")))
	g.Expect(seen.Driver).To(Equal("6.14.14"))

	const hlSMI = `{command: [hl-smi], parser: regex, patterns: {device: '(?m)^HL-', id: ',(.+)', product: '(.+),'}}`
	seen, err = toolOf(g, hlSMI).Parse([]byte(gaudi))
	g.Expect(err).NotTo(HaveOccurred())
	busy.Product, busy.MemoryMiB = "HL-225", 98304
	g.Expect(seen.Devices).To(HaveExactElements(busy))
}
