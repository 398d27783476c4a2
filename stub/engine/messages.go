package engine

import (
	"fmt"
	"net/http"
)

// messages is Anthropic's /v1/messages.
type messages struct{}

func messagesAPI(request) dialect { return messages{} }

type anthropicMessage struct {
	ID         string         `json:"id"`
	Type       string         `json:"type"`
	Role       string         `json:"role"`
	Model      string         `json:"model"`
	Content    []textPart     `json:"content"`
	StopReason *string        `json:"stop_reason"`
	Usage      anthropicUsage `json:"usage"`
}

type anthropicUsage struct {
	InputTokens  int `json:"input_tokens"`
	OutputTokens int `json:"output_tokens"`
}

// anthropicEvent has the fields of every event, and of an error.
type anthropicEvent struct {
	Type    string            `json:"type"`
	Message *anthropicMessage `json:"message,omitempty"`
	Index   *int              `json:"index,omitempty"`
	Block   *textPart         `json:"content_block,omitempty"`
	Delta   *anthropicDelta   `json:"delta,omitempty"`
	Usage   *anthropicUsage   `json:"usage,omitempty"`
	Error   *anthropicError   `json:"error,omitempty"`
}

type anthropicDelta struct {
	Type       string  `json:"type,omitempty"`
	Text       string  `json:"text,omitempty"`
	StopReason *string `json:"stop_reason,omitempty"`
}

type anthropicError struct {
	Type    string `json:"type"`
	Message string `json:"message"`
}

func (messages) refuse(w http.ResponseWriter, r refusal) {
	writeJSON(w, r.Code, anthropicEvent{Type: "error", Error: &anthropicError{r.Type, r.Message}})
}

func (messages) whole(w http.ResponseWriter, a *answer) { writeJSON(w, http.StatusOK, messageOf(a)) }

func (messages) begin(s *events, a *answer) {
	sendAnthropicEvent(s, anthropicEvent{Type: "message_start", Message: messageOf(a)})
	sendAnthropicEvent(s, anthropicEvent{Type: "content_block_start", Index: new(0), Block: &textPart{Type: "text"}})
}

func (messages) token(s *events, _ *answer, token string) {
	sendAnthropicEvent(s, anthropicEvent{
		Type: "content_block_delta", Index: new(0), Delta: &anthropicDelta{Type: "text_delta", Text: token},
	})
}

func (messages) end(s *events, a *answer) {
	ended := messageOf(a)
	sendAnthropicEvent(s, anthropicEvent{Type: "content_block_stop", Index: new(0)})
	sendAnthropicEvent(s, anthropicEvent{
		Type: "message_delta", Delta: &anthropicDelta{StopReason: ended.StopReason}, Usage: &ended.Usage,
	})
	sendAnthropicEvent(s, anthropicEvent{Type: "message_stop"})
}

func sendAnthropicEvent(s *events, event anthropicEvent) { send(s, event.Type, event) }

func messageOf(a *answer) *anthropicMessage {
	m := &anthropicMessage{
		ID: fmt.Sprint("msg_stub_", a.number), Type: "message", Role: "assistant", Model: a.model,
		Content: []textPart{}, Usage: anthropicUsage{a.usage.PromptTokens, a.usage.CompletionTokens},
	}
	if a.finish != "" {
		m.Content = append(m.Content, textPart{"text", a.text.String()})
	}
	switch a.finish {
	case finishStop:
		m.StopReason = new("end_turn")
	case finishLength:
		m.StopReason = new("max_tokens")
	}
	return m
}
