package sharing

import (
	"cmp"
	"time"
)

const (
	// holdFactor is how many times as long as its load took a backend holds its device. A device that changes hands at
	// every chance thus still serves for two thirds of the time.
	holdFactor = 2
	// longestPause is the most that counts as a pause between two requests, however slowly a model loads.
	longestPause = 45 * time.Second
	// spareIdle is how long a service must have been idle to be released for one that has a backend already, has no
	// requests, or is broken. Without it, a model with a request every few seconds would be loaded anew for each.
	spareIdle = 30 * time.Second
)

// holdTime is how long a backend keeps its device after it has loaded, and after a request.
func (r Release) holdTime() time.Duration {
	if set := r.Service.HoldTime; set != nil {
		return *set
	}
	return holdFactor * r.Holder.LoadTime
}

func (r Release) turnEnd() time.Time {
	return r.Holder.ReadySince.Add(cmp.Or(r.Service.TimeSlice, r.holdTime()))
}

// swap weighs one backend against one waiting service.
type swap struct {
	Release
	taker *Service
	now   time.Time
	// waited is how long the taker has. behind is how long the turns of the others that wait will take.
	waited, behind time.Duration
}

func (d *decision) swapOf(candidate Release, taker *Service) swap {
	others, turn := max(d.starving[taker.Group]-1, 0), candidate.Holder.LoadTime+candidate.holdTime()
	return swap{
		Release: candidate, taker: taker, now: d.Now, waited: d.Now.Sub(taker.Waiter.Since),
		behind: turn * time.Duration(others) / time.Duration(d.holding[taker.Group]),
	}
}

// hasLongBeenIdle reports whether the backend's service has been idle for longer than a pause.
func (s swap) hasLongBeenIdle() bool {
	pause := s.holdTime()
	if s.Service.HoldTime == nil {
		pause = min(pause, longestPause)
	}
	if !s.taker.starves() || s.taker.Broken {
		pause = max(pause, spareIdle)
	}
	return s.now.Sub(s.Service.IdleSince) >= pause
}

// isUrgent reports whether the taker has used half of its slack, less what those behind it need. The other half is
// for a drain.
func (s swap) isUrgent() bool {
	return s.taker.starves() && !s.taker.Broken && s.waited+s.behind >= s.taker.Waiter.Slack/2
}

// hasHadItsTurn reports whether the backend has been ready for its hold time. That is cut short if it is the last way
// to save the taker's first request. Once that request is lost anyway, a short turn would only waste a load.
func (s swap) hasHadItsTurn() bool {
	slack := s.taker.Waiter.Slack
	isLastChance := s.waited >= slack*3/4 && s.waited < slack
	return isLastChance || s.now.Sub(s.Holder.ReadySince) >= s.holdTime()
}

// pauseMayEnd reports whether a backend that is between requests must go. Its next request will cost another load, so
// the taker first waits for half as long again as the hold time, unless it has the higher priority.
func (s swap) pauseMayEnd() bool {
	hasWaited := s.waited >= s.holdTime()*3/2 || s.taker.Priority > s.Service.Priority || s.isUrgent()
	return hasWaited && s.hasHadItsTurn()
}

// turnMayEnd reports whether a busy backend must go: when its time slice has ended or, if it has none, when the taker
// would otherwise starve.
func (s swap) turnMayEnd() bool {
	if s.Service.TimeSlice > 0 {
		return !s.now.Before(s.turnEnd())
	}
	return s.isUrgent() && s.hasHadItsTurn()
}
