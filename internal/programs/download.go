package programs

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"os"
	"path"
	"strings"
	"time"
)

const (
	maxProgramBytes = 1 << 30
	maxSumsBytes    = 1 << 20
)

// downloads fetches from makers' release sites.
var downloads = &http.Client{Timeout: 30 * time.Minute}

// downloadChecked returns the content of url, open at its start, if it has the checksum that sumsURL gives for it.
func downloadChecked(ctx context.Context, url, sumsURL string) (_ *os.File, err error) {
	var sums strings.Builder
	if err := download(ctx, &sums, sumsURL, maxSumsBytes); err != nil {
		return nil, err
	}
	expected := checksumOf(path.Base(url), sums.String())
	if expected == "" {
		return nil, fmt.Errorf("%s has no checksum for %s", sumsURL, path.Base(url))
	}
	file, err := NamelessFile()
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			file.Close()
		}
	}()
	hash := sha256.New()
	if err := download(ctx, io.MultiWriter(file, hash), url, maxProgramBytes); err != nil {
		return nil, err
	}
	if seen := hex.EncodeToString(hash.Sum(nil)); !strings.EqualFold(seen, expected) {
		return nil, fmt.Errorf("%s has the checksum %s, but %s gives %.64q", url, seen, sumsURL, expected)
	}
	_, err = file.Seek(0, io.SeekStart)
	return file, err
}

// checksumOf reads the output of sha256sum, which may stand within a signed message, or a lone checksum.
func checksumOf(name, sums string) string {
	if fields := strings.Fields(sums); len(fields) == 1 {
		return fields[0]
	}
	for line := range strings.Lines(sums) {
		if fields := strings.Fields(line); len(fields) == 2 && path.Base(strings.TrimPrefix(fields[1], "*")) == name {
			return fields[0]
		}
	}
	return ""
}

func download(ctx context.Context, w io.Writer, url string, limit int64) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := downloads.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", url, response.Status)
	}
	switch n, err := io.Copy(w, io.LimitReader(response.Body, limit+1)); {
	case err != nil:
		return fmt.Errorf("download %s: %w", url, err)
	case n > limit:
		return fmt.Errorf("%s is larger than the limit of %d MiB", url, limit>>20)
	}
	return nil
}
