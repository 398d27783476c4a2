package evidence

import (
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/assay-project/assay/conformance/internal/harness/redact"
)

// Stream is a file that grows. Each whole line goes to disk as it is written. It is safe for concurrent use, and one
// Write is never mixed with another.
type Stream struct {
	path string

	mu       sync.Mutex // guards the fields below
	redacted *redact.Writer
	capped   *cappedFile
	closed   bool
}

// Path returns the path by which a check cites the file.
func (s *Stream) Path() string { return s.path }

// Write succeeds past the folder's Limit too, but the file then ends with a line that says it was truncated.
func (s *Stream) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
		return 0, ErrClosed
	case s.capped.truncated:
		return len(p), nil
	}
	return s.redacted.Write(p)
}

// Truncated reports whether content was dropped, and any more would be.
func (s *Stream) Truncated() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.capped.truncated
}

// Close writes an unfinished last line. Further calls do nothing.
func (s *Stream) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	return errors.Join(s.redacted.Close(), s.capped.file.Close())
}

// cappedFile comes after the redactor, so that the cut cannot leave half of a known secret.
type cappedFile struct {
	file           *os.File
	limit, written int64
	truncated      bool
}

func (c *cappedFile) Write(p []byte) (int, error) {
	if c.truncated {
		return len(p), nil
	}
	kept := p[:min(int64(len(p)), c.limit-c.written)]
	n, err := c.file.Write(kept)
	c.written += int64(n)
	if err == nil && len(kept) < len(p) {
		c.truncated = true
		_, err = fmt.Fprintf(c.file, "\n[assay: truncated at the limit of %d bytes; the rest was dropped]\n", c.limit)
	}
	return len(p), err
}
