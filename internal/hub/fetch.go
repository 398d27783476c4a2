package hub

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/assay-project/assay/internal/programs"
)

// partialSuffix marks a file that has not passed its checksum yet.
const partialSuffix = ".partial"

// Fetch downloads what the cache lacks of the model from a hub that speaks Hugging Face's protocol, and returns the
// model's folder. A download that broke off, in this call or an earlier one, goes on from where it stopped.
func (m Model) Fetch(ctx context.Context, endpoint string, progress func(string)) (dir string, err error) {
	dir, err = m.Dir()
	if err != nil || m.Cached() {
		return dir, err
	}
	unlock, err := programs.Lock(ctx, dir)
	if err != nil {
		return "", err
	}
	defer unlock()
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	progress(fmt.Sprintf("downloading the model %s from %s, once", m.ID, endpoint))
	step := programs.BeginStep(ctx, m.ID, progress)
	defer step.End()
	missing := m.missingFrom(dir, endpoint)
	if err := step.Download(ctx, missing...); err != nil {
		return "", fmt.Errorf("download the model %s: %w; try again, which resumes, or name a mirror with -hub-endpoint or %s",
			m.ID, err, EnvHuggingFace)
	}
	for _, file := range missing {
		// The lab's users read the file too, whatever the caller's umask.
		if err := os.Chmod(file.Path, 0o644); err != nil {
			return "", err
		}
		if err := os.Rename(file.Path, strings.TrimSuffix(file.Path, partialSuffix)); err != nil {
			return "", err
		}
	}
	return dir, nil
}

// missingFrom lists the downloads that would complete the model in dir.
func (m Model) missingFrom(dir, endpoint string) (missing []programs.Transfer) {
	for _, file := range m.Files {
		if file.isIn(dir) {
			continue
		}
		missing = append(missing, programs.Transfer{
			Client:   http.DefaultClient,
			URL:      fmt.Sprintf("%s/%s/resolve/%s/%s", endpoint, m.ID, m.Revision, file.Name),
			SHA256:   file.SHA256,
			MaxBytes: file.Size,
			Path:     filepath.Join(dir, file.Name+partialSuffix),
		})
	}
	return missing
}
