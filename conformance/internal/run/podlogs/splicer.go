package podlogs

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"time"
)

const (
	// overlap is how far a new read goes back. The API's sinceTime has whole seconds, and a runtime may write the
	// lines of stdout and stderr slightly out of order.
	overlap = 2 * time.Second
	maxLine = 1 << 20
)

// splicer joins overlapping reads of a log, whose lines start with their time, so that each line is written once.
type splicer struct {
	out   io.Writer
	since time.Time
	err   error // the first from out
	// foreign may be nil. leftOut counts the lines that it picked.
	foreign func(line []byte) bool
	leftOut int

	// accepted counts the new lines, whole or not.
	accepted int
	latest   time.Time
	// recent holds the times of the lines written from resumeAt on.
	recent []time.Time
	// partial is a line with no end yet. The next read may bring it whole.
	partial   []byte
	partialAt time.Time
}

// resumeAt returns the time from which the next read must start, or zero for the start of the log.
func (s *splicer) resumeAt() time.Time {
	if from := s.latest.Add(-overlap).Truncate(time.Second); !s.latest.IsZero() && from.After(s.since) {
		return from
	}
	return s.since
}

// splice copies the lines of r that are new. It returns nil at the end of r.
func (s *splicer) splice(r io.Reader) error {
	from, written := s.resumeAt(), map[int64]int{}
	for _, at := range s.recent {
		written[at.UnixNano()]++
	}
	lines := bufio.NewReader(r)
	for {
		line, err := readLine(lines)
		stamp, _, stamped := bytes.Cut(line, []byte(" "))
		at, parseErr := time.Parse(time.RFC3339Nano, string(stamp))
		switch {
		case !stamped || parseErr != nil:
			// The kubelet reports a log that it cannot read in the body, with no time.
			if len(line) > 0 && (line[0] < '0' || line[0] > '9') {
				return errors.New(string(bytes.TrimSpace(line)))
			}
		case at.Before(from):
		case written[at.UnixNano()] > 0:
			written[at.UnixNano()]--
		default:
			s.accept(at, line, err == nil)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func (s *splicer) accept(at time.Time, line []byte, whole bool) {
	s.accepted++
	if !at.Equal(s.partialAt) {
		s.flush()
	}
	if !whole {
		if len(line) > len(s.partial) {
			s.partial, s.partialAt = line, at
		}
		return
	}
	s.partial = nil
	s.keep(line)
	s.remember(at)
}

// flush writes a line whose end never came.
func (s *splicer) flush() {
	if s.partial != nil {
		s.keep(append(s.partial, '\n'))
		s.remember(s.partialAt)
		s.partial = nil
	}
}

func (s *splicer) remember(at time.Time) {
	if at.After(s.latest) {
		s.latest = at
	}
	s.recent = append(s.recent, at)
	for from := s.resumeAt(); len(s.recent) > 0 && s.recent[0].Before(from); {
		s.recent = s.recent[1:]
	}
}

func (s *splicer) keep(line []byte) {
	if s.foreign != nil && s.foreign(line) {
		s.leftOut++
		return
	}
	s.write(line)
}

func (s *splicer) write(line []byte) {
	_, err := s.out.Write(line)
	s.err = cmp.Or(s.err, err)
}

// readLine is ReadBytes('\n') in bounded memory.
func readLine(r *bufio.Reader) ([]byte, error) {
	var line []byte
	for {
		piece, err := r.ReadSlice('\n')
		dropped := len(line) >= maxLine
		if !dropped {
			line = append(line, piece...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if dropped && err == nil {
			line = append(line, " [assay: line truncated]\n"...)
		}
		return line, err
	}
}
