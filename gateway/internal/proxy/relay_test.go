package proxy

import (
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTheEndOfAStreamIsJudgedAlikeHoweverItIsSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for ending, want := range map[string]struct{ done, midEvent bool }{
		"data: [DONE]\n\n":         {done: true},
		"data:[DONE]\r\n\r\n":      {done: true},
		"data: [DONE]":             {done: true, midEvent: true},
		"data: [DON":               {midEvent: true},
		"data: {}\n":               {midEvent: true},
		"data: x data: [DONE]\n\n": {},
	} {
		for range 200 {
			var end tail
			for rest := strings.Repeat("data: {}\n\n", random.IntN(9)) + ending; rest != ""; {
				n := 1 + random.IntN(len(rest))
				end.add([]byte(rest[:n]))
				rest = rest[n:]
			}
			if end.done() != want.done || end.midEvent() != want.midEvent {
				t.Fatalf("%q: got done %t and midEvent %t, want %+v", ending, end.done(), end.midEvent(), want)
			}
		}
	}
}
