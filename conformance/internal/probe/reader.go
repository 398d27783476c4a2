package probe

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net/http"
	"strings"
	"time"
)

// reader fills a Record from a response body.
type reader struct {
	record        *Record
	onToken       func()
	withReasoning bool
	content       strings.Builder
}

// payload is a whole completion, a chunk of one, or an error in vLLM's nested or older flat form.
type payload struct {
	Choices []struct {
		Message      chatMessage `json:"message"`
		Delta        delta       `json:"delta"`
		FinishReason string      `json:"finish_reason"`
	} `json:"choices"`
	Usage  Usage           `json:"usage"`
	Error  json.RawMessage `json:"error"`
	Object string          `json:"object"`
}

// delta is what one chunk adds. Servers have two names for the reasoning, and some send both.
type delta struct {
	Content          string `json:"content"`
	Reasoning        string `json:"reasoning"`
	ReasoningContent string `json:"reasoning_content"`
}

// protocolError is a fault of the response, as opposed to one of the connection.
type protocolError struct{ error }

func malformed(format string, args ...any) error { return protocolError{fmt.Errorf(format, args...)} }

func (r *reader) read(body io.Reader) {
	mediaType, _, _ := mime.ParseMediaType(r.record.ContentType)
	var err error
	switch {
	case r.record.Status != http.StatusOK:
		var start []byte
		start, err = io.ReadAll(io.LimitReader(body, maxExcerptBytes))
		r.record.Body = excerpt(string(start), maxExcerptBytes)
	case !r.record.Stream:
		err = r.readWhole(body)
	case mediaType != "text/event-stream":
		err = malformed("expected a stream of type text/event-stream, got %q", r.record.ContentType)
	default:
		err = r.readEvents(body)
	}
	r.record.Content = r.content.String()
	if errors.As(err, new(protocolError)) {
		r.record.ProtocolError = err.Error()
	} else if err != nil {
		r.record.noteTransportError(err)
	}
}

func (r *reader) readWhole(body io.Reader) error {
	data, err := io.ReadAll(io.LimitReader(body, maxEventBytes+1))
	if err != nil {
		return err
	}
	if len(data) > maxEventBytes {
		return malformed("the response is larger than %d bytes", maxEventBytes)
	}
	return r.take(string(data))
}

// readEvents reads server-sent events. As that standard says, an event counts only once its blank line arrives.
func (r *reader) readEvents(body io.Reader) error {
	limited := &io.LimitedReader{R: body, N: maxResponseBytes}
	lines := bufio.NewScanner(limited)
	lines.Buffer(nil, maxEventBytes)
	var name string
	var data strings.Builder
	for lines.Scan() {
		field, value, _ := strings.Cut(lines.Text(), ":")
		switch {
		case lines.Text() == "":
			if err := r.dispatch(name, strings.TrimSpace(data.String())); err != nil {
				return err
			}
			name = ""
			data.Reset()
		case field == "":
			r.record.Heartbeats++
		case field == "event":
			name = strings.TrimSpace(value)
		case field == "error": // llama.cpp's own field
			name = "error"
			fallthrough
		case field == "data":
			if data.WriteString(value + "\n"); data.Len() > maxEventBytes {
				return malformed("an event is larger than %d bytes", maxEventBytes)
			}
		}
	}
	switch {
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return malformed("an event is larger than %d bytes", maxEventBytes)
	case limited.N == 0:
		return malformed("the stream is larger than %d bytes", maxResponseBytes)
	}
	return lines.Err()
}

func (r *reader) dispatch(name, data string) error {
	switch {
	case name == "error":
		r.fail(data)
	case data == "":
	case r.record.Done:
		return malformed("expected nothing after [DONE], got %q", excerpt(data, 120))
	case data == "[DONE]":
		r.record.Done = true
	default:
		return r.take(data)
	}
	return nil
}

func (r *reader) take(data string) error {
	var p payload
	if json.Unmarshal([]byte(data), &p) != nil {
		return malformed("expected a chat completion in JSON, got %q", excerpt(data, 120))
	}
	if p.Object == "error" || len(p.Error) > 0 && string(p.Error) != "null" {
		r.fail(data)
		return nil
	}
	r.record.Usage = cmp.Or(p.Usage, r.record.Usage)
	if len(p.Choices) == 0 { // a usage chunk
		return nil
	}
	choice := p.Choices[0]
	content := choice.Message.Content
	if r.record.Stream {
		content = choice.Delta.Content
	}
	if r.withReasoning {
		content = cmp.Or(choice.Delta.Reasoning, choice.Delta.ReasoningContent) + content
	}
	if finish := r.record.FinishReason; finish != "" && (content != "" || cmp.Or(choice.FinishReason, finish) != finish) {
		return malformed("the stream went on after its finish reason %q", finish)
	}
	r.record.FinishReason = cmp.Or(excerpt(choice.FinishReason, 64), r.record.FinishReason)
	return r.add(content)
}

func (r *reader) add(content string) error {
	if content == "" {
		return nil
	}
	if r.content.Len()+len(content) > maxContentBytes {
		return malformed("the content is larger than %d bytes, for max_tokens %d", maxContentBytes, r.record.MaxTokens)
	}
	r.content.WriteString(content)
	r.record.LastToken = time.Now()
	if r.record.Chunks++; r.record.Chunks == 1 {
		r.record.FirstToken = r.record.LastToken
	}
	if r.onToken != nil {
		r.onToken()
	}
	return nil
}

// fail keeps the first error: its message where it has one, else the event as it came.
func (r *reader) fail(data string) {
	var event struct {
		Message string `json:"message"`
		Error   struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	_ = json.Unmarshal([]byte(data), &event)
	message := excerpt(cmp.Or(event.Error.Message, event.Message, data), maxExcerptBytes)
	r.record.ErrorEvent = cmp.Or(r.record.ErrorEvent, message, "(no message)")
}
