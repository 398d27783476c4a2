package inventory

import (
	"path"
	"regexp"
)

// defaultTables are what amd-smi and hl-smi print with no arguments. No profile asks for these, since they have less
// than it needs, but they are what users save. Both give each device two rows, and know it by its PCI address.
var defaultTables = []struct {
	program  string
	head     *regexp.Regexp
	patterns Patterns
}{
	{"amd-smi", regexp.MustCompile(`(?i)\| *BDF +GPU-Name *\|`), Patterns{
		Device: regexp.MustCompile(`\| *[[:xdigit:]]{4}:[[:xdigit:]]{2}:`),
		ID:     regexp.MustCompile(`^\| *(\S+)`),
		// A long name loses its start to three dots.
		Product:    regexp.MustCompile(`^\| *\S+ +(?:\.\.\.)?([^|]+)`),
		Sharing:    regexp.MustCompile(`(?i)\b([CDQT]PX)/`),
		Load:       regexp.MustCompile(`^.*\n[^|]*\|[^|]*\| *(\d+) %`),
		MemoryUsed: regexp.MustCompile(`(?i)(\d+)/\d+ MB`),
		Memory:     regexp.MustCompile(`(?i)/(\d+) MB`),
		Driver:     regexp.MustCompile(`(?i)amdgpu version: *(\d\S*)`),
		Runtime:    regexp.MustCompile(`(?i)(ROCm version: *\d\S*)`),
		Firmware:   regexp.MustCompile(`(?i)VBIOS version: *(\S+)`),
	}},
	{"hl-smi", regexp.MustCompile(`(?i)\| *AIP +Name\b`), Patterns{
		Device:     regexp.MustCompile(`(?i)\| +\d+ +HL-`),
		ID:         regexp.MustCompile(`^\|[^|]*\| *(\S+)`),
		Product:    regexp.MustCompile(`^\| +\d+ +(\S+)`),
		Load:       regexp.MustCompile(`(?i)MiB *\| *(\d+)%`),
		MemoryUsed: regexp.MustCompile(`(?i)(\d+MiB) */`),
		Memory:     regexp.MustCompile(`(?i)/ *(\d+MiB)`),
		Driver:     regexp.MustCompile(`(?i)\| Driver Version: *(\S+)`),
	}},
}

// parseDefaultTable returns false unless text is the tool's one of defaultTables.
func (t Tool) parseDefaultTable(text string) (Inventory, bool) {
	for _, table := range defaultTables {
		if table.program != path.Base(t.Command[0]) || !table.head.MatchString(text) {
			continue
		}
		found := table.patterns.parse(text)
		for i := range found.Devices {
			found.Devices[i].BusID = found.Devices[i].ID
		}
		return found, true
	}
	return Inventory{}, false
}
