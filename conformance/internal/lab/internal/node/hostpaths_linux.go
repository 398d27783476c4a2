package node

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// hostPaths are open files and folders of the host, by the paths at which the lab shows them.
type hostPaths map[string]*os.File

// openHostPaths must be called while this process is still the calling user, and before the lab's folders hide them.
func openHostPaths(sources map[string]string) (hostPaths, error) {
	opened := hostPaths{}
	for target, source := range sources {
		file, err := os.OpenFile(source, unix.O_PATH, 0) // which suits a socket too
		if err != nil {
			return nil, err
		}
		opened[target] = file
	}
	return opened, nil
}

// show mounts each at its path, read-only. What lies in a folder that is shown comes with that folder.
func (h hostPaths) show() error {
	var shown []string
	for _, target := range slices.Sorted(maps.Keys(h)) {
		file := h[target]
		defer file.Close()
		if slices.ContainsFunc(shown, func(dir string) bool { return strings.HasPrefix(target, dir+"/") }) {
			continue
		}
		if err := errors.Join(bind(file, target), makeReadOnly(target)); err != nil {
			return err
		}
		shown = append(shown, target)
	}
	return nil
}

// makeMountPoint makes an empty folder or file, whichever source can be mounted on.
func makeMountPoint(source *os.File, target string) error {
	info, err := source.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return os.MkdirAll(target, 0o755)
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
		return err
	}
	return os.WriteFile(target, nil, 0o644)
}

func makeReadOnly(target string) error {
	var mounted unix.Statfs_t
	if err := unix.Statfs(target, &mounted); err != nil {
		return err
	}
	// A user namespace may not drop these flags where the host has set them. Statfs gives them the same numbers.
	kept := uintptr(mounted.Flags) & (unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC)
	return mount("none", target, "", unix.MS_REMOUNT|unix.MS_BIND|unix.MS_RDONLY|kept, "")
}
