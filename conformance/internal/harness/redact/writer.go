package redact

import (
	"bytes"
	"io"
)

const (
	// maxLine is how much of an unfinished line a Writer holds before it passes some on.
	maxLine = 1 << 20
	// maxToken bounds an unregistered token, with its context, that a Writer finds across a cut in a longer line.
	maxToken = 64 << 10
)

// Writer redacts a stream, however it is cut into writes, in bounded memory. It is not safe for concurrent use.
type Writer struct {
	redactor *Redactor
	out      io.Writer
	held     []byte
}

// Writer returns a Writer that passes each line to out once the line is whole.
func (r *Redactor) Writer(out io.Writer) *Writer { return &Writer{redactor: r, out: out} }

func (w *Writer) Write(p []byte) (int, error) {
	w.held = append(w.held, p...)
	if i := bytes.LastIndexByte(p, '\n'); i >= 0 {
		cut := len(w.held) - len(p) + i + 1
		return len(p), w.pass(cut, w.redactor.find(w.held[:cut]))
	}
	w.redactor.mu.RLock()
	reserve := w.redactor.longest + maxToken
	w.redactor.mu.RUnlock()
	if len(w.held) < maxLine+reserve {
		return len(p), nil
	}
	// Keep back enough for any secret that is still arriving, and never cut through one.
	cut, matches := len(w.held)-reserve, w.redactor.find(w.held)
	n := 0
	for ; n < len(matches) && matches[n].context < cut; n++ {
		cut = max(cut, matches[n].end)
	}
	return len(p), w.pass(cut, matches[:n])
}

// Close passes on the last line. It does not close the underlying writer.
func (w *Writer) Close() error { return w.pass(len(w.held), w.redactor.find(w.held)) }

func (w *Writer) pass(cut int, matches []match) error {
	_, err := w.out.Write(replace(w.held[:cut], matches))
	w.held = append(w.held[:0], w.held[cut:]...)
	return err
}
