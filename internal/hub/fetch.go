package hub

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/assay-project/assay/internal/programs"
)

const (
	// partialSuffix marks a file that is still being downloaded.
	partialSuffix = ".partial"
	// attempts bounds the requests for one file. Each goes on from where the last one broke off.
	attempts = 5
	// stallLimit ends a request during which nothing arrives.
	stallLimit = 2 * time.Minute
)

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
	for _, file := range m.Files {
		if file.isIn(dir) {
			continue
		}
		url := fmt.Sprintf("%s/%s/resolve/%s/%s", endpoint, m.ID, m.Revision, file.Name)
		if err := file.download(ctx, url, filepath.Join(dir, file.Name)); err != nil {
			return "", fmt.Errorf("download the model %s: %w; try again, which resumes, or name a mirror with -hub-endpoint or %s",
				m.ID, err, EnvHuggingFace)
		}
	}
	return dir, nil
}

// download creates target only once the whole content is there and has the pinned checksum.
func (f File) download(ctx context.Context, url, target string) error {
	partial, err := os.OpenFile(target+partialSuffix, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer partial.Close()
	for range attempts {
		err = f.resume(ctx, url, partial)
		if !errors.Is(err, errBrokeOff) || ctx.Err() != nil {
			break
		}
	}
	if err != nil {
		return err
	}

	hash := sha256.New()
	if _, err := io.Copy(hash, io.NewSectionReader(partial, 0, f.Size+1)); err != nil {
		return err
	}
	if seen := hex.EncodeToString(hash.Sum(nil)); seen != f.SHA256 {
		mismatch := fmt.Errorf("%s has the checksum %s, expected %s", url, seen, f.SHA256)
		return errors.Join(mismatch, os.Remove(partial.Name()))
	}
	// The lab's users read the file too, whatever the caller's umask.
	if err := errors.Join(partial.Chmod(0o644), partial.Sync()); err != nil {
		return err
	}
	return os.Rename(partial.Name(), target)
}

var errBrokeOff = errors.New("the download broke off")

// resume appends the rest of the file to partial, in one request.
func (f File) resume(ctx context.Context, url string, partial *os.File) error {
	have, err := partial.Seek(0, io.SeekEnd)
	if err != nil || have >= f.Size {
		return err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stall := time.AfterFunc(stallLimit, func() { cancel(fmt.Errorf("nothing arrived for %s", stallLimit)) })
	defer stall.Stop()

	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	if have > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", have))
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	switch response.StatusCode {
	case http.StatusPartialContent:
	case http.StatusOK: // the whole file, from its start
		have = 0
		if err := partial.Truncate(0); err != nil {
			return err
		}
	default:
		return fmt.Errorf("%s answered %s", url, response.Status)
	}

	for have < f.Size {
		written, err := io.CopyN(partial, response.Body, min(f.Size-have, 256<<10))
		have += written
		if err != nil {
			return fmt.Errorf("%s: %w after %d of %d bytes: %w", url, errBrokeOff, have, f.Size, err)
		}
		stall.Reset(stallLimit)
	}
	return nil
}
