package engine

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

// Stalls are the pauses of an engine that compiles a kernel when some answer first reaches a certain length. Each
// happens once, and holds up every answer. A nil *Stalls has none.
type Stalls struct {
	mu sync.Mutex // guards the fields below
	// before has the length of each stall that is still to come, by the number of the token that it delays.
	before map[int]time.Duration
	// end is that of the latest stall.
	end time.Time
}

// ParseStalls reads a list such as "2:15s,17:15s". The first token of an answer is number 1.
func ParseStalls(list string) (*Stalls, error) {
	stalls := &Stalls{before: map[int]time.Duration{}}
	for entry := range strings.SplitSeq(list, ",") {
		number, length, _ := strings.Cut(entry, ":")
		token, tokenErr := parseCount(strings.TrimSpace(number))
		pause, pauseErr := parseDelay(strings.TrimSpace(length))
		if tokenErr != nil || pauseErr != nil {
			return nil, fmt.Errorf("expected tokens and durations such as 2:15s,17:15s, got %q", entry)
		}
		stalls.before[token] += pause
	}
	return stalls, nil
}

// delay returns when a token can be sent, given the time at which it is due without stalls.
func (s *Stalls) delay(token int, due time.Time) time.Time {
	if s == nil {
		return due
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.end.After(due) {
		due = s.end
	}
	if pause, stalls := s.before[token]; stalls {
		delete(s.before, token)
		due = due.Add(pause)
		s.end = due
	}
	return due
}
