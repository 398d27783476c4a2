package machine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"
	cdi "tags.cncf.io/container-device-interface/specs-go"

	"github.com/assay-project/assay/devices/inventory"
	"github.com/assay-project/assay/internal/programs"
)

// specFiles are where container runtimes look for CDI specs. The more current folder is first.
var specFiles = []string{"/var/run/cdi/*.yaml", "/var/run/cdi/*.json", "/etc/cdi/*.yaml", "/etc/cdi/*.json"}

// Recipe is what a container needs in order to use the free devices.
type Recipe struct {
	// Shared is for a container that has any device, and Own has one more entry for each of Machine.Free.
	Shared cdi.ContainerEdits
	Own    []cdi.ContainerEdits
	// Origin says where the recipe came from.
	Origin string
}

// Recipe takes the first of these that covers every free device: a CDI spec of this machine, the one that the vendor's
// generator prints, and the files that the profile lists.
func (m *Machine) Recipe(ctx context.Context, progress func(string)) (Recipe, error) {
	files, _ := expand(specFiles)
	for _, file := range files {
		text, _ := os.ReadFile(file)
		// One for other devices does not count, and neither does one from before the driver's last upgrade.
		if recipe, err := m.fromSpec(text, file); err == nil {
			return recipe, nil
		}
	}
	host := m.Profile.Host
	switch {
	case len(host.Generate) > 0:
		return m.generate(ctx, progress)
	case len(host.DeviceFiles) > 0:
		return m.fromProfile()
	}
	return Recipe{}, fmt.Errorf("no CDI spec in /etc/cdi or /var/run/cdi names the device %s, and the profile %s does "+
		"not list its files; add host.deviceFiles to the profile", m.Free[0].ID, m.Profile.Name)
}

func (m *Machine) generate(ctx context.Context, progress func(string)) (Recipe, error) {
	command := m.Profile.Host.Generate
	program, err := exec.LookPath(command[0])
	if err != nil {
		program, err = programs.Ensure(ctx, progress, command[0])
	}
	if err != nil {
		return Recipe{}, fmt.Errorf("this machine has no CDI spec for its devices, and no %s to write one: %w; "+
			"install the vendor's container toolkit", command[0], err)
	}
	generator := exec.CommandContext(ctx, program, command[1:]...)
	// A generator looks for its hooks' programs on PATH.
	generator.Env = append(os.Environ(), "PATH="+filepath.Dir(program)+":"+os.Getenv("PATH"))
	text, err := programs.Output(generator)
	if err != nil {
		return Recipe{}, err
	}
	origin := strings.Join(command, " ")
	recipe, err := m.fromSpec(text, origin)
	if err != nil {
		return Recipe{}, fmt.Errorf("cannot use the CDI spec that `%s` prints: %w", origin, err)
	}
	return recipe, nil
}

func (m *Machine) fromSpec(text []byte, origin string) (Recipe, error) {
	var spec cdi.Spec
	if err := yaml.Unmarshal(text, &spec); err != nil {
		return Recipe{}, err
	}
	recipe := Recipe{Shared: spec.ContainerEdits, Origin: origin}
	for _, device := range m.Free {
		i := slices.IndexFunc(spec.Devices, func(entry cdi.Device) bool { return m.describes(entry, device) })
		if i < 0 {
			return Recipe{}, fmt.Errorf("it has no entry for the device %s alone", device.ID)
		}
		recipe.Own = append(recipe.Own, spec.Devices[i].ContainerEdits)
	}
	var problems []error
	for _, path := range slices.Concat(recipe.DeviceFiles(), recipe.hostPaths()) {
		_, err := os.Stat(path)
		problems = append(problems, err)
	}
	return recipe, errors.Join(problems...)
}

// describes reports whether an entry of a spec gives a container this device, and no other. Where the profile lists
// each device's files, those decide, since a spec may number the devices in another way than the tool.
func (m *Machine) describes(entry cdi.Device, device inventory.Device) bool {
	if len(m.Profile.Host.DeviceFiles) == 0 {
		return strings.EqualFold(entry.Name, device.ID)
	}
	for _, other := range m.Seen.Devices {
		files, _ := m.filesOf(other)
		gives := slices.ContainsFunc(entry.ContainerEdits.DeviceNodes, func(node *cdi.DeviceNode) bool {
			return slices.Contains(files, cmp.Or(node.HostPath, node.Path))
		})
		if gives != (other.ID == device.ID) {
			return false
		}
	}
	return true
}

func (m *Machine) fromProfile() (Recipe, error) {
	control, err := expand(m.Profile.Host.ControlFiles)
	recipe := Recipe{Shared: withFiles(control), Origin: "the files that the profile lists"}
	for _, device := range m.Free {
		files, ownErr := m.filesOf(device)
		recipe.Own, err = append(recipe.Own, withFiles(files)), errors.Join(err, ownErr)
	}
	return recipe, err
}

func withFiles(files []string) (edits cdi.ContainerEdits) {
	for _, file := range files {
		edits.DeviceNodes = append(edits.DeviceNodes, &cdi.DeviceNode{Path: file})
	}
	return edits
}
