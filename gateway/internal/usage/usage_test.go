package usage_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/gateway/internal/api"
	"github.com/assay-project/assay/gateway/internal/usage"
)

func ask(path, body string) string {
	request := httptest.NewRequest(http.MethodPost, path, nil)
	route := api.RouteOf(request)
	return string(usage.Ask(route, api.ReadFields(route, request.Header, []byte(body)), []byte(body)))
}

func TestOnlyAStreamThatWouldLackItsUsageAsksForIt(t *testing.T) {
	const asked = `"stream_options":{"include_usage":true}`
	for body, want := range map[string]string{
		`{"stream":true}`:                                `{` + asked + `,"stream":true}`,
		"\ufeff \r\n{\"stream\": true}":                  "\ufeff \r\n{" + asked + `,"stream": true}`,
		`{"stream":true,"stream_options":null}`:          `{"stream":true,` + asked + `}`,
		"\ufeff {\"stream_options\":{},\"stream\":true}": "\ufeff {" + asked + `,"stream":true}`,
		`{"stream":true,"stream_options":{"include_usage":false,"continuous_usage_stats":true}}`: `{"stream":true,` + asked +
			`}`,
		`{"stream":true,"stream_options":{"other":1}}`: `{"stream":true,"stream_options":{"other":1,"include_usage":true}}`,

		`{"stream":true,` + asked + `}`:                        "",
		`{"stream":true,"stream_options":{"include_usage":1}}`: "",
		`{"stream":true,"stream_options":"text"}`:              "",
		`{"stream":true,"stream":false}`:                       "",
		`{"messages":[{"stream":true}]}`:                       "",
	} {
		if got := ask("/v1/chat/completions", body); got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
	if got := ask("/v1/messages", `{"stream":true}`); got != "" {
		t.Errorf("a protocol that always has the usage: got %q", got)
	}
}

func FuzzAsk(f *testing.F) {
	f.Add(`{"stream":true,"stream_options":{"include_usage":false}}`)
	f.Add(`{"stream":true,"stream_options":{"a":[`)
	f.Fuzz(func(t *testing.T, body string) {
		amended := ask("/v1/completions", body)
		if amended != "" && json.Valid([]byte(body)) && !json.Valid([]byte(amended)) {
			t.Errorf("%q has become %q", body, amended)
		}
	})
}

func TestAStreamIsCountedAndLooksAsIfNobodyHadAsked(t *testing.T) {
	const (
		token  = `{"id":"1","choices":[{"delta":{"content":"\"usage\""},"finish_reason":null}]}`
		finish = `{"id":"1","choices":[{"delta":{},"finish_reason":"stop"}]`
		counts = `{"id":"1","choices":[],"usage":{"prompt_tokens":7,"total_tokens":9,"completion_tokens":2}`
	)
	for name, c := range map[string]struct {
		unasked    bool
		sent, want []string
	}{
		"vLLM, which moves its fingerprint": {
			true,
			[]string{token, finish + "}", counts + `,"system_fingerprint":"v"}`, "[DONE]"},
			[]string{token, finish + `,"system_fingerprint":"v"}`, "[DONE]"},
		},
		"two choices": {
			true,
			[]string{finish + "}", token, finish + "}", counts + "}", "[DONE]"},
			[]string{finish + "}", token, finish + "}", "[DONE]"},
		},
		"a client that asked": {sent: []string{token, finish + "}", counts + "}", "[DONE]"}},
		"messages": {sent: []string{
			`{"message":{"usage":{"input_tokens":3,"cache_read_input_tokens":4,"output_tokens":1}}}`,
			`{"usage":{"output_tokens":2}}`,
		}},
		"responses": {sent: []string{
			`{"response":{"usage":null}}`,
			`{"response":{"usage":{"input_tokens":7,"output_tokens":2},"metadata":{"usage":{"input_tokens":99}}}}`,
		}},
	} {
		meter := usage.Meter{Unasked: c.unasked}
		var got []string
		send := func(event api.Event) { got = append(got, string(event.Data())) }
		for _, data := range c.sent {
			meter.ReadEvent(api.Event("data: "+data+"\n\n"), send)
		}
		meter.Release(send)
		if !c.unasked {
			c.want = c.sent
		}
		if tokens := meter.Tokens(); !slices.Equal(got, c.want) ||
			tokens != (usage.Tokens{Input: 7, Output: 2, Reported: true}) {
			t.Errorf("%s: got %q and %+v, want %q and 7 and 2 tokens", name, got, tokens, c.want)
		}
	}
}

func TestABodyOfAnyLengthIsCounted(t *testing.T) {
	for body, want := range map[string]usage.Tokens{
		`{"data":[` + strings.Repeat("0.5,", 1<<20) + `0],"usage": {"prompt_tokens":7}}`: {Input: 7, Reported: true},
		`{"usage":{"total_tokens":7}}`:                                        {Input: 7, Reported: true},
		`{"usage":{"input_tokens":7},"tools":[{"usage":{"input_tokens":0}}]}`: {Input: 7, Reported: true},
		`{"usage":{"prompt_tokens":-1,"completion_tokens":-1}}`:               {Reported: true},
		`{"usage":{"type":"duration","seconds":3}}`:                           {},
		`not JSON`: {},
	} {
		var meter usage.Meter
		for part := range slices.Chunk([]byte(body), 10_000) {
			meter.ReadBody(part)
		}
		if got := meter.Tokens(); got != want {
			t.Errorf("%.60s: got %+v, want %+v", body, got, want)
		}
	}
}
