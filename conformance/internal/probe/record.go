package probe

import (
	"errors"
	"strings"
	"time"
)

// Bounds on what a server can make the probe read or keep.
const (
	maxContentBytes  = 256 << 10
	maxEventBytes    = 1 << 20
	maxResponseBytes = 64 << 20
	maxExcerptBytes  = 2 << 10
)

// Record is what one request observed. Its errors leave out the API key. A time that did not occur is zero.
type Record struct {
	Model     string `json:"model"`
	Prompt    string `json:"prompt"`
	MaxTokens int    `json:"maxTokens"`
	IgnoreEOS bool   `json:"ignoreEOS,omitempty"`
	Stream    bool   `json:"stream"`

	// Status is 0 when no response arrived.
	Status      int    `json:"status"`
	ContentType string `json:"contentType,omitempty"`
	RetryAfter  string `json:"retryAfter,omitempty"`
	// Challenge is the header WWW-Authenticate.
	Challenge string `json:"challenge,omitempty"`
	// Body is the start of a response whose status is not 200.
	Body string `json:"body,omitempty"`

	Content      string `json:"content"`
	FinishReason string `json:"finishReason,omitempty"`
	// Done says that the stream's [DONE] arrived.
	Done bool `json:"done"`
	// ErrorEvent is the message of an error that came with status 200.
	ErrorEvent string `json:"errorEvent,omitempty"`
	// Heartbeats counts SSE comments.
	Heartbeats int `json:"heartbeats"`
	// Chunks counts the pieces of the response that had content.
	Chunks int `json:"chunks"`
	// Usage is zero if the server sent none.
	Usage Usage `json:"usage,omitzero"`

	Start time.Time `json:"start"`
	// Sent is when the request had its connection, and was written. Since Start, a port-forward may have been set up.
	Sent       time.Time `json:"sent,omitzero"`
	FirstToken time.Time `json:"firstToken,omitzero"`
	LastToken  time.Time `json:"lastToken,omitzero"`
	End        time.Time `json:"end"`

	// TransportError says why the request could not be sent, or the response not be read to its end.
	TransportError string `json:"transportError,omitempty"`
	// ProtocolError says how the response broke OpenAI's format or the probe's bounds.
	ProtocolError string `json:"protocolError,omitempty"`

	transportCause error
}

// Tokens is the length of the content by the server's count or, without one, in chunks. A chunk may hold several
// tokens.
func (r Record) Tokens() int { return max(r.Usage.CompletionTokens, r.Chunks) }

func (r *Record) noteTransportError(err error) { r.TransportError, r.transportCause = err.Error(), err }

// TransportErr is TransportError as an error, or nil. errors.Is finds its cause. It does not unwrap, since the
// *url.Error within would be taken for trouble with the API server.
func (r Record) TransportErr() error {
	if r.TransportError == "" {
		return nil
	}
	return transportError{r.TransportError, r.transportCause}
}

type transportError struct {
	text  string
	cause error
}

func (e transportError) Error() string        { return e.text }
func (e transportError) Is(target error) bool { return errors.Is(e.cause, target) }

// Usage is the server's own count of a request's tokens.
type Usage struct {
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
}

// excerpt returns at most limit bytes of s, as valid UTF-8.
func excerpt(s string, limit int) string {
	s = strings.TrimSpace(s)
	if len(s) > limit {
		s = s[:limit] + "..."
	}
	return strings.ToValidUTF8(s, "")
}
