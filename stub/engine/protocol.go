package engine

import (
	"encoding/json"
	"net/http"
	"strings"
)

// api tells /v1/chat/completions from /v1/completions.
type api int

const (
	chatAPI api = iota
	textAPI
)

// request holds the fields that the stub reads. Like vLLM, it ignores the others.
type request struct {
	Model    string `json:"model"`
	Prompt   text   `json:"prompt"`
	Messages []struct {
		Content text `json:"content"`
	} `json:"messages"`
	Stream              bool `json:"stream"`
	MaxTokens           *int `json:"max_tokens"`
	MaxCompletionTokens *int `json:"max_completion_tokens"`
	IgnoreEOS           bool `json:"ignore_eos"`
}

func (r request) prompt() string {
	if n := len(r.Messages); n > 0 {
		return strings.TrimSpace(string(r.Messages[n-1].Content))
	}
	return strings.TrimSpace(string(r.Prompt))
}

// text is a prompt. Lists of parts or of token numbers are valid too, and match no known answer.
type text string

func (t *text) UnmarshalJSON(data []byte) error {
	if data[0] == '[' {
		return nil
	}
	return json.Unmarshal(data, (*string)(t))
}

type completion struct {
	ID      string   `json:"id"`
	Object  string   `json:"object"`
	Created int64    `json:"created"`
	Model   string   `json:"model"`
	Choices []choice `json:"choices"`
	Usage   *usage   `json:"usage,omitempty"`
}

type choice struct {
	Index        int      `json:"index"`
	Message      *message `json:"message,omitempty"`
	Delta        *message `json:"delta,omitempty"`
	Text         *string  `json:"text,omitempty"`
	FinishReason *string  `json:"finish_reason"`
}

type message struct {
	Role    string `json:"role,omitempty"`
	Content string `json:"content"`
}

type usage struct {
	PromptTokens     int `json:"prompt_tokens"`
	CompletionTokens int `json:"completion_tokens"`
	TotalTokens      int `json:"total_tokens"`
}

type modelList struct {
	Object string  `json:"object"`
	Data   []model `json:"data"`
}

type model struct {
	ID          string `json:"id"`
	Object      string `json:"object"`
	Created     int64  `json:"created"`
	OwnedBy     string `json:"owned_by"`
	Root        string `json:"root"`
	MaxModelLen int    `json:"max_model_len"`
}

// refusal is vLLM's error object, whose code is the HTTP status as an integer.
type refusal struct {
	Code    int    `json:"code"`
	Type    string `json:"type"`
	Message string `json:"message"`
}

func badRequest(message string) *refusal {
	return &refusal{http.StatusBadRequest, "BadRequestError", message}
}

func (r refusal) write(w http.ResponseWriter) {
	writeJSON(w, r.Code, struct {
		Error refusal `json:"error"`
	}{r})
}
