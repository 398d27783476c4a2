package server_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/assay-project/assay/gateway/internal/demand"
)

const (
	chat       = "/v1/chat/completions"
	plainBody  = `{"messages":[{"role":"user","content":"hi"}]}`
	streamBody = `{"messages":[{"role":"user","content":"hi"}],"stream":true}`
)

var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// address is where a test sends requests: a gateway or a router.
type address struct {
	t      *testing.T
	url    string
	client *http.Client
}

// reply is a whole response, or as much as came before err.
type reply struct {
	status int
	header http.Header
	body   string
	err    error
}

func (g *address) request(ctx context.Context, method, path, body string) *http.Request {
	request, err := http.NewRequestWithContext(ctx, method, g.url+path, strings.NewReader(body))
	must(g.t, err)
	return request
}

func do(request *http.Request) reply { return doWith(client, request) }

func (g *address) do(request *http.Request) reply { return doWith(g.client, request) }

func doWith(client *http.Client, request *http.Request) reply {
	response, err := client.Do(request)
	if err != nil {
		return reply{err: err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header, string(body), err}
}

func (g *address) get(path string) reply { return g.do(g.request(g.t.Context(), "GET", path, "")) }

func (g *address) post(body string) reply { return g.do(g.request(g.t.Context(), "POST", chat, body)) }

// begin posts in the background.
func (g *address) begin(ctx context.Context, body string) <-chan reply {
	request, result := g.request(ctx, "POST", chat, body), make(chan reply, 1)
	go func() { result <- g.do(request) }()
	return result
}

func (g *gateway) total() (total demand.Total) {
	g.t.Helper()
	must(g.t, json.Unmarshal([]byte(g.get("/noctaya/queue").body), &total))
	return total
}

func (g *gateway) awaitPending(n int) {
	g.t.Helper()
	eventually(g.t, strconv.Itoa(n)+" pending requests", func() bool { return g.total().Pending == n })
}

func (g *gateway) awaitMetric(series string, value int) {
	g.t.Helper()
	line := "noctaya_gateway_" + series + " " + strconv.Itoa(value) + "\n"
	eventually(g.t, line, func() bool { return strings.Contains(g.get("/metrics").body, line) })
}

// isError checks the status and the OpenAI shape of a refusal.
func (r reply) isError(t *testing.T, status int, code string) {
	t.Helper()
	var document struct {
		Error struct{ Message, Type, Code string }
	}
	err := json.Unmarshal([]byte(r.body), &document)
	if e := document.Error; err != nil || r.status != status || e.Code != code || e.Message == "" || e.Type == "" {
		t.Errorf("want %d with the error %s, got %+v", status, code, r)
	}
	if (status == 429 || status == 503) && r.header.Get("Retry-After") == "" {
		t.Errorf("%d without Retry-After", status)
	}
}

func (r reply) isWholeStream(t *testing.T) {
	t.Helper()
	if r.err != nil || r.status != 200 || !strings.HasSuffix(r.body, lastEvent) || strings.Contains(r.body, `"error"`) {
		t.Errorf("want a complete stream, got %+v", r)
	}
}

// answer is what the official client made of a stream.
type answer struct {
	text, finish string
	err          error
}

func (g *address) openAI() openai.Client {
	return openai.NewClient(option.WithBaseURL(g.url+"/v1"), option.WithAPIKey("unused"), option.WithMaxRetries(0),
		option.WithHTTPClient(g.client))
}

func question(model string) openai.ChatCompletionNewParams {
	return openai.ChatCompletionNewParams{
		Model: model, MaxTokens: openai.Int(8),
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage("hi")},
	}
}

// ask streams a chat with the official client, in the background.
func (g *address) ask(params openai.ChatCompletionNewParams) <-chan answer {
	result, api := make(chan answer, 1), g.openAI()
	go func() {
		var a answer
		stream := api.Chat.Completions.NewStreaming(g.t.Context(), params)
		for stream.Next() {
			for _, choice := range stream.Current().Choices {
				a.text += choice.Delta.Content
				a.finish += choice.FinishReason
			}
		}
		a.err = stream.Err()
		_ = stream.Close()
		result <- a
	}()
	return result
}
