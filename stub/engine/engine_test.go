package engine_test

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/assay-project/assay/stub/engine"
)

const chat = "/v1/chat/completions"

// call sends a POST if there is a body, and expects the status and each of the parts in the response.
func call(t *testing.T, e *engine.Engine, path, body string, status int, parts ...string) {
	t.Helper()
	method := http.MethodGet
	if body != "" {
		method = http.MethodPost
	}
	response := httptest.NewRecorder()
	e.ServeHTTP(response, httptest.NewRequest(method, path, strings.NewReader(body)))
	if response.Code != status {
		t.Errorf("%s %s: status %d, want %d", path, body, response.Code, status)
	}
	for _, part := range parts {
		if !strings.Contains(response.Body.String(), part) {
			t.Errorf("%s %s: want %s in %s", path, body, part, response.Body)
		}
	}
}

func TestAnswers(t *testing.T) {
	e := engine.New(engine.Config{
		ServedNames: []string{"a", "b"}, TokenCount: 3, MaxModelLen: 100, Answers: map[string]string{"Q": "It is Paris."},
	})
	call(t, e, chat, `{"model":"b","unknown":1}`, 200, `"content":"this text comes"`, `"finish_reason":"stop"`)
	call(t, e, chat, `{"messages":[{"content":[{"text":"x"}]},{"content":"Q"}]}`, 200, `"It is Paris."`)
	call(t, e, chat, `{"max_tokens":2}`, 200, `"completion_tokens":2`, `"length"`)
	call(t, e, chat, `{"max_tokens":40}`, 200, `"completion_tokens":3`, `"stop"`)
	call(t, e, chat, `{"max_tokens":40,"ignore_eos":true}`, 200, `"completion_tokens":40`, `"length"`)
	call(t, e, chat+"?tokens=7", `{}`, 200, `"completion_tokens":7`)
	call(t, e, chat, `{"stream":true}`, 200, `"delta":{"role":"assistant","content":""}`,
		`"stop"}]}`+"\n\ndata: [DONE]\n\n")
	call(t, e, "/v1/completions", `{"prompt":"Q","stream":true}`, 200, `"text":" Paris."`, "[DONE]")
	call(t, e, chat, `{"model":"c"}`, 404, `"code":404`, "NotFoundError")
	call(t, e, chat, `{"max_tokens":101}`, 400, "from 1 to 100")
	call(t, e, chat+"?tokens=-1", `{}`, 400, "whole number")
	call(t, e, chat, `{`, 400, "BadRequestError")
	call(t, e, "/v1/models", "", 200, `"id":"a"`, `"id":"b"`, `"owned_by":"assay-stub"`)
	call(t, e, "/version", "", 200, "assay-stub")
}

func TestHealthWaitsForTheModel(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		e := engine.New(engine.Config{StartupDelay: time.Minute})
		call(t, e, "/health", "", 503)
		call(t, e, chat, "{}", 503)
		time.Sleep(time.Minute)
		call(t, e, "/health", "", 200)
		call(t, engine.New(engine.Config{Fault: engine.NeverReady}), "/health", "", 503)
	})
}

func TestMetricsFollowLoadUnlessSet(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const labels = `{engine="0",model_name="a\"b"`
		e := engine.New(engine.Config{Model: `a"b`, TokenCount: 4, TokenDelay: time.Second})
		go call(t, e, chat, "{}", 200)
		synctest.Wait()
		call(t, e, "/metrics", "", 200, "vllm:num_requests_running"+labels+"} 1\n")
		time.Sleep(time.Minute)
		call(t, e, "/control", `{"waiting": 5}`, 200)
		call(t, e, "/metrics", "", 200, "vllm:num_requests_running"+labels+"} 0\n",
			"vllm:num_requests_waiting"+labels+"} 5\n",
			"vllm:generation_tokens_total"+labels+"} 4\n",
			`vllm:request_success_total{engine="0",finished_reason="stop",model_name="a\"b"} 1`)
		call(t, e, "/control", `{"wating": 5}`, 400, "wating")
		call(t, e, "/control", `{}`, 200)
		call(t, e, "/metrics", "", 200, "vllm:num_requests_waiting"+labels+"} 0\n")
	})
}

func serve(t *testing.T, config engine.Config) (address string, stop func()) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() { served <- engine.New(config).Serve(ctx, listener) }()
	t.Cleanup(func() {
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return listener.Addr().String(), stop
}

func TestStoppingAbortsARunningStream(t *testing.T) {
	address, stop := serve(t, engine.Config{TokenCount: 2, TokenDelay: time.Hour})
	response, err := http.Post("http://"+address+chat, "application/json", strings.NewReader(`{"stream":true}`))
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	stop()
	if body, err := io.ReadAll(response.Body); err != nil ||
		!strings.HasSuffix(string(body), `"abort"}]}`+"\n\ndata: [DONE]\n\n") {
		t.Errorf("got %s, %v", body, err)
	}
}

func TestIdleConnectionsAreClosed(t *testing.T) {
	t.Parallel()
	address, _ := serve(t, engine.Config{})
	connection, err := net.Dial("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	start := time.Now()
	_ = connection.SetDeadline(start.Add(time.Minute))
	_, _ = io.WriteString(connection, "GET /health HTTP/1.1\r\nHost: stub\r\n\r\n")
	if _, err := io.ReadAll(connection); err != nil || time.Since(start) < 5*time.Second {
		t.Errorf("closed after %s: %v", time.Since(start), err)
	}
}

func TestParseConfig(t *testing.T) {
	want := engine.Config{
		ListenAddr: ":9000", Model: "org/m", ServedNames: []string{"a", "b"}, TokenCount: 1,
		TokenDelay: 50 * time.Millisecond,
	}
	for _, line := range []string{
		"org/m --served-model-name a b --port 9000",
		"vllm serve org/m --enforce-eager --port=9000 -tp 2 --served_model_name=a b --max-model-len auto",
		"--model org/m --served-model-name x --port 1 --port 9000 --served-model-name a b",
	} {
		if got, err := engine.ParseConfig(strings.Fields(line), func(string) string { return "" }); err != nil ||
			!reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, %v", line, got, err)
		}
	}
	for _, name := range []string{engine.EnvListenAddr, engine.EnvStartupDelay, engine.EnvTokenCount, engine.EnvTokenDelay,
		engine.EnvAnswers, engine.EnvFault} {
		env := map[string]string{name: "-5"}
		if _, err := engine.ParseConfig(nil, func(key string) string { return env[key] }); err == nil ||
			!strings.Contains(err.Error(), name) {
			t.Errorf("%s=-5 gives %v", name, err)
		}
	}
	for _, line := range []string{"dowload org/m", "org/m --port http"} {
		if _, err := engine.ParseConfig(strings.Fields(line), func(string) string { return "" }); err == nil {
			t.Errorf("%s was accepted", line)
		}
	}
}
