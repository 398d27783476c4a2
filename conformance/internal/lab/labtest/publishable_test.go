//go:build lab

package labtest

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

// wantNoHomeFolder searches every file of a report. The stack traces of a KEDA that was built here hold the folder.
func wantNoHomeFolder(t *testing.T, dir string) {
	t.Helper()
	home, err := os.UserHomeDir()
	must(t, err)
	inHome := regexp.MustCompile(`(?:^|\W|\\[nt])` + regexp.QuoteMeta(filepath.Clean(home)) + `/.*`)
	must(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := os.ReadFile(path)
		if found := inHome.Find(text); found != nil {
			t.Errorf("%s holds the home folder: %.200s", path, found)
		}
		return err
	}))
}
