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

// answer is a response as far as it has been generated.
type answer struct {
	// number counts the engine's requests.
	number  int64
	model   string
	created int64
	text    strings.Builder
	usage   usage
	// logprobs is nil unless the request asked for them.
	logprobs *logprobs
	// finish is empty until the answer has ended.
	finish string
}

// dialect is how one API spells a refusal, a whole answer, and a stream.
type dialect interface {
	refuse(w http.ResponseWriter, r refusal)
	whole(w http.ResponseWriter, a *answer)
	begin(s *events, a *answer)
	// token is called after the token was added to a.
	token(s *events, a *answer, token string)
	end(s *events, a *answer)
}

func readJSON[T any](w http.ResponseWriter, r *http.Request, into *T) *refusal {
	// Reading to the end lets the server notice a client that leaves.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
	if err == nil {
		err = json.Unmarshal(body, into)
	}
	if err != nil {
		return badRequest("Expected a JSON request of at most 32 MiB: " + err.Error())
	}
	return nil
}

func (e *Engine) complete(dialectOf func(request) dialect) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var asked request
		if refused := readJSON(w, r, &asked); refused != nil {
			refused.write(w)
			return
		}
		api := dialectOf(asked)
		p, refused := e.plan(asked, r.URL.Query().Get("tokens"))
		if refused != nil {
			api.refuse(w, *refused)
			return
		}
		e.load.running.Add(1)
		defer e.load.running.Add(-1)
		a := &answer{number: e.requests.Add(1), model: cmp.Or(asked.Model, e.names()[0]), created: time.Now().Unix()}
		a.usage.PromptTokens = countTokens(asked.prompt())
		if !asked.Stream {
			e.generate(r.Context(), p, a, func(string) {})
			a.logprobs = e.logprobsOf(asked, p)
			api.whole(w, a)
			return
		}
		s := newEvents(w)
		api.begin(s, a)
		e.generate(r.Context(), p, a, func(token string) { api.token(s, a, token) })
		if a.finish == finishCut {
			panic(http.ErrAbortHandler)
		}
		api.end(s, a)
	}
}

// countTokens takes each word for a token, and one more for what a template adds.
func countTokens(prompt string) int { return len(strings.Fields(prompt)) + 1 }

// generate adds the plan's tokens to a, and sets its finish reason: the plan's, or "abort" if it was stopped.
func (e *Engine) generate(ctx context.Context, p plan, a *answer, emit func(token string)) {
	began := time.Now()
	e.load.promptTokens.Add(float64(a.usage.PromptTokens))
	defer func() { e.load.countFinish(a.finish) }()
	// Each token is due by the clock, since timers that fire late would otherwise add up to a slower engine.
	due := began
	for i := range p.tokens {
		if i > 0 {
			due = due.Add(e.config.TokenDelay)
		}
		due = e.config.Stalls.delay(i+1, due)
		if wait := time.Until(due); wait > 0 {
			select {
			case <-time.After(wait):
			case <-e.aborted:
			case <-ctx.Done():
			}
		}
		if e.stalled.Load() {
			<-ctx.Done()
		}
		if e.isAborted() || ctx.Err() != nil {
			a.finish = finishAbort
			return
		}
		if i == 0 {
			e.load.firstToken.Observe(time.Since(began).Seconds())
		}
		e.load.tokens.Inc()
		if e.config.OnToken != nil {
			e.config.OnToken()
		}
		a.text.WriteString(p.token(i))
		a.usage.CompletionTokens++
		a.usage.TotalTokens = a.usage.PromptTokens + a.usage.CompletionTokens
		// The limit is reached with the last token. A stop is a token of its own, which has no text.
		if i == p.tokens-1 && p.finish == finishLength {
			a.finish = finishLength
		}
		emit(p.token(i))
	}
	a.finish = p.finish
}

func (e *Engine) isAborted() bool {
	select {
	case <-e.aborted:
		return true
	default:
		return false
	}
}

// events writes server-sent events. A write fails only when the client has left, which ends the answer too.
type events struct {
	w       io.Writer
	flusher *http.ResponseController
	// sent counts the events so far.
	sent int
}

func newEvents(w http.ResponseWriter) *events {
	w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
	return &events{w: w, flusher: http.NewResponseController(w)}
}

// send writes one event, with a name unless that is empty.
func send[T any](s *events, name string, event T) {
	if name != "" {
		_, _ = fmt.Fprintf(s.w, "event: %s\n", name)
	}
	data, _ := json.Marshal(event)
	_, _ = fmt.Fprintf(s.w, "data: %s\n\n", data)
	_ = s.flusher.Flush()
	s.sent++
}
