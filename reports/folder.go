package reports

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/assay-project/assay/internal/reporting/input"
)

// listFiles returns, sorted and with sizes but no hashes, every file in root but report.json and the attestation.
// A link or special file anywhere is an error. Empty folders do not count, since archives drop them.
func listFiles(root *os.Root) ([]File, error) {
	files := []File{}
	err := fs.WalkDir(root.FS(), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if !entry.Type().IsRegular() {
			return notRegular(path)
		}
		if path == ReportFile || path == AttestationFile {
			return nil
		}
		info, err := entry.Info()
		if err == nil {
			files = append(files, File{Path: path, Size: info.Size()})
		}
		return err
	})
	slices.SortFunc(files, byPath)
	return files, err
}

func byPath(a, b File) int { return strings.Compare(a.Path, b.Path) }

// hashFiles sets the SHA256 of each of files, on every core and in constant memory.
func hashFiles(root *os.Root, files []File) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range files {
		group.Go(func() error {
			file, err := root.Open(files[i].Path)
			if err != nil {
				return err
			}
			defer file.Close()
			hash := sha256.New()
			if _, err := io.Copy(hash, file); err != nil {
				return err
			}
			files[i].SHA256 = hex.EncodeToString(hash.Sum(nil))
			return nil
		})
	}
	return group.Wait()
}

// readRegular returns a file's content. It neither follows a link nor waits on a pipe.
func readRegular(root *os.Root, name string, limit int64) ([]byte, error) {
	info, err := root.Lstat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, notRegular(name)
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return input.ReadAll(file, limit)
}

func notRegular(path string) error {
	return fmt.Errorf("%q is a link or a special file; a report folder holds only plain files", path)
}
