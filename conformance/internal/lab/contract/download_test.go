package contract

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/conformance/internal/workload"
	"github.com/assay-project/assay/internal/hub"
)

// smallModel has the layout of a real one, and is quick to download.
func smallModel(t *testing.T) (model hub.Model, dir string) {
	model, dir = hub.Model{ID: engines.Model.ID, Revision: engines.Model.Revision}, t.TempDir()
	for name, content := range map[string]string{"config.json": "{}", weightsFile: strings.Repeat("weights ", 4<<20)} {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
		sum := fmt.Sprintf("%x", sha256.Sum256([]byte(content)))
		model.Files = append(model.Files, hub.File{Name: name, Size: int64(len(content)), Checksum: sum})
	}
	return model, dir
}

const weightsFile = "model.safetensors"

// flakyHub is a mirror whose network can be made to fail.
type flakyHub struct {
	http.Handler

	mu sync.Mutex // guards the rest
	// budget is how many more bytes of weights get through. After that, it refuses them.
	budget int
	// down makes every request fail.
	down bool
	sent int
}

func (h *flakyHub) set(budget int, down bool) (sentBefore int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	sentBefore = h.sent
	h.budget, h.down, h.sent = budget, down, 0
	return sentBefore
}

func (h *flakyHub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	down, spent := h.down, h.budget <= 0
	h.mu.Unlock()
	weights := r.Method == http.MethodGet && strings.Contains(r.URL.String(), weightsFile)
	switch {
	case down, weights && spent:
		// As a proxy would answer. The clients would try a 5xx again for minutes.
		http.Error(w, "blocked", http.StatusForbidden)
	case weights:
		h.Handler.ServeHTTP(metered{w, h}, r)
	default:
		h.Handler.ServeHTTP(w, r)
	}
}

type metered struct {
	http.ResponseWriter
	hub *flakyHub
}

func (m metered) Write(p []byte) (int, error) {
	m.hub.mu.Lock()
	spent := m.hub.budget <= 0
	m.hub.budget -= len(p)
	m.hub.sent += len(p)
	m.hub.mu.Unlock()
	if spent {
		panic(http.ErrAbortHandler)
	}
	return m.ResponseWriter.Write(p)
}

func TestTheOperatorsDownloadResumesAndIsNeverTakenForComplete(t *testing.T) {
	for name, test := range map[string]struct {
		device string
		pinned bool
	}{
		"Hugging Face, pinned": {"nvidia", true},
		"Hugging Face, main":   {"nvidia", false},
		"ModelScope, master":   {"ascend", false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			const size, everything = 32 << 20, 1 << 30
			model, dir := smallModel(t)
			flaky := &flakyHub{Handler: hub.Mirror(model, dir)}
			children := rendered(t, engines.Llama, test.device, serve(t, flaky).URL, func(m workload.Spec) {
				if !test.pinned {
					m.Service.Spec.Model.Source.Revision = ""
				}
			})
			python, cache := toolsPython(t), t.TempDir()

			flaky.set(size*3/4, false)
			if prewarm(t, python, children, cache) == nil {
				t.Fatal("the Job succeeded although the weights broke off")
			}
			if flaky.set(0, true) < size/2 {
				t.Fatal("the first attempt never got as far as the weights")
			}
			if prewarm(t, python, children, cache) == nil {
				t.Fatal("with the hub down, the Job took what the first attempt left for the whole model")
			}
			flaky.set(everything, false)
			must(t, prewarm(t, python, children, cache))
			if sent := flaky.set(everything, false); sent >= size {
				t.Errorf("the last attempt fetched %d bytes, so it did not resume", sent)
			}
			wantModelIn(t, cache, model)
		})
	}
}

func wantModelIn(t *testing.T, cache string, model hub.Model) {
	found := map[string]string{}
	must(t, filepath.WalkDir(cache, func(path string, entry fs.DirEntry, err error) error {
		if content, notAFile := os.ReadFile(path); notAFile == nil {
			found[entry.Name()] = fmt.Sprintf("%x", sha256.Sum256(content))
		}
		return err
	}))
	for _, file := range model.Files {
		if found[file.Name] != file.Checksum {
			t.Errorf("the cache has %s with the checksum %q, want %s", file.Name, found[file.Name], file.Checksum)
		}
	}
}
