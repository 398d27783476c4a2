package contract

import (
	"bufio"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// This file describes what an engine does in a few words, which leave out what the model says.

// payload has the fields of every answer and event that the contract speaks of.
type payload struct {
	Object, Type, Status, Detail string
	StopReason                   string `json:"stop_reason"`
	Choices                      []struct {
		Text           string
		Delta, Message struct{ Role, Content string }
		FinishReason   string `json:"finish_reason"`
	}
	Usage *struct {
		CompletionTokens int `json:"completion_tokens"`
		OutputTokens     int `json:"output_tokens"`
	}
	Error *struct {
		Message string
		Code    json.Number
	}
	Data []struct {
		Object    string
		Embedding json.RawMessage
	}
}

// describe gives the fields that are set, in a fixed order.
func (p payload) describe() string {
	words := []string{p.Object, p.Type, p.Status, p.StopReason, p.Detail}
	for _, choice := range p.Choices {
		words = append(words, choice.Delta.Role, choice.Message.Role)
		if choice.Text+choice.Delta.Content+choice.Message.Content != "" {
			words = append(words, "text")
		}
		words = append(words, choice.FinishReason)
	}
	for _, item := range p.Data {
		words = append(words, item.Object, describeVector(item.Embedding))
	}
	if p.Usage != nil {
		words = append(words, fmt.Sprint("usage=", p.Usage.CompletionTokens+p.Usage.OutputTokens))
	}
	if p.Error != nil && p.Error.Message != "" {
		words = append(words, "error="+cmp.Or(p.Error.Code.String(), "uncoded"))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func describeVector(vector json.RawMessage) string {
	var numbers []float64
	var text string
	switch {
	case json.Unmarshal(vector, &numbers) == nil && len(numbers) > 0:
		return "numbers"
	case json.Unmarshal(vector, &text) == nil:
		if packed, err := base64.StdEncoding.DecodeString(text); err == nil && len(packed) > 0 && len(packed)%4 == 0 {
			return "base64"
		}
	}
	return ""
}

func (s *server) send(ctx context.Context, t *testing.T, path, body string) *http.Response {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequestWithContext(ctx, method, "http://"+s.address+path, strings.NewReader(body))
	must(t, err)
	request.Header.Set("Content-Type", "application/json")
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	return response
}

func (s *server) read(t *testing.T, path, body string) (status int, mediaType, text string) {
	ctx, cancel := context.WithTimeout(t.Context(), waitLimit)
	defer cancel()
	response := s.send(ctx, t, path, body)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	must(t, err)
	mediaType, _, _ = mime.ParseMediaType(response.Header.Get("Content-Type"))
	return response.StatusCode, mediaType, string(content)
}

// answer observes one request: its status, and its body or each of its events. Equal events in a row count as one.
func answer(path, body string) func(*testing.T, *server) string {
	return func(t *testing.T, s *server) string {
		status, mediaType, text := s.read(t, path, body)
		if mediaType != "text/event-stream" {
			return fmt.Sprintf("%d %s", status, describeJSON(t, text))
		}
		var events []string
		for event := range strings.SplitSeq(strings.TrimSpace(text), "\n\n") {
			name, data, _ := strings.Cut(event, "data: ")
			switch name = strings.TrimSpace(strings.TrimPrefix(name, "event:")); {
			case name != "":
				events = append(events, name)
			case data == "[DONE]":
				events = append(events, data)
			default:
				events = append(events, strings.TrimPrefix(describeJSON(t, data), "chat.completion."))
			}
		}
		return fmt.Sprintf("%d %s", status, strings.Join(slices.Compact(events), ", "))
	}
}

func describeJSON(t *testing.T, text string) string {
	var p payload
	if err := json.Unmarshal([]byte(text), &p); err != nil {
		t.Fatalf("%v in %q", err, text)
	}
	return p.describe()
}

const endlessStream = `{"model": "model", "messages": [{"role": "user", "content": "Tell a story."}], "temperature": 0,
	"stream": true, "max_tokens": 900, "min_tokens": 900, "ignore_eos": true}`

// beginStream returns once tokens are coming.
func (s *server) beginStream(ctx context.Context, t *testing.T) *bufio.Reader {
	response := s.send(ctx, t, "/v1/chat/completions", endlessStream)
	t.Cleanup(func() { response.Body.Close() })
	lines := bufio.NewReader(response.Body)
	for range 6 {
		_, err := lines.ReadString('\n')
		must(t, err)
	}
	return lines
}

var runningGauge = regexp.MustCompile(`(?m)^(vllm:num_requests_running|llamacpp:requests_processing)(?:\{.*\})? (\d+)`)

// runningRequests observes the gauge during a stream, and that it falls when the client leaves.
func runningRequests(t *testing.T, s *server) string {
	await := func(want string) string {
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
			_, _, page := s.read(t, "/metrics", "")
			if found := runningGauge.FindStringSubmatch(page); found == nil {
				return "no gauge"
			} else if found[2] == want || time.Now().After(deadline) {
				return found[1] + "=" + found[2]
			}
		}
	}
	ctx, leave := context.WithCancel(t.Context())
	s.beginStream(ctx, t)
	during := await("1")
	leave()
	return during + ", " + await("0")
}

// vllmMetrics observes which of the metrics that the operator names by default, or that the stub promises, exist.
func vllmMetrics(t *testing.T, s *server) string {
	_, _, page := s.read(t, "/metrics", "")
	var kinds []string
	for _, name := range []string{
		"num_requests_waiting", "kv_cache_usage_perc", "time_to_first_token_seconds",
		"prompt_tokens_total", "generation_tokens_total", "request_success_total",
	} {
		if found := regexp.MustCompile(`(?m)^# TYPE vllm:` + name + ` (\w+)`).FindStringSubmatch(page); found != nil {
			kinds = append(kinds, found[1])
		}
	}
	return strings.Join(kinds, " ")
}

// idleConnection observes when the engine closes a connection. Load can only make that later, so it has no upper bound.
func idleConnection(t *testing.T, s *server) string {
	connection, err := net.Dial("tcp", s.address)
	must(t, err)
	defer connection.Close()
	began := time.Now()
	must(t, connection.SetDeadline(began.Add(time.Minute)))
	_, err = io.WriteString(connection, "GET /health HTTP/1.1\r\nHost: engine\r\n\r\n")
	must(t, err)
	_, err = io.ReadAll(connection)
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		return "kept"
	case time.Since(began) < 4500*time.Millisecond: // the gateway reuses a connection for less than this
		return "closed early"
	}
	return "closed, not before 5 s"
}

// silence is how long a stream must give nothing to count as stalled.
const silence = 8 * time.Second

// sigterm observes a stream whose engine is told to stop, and then the engine. It ends the engine.
func sigterm(t *testing.T, s *server) string {
	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	lines := s.beginStream(ctx, t)
	must(t, s.process.Signal(syscall.SIGTERM))

	var rest strings.Builder
	stall := time.AfterFunc(silence, leave)
	var err error
	for err == nil {
		var line string
		line, err = lines.ReadString('\n')
		rest.WriteString(line)
		stall.Reset(silence)
	}
	var stream string
	switch {
	case strings.Contains(rest.String(), `"finish_reason":"`):
		stream = "the stream gets a finish reason"
	case strings.Contains(rest.String(), `data: {"error":`):
		stream = "the stream gets an error event"
	case ctx.Err() != nil:
		stream = "the stream stalls until its client leaves"
	default:
		stream = "the stream is cut"
	}
	leave()
	select {
	case <-s.exited:
		return stream + ", and the engine exits"
	case <-time.After(time.Minute):
		return stream + ", and the engine stays"
	}
}
