package affinity

import (
	"fmt"
	"strings"
	"testing"
)

var (
	system = message("system", strings.Repeat(`Be \"brief\".\n`, 100))
	q1, a1 = message("user", "q1"), message("assistant", "a1")
	q2, a2 = message("user", "q2"), message("assistant", "a2")
	q3     = message("user", "q3")
)

func message(role, text string) string {
	return fmt.Sprintf(`{"role":"%s","content":"%s"}`, role, text)
}

func body(messages ...string) string {
	return `{"model":"m","messages":[` + system + "," + strings.Join(messages, ",") + `]}`
}

func turnOf(body string) Turn { return TurnOf([]byte(body), "messages") }

func TestWhichRequestsContinueAnother(t *testing.T) {
	const (
		cachedQ1   = `{"role":"user","content":[{"type":"text","text":"q1","cache_control":{"type":"ephemeral"}}]}`
		toolCall   = `{"role":"assistant","content":null,"tool_calls":[{"id":"1"},{"id":"2"}]}`
		toolResult = `{"role":"tool","content":"42"}`
		reasoning  = `{"type":"reasoning","summary":[]}`
		call       = `{"type":"function_call","name":"f"}`
		output     = `{"type":"function_call_output","output":"42"}`
	)
	image := func(url string) string {
		return `{"role":"user","content":[{"type":"image_url","image_url":{"url":"` + url + `"}}]}`
	}
	spaced := strings.NewReplacer(`":`, `": `, `,`, ",\r\n  ").Replace
	for _, c := range []struct {
		name, first, second string
		continues           bool
	}{
		{"the second turn", body(q1), body(q1, a1, q2), true},
		{"the third turn", body(q1, a1, q2), body(q1, a1, q2, a2, q3), true},
		{"the results of two tools", body(q1), body(q1, toolCall, toolResult, toolResult), true},
		{"items of the Responses API", body(q1), body(q1, reasoning, call, output), true},
		{"a cache_control that has moved on", body(cachedQ1), body(q1, a1, q2), true},
		{"retrieved text left out of the history", body(q1, a1, message("user", "facts q2")), body(q1, a1, q2, a2, q3), true},
		{"a BOM, spaces and CRLF", body(q1), "\ufeff" + spaced(body(q1, a1, q2)), true},
		{"the same image", body(image("a")), body(image("a"), a1, q2), true},

		{"another image", body(image("a")), body(image("b"), a1, q2), false},
		{"only the same system prompt", body(q1), body(q2), false},
		{"another conversation with that system prompt", body(q1), body(q2, a2, q3), false},
		{"only the same examples", body(q1, a1, q2), body(q1, a1, q3), false},
		{"the same request again", body(q1), body(q1), false},
		{"a short conversation", `{"messages":[` + q1 + `]}`, `{"messages":[` + q1 + "," + a1 + "," + q2 + `]}`, false},
	} {
		var table Table
		table.Record(turnOf(c.first), "pod")
		if got := table.Find(turnOf(c.second)) == "pod"; got != c.continues {
			t.Errorf("%s: got %t, want %t", c.name, got, c.continues)
		}
	}
}

func FuzzTurnOf(f *testing.F) {
	f.Add(body(q1, a1, q2))
	f.Add(body(q1, a1)[:shortestBody+1])
	f.Add(body(`7`, `"text"`, `null`, `{"content":[[],1,{"text"}]}`))
	f.Add(`{"messages":` + strings.Repeat("[", 1<<16))
	f.Fuzz(func(t *testing.T, text string) {
		body := []byte(text)
		if TurnOf(body, "messages") != turnOf(text) || string(body) != text {
			t.Error("reading a body twice gave two turns, or changed the body")
		}
	})
}
