package node

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/unix"
)

const (
	clusterDir    = "/run/programs/cluster"
	containerdDir = "/run/programs/containerd"
	modelDir      = "/run/model"
	// volumeDir is where volumes are. kube-controller-manager's host-path provisioner has no other place for them.
	volumeDir = "/tmp/hostpath_pv"
)

// isolateFilesystem gives a node its private folders. inherited maps folders there to those outside that they show.
func isolateFilesystem(h host, inherited map[string]string, spec Spec, disk *disk) error {
	// Whatever is wanted from the host is opened while this process is still the calling user:
	// the namespace's root may not enter that user's home, and the mounts below may hide it.
	fromHost := map[string]*os.File{}
	for target, source := range inherited {
		if source == "" {
			continue
		}
		dir, err := os.Open(source)
		if err != nil {
			return err
		}
		defer dir.Close()
		fromHost[target] = dir
	}
	driver, err := openHostPaths(spec.HostPaths)
	if err != nil {
		return err
	}
	files := append(systemFiles(h), spec.Files...)

	if err := becomeRoot(spec.KeepGroups); err != nil {
		return fmt.Errorf("become the namespace's root: %w", err)
	}
	if err := mount("none", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	if err := mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""); err != nil {
		return err
	}
	if err := protectCgroups(); err != nil {
		return err
	}
	for _, dir := range PrivateFolders {
		if err := mount("lab", dir, "tmpfs", 0, "mode=755"); err != nil {
			return err
		}
	}
	for target, dir := range fromHost {
		if err := bind(dir, target); err != nil {
			return err
		}
	}
	if err := disk.attach(); err != nil {
		return err
	}
	for _, file := range files {
		if err := file.write(); err != nil {
			return err
		}
	}
	// runc looks for its libraries at their path on the host, and starts itself again with no environment.
	if out, err := exec.Command("ldconfig", "-X", "-i", clusterDir+"/lib").CombinedOutput(); err != nil {
		return fmt.Errorf("ldconfig: %w: %s", err, out)
	}
	// This comes last, so that nothing above writes to a file of the host.
	if err := driver.show(); err != nil {
		return err
	}
	return mount("none", "/", "", unix.MS_REC|unix.MS_SHARED, "")
}

func becomeRoot(keepGroups bool) error {
	syscall.Umask(0o022)
	if !keepGroups {
		if err := syscall.Setgroups(nil); err != nil {
			return err
		}
	}
	return errors.Join(
		syscall.Setresgid(0, 0, 0),
		syscall.Setresuid(0, 0, 0),
		// A change of user hides a process's own /proc entries from it.
		unix.Prctl(unix.PR_SET_DUMPABLE, 1, 0, 0, 0),
		os.Chdir("/"),
	)
}

// protectCgroups makes the host's cgroups read-only in the lab. systemd gives each user a part of the tree. runc would
// make a cgroup there for each container, outside the caller's limits, and the lab's end would not remove it.
func protectCgroups() error {
	mounts, err := os.ReadFile("/proc/self/mounts")
	if err != nil {
		return err
	}
	// A user namespace may not drop the last three flags where the host has set them.
	const readOnly = unix.MS_REMOUNT | unix.MS_BIND | unix.MS_RDONLY | unix.MS_NOSUID | unix.MS_NODEV | unix.MS_NOEXEC
	for line := range strings.Lines(string(mounts)) {
		target := strings.Fields(line)[1]
		if !strings.HasPrefix(target, "/sys/fs/cgroup") { // cgroup v1 has a mount for each controller there
			continue
		}
		err := mount("none", target, "", readOnly, "")
		hiddenByAnotherMount := errors.Is(err, unix.ENOENT) || errors.Is(err, unix.EINVAL)
		if err != nil && !hiddenByAnotherMount {
			return err
		}
	}
	return nil
}

// systemFiles is the little of /etc that the cluster's programs read.
func systemFiles(h host) []File {
	files := []File{
		{Path: "/etc/passwd", Content: []byte("root:x:0:0:root:/run:/bin/false\n"), Mode: 0o644},
		{Path: "/etc/group", Content: []byte("root:x:0:\n"), Mode: 0o644},
		{Path: "/etc/hosts", Content: []byte("127.0.0.1 localhost\n" + h.ip() + " " + h.name() + "\n"), Mode: 0o644},
		{Path: "/etc/resolv.conf", Content: []byte("nameserver " + nodeIP + "\n"), Mode: 0o644},
		{Path: "/etc/machine-id", Content: fmt.Appendf(nil, "%032d\n", h+1), Mode: 0o644},
	}
	for _, path := range []string{"/etc/os-release", "/etc/protocols"} {
		if content, err := os.ReadFile(path); err == nil {
			files = append(files, File{Path: path, Content: content, Mode: 0o644})
		}
	}
	return files
}

func (f File) write() error {
	path := filepath.Clean(f.Path)
	if !Hides(path) {
		return fmt.Errorf("the lab can provide %q only under %s", f.Path, strings.Join(PrivateFolders, ", "))
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, f.Content, fs.FileMode(f.Mode))
}

func bind(source *os.File, target string) error {
	if err := makeMountPoint(source, target); err != nil {
		return err
	}
	return mount(fmt.Sprintf("/proc/self/fd/%d", source.Fd()), target, "", unix.MS_BIND, "")
}

func mount(source, target, kind string, flags uintptr, data string) error {
	if err := unix.Mount(source, target, kind, flags, data); err != nil {
		return fmt.Errorf("mount %s: %w", target, err)
	}
	return nil
}

// openNewVolumes lets any pod's user write to provisioned volumes, as local-path provisioners do.
func openNewVolumes() error {
	if err := os.MkdirAll(volumeDir, 0o755); err != nil {
		return err
	}
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return fmt.Errorf("watch the lab's volumes: %w", err)
	}
	go func() {
		for event := range watcher.Events {
			if event.Has(fsnotify.Create) {
				_ = os.Chmod(event.Name, 0o777) // it fails only if the volume is already gone
			}
		}
	}()
	return watcher.Add(volumeDir)
}
