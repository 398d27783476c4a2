package benchmarks

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const (
	completion = `{"id":"chatcmpl-1","object":"chat.completion","model":"m","choices":[{"index":0,` +
		`"message":{"role":"assistant","content":"Paris"},"finish_reason":"stop"}],` + usage + `}`
	chunk = `data: {"id":"chatcmpl-1","object":"chat.completion.chunk","model":"m","choices":[{"index":0,` +
		`"delta":{"content":"word "},"finish_reason":null}]}` + "\n\n"
	usage = `"usage":{"prompt_tokens":9,"completion_tokens":64,"total_tokens":73}`
	// usageChunk is sent only if it is asked for, which the gateway does.
	usageChunk = `data: {"id":"chatcmpl-1","object":"chat.completion.chunk","model":"m","choices":[],` + usage + "}\n\n"
	done       = "data: [DONE]\n\n"
)

// work is a request, and the answer that it must get.
type work struct {
	body   string
	answer []byte
}

var (
	smallJSON = work{`{"model":"m","messages":[{"role":"user","content":"The capital of France?"}]}`, []byte(completion)}
	stream    = work{
		`{"model":"m","stream":true,"messages":[{"role":"user","content":"Count."}]}`,
		[]byte(strings.Repeat(chunk, 64) + done),
	}
)

// engine does as little as an engine can, so that the proxy's cost shows. It flushes each chunk of a stream.
type engine struct {
	address string
	loading atomic.Bool
}

func startEngine(b *testing.B) *engine {
	e := &engine{}
	server := httptest.NewServer(e)
	b.Cleanup(server.Close)
	e.address = server.Listener.Addr().String()
	return e
}

func (e *engine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	switch {
	case e.loading.Load():
		w.WriteHeader(http.StatusServiceUnavailable)
	case bytes.Contains(body, []byte(`"stream":true`)):
		w.Header().Set("Content-Type", "text/event-stream")
		for range 64 {
			_, _ = io.WriteString(w, chunk)
			w.(http.Flusher).Flush()
		}
		if bytes.Contains(body, []byte("include_usage")) {
			_, _ = io.WriteString(w, usageChunk)
		}
		_, _ = io.WriteString(w, done)
	default:
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, completion)
	}
}

// client is one keep-alive connection that repeats one piece of work.
type client struct {
	net.Conn
	work    work
	request []byte
	reader  *bufio.Reader
	answer  bytes.Buffer
}

func dial(b *testing.B, address string, w work) *client {
	conn, err := net.Dial("tcp", address)
	must(b, err)
	b.Cleanup(func() { _ = conn.Close() })
	must(b, conn.SetDeadline(time.Now().Add(5*time.Minute)))
	const format = "POST /v1/chat/completions HTTP/1.1\r\nHost: bench\r\nContent-Type: application/json\r\n" +
		"Content-Length: %d\r\n\r\n%s"
	return &client{
		Conn: conn, work: w, request: fmt.Appendf(nil, format, len(w.body), w.body), reader: bufio.NewReader(conn),
	}
}

func (c *client) send() error {
	_, err := c.Write(c.request)
	return err
}

// receive checks every byte of the answer, after any heartbeats.
func (c *client) receive() error {
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	c.answer.Reset()
	if _, err := c.answer.ReadFrom(response.Body); err != nil {
		return err
	}
	answer := c.answer.Bytes()
	for bytes.HasPrefix(answer, []byte(":")) {
		_, answer, _ = bytes.Cut(answer, []byte("\n\n"))
	}
	if response.StatusCode != http.StatusOK || !bytes.Equal(answer, c.work.answer) {
		return fmt.Errorf("wrong answer: %s: %.300s", response.Status, answer)
	}
	return nil
}
