package contract

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/conformance/internal/lab/engines"
	"github.com/assay-project/assay/operator/render"
)

// clause is one behaviour of an engine. The stub must do what vLLM does.
type clause struct {
	name    string
	observe func(*testing.T, *server) string
	vllm    string
	// llama is empty if llama.cpp does the same.
	llama string
}

const (
	chat     = "/v1/chat/completions"
	question = `"model": "model", "temperature": 0, ` +
		`"messages": [{"role": "user", "content": "What is the capital of France? Answer in one word."}]`
	prompt = `"model": "model", "temperature": 0, "prompt": "Once upon a time", "max_tokens": 3`
	input  = `"model": "model", "temperature": 0, "input": "Tell a story.", "max_output_tokens": 3`

	toOtherModel = `{"model": "other", "max_tokens": 3, "messages": [{"role": "user", "content": "Tell a story."}]}`
)

var contract = []clause{
	{"a chat", answer(chat, `{`+question+`, "max_tokens": 3}`),
		"200 chat.completion assistant text length usage=3", ""},
	{"a stream that ends by itself", answer(chat, `{`+question+`, "max_tokens": 32, "stream": true}`),
		"200 chunk assistant, chunk text, chunk stop, [DONE]", ""},
	{"a stream that reaches its limit, with usage",
		answer(chat, `{`+question+`, "max_tokens": 3, "stream": true, "stream_options": {"include_usage": true}}`),
		"200 chunk assistant, chunk text, chunk text length, chunk usage=3, [DONE]",
		"200 chunk assistant, chunk text, chunk length, chunk usage=3, [DONE]"},
	{"a long answer on request", answer(chat, `{`+question+`, "max_tokens": 24, "min_tokens": 24, "ignore_eos": true}`),
		"200 chat.completion assistant text length usage=24", ""},
	{"a completion", answer("/v1/completions", `{`+prompt+`}`),
		"200 text_completion text length usage=3", ""},
	{"a streamed completion", answer("/v1/completions", `{`+prompt+`, "stream": true}`),
		"200 text_completion text, text_completion text length, [DONE]",
		"200 text_completion text, text_completion length usage=3, [DONE]"},
	{"a response", answer("/v1/responses", `{`+input+`}`),
		"200 response incomplete usage=3",
		"200 response completed usage=3"},
	{"a streamed response", answer("/v1/responses", `{`+input+`, "stream": true}`),
		"200 response.created, response.in_progress, response.output_item.added, response.content_part.added, " +
			"response.output_text.delta, " +
			"response.output_text.done, response.content_part.done, response.output_item.done, response.completed", ""},
	{"a message", answer("/v1/messages", `{`+question+`, "max_tokens": 3}`),
		"200 message max_tokens usage=3", ""},
	{"a streamed message", answer("/v1/messages", `{`+question+`, "max_tokens": 3, "stream": true}`),
		"200 message_start, content_block_start, content_block_delta, content_block_stop, message_delta, message_stop", ""},
	{"the models", answer("/v1/models", ""),
		"200 list model", ""},

	{"an unknown model", answer(chat, toOtherModel),
		"404 error=404",
		"200 chat.completion assistant text length usage=3"},
	{"an unknown model for a message", answer("/v1/messages", toOtherModel),
		"404 error error=uncoded",
		"200 message max_tokens usage=3"},
	{"a stream with no messages", answer(chat, `{"model": "model", "messages": null, "max_tokens": 3, "stream": true}`),
		"400 error=400", ""},
	{"a body that is not JSON", answer(chat, `{`),
		"400 error=400",
		"500 error=500"},
	{"more tokens than the context holds", answer(chat, `{`+question+`, "max_tokens": 100000, "stream": true}`),
		"400 error=400",
		"200 chunk assistant, chunk text, chunk stop, [DONE]"},
	{"an unknown route", answer("/v1/other", `{}`),
		"404 Not Found",
		"404 error=404"},

	{"the gauge of running requests", runningRequests,
		"vllm:num_requests_running=1, vllm:num_requests_running=0",
		"llamacpp:requests_processing=1, llamacpp:requests_processing=0"},
	{"the other metrics", vllmMetrics,
		"gauge gauge histogram counter counter counter", "none"},
	{"an idle connection", idleConnection,
		"closed, not before 5 s", ""},
	{"SIGTERM", sigterm,
		"the stream stalls until its client leaves, and the engine exits", ""},
}

// otherSigtermOutcome is what a real engine does when it loses a race with itself: vLLM's server may notice that it has
// killed its engine's process, and llama.cpp's may get one more token after it has stopped. The stub always stalls,
// which is the worst for a client. No engine ever finishes the stream.
var otherSigtermOutcome = map[*engines.Real]string{
	engines.VLLM:  "the stream gets an error event, and the engine exits",
	engines.Llama: "the stream is cut, and the engine exits",
}

var embeddingsContract = []clause{
	{"two embeddings", answer("/v1/embeddings", `{"model": "model", "input": ["one", "two"]}`),
		"200 list embedding numbers embedding numbers usage=0", ""},
	{"an embedding as base64", answer("/v1/embeddings", `{"model": "model", "input": "one", "encoding_format": "base64"}`),
		"200 list embedding base64 usage=0", ""},
}

func TestTheStubKeepsTheContract(t *testing.T) {
	keepsTheContract(t, stub(t), rendered(t, nil, "nvidia", ""), t.TempDir())
}

// The engine starts from what the operator's own command downloaded, after the hub has gone.
func TestLlamaKeepsTheContract(t *testing.T) {
	hub, cache := serve(t, mirror(t)), t.TempDir()
	children := rendered(t, engines.Llama, "nvidia", hub.URL)
	must(t, prewarm(t, toolsPython(t), children, cache))
	hub.Close()
	keepsTheContract(t, llama(t), children, cache)
}

func keepsTheContract(t *testing.T, p program, children *render.Children, cache string, flags ...string) {
	judge := func(t *testing.T, s *server, clauses []clause) {
		for _, c := range clauses {
			t.Run(c.name, func(t *testing.T) {
				want := c.vllm
				if p.engine == engines.Llama {
					want = cmp.Or(c.llama, c.vllm)
				}
				got := cmp.Or(c.observe(t, s), "none")
				raced := c.name == "SIGTERM" && got == otherSigtermOutcome[p.engine]
				if got != want && !raced {
					t.Errorf("\n got %s\nwant %s", got, want)
				}
			})
		}
	}
	t.Run("generation", func(t *testing.T) {
		s := p.start(t, children, cache, flags...)
		health := s.awaitHealthy(t)
		if p.engine == engines.Llama { // it listens while it loads, which a poll may miss
			health = slices.DeleteFunc(health, func(answer string) bool { return answer == "503" })
		}
		if got := strings.Join(health, ", "); got != "refused, 200" {
			t.Errorf("while the model loaded, /health gave: %s; want refused, 200", got)
		}
		judge(t, s, contract)
	})
	t.Run("embeddings", func(t *testing.T) {
		s := p.start(t, children, cache, slices.Concat(flags, p.embeddingFlags)...)
		s.awaitHealthy(t)
		judge(t, s, embeddingsContract)
	})
}
