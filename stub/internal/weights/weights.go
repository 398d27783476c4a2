// Package weights puts fake model weights into a cache, and lists a cache.
package weights

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// size is above the 1 MiB from which a real cache listing takes a file for weights.
const size = 2 << 20

// Cache is the folders in which hub clients keep models. Weights are sought in all, and written to the first.
type Cache []string

// FromEnv returns the folders that HF_HOME and MODELSCOPE_CACHE name, in the order that vLLM would use them.
func FromEnv(getenv func(string) string) Cache {
	cache := Cache{getenv("HF_HOME"), getenv("MODELSCOPE_CACHE")}
	if use := strings.ToLower(getenv("VLLM_USE_MODELSCOPE")); use == "true" || use == "1" {
		slices.Reverse(cache)
	}
	return slices.DeleteFunc(cache, func(dir string) bool { return dir == "" })
}

// Fetch writes the model's weights unless they are there already, and reports whether it wrote them.
// With again, it replaces them. Readers never see half a file.
func (c Cache) Fetch(model string, again bool) (path string, fetched bool, err error) {
	if len(c) == 0 {
		return "", false, errors.New("no cache to fetch into: set HF_HOME or MODELSCOPE_CACHE")
	}
	file := filepath.Join("hub", "models--"+strings.ReplaceAll(model, "/", "--"), "simulated.safetensors")
	path = filepath.Join(c[0], file)
	for _, dir := range c {
		if info, err := os.Stat(filepath.Join(dir, file)); err == nil && info.Size() == size {
			if path = filepath.Join(dir, file); !again {
				return path, false, nil
			}
			break
		}
	}
	if err := write(path); err != nil {
		return "", false, fmt.Errorf("fetching %s: %w", model, err)
	}
	return path, true, nil
}

func write(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	partial := path + "." + rand.Text() + ".incomplete"
	defer os.Remove(partial)
	if err := os.WriteFile(partial, make([]byte, size), 0o644); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

// List prints each file under root as `find root -type f -printf '%p\t%s\t%T@\n'` does.
func List(w io.Writer, root string) error {
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if entry != nil && entry.Name() == "lost+found" { // only root may read it
			return fs.SkipDir
		}
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		info, err := entry.Info()
		if errors.Is(err, fs.ErrNotExist) { // another replica's download has just ended
			return nil
		} else if err != nil {
			return err
		}
		_, err = fmt.Fprintf(w, "%s\t%d\t%d.%09d0\n", path, info.Size(), info.ModTime().Unix(), info.ModTime().Nanosecond())
		return err
	})
}
