package node

import (
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// diskFolders are the lab's folders that grow with its images and weights, by their names on the disk.
var diskFolders = map[string]string{"state": "/var/lib", "volumes": volumeDir}

// disk is the node's folder on the host. A nil disk is none, and has nothing to attach or release.
type disk struct {
	root      *os.Root
	abandoned []*os.Root

	mu sync.Mutex // keeps attach and release apart
}

// openDisk must be called while this process is still the calling user, who may enter the folders above the disk.
func openDisk(spec Spec) (*disk, error) {
	if spec.Disk == "" {
		return nil, nil
	}
	syscall.CloseOnExec(DiskLockFD)
	root, err := os.OpenRoot(spec.Disk)
	if err != nil {
		return nil, err
	}
	d := &disk{root: root}
	for _, dir := range spec.AbandonedDisks {
		if abandoned, err := os.OpenRoot(dir); err == nil { // another lab may have removed it by now
			d.abandoned = append(d.abandoned, abandoned)
		}
	}
	return d, nil
}

// attach empties the abandoned disks, and mounts this one over the diskFolders.
func (d *disk) attach() error {
	if d == nil {
		return nil
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, abandoned := range d.abandoned {
		if err := errors.Join(empty(abandoned), abandoned.Close()); err != nil {
			log.Printf("empty the abandoned disk %s: %v", abandoned.Name(), err)
		}
	}
	for name, target := range diskFolders {
		if err := d.root.Mkdir(name, 0o755); err != nil {
			return err
		}
		dir, err := d.root.Open(name)
		if err != nil {
			return err
		}
		if err := errors.Join(bind(dir, target), dir.Close()); err != nil {
			return err
		}
	}
	return nil
}

// release ends every other process of the lab, and empties the disk.
func (d *disk) release() (err error) {
	if d == nil {
		return nil
	}
	d.mu.Lock() // it is never unlocked: the process is about to exit
	// A folder that is a mount point cannot be removed, and kubelet has made many.
	for _, target := range diskFolders {
		_ = unix.Unmount(target, unix.MNT_DETACH) // it fails only if attach never got that far
	}
	for range 10 {
		// This is the first process of its namespace, so -1 is the rest of the lab and nothing else.
		_ = syscall.Kill(-1, syscall.SIGKILL)
		if err = empty(d.root); err == nil {
			return nil
		}
		time.Sleep(100 * time.Millisecond) // a dying process may have made one more file
	}
	return fmt.Errorf("empty the lab's disk: %w", err)
}

func empty(dir *os.Root) error {
	entries, err := fs.ReadDir(dir.FS(), ".")
	for _, entry := range entries {
		err = errors.Join(err, dir.RemoveAll(entry.Name()))
	}
	return err
}
