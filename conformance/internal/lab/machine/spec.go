package machine

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strconv"

	cdi "tags.cncf.io/container-device-interface/specs-go"
)

const (
	specKind = "assay.dev/device"
	// specVersion is one that the lab's containerd reads. A vendor's own spec may be newer.
	specVersion = "0.5.0"
	// driverDir is where the lab shows the files of the host that a recipe names.
	driverDir = "/run/driver"
)

// ForLab is a recipe as the lab's containerd takes it.
type ForLab struct {
	// Spec is the text of a CDI spec, and Names has the full name there of each device, in the recipe's order.
	Spec  []byte
	Names []string
	// HostPaths gives the file or folder of the host that the lab must show at each path that Spec names.
	HostPaths map[string]string
}

// ForLab leaves out what has no meaning in the lab's namespaces, such as the host's users and groups.
func (r Recipe) ForLab() (lab ForLab, err error) {
	lab.HostPaths = map[string]string{}
	inLab := map[string]string{}
	// Each has a folder of its own, so that a link, or a file in a folder that is shown too, needs no special care.
	for i, path := range r.hostPaths() {
		inLab[path] = filepath.Join(driverDir, strconv.Itoa(i), filepath.Base(path))
		lab.HostPaths[inLab[path]] = path
	}
	spec := cdi.Spec{Version: specVersion, Kind: specKind, ContainerEdits: translate(r.Shared, inLab)}
	for i, own := range r.Own {
		spec.Devices = append(spec.Devices, cdi.Device{Name: strconv.Itoa(i), ContainerEdits: translate(own, inLab)})
		lab.Names = append(lab.Names, specKind+"="+strconv.Itoa(i))
	}
	lab.Spec, err = json.Marshal(spec)
	return lab, err
}

func translate(edits cdi.ContainerEdits, inLab map[string]string) cdi.ContainerEdits {
	translated := cdi.ContainerEdits{Env: edits.Env}
	for _, node := range edits.DeviceNodes {
		translated.DeviceNodes = append(translated.DeviceNodes, &cdi.DeviceNode{Path: node.Path, HostPath: node.HostPath})
	}
	for _, mount := range edits.Mounts {
		moved := *mount
		if path, fromHost := inLab[mount.HostPath]; fromHost {
			// The lab has it read-only, and a container may not undo that.
			moved.HostPath, moved.Options = path, []string{"rbind", "ro", "nosuid", "nodev"}
		}
		translated.Mounts = append(translated.Mounts, &moved)
	}
	for _, hook := range edits.Hooks {
		moved := *hook
		moved.Path = inLab[hook.Path]
		translated.Hooks = append(translated.Hooks, &moved)
	}
	return translated
}

func (r Recipe) edits() []cdi.ContainerEdits { return append([]cdi.ContainerEdits{r.Shared}, r.Own...) }

// DeviceFiles lists the recipe's files under /dev.
func (r Recipe) DeviceFiles() (files []string) {
	for _, edits := range r.edits() {
		for _, node := range edits.DeviceNodes {
			files = append(files, cmp.Or(node.HostPath, node.Path))
		}
	}
	slices.Sort(files)
	return slices.Compact(files)
}

// hostPaths lists the driver's files that the recipe mounts, and the programs of its hooks.
func (r Recipe) hostPaths() (paths []string) {
	for _, edits := range r.edits() {
		for _, mount := range edits.Mounts {
			if filepath.IsAbs(mount.HostPath) { // unlike the source of a tmpfs
				paths = append(paths, mount.HostPath)
			}
		}
		for _, hook := range edits.Hooks {
			paths = append(paths, hook.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
