package hub

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/assay-project/assay/internal/programs"
)

// partialSuffix marks a file that has not passed its checksum yet.
const partialSuffix = ".partial"

// Fetch downloads what the cache lacks of the model from its hub, and returns the model's folder.
// A download that broke off, in this call or an earlier one, goes on from where it stopped.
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
	if _, err := m.MakeDir(); err != nil {
		return "", err
	}
	progress(fmt.Sprintf("downloading the model %s from %s, once", m.ID, endpoint))
	step := programs.BeginStep(ctx, m.ID, progress)
	defer step.End()
	missing := m.missingFrom(dir, endpoint)
	if err := step.Download(ctx, missing...); err != nil {
		return "", fmt.Errorf(
			"download the model %s: %w; try again, which resumes, or name a mirror with -hub-endpoint or %s",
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
		transfer := programs.Transfer{
			Client:   http.DefaultClient,
			URL:      endpoint + m.pathOf(file),
			SHA256:   file.Checksum,
			MaxBytes: file.Size,
			Path:     filepath.Join(dir, file.Name+partialSuffix),
		}
		if len(file.Checksum) == gitIDLength {
			transfer.GitBlob = file.Checksum
		}
		missing = append(missing, transfer)
	}
	return missing
}

// pathOf is where the model's hub has a file.
func (m Model) pathOf(file File) string {
	if m.ModelScopeRevision != "" {
		query := url.Values{"Revision": {m.ModelScopeRevision}, "FilePath": {file.Name}}
		return "/api/v1/models/" + m.ID + "/repo?" + query.Encode()
	}
	return (&url.URL{Path: path.Join("/", m.ID, "resolve", m.Revision, file.Name)}).EscapedPath()
}

// MakeDir makes the model's folder and those in it, and returns it. The lab's users may enter each, whatever the
// caller's umask.
func (m Model) MakeDir() (dir string, err error) {
	dir, err = m.Dir()
	if err != nil {
		return "", err
	}
	for _, file := range m.Files {
		if err := os.MkdirAll(filepath.Join(dir, path.Dir(file.Name)), 0o755); err != nil {
			return "", err
		}
	}
	return dir, filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chmod(name, 0o755)
	})
}
