package measure

import (
	"context"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"

	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/reports"
	"github.com/assay-project/assay/stub/engine"
)

// pipes is a listener in memory, so that a server can run on a test's own clock.
type pipes chan net.Conn

func (p pipes) Accept() (net.Conn, error) {
	conn, open := <-p
	if !open {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (p pipes) Close() error   { close(p); return nil }
func (p pipes) Addr() net.Addr { return &net.TCPAddr{} }

// slowStub takes 300 ms for a prompt and 20 ms for a token. connect is called for each connection, which it numbers
// from 1.
func slowStub(t *testing.T, connect func(number int64) error) sender {
	stub := engine.New(engine.Config{TokenDelay: 20 * time.Millisecond})
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(300 * time.Millisecond)
		stub.ServeHTTP(w, r)
	})}
	listener := make(pipes)
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(func() { server.Close() })

	var connections atomic.Int64
	transport := &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		if err := connect(connections.Add(1)); err != nil {
			return nil, err
		}
		near, far := net.Pipe()
		listener <- far
		return near, nil
	}}
	return probe.Client{HTTP: &http.Client{Transport: transport}, BaseURL: "http://localhost"}.Chat
}

func TestTheFiguresAreTheEnginesOwnHoweverLongConnectingTakes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		g := NewWithT(t)
		send := slowStub(t, func(number int64) error {
			time.Sleep(time.Duration(number) * time.Second)
			return nil
		})
		responses, err := sendRound(t.Context(), send, 3)
		g.Expect(err).NotTo(HaveOccurred())

		figures := servingFigures([]round{responses}, "nowhere")
		g.Expect(figures).To(HaveEach(HaveField("Concurrency", 3)))
		g.Expect(figures[0].Name).To(Equal(reports.MetricTimeToFirstToken))
		g.Expect(figures[0].Samples).To(Equal([]float64{0.3, 0.3, 0.3}))
		g.Expect(figures[1].Name).To(Equal(reports.MetricTimeBetweenTokens))
		g.Expect(figures[1].Samples).To(Equal([]float64{0.02, 0.02, 0.02}))
		g.Expect(figures[2].Name).To(Equal(reports.MetricTokensPerSecond))
		g.Expect(figures[2].Samples).To(ConsistOf(BeNumerically("~", 3*64/(0.3+63*0.02), 0.001)))
	})
}

func TestARequestThatCannotConnectFailsItsRoundAndHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		send := slowStub(t, func(number int64) error {
			if number == 2 {
				return net.ErrClosed
			}
			return nil
		})
		_, err := sendRound(t.Context(), send, 3)
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring("expected a response, got none")))
	})
}

// whole is a response of 64 tokens in 16 chunks, as speculative decoding gives them.
func whole() probe.Record {
	sent := time.Unix(1, 0)
	return probe.Record{
		Status: http.StatusOK, Stream: true, Content: "text", FinishReason: "length", Done: true,
		MaxTokens: 64, Chunks: 16, Usage: probe.Usage{CompletionTokens: 64},
		Sent: sent, FirstToken: sent.Add(time.Second), LastToken: sent.Add(1630 * time.Millisecond),
		End: sent.Add(2 * time.Second),
	}
}

func TestTokensAreCountedFromUsageAndNotFromChunks(t *testing.T) {
	g := NewWithT(t)
	g.Expect(checkTimed(whole())).To(Succeed())
	figures := servingFigures([]round{{whole()}}, "nowhere")
	g.Expect(figures[1].Median).To(Equal(0.01))
	g.Expect(figures[2].Median).To(Equal(32.0))
}

func TestAResponseThatWouldGiveAWrongFigureIsNoSample(t *testing.T) {
	for want, spoil := range map[string]func(*probe.Record){
		"must honour stream_options.include_usage": func(r *probe.Record) { r.Usage = probe.Usage{} },
		"expected 64 tokens, but usage counts 9":   func(r *probe.Record) { r.Usage.CompletionTokens = 9 },
		"came in one chunk":                        func(r *probe.Record) { r.Chunks = 1 },
		"without [DONE]":                           func(r *probe.Record) { r.Done = false },
	} {
		response := whole()
		spoil(&response)
		NewWithT(t).Expect(checkTimed(response)).To(MatchError(ContainSubstring(want)))
	}
}

func TestPromptsAreOfOneLengthAndShareNoLongStart(t *testing.T) {
	g := NewWithT(t)
	length := len(strings.Fields(newPrompt()))
	starts := map[string]bool{}
	for range 200 {
		words := strings.Fields(newPrompt())
		g.Expect(words).To(HaveLen(length))
		starts[strings.Join(words[:8], " ")] = true
	}
	g.Expect(starts).To(HaveLen(200))
}
