package engine

import (
	"fmt"
	"io"
	"net/http"
)

// completions is OpenAI's /v1/completions, or its /v1/chat/completions.
type completions struct {
	chat, streamsUsage bool
}

func textCompletions(r request) dialect {
	return completions{streamsUsage: r.StreamOptions.IncludeUsage}
}

func chatCompletions(r request) dialect {
	return completions{chat: true, streamsUsage: r.StreamOptions.IncludeUsage}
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
	Index        int       `json:"index"`
	Message      *message  `json:"message,omitempty"`
	Delta        *message  `json:"delta,omitempty"`
	Text         *string   `json:"text,omitempty"`
	Logprobs     *logprobs `json:"logprobs,omitempty"`
	FinishReason *string   `json:"finish_reason"`
}

type message struct {
	Role    string `json:"role,omitempty"`
	Content string `json:"content"`
}

func (completions) refuse(w http.ResponseWriter, r refusal) { r.write(w) }

func (c completions) whole(w http.ResponseWriter, a *answer) {
	body := c.head(a, "chat.completion")
	body.Usage = &a.usage
	body.Choices = []choice{{Text: new(a.text.String()), Logprobs: a.logprobs, FinishReason: &a.finish}}
	if c.chat {
		body.Choices = []choice{{Message: &message{Role: "assistant", Content: a.text.String()}, FinishReason: &a.finish}}
	}
	writeJSON(w, http.StatusOK, body)
}

func (c completions) begin(s *events, a *answer) {
	if c.chat {
		c.sendChunk(s, a, message{Role: "assistant"})
	}
}

func (c completions) token(s *events, a *answer, token string) {
	c.sendChunk(s, a, message{Content: token})
}

func (c completions) end(s *events, a *answer) {
	if a.finish != finishLength { // that one came with the last token
		c.sendChunk(s, a, message{})
	}
	if c.streamsUsage {
		chunk := c.head(a, chatChunk)
		chunk.Usage = &a.usage
		send(s, "", chunk)
	}
	_, _ = io.WriteString(s.w, "data: [DONE]\n\n")
}

const chatChunk = "chat.completion.chunk"

func (c completions) sendChunk(s *events, a *answer, delta message) {
	only := choice{Text: &delta.Content}
	if c.chat {
		only = choice{Delta: &delta}
	}
	if a.finish != "" {
		only.FinishReason = &a.finish
	}
	chunk := c.head(a, chatChunk)
	chunk.Choices = []choice{only}
	send(s, "", chunk)
}

// head is a completion with no choices yet. chatObject is its kind if it is a chat's.
func (c completions) head(a *answer, chatObject string) completion {
	head := completion{
		ID: fmt.Sprint("cmpl-stub-", a.number), Object: "text_completion", Created: a.created, Model: a.model,
		Choices: []choice{},
	}
	if c.chat {
		head.ID, head.Object = "chat"+head.ID, chatObject
	}
	return head
}
