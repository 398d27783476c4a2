package probe_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/stub/engine"
)

const question = "What is the capital of France?"

// wantError expects an error that holds want, or none if want is empty.
func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("error = %v, want %q", err, want)
	}
}

func serve(t *testing.T, handler http.HandlerFunc) probe.Client {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return probe.Client{HTTP: server.Client(), BaseURL: server.URL + "/v1/"}
}

func TestEachFaultOfTheStubIsNamed(t *testing.T) {
	for fault, want := range map[engine.Fault]struct{ whole, stream string }{
		"":                   {},
		engine.GarbageOutput: {"degenerate output", "degenerate output"},
		engine.CutStream:     {"", "stream was cut after 2 content chunks"},
		engine.AbortedStream: {"", "aborted the request after 2 content chunks"},
		engine.NeverReady:    {"got 503", "got 503"},
	} {
		t.Run(string(fault), func(t *testing.T) {
			client := serve(t, engine.New(
				engine.Config{Fault: fault, Answers: map[string]string{question: "Paris is the capital."}}).ServeHTTP)
			wantError(t, client.Chat(t.Context(), probe.Request{Prompt: question}).KnownAnswer([]string{"paris"}), want.whole)
			wantError(t, client.Chat(t.Context(), probe.Request{Prompt: question, Stream: true}).KnownAnswer([]string{"paris"}),
				want.stream)
		})
	}
}

func TestStreamEndings(t *testing.T) {
	const (
		token = `data: {"choices":[{"delta":{"content":"Paris"},"finish_reason":null}]}` + "\n\n"
		usage = `data: {"choices":[],"usage":{}}` + "\n\n"
		done  = "data: [DONE]\n\n"
	)
	finish := func(reason string) string {
		return `data: {"choices":[{"delta":{"content":null},"finish_reason":"` + reason + `"}]}` + "\n\n"
	}
	stop := finish("stop")
	for name, test := range map[string]struct{ body, want string }{
		"complete":              {token + stop + usage + done, ""},
		"CRLF and no space":     {strings.NewReplacer("\n", "\r\n", "data: ", "data:").Replace(token + stop + done), ""},
		"no content":            {stop + done, "expected content"},
		"no finish reason":      {token + done, "no finish reason"},
		"no DONE":               {token + stop, "without [DONE]"},
		"DONE unfinished":       {token + stop + "data: [DONE]", "without [DONE]"},
		"DONE before finish":    {token + done + stop, "nothing after [DONE]"},
		"abort, then stop":      {token + finish("abort") + stop + done, `after its finish reason "abort"`},
		"content after finish":  {stop + token + done, "went on after"},
		"other finish reason":   {token + finish("error") + done, `got "error"`},
		"nested error":          {token + `data: {"error":{"message":"boom","code":500}}` + "\n\n" + stop + done, `"boom"`},
		"flat error":            {token + `data: {"object":"error","message":"boom"}` + "\n\n" + stop + done, `"boom"`},
		"named error, as text":  {token + "event: error\ndata: boom\n\n" + stop + done, `"boom"`},
		"error after DONE":      {token + stop + done + "event: error\n\n", "carried an error"},
		"not JSON":              {token + "data: <html>\n\n" + stop + done, "malformed"},
		"an endless line":       {"data: " + strings.Repeat("x", 2<<20), "larger than"},
		"an endless event":      {strings.Repeat("data: xxxxxxxxxxxxxxx\n", 1<<17), "larger than"},
		"an endless generation": {strings.Repeat(token, 60000) + stop + done, "larger than"},
	} {
		t.Run(name, func(t *testing.T) {
			client := serve(t, func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", "text/event-stream")
				_, _ = io.WriteString(w, ": loading\n\n: loading\n\n"+test.body)
			})
			record := client.Chat(t.Context(), probe.Request{Stream: true})
			wantError(t, record.Complete(), test.want)
			if record.Heartbeats != 2 {
				t.Errorf("%d heartbeats, want 2", record.Heartbeats)
			}
		})
	}
}

func TestAnAnswerThatIsNotStreamedIsNoStream(t *testing.T) {
	client := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"choices":[{"message":{"content":"Paris"},"finish_reason":"stop"}]}`)
	})
	wantError(t, client.Chat(t.Context(), probe.Request{}).Complete(), "")
	wantError(t, client.Chat(t.Context(), probe.Request{Stream: true}).Complete(), "text/event-stream")
}

func TestTheFirstTokenIsReportedWhileTheStreamRuns(t *testing.T) {
	client := serve(t, engine.New(engine.Config{TokenDelay: time.Hour}).ServeHTTP)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	record := client.Chat(ctx, probe.Request{Stream: true, IgnoreEOS: true, MaxTokens: 5, OnToken: cancel})
	wantError(t, record.Complete(), "cut after 1 content chunks")
	if record.FirstToken.Before(record.Start) || record.End.Before(record.LastToken) {
		t.Errorf("times are out of order: %+v", record)
	}
}

func TestARefusalIsRecordedWithoutTheKey(t *testing.T) {
	var sent []byte
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		sent, _ = io.ReadAll(r.Body)
		w.Header().Set("Retry-After", "7")
		http.Error(w, r.URL.Path+" refuses "+r.Header.Get("Authorization"), http.StatusTooManyRequests)
	})
	client.APIKey = "s3cret"
	record := client.Chat(t.Context(), probe.Request{Model: "m", Prompt: "p", IgnoreEOS: true})
	if record.Status != http.StatusTooManyRequests || record.RetryAfter != "7" ||
		record.Body != "/v1/chat/completions refuses Bearer [key]" {
		t.Errorf("record = %+v", record)
	}
	const want = `{"model":"m","messages":[{"role":"user","content":"p"}],"max_tokens":32,"temperature":0,` +
		`"ignore_eos":true,"min_tokens":32,"stream":false,"repetition_penalty":1}`
	if string(sent) != want {
		t.Errorf("sent %s, want %s", sent, want)
	}
	if stored, err := json.Marshal(record); err != nil || strings.Contains(string(stored), "s3cret") ||
		strings.Contains(string(stored), "firstToken") {
		t.Errorf("stored as %s, %v", stored, err)
	}
}

func TestAMalformedAnswerIsRecordedWithoutTheKey(t *testing.T) {
	client := serve(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("WWW-Authenticate", r.Header.Get("Authorization"))
		_, _ = io.WriteString(w, "unknown key "+r.Header.Get("Authorization"))
	})
	client.APIKey = "s3cret"
	record := client.Chat(t.Context(), probe.Request{})
	wantError(t, record.Complete(), "unknown key Bearer [key]")
	if record.Challenge != "Bearer [key]" {
		t.Errorf("the challenge is %q", record.Challenge)
	}
}

func TestARedirectIsNotFollowed(t *testing.T) {
	other := serve(t, engine.New(engine.Config{}).ServeHTTP)
	client := serve(t, http.RedirectHandler(other.BaseURL+"chat/completions", http.StatusTemporaryRedirect).ServeHTTP)
	wantError(t, client.Chat(t.Context(), probe.Request{}).Complete(), "got 307")
}

func TestOnlyPositiveEvidenceMakesAnEngineReal(t *testing.T) {
	if e := serve(t, engine.New(engine.Config{}).ServeHTTP).Engine(t.Context()); e.Kind != probe.Stub {
		t.Errorf("the stub is %+v", e)
	}
	for _, test := range []struct {
		version, owner string
		want           probe.Kind
	}{
		{"0.25.1", "vllm", probe.Real},
		{"0.11.0+empty", "vllm", probe.Real},
		{"", "vllm", probe.Unknown},
		{"latest", "vllm", probe.Unknown},
		{"0.25.1", "", probe.Unknown},
		{"0.25.1", "acme", probe.Unknown},
		{"0.25.1-stub", "vllm", probe.Stub},
		{"0.25.1", "vllm-sim", probe.Stub},
	} {
		client := serve(t, func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Path == "/v1/models":
				_, _ = fmt.Fprintf(w, `{"data":[{"id":"m","owned_by":%q}]}`, test.owner)
			case test.version == "":
				http.NotFound(w, r)
			default:
				_, _ = fmt.Fprintf(w, `{"version":%q}`, test.version)
			}
		})
		if e := client.Engine(t.Context()); e.Kind != test.want || e.Reason == "" {
			t.Errorf("%+v gives %+v", test, e)
		}
	}
}
