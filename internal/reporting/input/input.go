// Package input reads files whole, up to a stated size.
package input

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadAll reads r to its end, and refuses more than limit bytes.
func ReadAll(r io.Reader, limit int64) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, limit+1))
	if err != nil {
		return nil, err
	}
	if int64(len(data)) > limit {
		return nil, fmt.Errorf("larger than the limit of %d KiB", limit>>10)
	}
	return data, nil
}

// ReadText reads a file that a person saved, and returns it as UTF-8 with no byte order mark.
func ReadText(path string, limit int64) ([]byte, error) {
	file, err := os.Open(FromHome(path))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return ReadAll(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), limit)
}

// FromHome expands a leading "~/", which a shell leaves alone in a file and in --flag=~/path.
func FromHome(path string) string {
	below, found := strings.CutPrefix(path, "~/")
	home, err := os.UserHomeDir()
	if !found || err != nil {
		return path
	}
	return filepath.Join(home, below)
}
