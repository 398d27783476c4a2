package probe

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptrace"
	"strings"
	"time"
)

const defaultMaxTokens = 32

// Client talks to one server. It is safe for concurrent use. Deadlines come from the context.
type Client struct {
	// HTTP carries the requests; nil means http.DefaultClient.
	HTTP *http.Client
	// BaseURL is the server's root, with or without a final /v1.
	BaseURL string
	// APIKey, if set, is sent as a bearer key.
	APIKey string
}

// Request is one chat completion, at temperature 0 and with no repetition penalty.
type Request struct {
	Model  string
	Prompt string
	// MaxTokens is always sent, since servers' defaults differ; 0 means 32.
	MaxTokens int
	// IgnoreEOS makes the answer exactly MaxTokens long.
	IgnoreEOS bool
	Stream    bool
	// Invalid sends null for the list of messages, which every engine refuses.
	Invalid bool
	// Timed is for a stream whose speed is measured. It asks for the count of tokens, and takes the model's reasoning
	// for content, since those tokens are counted too.
	Timed bool
	// OnConnected, if set, is called when the request has a connection. Sending waits for it.
	OnConnected func()
	// OnToken, if set, is called for each chunk of content as it arrives. Reading waits for it.
	OnToken func()
}

type chatRequest struct {
	Model       string        `json:"model"`
	Messages    []chatMessage `json:"messages"`
	MaxTokens   int           `json:"max_tokens"`
	Temperature float64       `json:"temperature"`
	IgnoreEOS   bool          `json:"ignore_eos,omitempty"`
	MinTokens   int           `json:"min_tokens,omitempty"`
	Stream      bool          `json:"stream"`

	// RepetitionPenalty is always 1, which turns off any that the model has by default. On Ascend, the kernel that
	// applies one is compiled anew as an answer grows, and the engine stands still meanwhile.
	RepetitionPenalty float64       `json:"repetition_penalty"`
	StreamOptions     streamOptions `json:"stream_options,omitzero"`
}

type streamOptions struct {
	IncludeUsage bool `json:"include_usage"`
}

type chatMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Chat sends one request, never retries, and returns when the response or ctx has ended.
func (c Client) Chat(ctx context.Context, request Request) (record Record) {
	record = Record{
		Model: request.Model, Prompt: request.Prompt, MaxTokens: cmp.Or(request.MaxTokens, defaultMaxTokens),
		IgnoreEOS: request.IgnoreEOS, Stream: request.Stream, Start: time.Now(),
	}
	defer func() { record.End = time.Now() }()
	chat := chatRequest{Model: record.Model, MaxTokens: record.MaxTokens, Stream: record.Stream, RepetitionPenalty: 1}
	if !request.Invalid {
		chat.Messages = append(chat.Messages, chatMessage{Role: "user", Content: record.Prompt})
	}
	if request.IgnoreEOS {
		// With ignore_eos alone, vLLM lets the model end its turn and go on with special tokens, which have no
		// text. min_tokens keeps it from ending. llama.cpp lacks that field, and its ignore_eos does the same.
		chat.IgnoreEOS, chat.MinTokens = true, record.MaxTokens
	}
	chat.StreamOptions.IncludeUsage = request.Timed
	body, _ := json.Marshal(chat) // strings and numbers always encode
	ctx = whenConnected(ctx, func() {
		if request.OnConnected != nil {
			request.OnConnected()
		}
		record.Sent = time.Now()
	})
	response, err := c.do(ctx, http.MethodPost, "/v1/chat/completions", body)
	if err != nil {
		record.noteTransportError(err)
		return record
	}
	defer response.Body.Close()
	record.Status = response.StatusCode
	record.ContentType = excerpt(response.Header.Get("Content-Type"), maxExcerptBytes)
	record.RetryAfter = excerpt(response.Header.Get("Retry-After"), maxExcerptBytes)
	record.Challenge = excerpt(response.Header.Get("WWW-Authenticate"), maxExcerptBytes)
	reader := reader{record: &record, onToken: request.OnToken, withReasoning: request.Timed}
	reader.read(response.Body)
	if c.APIKey != "" { // some servers repeat a key that they refuse
		for _, text := range []*string{&record.Body, &record.Challenge, &record.ErrorEvent, &record.ProtocolError} {
			*text = strings.ReplaceAll(*text, c.APIKey, "[key]")
		}
	}
	return record
}

// RoundTrip times a request for the list of models, from sending it to the response's header. A server has next to
// no work with that, so this is the time that the path adds to each response. Any status will do.
func (c Client) RoundTrip(ctx context.Context) (time.Duration, error) {
	var sent time.Time
	ctx = whenConnected(ctx, func() { sent = time.Now() })
	response, err := c.do(ctx, http.MethodGet, "/v1/models", nil)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	return time.Since(sent), nil
}

// whenConnected has connected called just before a request is written, in the goroutine that sends it.
func whenConnected(ctx context.Context, connected func()) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { connected() }})
}

func (c Client) do(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	root := strings.TrimSuffix(strings.TrimRight(c.BaseURL, "/"), "/v1")
	var content io.Reader
	if body != nil {
		content = bytes.NewReader(body)
	}
	request, err := http.NewRequestWithContext(ctx, method, root+path, content)
	if err != nil {
		return nil, err
	}
	// llama.cpp closes a connection after a stream without saying so, and a request that took it over would fail.
	request.Close = true
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+c.APIKey)
	}
	// A redirect would credit this server with another one's output.
	client := *cmp.Or(c.HTTP, http.DefaultClient)
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return client.Do(request)
}
