package main

import (
	"bufio"
	"io"
	"sync"
	"time"
)

// flushDelay is the longest that a line of the access log waits for others.
const flushDelay = 100 * time.Millisecond

// batchedWriter spares each request a system call of its own for its line. The caller must Flush it at the end.
type batchedWriter struct {
	mu     sync.Mutex // guards buffer
	buffer *bufio.Writer
}

func newBatchedWriter(out io.Writer) *batchedWriter {
	return &batchedWriter{buffer: bufio.NewWriterSize(out, 32<<10)}
}

// Write never splits a line between two writes, where a line of standard error could come between.
func (w *batchedWriter) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(line) > w.buffer.Available() {
		_ = w.buffer.Flush() // the write returns its error too
	}
	if w.buffer.Buffered() == 0 {
		time.AfterFunc(flushDelay, w.Flush)
	}
	return w.buffer.Write(line)
}

// Flush writes what has gathered.
func (w *batchedWriter) Flush() {
	w.mu.Lock()
	defer w.mu.Unlock()
	_ = w.buffer.Flush() // there is nowhere to report that the log has failed
}
