package harness

import (
	"context"
	"fmt"
	"time"

	"github.com/assay-project/assay/conformance/internal/evidence"
	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/reports"
)

// tunnelURL stands for whatever a tunnelling client leads to.
const tunnelURL = "http://localhost"

// Model is a served model, reached through a gateway or at an engine. Every request becomes evidence.
type Model struct {
	run *Run
	// Via says where requests go, for the evidence.
	Via    string
	Name   string
	Client probe.Client
	// Limit bounds each request.
	Limit time.Duration
}

// Delivery is how an answer is asked for.
type Delivery bool

// The two deliveries.
const (
	AsJSON   Delivery = false
	AsStream Delivery = true
)

// Send sends one request and records it.
func (m Model) Send(ctx context.Context, request probe.Request) probe.Record {
	ctx, cancel := context.WithTimeout(ctx, m.Limit)
	defer cancel()
	request.Model = m.Name
	record := m.Client.Chat(ctx, request)
	check := m.run.currentCheck()
	m.run.link(m.run.Evidence.AppendJSON(evidence.Name("requests", string(check)+".jsonl"), struct {
		Check reports.CheckID `json:"check"`
		Via   string          `json:"via"`
		probe.Record
	}{check, m.Via, record}))
	return record
}

// Question asks the profile's question, and does not judge the response.
func (m Model) Question(ctx context.Context, delivery Delivery) probe.Record {
	known := m.run.Profile.KnownAnswer
	return m.Send(ctx, probe.Request{Prompt: known.Prompt, MaxTokens: known.MaxTokens, Stream: bool(delivery)})
}

// Answer asks the profile's question, and fails unless the response is complete and has the known answer.
func (m Model) Answer(ctx context.Context, delivery Delivery) (probe.Record, error) {
	record := m.Question(ctx, delivery)
	if err := record.KnownAnswer(m.run.Profile.KnownAnswer.Answers); err != nil {
		return record, fmt.Errorf("%s: %w", m.Via, err)
	}
	return record, nil
}

// LongStream asks for a stream of several seconds. started, if set, is called at its first token.
func (m Model) LongStream(ctx context.Context, started func()) probe.Record {
	long := m.run.Profile.LongStream
	return m.Send(ctx, probe.Request{Prompt: long.Prompt, MaxTokens: long.Tokens, IgnoreEOS: true, Stream: true, OnFirstToken: started})
}

// Identify records what the engine says that it is. The stub, wherever it shows, makes the run a simulated one.
func (m Model) Identify(ctx context.Context) probe.Engine {
	ctx, cancel := context.WithTimeout(ctx, m.run.Profile.Limits.Request.Duration)
	defer cancel()
	engine := m.Client.Engine(ctx)
	if engine.Kind == probe.Unknown {
		engine = m.Client.Engine(ctx) // one lost request should not cost a run its hardware claim
	}
	m.run.KeepJSON(engine, "engine", string(m.run.currentCheck())+".json")
	m.run.Seen.Engine = &engine
	switch seen := &m.run.Report.Observations; engine.Kind {
	case probe.Stub:
		seen.Simulated, seen.RealEngine = true, nil
	case probe.Real:
		seen.RealEngine = &reports.Proof{Detail: engine.Reason, Source: m.Via}
	default:
		seen.RealEngine = nil
	}
	return engine
}
