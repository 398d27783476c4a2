package measure

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/reports"
)

// sender sends one request, and returns when its response has ended.
type sender func(context.Context, probe.Request) probe.Record

// round is the responses to requests that were sent at the same moment.
type round []probe.Record

// sendRound fails unless every response can be timed.
func sendRound(ctx context.Context, send sender, concurrency int) (round, error) {
	responses := make(round, concurrency)
	// Port-forwards take their time to open. No request is sent until all have their connections, or have failed.
	var connecting, running sync.WaitGroup
	connecting.Add(concurrency)
	for i := range responses {
		running.Go(func() {
			connected := sync.OnceFunc(connecting.Done)
			defer connected()
			responses[i] = send(ctx, probe.Request{
				Prompt: newPrompt(), MaxTokens: outputTokens, IgnoreEOS: true, Stream: true, Timed: true,
				OnConnected: func() {
					connected()
					connecting.Wait()
				},
			})
		})
	}
	running.Wait()
	for _, response := range responses {
		if err := checkTimed(response); err != nil {
			return nil, err
		}
	}
	return responses, nil
}

// checkTimed says why a response cannot be a sample, or returns nil.
func checkTimed(response probe.Record) error {
	if err := response.Complete(); err != nil {
		return err
	}
	tokens := response.Usage.CompletionTokens
	switch {
	case tokens == 0:
		return fmt.Errorf("expected a count of the tokens in usage, but the stream of %d chunks had none; "+
			"the server must honour stream_options.include_usage", response.Chunks)
	case tokens != response.MaxTokens:
		return fmt.Errorf("expected %d tokens, but usage counts %d; the server must honour max_tokens, "+
			"and ignore_eos or min_tokens", response.MaxTokens, tokens)
	case response.Chunks < 2:
		return fmt.Errorf("expected the %d tokens to arrive one after another, but they came in one chunk; "+
			"turn off any buffering of streams", tokens)
	}
	return nil
}

// tokensPerSecond is the output throughput of the whole round.
func (r round) tokensPerSecond() float64 {
	first := slices.MinFunc(r, func(a, b probe.Record) int { return a.Sent.Compare(b.Sent) })
	last := slices.MaxFunc(r, func(a, b probe.Record) int { return a.End.Compare(b.End) })
	tokens := 0
	for _, response := range r {
		tokens += response.Usage.CompletionTokens
	}
	return float64(tokens) / last.End.Sub(first.Sent).Seconds()
}

// servingFigures works out the figures of rounds of one concurrency, which took the described path.
func servingFigures(rounds []round, path string) []reports.Measurement {
	var toFirst, between, rates []float64
	for _, r := range rounds {
		for _, response := range r {
			// A chunk may hold several tokens, so they are counted from usage.
			gaps := time.Duration(response.Usage.CompletionTokens - 1)
			toFirst = append(toFirst, seconds(response.FirstToken.Sub(response.Sent)))
			between = append(between, seconds(response.LastToken.Sub(response.FirstToken)/gaps))
		}
		rates = append(rates, math.Round(r.tokensPerSecond()*1000)/1000)
	}
	concurrency := len(rounds[0])
	how := fmt.Sprintf(" Each request has %d random words, asks for %d tokens, and goes %s. The warm-up is left out.",
		promptWords, outputTokens, path)
	return []reports.Measurement{
		reports.NewMeasurement(reports.MetricTimeToFirstToken, concurrency, toFirst,
			"A sample is the time from sending a request on an open connection to its first token."+how),
		reports.NewMeasurement(reports.MetricTimeBetweenTokens, concurrency, between,
			"A sample is the time from a request's first token to its last, over the tokens after the first."+how),
		reports.NewMeasurement(reports.MetricTokensPerSecond, concurrency, rates,
			"A sample is the output tokens of requests that were sent at once, over the time until the last ended."+how),
	}
}

// seconds keeps microseconds, since a fast device takes only a few milliseconds for a token.
func seconds(d time.Duration) float64 { return float64(d.Round(time.Microsecond).Microseconds()) / 1e6 }
