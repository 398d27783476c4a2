package engine

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// The finish reasons. A cut stream has none.
const (
	finishStop   = "stop"
	finishLength = "length"
	finishAbort  = "abort"
	finishCut    = ""
)

var filler = strings.Fields("this text comes from a stub and no model or accelerator had any part in it")

// plan is an answer, decided before its first token is sent.
type plan struct {
	words  []string
	tokens int
	finish string
}

func (p plan) token(i int) string {
	word := p.words[i%len(p.words)]
	if i == 0 {
		return word
	}
	return " " + word
}

func (e *Engine) refuseUnknownModel(name string) *refusal {
	served := e.config.ServedNames
	if len(served) == 0 || name == "" || slices.Contains(served, name) {
		return nil
	}
	return &refusal{http.StatusNotFound, "NotFoundError", fmt.Sprintf("The model `%s` does not exist.", name)}
}

// plan decides the answer to r. tokens is the ?tokens parameter, or empty.
func (e *Engine) plan(r request, tokens string) (plan, *refusal) {
	c := e.config
	if refused := e.refuseUnknownModel(r.Model); refused != nil {
		return plan{}, refused
	}
	p := plan{words: filler, tokens: c.TokenCount, finish: finishStop}
	if answer := strings.Fields(c.Answers[r.prompt()]); len(answer) > 0 {
		p.words, p.tokens = answer, len(answer)
	}
	if tokens != "" {
		var err error
		if p.tokens, err = parseCount(tokens); err != nil {
			return plan{}, badRequest("tokens: " + err.Error())
		}
	}
	limit := c.MaxModelLen
	if asked := cmp.Or(r.MaxCompletionTokens, r.MaxTokens, r.MaxOutputTokens); asked != nil {
		if *asked < 1 || *asked > limit {
			return plan{}, badRequest(fmt.Sprintf("max_tokens must be from 1 to %d, got %d.", limit, *asked))
		}
		limit = *asked
	}
	if r.MinTokens > limit {
		return plan{}, badRequest(fmt.Sprintf("min_tokens must be at most max_tokens=%d, got %d.", limit, r.MinTokens))
	}
	p.tokens = max(p.tokens, r.MinTokens)
	if p.tokens > limit || r.MinTokens == limit || r.IgnoreEOS && tokens == "" {
		p.tokens, p.finish = limit, finishLength
	}
	switch {
	case c.Fault == GarbageOutput:
		p.words = []string{"!!!!"}
	case c.Fault == CutStream && r.Stream:
		p.tokens, p.finish = (p.tokens+1)/2, finishCut
	case c.Fault == AbortedStream && r.Stream:
		p.tokens, p.finish = (p.tokens+1)/2, finishAbort
	}
	return p, nil
}
