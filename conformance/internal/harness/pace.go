package harness

import (
	"context"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/assay-project/assay/conformance/internal/probe"
)

const (
	// An engine is timed on a stream of firstSample tokens, and on longer ones until one has flowed for leastSample.
	firstSample = 32
	leastSample = 500 * time.Millisecond
	// mostStalls is how many of a stream's longest pauses are left out of its rate. An engine may compile a kernel when
	// an answer first reaches a certain length, which says nothing about the next answer.
	mostStalls = 3

	// leastLongStream is what a check needs to act on a stream: kubeletReaction, and time to see that tokens go on.
	leastLongStream = 5 * time.Second
	// leastTokens are enough to tell text from garbage. mostTokens keeps a stream within the probe's bounds.
	leastTokens, mostTokens = 16, 10_000
	// spareTokens of a context stay unused, since engines differ in whether an answer may fill it.
	spareTokens = 16
)

// StreamLengths are numbers of tokens, as Model.WithStreamsOf takes them.
type StreamLengths struct {
	// Long is for a stream that must outlast an event, such as a drain. Short is for streams that only keep up a load.
	Long, Short int
}

// MeasureStreams times one replica's engine, and returns the lengths that suit it. The caller keeps the service awake.
//
// A long stream gets a quarter of the time that a drain or a request may take. The rest is for stalls, and for an
// engine that is slower under load. If the engine cannot be timed, the profile's length stands: the check judges the
// engine.
func (s *Service) MeasureStreams(ctx context.Context, pod *corev1.Pod) StreamLengths {
	declared := s.t.Profile.LongStream.Tokens
	measured, err := s.Replica(pod).measurePace(ctx)
	if err != nil {
		s.t.Say(fmt.Sprintf("the engine could not be timed, so streams have %d tokens: %v", declared, err))
		return StreamLengths{Long: declared, Short: declared}
	}
	long := min(s.Scaling().DrainTimeout, s.t.Profile.Limits.Request.Duration) / 4
	return StreamLengths{Long: measured.tokensFor(long, declared), Short: measured.tokensFor(long/3, declared)}
}

// pace is how fast an engine generates one stream, and for how long it can.
type pace struct {
	perToken time.Duration
	// room is the number of tokens that fit the context beside the prompt. It is zero if the engine does not say.
	room int
}

// tokensFor is the length of a stream that lasts for a duration. It exceeds the profile's, which is declared, only as
// far as leastLongStream needs and the context allows.
func (p pace) tokensFor(duration time.Duration, declared int) int {
	within := func(d time.Duration) int { return int(d / max(p.perToken, time.Microsecond)) }
	most := max(declared, min(within(leastLongStream), mostTokens, p.room))
	if p.room > 0 {
		most = min(most, p.room)
	}
	return min(max(within(duration), leastTokens), most)
}

func (m Model) measurePace(ctx context.Context) (pace, error) {
	m.t.Waiting(ctx, "a stream that shows the engine's speed")
	declared := m.t.Profile.LongStream.Tokens
	m.streamTokens = min(firstSample, declared)
	for {
		var arrivals []time.Time
		record := m.LongStream(ctx, func() { arrivals = append(arrivals, time.Now()) })
		if err := record.Complete(); err != nil {
			return pace{}, err
		}
		flowed := timeFlowing(arrivals)
		if flowed >= leastSample || m.streamTokens == declared {
			gaps := max(1, record.Tokens()-1-mostStalls)
			return pace{perToken: flowed / time.Duration(gaps), room: m.roomBeside(ctx, record.Usage)}, nil
		}
		m.streamTokens = min(4*m.streamTokens, declared)
	}
}

// timeFlowing is the time from the first arrival to the last, without the mostStalls longest pauses.
func timeFlowing(arrivals []time.Time) (total time.Duration) {
	var pauses []time.Duration
	for i := 1; i < len(arrivals); i++ {
		pauses = append(pauses, arrivals[i].Sub(arrivals[i-1]))
	}
	slices.Sort(pauses)
	for _, pause := range pauses[:max(0, len(pauses)-mostStalls)] {
		total += pause
	}
	return total
}

// roomBeside is how many tokens fit the model's context after a prompt, or zero if the engine does not say.
func (m Model) roomBeside(ctx context.Context, prompt probe.Usage) int {
	for _, model := range m.describe(ctx).Models {
		if model.ID == m.Name && prompt.PromptTokens > 0 {
			return max(0, model.MaxModelLen-prompt.PromptTokens-spareTokens)
		}
	}
	return 0
}
