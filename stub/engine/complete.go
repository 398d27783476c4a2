package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

const maxRequestBytes = 32 << 20

func (e *Engine) complete(kind api) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var asked request
		// Reading to the end lets the server notice a client that leaves.
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
		if err == nil {
			err = json.Unmarshal(body, &asked)
		}
		if err != nil {
			badRequest("Expected a JSON request of at most 32 MiB: " + err.Error()).write(w)
			return
		}
		p, refused := e.plan(asked, r.URL.Query().Get("tokens"))
		if refused != nil {
			refused.write(w)
			return
		}
		e.load.running.Add(1)
		defer e.load.running.Add(-1)
		head := completion{
			ID: fmt.Sprint("cmpl-stub-", e.requests.Add(1)), Object: "text_completion",
			Created: time.Now().Unix(), Model: cmp.Or(asked.Model, e.names()[0]),
		}
		if asked.Stream {
			e.stream(r.Context(), w, kind, head, p)
			return
		}
		head.Usage = &usage{PromptTokens: len(strings.Fields(asked.prompt()))}
		e.answer(r.Context(), w, kind, head, p)
	}
}

// generate emits the plan's tokens, and returns the finish reason: the plan's, or "abort" if it was stopped.
func (e *Engine) generate(ctx context.Context, p plan, emit func(token string)) (finish string) {
	defer func() { e.load.countFinish(finish) }()
	for i := range p.tokens {
		if i > 0 && e.config.TokenDelay > 0 {
			select {
			case <-time.After(e.config.TokenDelay):
			case <-e.aborted:
			case <-ctx.Done():
			}
		}
		select {
		case <-e.aborted:
			return finishAbort
		case <-ctx.Done():
			return finishAbort
		default:
		}
		e.load.tokens.Inc()
		emit(p.token(i))
	}
	return p.finish
}

func (e *Engine) answer(ctx context.Context, w http.ResponseWriter, kind api, body completion, p plan) {
	var all strings.Builder
	finish := e.generate(ctx, p, func(token string) {
		all.WriteString(token)
		body.Usage.CompletionTokens++
	})
	body.Usage.TotalTokens = body.Usage.PromptTokens + body.Usage.CompletionTokens
	content := all.String()
	body.Choices = []choice{{Text: &content, FinishReason: &finish}}
	if kind == chatAPI {
		body.Object = "chat.completion"
		body.Choices = []choice{{Message: &message{Role: "assistant", Content: content}, FinishReason: &finish}}
	}
	writeJSON(w, http.StatusOK, body)
}

func (e *Engine) stream(ctx context.Context, w http.ResponseWriter, kind api, chunk completion, p plan) {
	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	flusher := http.NewResponseController(w)
	// Writes fail only when the client has left, which ends ctx and so the answer.
	send := func(delta message, finish *string) {
		chunk.Choices = []choice{{Text: &delta.Content, FinishReason: finish}}
		if kind == chatAPI {
			chunk.Object, chunk.Choices = "chat.completion.chunk", []choice{{Delta: &delta, FinishReason: finish}}
		}
		data, _ := json.Marshal(chunk)
		_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
		_ = flusher.Flush()
	}
	if kind == chatAPI {
		send(message{Role: "assistant"}, nil)
	}
	finish := e.generate(ctx, p, func(token string) { send(message{Content: token}, nil) })
	if finish == finishCut {
		panic(http.ErrAbortHandler)
	}
	send(message{}, &finish)
	_, _ = io.WriteString(w, "data: [DONE]\n\n")
}
