package programs

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"
)

// doneMarker is written last, so that an interrupted installation is never used.
const doneMarker = ".installed"

// CacheDir is the per-user cache: $ASSAY_CACHE_DIR, or assay/ in the user's cache folder.
func CacheDir() (string, error) {
	if dir := os.Getenv("ASSAY_CACHE_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("%w; set ASSAY_CACHE_DIR to a folder for Assay's programs", err)
	}
	return filepath.Join(dir, "assay"), nil
}

// Dir is the package's folder, whether or not it is installed.
func (p Package) Dir() (string, error) {
	cache, err := CacheDir()
	return filepath.Join(cache, "programs", p.Name), err
}

// Installed reports whether the package is complete in the cache.
func (p Package) Installed() bool {
	dir, err := p.Dir()
	if err != nil {
		return false
	}
	_, err = os.Stat(filepath.Join(dir, doneMarker))
	return err == nil
}

// Find returns the path of one of the package's programs. It never installs anything.
func (p Package) Find(name string) (string, error) {
	if !p.Installed() {
		return "", fmt.Errorf("%s is not installed in Assay's cache; run: make setup", name)
	}
	dir, err := p.Dir()
	return filepath.Join(dir, "bin", name), err
}

// Find returns the path of a pinned program, or of one of the system. It never installs anything.
func Find(name string) (string, error) {
	if p, pinned := packageOf(name); pinned {
		return p.Find(name)
	}
	// An ordinary user's PATH often lacks the sbin folders.
	for _, candidate := range []string{name, "/usr/sbin/" + name, "/sbin/" + name} {
		if path, err := exec.LookPath(candidate); err == nil {
			return path, nil
		}
	}
	if pkg, ok := debianPackages[name]; ok {
		return "", fmt.Errorf("%s is not installed; on Debian or Ubuntu run: sudo apt-get install %s", name, pkg)
	}
	return "", fmt.Errorf("%s is not on PATH", name)
}

// Ensure is Find, after installing the program if it is a pinned one.
func Ensure(ctx context.Context, progress func(string), name string) (string, error) {
	if p, pinned := packageOf(name); pinned {
		if err := Install(ctx, progress, p); err != nil {
			return "", err
		}
	}
	return Find(name)
}

func packageOf(program string) (Package, bool) {
	for _, p := range All {
		if slices.Contains(p.programs, program) {
			return p, true
		}
	}
	return Package{}, false
}

// Lock waits until no other process works on the cache folder dir.
func Lock(ctx context.Context, dir string) (unlock func(), err error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o755); err != nil {
		return nil, err
	}
	lock := flock.New(dir + ".lock")
	if _, err := lock.TryLockContext(ctx, 100*time.Millisecond); err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return func() { _ = lock.Unlock() }, nil
}
