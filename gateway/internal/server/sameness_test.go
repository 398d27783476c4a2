package server_test

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/assay-project/assay/gateway/internal/router"
	"github.com/assay-project/assay/gateway/internal/server"
)

// blocksOf reads a stream as `vllm bench serve` does: it cuts at blank lines, and skips each block that opens with a
// comment.
func blocksOf(stream string) []string {
	return slices.DeleteFunc(strings.Split(stream, "\n\n"), func(block string) bool {
		return block == "" || strings.HasPrefix(block, ":")
	})
}

// script is a request, and what the engine does with it.
type script struct {
	path, body string
	stream     bool
	status     int
	// pieces are written one at a time. With drop, the connection is then cut.
	pieces []string
	drop   bool
	// message is that of an error.
	message string
}

var (
	lastEventOf = map[string]string{
		chat: lastEvent, "/v1/completions": lastEvent,
		"/v1/responses": "event: response.completed\ndata: {}\n\n", "/v1/messages": "event: message_stop\ndata: {}\n\n",
	}
	inferencePaths = []string{
		chat, "/v1/completions", "/v1/responses", "/v1/messages", "/v1/messages/count_tokens", "/v1/embeddings",
		"/rerank", "/v1/rerank", "/v2/rerank", "/score", "/v1/score", "/classify", "/pooling", "/tokenize", "/detokenize",
		"/v1/audio/transcriptions", "/v1/audio/translations",
	}
	errorShapes = []string{
		`{"error":{"message":"%s","type":"BadRequestError","code":400}}`, `{"type":"error","error":{"message":"%s"}}`,
		`{"object":"error","message":"%s"}`, `{"detail":"%s"}`, "%s",
	}
)

// scriptFor takes one of four kinds of answer: whole, refused, cut short, and ended early.
func scriptFor(random *rand.Rand, path string, asksStream bool, kind int) script {
	s := script{path: path, status: http.StatusOK, stream: asksStream && lastEventOf[path] != ""}
	s.body = fmt.Sprintf(`{"model":"configured","stream":%t}`, asksStream)
	if strings.HasPrefix(path, "/v1/audio") {
		s.body = form("configured")
	}
	answer := fmt.Sprintf(`{"text":"%s"}`, strings.Repeat("x", random.IntN(1<<random.IntN(17))))
	switch {
	case kind == 1:
		s.status = []int{400, 404, 422, 429, 500, 503}[random.IntN(6)]
		s.message = fmt.Sprint("cause ", random.Int())
		answer = fmt.Sprintf(errorShapes[random.IntN(len(errorShapes))], s.message)
	case s.stream:
		answer = strings.Repeat("data: "+answer+"\n\n", 1+random.IntN(4))
		if kind == 0 {
			answer += lastEventOf[path]
		}
	}
	s.drop = kind == 2
	for answer != "" {
		cut := 1 + random.IntN(len(answer))
		s.pieces, answer = append(s.pieces, answer[:cut]), answer[cut:]
	}
	return s
}

func (s script) play(w http.ResponseWriter) {
	if s.stream && s.status == http.StatusOK {
		w.Header().Set("Content-Type", "text/event-stream")
	}
	w.WriteHeader(s.status)
	for _, piece := range s.pieces {
		_, _ = io.WriteString(w, piece)
		w.(http.Flusher).Flush()
	}
	if s.drop {
		panic(http.ErrAbortHandler)
	}
}

// outcome is what a client makes of a reply. An error before a stream has a status, and one within it an event, so
// of those only the message can be the same.
func (s script) outcome(t *testing.T, r reply) string {
	if !s.stream {
		return fmt.Sprint(r.status, r.body, r.err != nil)
	}
	if s.message == "" {
		return fmt.Sprint(r.status, blocksOf(r.body), r.err != nil)
	}
	if r.status != http.StatusOK {
		return fmt.Sprint(strings.Contains(r.body, s.message))
	}
	blocks := blocksOf(r.body)
	data, isError := strings.CutPrefix(blocks[0], "event: error\ndata: ")
	hasShape := gjson.Get(data, "error.type").Str != "" &&
		(lastEventOf[s.path] == lastEvent || gjson.Get(data, "type").Str == "error") &&
		(s.path != "/v1/responses" || strings.HasPrefix(blocks[len(blocks)-1], "event: response.failed\n"))
	equal(t, "an error event in the shape of "+s.path, isError && hasShape, true)
	return fmt.Sprint(strings.Contains(gjson.Get(data, "error.message").Str, s.message))
}

func TestARequestGetsTheSameAnswerColdAndWarmAtEitherAddress(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	var scripts []script
	for _, path := range inferencePaths {
		for variant := range 8 {
			scripts = append(scripts, scriptFor(random, path, variant%2 == 0, variant/2))
		}
	}
	g := startGateway(t, func(c *server.Config) { c.MaxQueue, c.HeartbeatInterval = 1000, waitLimit })
	r := startRouter(t, []*gateway{g}, func(c *router.Config) { c.MaxQueue = 1000 })
	sendAll := func(to *address) (replies []chan reply) {
		for i, s := range scripts {
			replies = append(replies, make(chan reply, 1))
			result := replies[i]
			go func() { result <- to.call("POST", fmt.Sprint(s.path, "?", i), s.body, formHeader()) }()
		}
		return replies
	}

	cold, coldByRouter := sendAll(&g.address), sendAll(&r.address)
	g.awaitPending(2 * len(scripts))
	g.setBackends(startEngine(t, func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.Copy(io.Discard, request.Body)
		i, _ := strconv.Atoi(request.URL.RawQuery)
		scripts[i].play(w)
	}))
	warm, warmByRouter := sendAll(&g.address), sendAll(&r.address)

	for i, s := range scripts {
		want := s.outcome(t, receive(t, "a warm answer", warm[i]))
		if s.message != "" && s.stream && want != "true" {
			t.Errorf("%s, script %d: the warm error lacks the engine's message", s.path, i)
		}
		for how, replies := range map[string][]chan reply{"cold": cold, "cold, routed": coldByRouter,
			"routed": warmByRouter} {
			if got := s.outcome(t, receive(t, "an answer", replies[i])); got != want {
				t.Errorf("%s, script %d, %s: got %.300q, but warm it is %.300q", s.path, i, how, got, want)
			}
		}
	}
}
