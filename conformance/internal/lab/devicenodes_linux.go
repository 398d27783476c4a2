package lab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"

	"golang.org/x/sys/unix"
)

// startWithOwnNodes starts cmd where each of the files is another node of the same device, which all may open.
// It is for the host's root: the lab's root is an ordinary user to the host, and cannot make such nodes.
func startWithOwnNodes(cmd *exec.Cmd, files []string) error {
	started := make(chan error)
	go func() {
		// The mounts are this thread's alone, and its child's. It stays locked, so nothing else ever runs on it.
		runtime.LockOSThread()
		err := mountOwnNodes(files)
		if err == nil {
			err = cmd.Start()
		}
		started <- err
	}()
	return <-started
}

func mountOwnNodes(files []string) error {
	// Any folder would do, since it is covered only for a moment.
	const workshop = "/dev/shm"
	if err := unix.Unshare(unix.CLONE_NEWNS); err != nil {
		return err
	}
	if err := unix.Mount("none", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""); err != nil {
		return err
	}
	if err := unix.Mount("devices", workshop, "tmpfs", 0, "mode=700"); err != nil {
		return err
	}
	for i, file := range files {
		if err := coverWithOwnNode(file, filepath.Join(workshop, strconv.Itoa(i))); err != nil {
			return fmt.Errorf("make the lab's own %s: %w", file, err)
		}
	}
	return unix.Unmount(workshop, unix.MNT_DETACH)
}

func coverWithOwnNode(file, own string) error {
	var stat unix.Stat_t
	if err := unix.Stat(file, &stat); err != nil {
		return err
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFCHR {
		return errors.New("it is no character device")
	}
	if err := unix.Mknod(own, unix.S_IFCHR, int(stat.Rdev)); err != nil {
		return err
	}
	if err := os.Chmod(own, 0o666); err != nil {
		return err
	}
	return unix.Mount(own, file, "", unix.MS_BIND, "")
}
