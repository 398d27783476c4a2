//go:build lab

package labtest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/internal/programs"
)

// ownCache gives the test a cache that holds the disks of its own labs and of no others. Everything else in it is a
// link into the user's cache, apart from the folders named in lacking.
func ownCache(t *testing.T, lacking ...string) {
	t.Helper()
	const prefix = "labtest-"
	shared, err := programs.CacheDir()
	must(t, err)
	entries, err := os.ReadDir(shared)
	must(t, err)
	// The system's temporary folder may be in memory, which a lab's disk must not be.
	own, err := os.MkdirTemp(shared, prefix)
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(own)) })
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, "disks") && !strings.HasPrefix(name, prefix) && !slices.Contains(lacking, name) {
			must(t, os.Symlink(filepath.Join(shared, name), filepath.Join(own, name)))
		}
	}
	t.Setenv("ASSAY_CACHE_DIR", own)
}

// onDisks lists what the test's labs have on their disks. The test must have called ownCache.
func onDisks(t *testing.T, pattern string) []string {
	t.Helper()
	cache, err := programs.CacheDir()
	must(t, err)
	found, err := filepath.Glob(filepath.Join(cache, "disks", pattern))
	must(t, err)
	return found
}

func wantNoDisks(t *testing.T) {
	t.Helper()
	if left := onDisks(t, "*"); len(left) > 0 {
		t.Errorf("disks left: %q", left)
	}
}
