package lab

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/assay-project/assay/internal/programs"
)

func disksDir() (string, error) {
	cache, err := programs.CacheDir()
	return filepath.Join(cache, "disks"), err
}

// newDisk makes and locks an empty folder that the lab's root may write to.
func newDisk(ctx context.Context) (*disk, error) {
	all, err := disksDir()
	if err != nil {
		return nil, err
	}
	// Until the new folder is locked, another lab would take it for abandoned.
	unlock, err := programs.Lock(ctx, all)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := os.MkdirAll(all, 0o700); err != nil {
		return nil, err
	}
	d := &disk{abandoned: removeOrListUnused(all)}
	if d.dir, err = os.MkdirTemp(all, "lab-"); err != nil {
		return nil, err
	}
	if os.Geteuid() == 0 {
		if err := os.Chown(d.dir, rootsFirstID, rootsFirstID); err != nil {
			return nil, err
		}
	}
	if d.lock, err = os.Open(d.dir); err != nil {
		return nil, err
	}
	if !tryLock(d.lock) {
		return nil, errors.Join(errors.New("cannot lock "+d.dir+"; set ASSAY_CACHE_DIR to a folder on a local disk"),
			d.lock.Close())
	}
	return d, nil
}

// removeEmptyDisks removes the folders that ended nodes have emptied. A node may not remove its own.
func removeEmptyDisks() {
	all, err := disksDir()
	if err != nil {
		return
	}
	if _, err := os.Stat(all); err != nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopLimit)
	defer cancel()
	if unlock, err := programs.Lock(ctx, all); err == nil {
		defer unlock()
		removeOrListUnused(all)
	}
}

// removeOrListUnused looks at the disks that no lab has locked. It removes the empty ones, and returns the rest.
func removeOrListUnused(all string) (notEmpty []string) {
	entries, _ := os.ReadDir(all)
	for _, entry := range entries {
		dir, err := os.Open(filepath.Join(all, entry.Name()))
		if err != nil {
			continue
		}
		if tryLock(dir) && os.Remove(dir.Name()) != nil {
			notEmpty = append(notEmpty, dir.Name())
		}
		dir.Close()
	}
	return notEmpty
}
