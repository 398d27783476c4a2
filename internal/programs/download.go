package programs

import (
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// attempts bounds the requests for one file. Each goes on from where the last one broke off.
const attempts = 5

// stallLimit is how long a download may receive nothing.
var stallLimit = 2 * time.Minute

// Transfer is a file to fetch, whose checksum is known.
type Transfer struct {
	Client      *http.Client
	URL, SHA256 string
	// GitBlob, if set, takes the place of SHA256. It is Git's ID of the file, which then has exactly MaxBytes.
	GitBlob  string
	MaxBytes int64
	// Path is where the file goes. What an earlier try left there is not fetched again.
	Path string
}

// Download fetches files side by side, and says how far it is. Unless it fails, each file has its checksum.
func (s *Step) Download(ctx context.Context, files ...Transfer) error {
	meter := &meter{began: time.Now()}
	s.show(meter.status)
	defer s.wait()
	transfers, ctx := errgroup.WithContext(ctx)
	for _, file := range files {
		transfers.Go(func() error { return file.fetch(ctx, meter) })
	}
	return transfers.Wait()
}

func (t Transfer) fetch(ctx context.Context, meter *meter) error {
	file, err := os.OpenFile(t.Path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o644)
	if err != nil {
		return err
	}
	defer file.Close()
	kept, mismatch := t.check(file)
	if kept > 0 && mismatch == nil {
		return file.Sync()
	}
	for {
		if err := t.complete(ctx, file, meter); err != nil {
			return err
		}
		_, mismatch = t.check(file)
		if mismatch == nil {
			return file.Sync()
		}
		if err := file.Truncate(0); err != nil {
			return err
		}
		if kept == 0 {
			return mismatch
		}
		kept = 0 // the earlier try may have left the wrong bytes, so the whole file gets one more chance
	}
}

// check returns the file's size, and an error unless it has the expected checksum.
func (t Transfer) check(file *os.File) (size int64, err error) {
	hash, wanted := sha256.New(), t.SHA256
	if t.GitBlob != "" {
		hash, wanted = sha1.New(), t.GitBlob
		fmt.Fprintf(hash, "blob %d\x00", t.MaxBytes)
	}
	size, err = io.Copy(hash, io.NewSectionReader(file, 0, t.MaxBytes+1))
	if err != nil {
		return 0, err
	}
	seen := hex.EncodeToString(hash.Sum(nil))
	if !strings.EqualFold(seen, wanted) {
		return size, fmt.Errorf("%s has the checksum %s, but its maker gives %.64q", t.URL, seen, wanted)
	}
	return size, nil
}

// complete appends the rest to file. It asks again after a request that brought some of it and then broke off.
func (t Transfer) complete(ctx context.Context, file *os.File, meter *meter) (err error) {
	for range attempts {
		var received int64
		received, err = t.receive(ctx, file, meter)
		if errors.Is(err, errTooLarge) {
			return errors.Join(err, file.Truncate(0))
		}
		if err == nil || received == 0 || ctx.Err() != nil {
			break
		}
	}
	return err
}

// receive appends the rest to file in one request.
func (t Transfer) receive(ctx context.Context, file *os.File, meter *meter) (received int64, err error) {
	kept, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	watchdog := time.AfterFunc(stallLimit, func() { cancel(fmt.Errorf("nothing arrived for %s", stallLimit)) })
	defer watchdog.Stop()

	response, err := get(ctx, t.Client, t.URL, kept)
	if errors.Is(err, errPastTheEnd) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusPartialContent {
		kept = 0
	}
	if err := file.Truncate(kept); err != nil {
		return 0, err
	}
	announced := max(response.ContentLength, 0)
	meter.total.Add(announced)
	counter := onWrite(func(n int) {
		watchdog.Reset(stallLimit)
		meter.done.Add(int64(n))
		received += int64(n)
	})
	err = copyAtMost(io.MultiWriter(file, counter), response.Body, t.MaxBytes-kept, t.URL)
	meter.total.Add(received - announced) // the next request announces what is still missing
	return received, err
}

var (
	errPastTheEnd = errors.New("the file is no longer than the part that is here")
	errTooLarge   = errors.New("larger than the limit")
)

// get asks for the file's bytes from offset on. A server may answer with all of them.
func get(ctx context.Context, client *http.Client, url string, offset int64) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	if offset > 0 {
		request.Header.Set("Range", fmt.Sprintf("bytes=%d-", offset))
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode == http.StatusOK || response.StatusCode == http.StatusPartialContent {
		return response, nil
	}
	response.Body.Close()
	if response.StatusCode == http.StatusRequestedRangeNotSatisfiable {
		return nil, errPastTheEnd
	}
	return nil, fmt.Errorf("%s answered %s", url, response.Status)
}

func copyAtMost(w io.Writer, body io.Reader, limit int64, url string) error {
	n, err := io.Copy(w, io.LimitReader(body, limit+1))
	if err != nil {
		return fmt.Errorf("download %s: %w", url, err)
	}
	if n > limit {
		return fmt.Errorf("%s is %w of %d bytes", url, errTooLarge, limit)
	}
	return nil
}

// onWrite is a writer that is told only how many bytes passed.
type onWrite func(n int)

func (w onWrite) Write(data []byte) (int, error) {
	w(len(data))
	return len(data), nil
}

// meter adds up the bytes of downloads that run side by side.
type meter struct {
	began       time.Time
	done, total atomic.Int64
}

func (m *meter) status(context.Context) string {
	done, total := m.done.Load(), m.total.Load()
	if total <= done { // a server gave no length
		return fmt.Sprintf("downloaded %d MiB", done>>20)
	}
	return fmt.Sprintf("downloaded %d of %d MiB", done>>20, total>>20) + timeLeft(time.Since(m.began), done, total)
}
