package harness

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http/httptrace"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/reports"
)

// Model is a served model, reached through a gateway or at an engine. Every request becomes evidence.
type Model struct {
	t *T
	// Pod is set if requests go straight to the engine in one pod.
	Pod *corev1.Pod
	// Via says where requests go, for the evidence.
	Via    string
	Name   string
	Client probe.Client
	// Limit bounds each request. The time that it takes to connect, as through a port-forward, does not count.
	Limit time.Duration

	// streamTokens is the length of a LongStream. Zero means the profile's.
	streamTokens int
}

// Delivery is how an answer is asked for.
type Delivery bool

// The two deliveries.
const (
	AsJSON   Delivery = false
	AsStream Delivery = true
)

// loggedRequest is a line in evidence/requests.
type loggedRequest struct {
	Check reports.CheckID `json:"check"`
	Via   string          `json:"via"`
	probe.Record
}

// Send sends one request and records it.
func (m Model) Send(ctx context.Context, request probe.Request) probe.Record {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	limit := time.AfterFunc(max(m.Limit, m.t.Profile.Limits.Request.Duration), func() { cancel(context.DeadlineExceeded) })
	defer limit.Stop()
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { limit.Reset(m.Limit) },
	})
	request.Model = m.Name
	record := m.Client.Chat(ctx, request)
	m.t.KeepJSONLine(loggedRequest{m.t.id, m.Via, record}, "requests", string(m.t.id)+".jsonl")
	return record
}

// Question asks the profile's question, and does not judge the response.
func (m Model) Question(ctx context.Context, delivery Delivery) probe.Record {
	known := m.t.Profile.KnownAnswer
	return m.Send(ctx, probe.Request{Prompt: known.Prompt, MaxTokens: known.MaxTokens, Stream: bool(delivery)})
}

// Answer asks the profile's question, and fails unless the response is complete and has the known answer.
func (m Model) Answer(ctx context.Context, delivery Delivery) (probe.Record, error) {
	record := m.Question(ctx, delivery)
	if err := record.KnownAnswer(m.t.Profile.KnownAnswer.Answers); err != nil {
		return record, fmt.Errorf("%s: %w", m.Via, err)
	}
	return record, nil
}

// WithStreamsOf returns the model with another length for its long streams, such as one of StreamLengths.
func (m Model) WithStreamsOf(tokens int) Model {
	m.streamTokens = tokens
	return m
}

// LongStream asks for a stream of a fixed length. onToken, if set, is called as each token arrives.
func (m Model) LongStream(ctx context.Context, onToken func()) probe.Record {
	long := m.t.Profile.LongStream
	return m.Send(ctx, probe.Request{
		Prompt: long.Prompt, MaxTokens: cmp.Or(m.streamTokens, long.Tokens),
		IgnoreEOS: true, Stream: true, Timed: true, OnToken: onToken,
	})
}

// Identify asks the engine what it is, and records the answer as a fact on which the claim of hardware rests.
// Its only error is Inconclusive.
func (m Model) Identify(ctx context.Context) (probe.Engine, error) {
	engine := m.describe(ctx)
	if engine.Kind == probe.Unknown {
		if err := m.UnlessLeft(ctx, errors.New(engine.Reason)); IsInconclusive(err) {
			return engine, err
		}
	}
	m.t.KeepJSON(engine, "engine", string(m.t.id)+".json")
	m.t.Facts.SawEngine(engine, m.Via)
	return engine, nil
}

// describe asks twice if need be: one lost request should not cost a run its claim.
func (m Model) describe(ctx context.Context) probe.Engine {
	ctx, cancel := context.WithTimeout(ctx, m.t.Profile.Limits.Request.Duration)
	defer cancel()
	engine := m.Client.EngineOf(ctx, m.t.Profile.Engine)
	if engine.Kind == probe.Unknown {
		engine = m.Client.EngineOf(ctx, m.t.Profile.Engine)
	}
	return engine
}
