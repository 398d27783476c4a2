package harness

import (
	"net/http"
	"testing"
	"time"

	"github.com/assay-project/assay/conformance/internal/probe"
	"github.com/assay-project/assay/reports"
)

func TestOnlyAStreamThatFitsTheDrainTimeoutIsJudged(t *testing.T) {
	deleted := time.Now()
	stream := func(lastToken, end time.Duration, finish string) probe.Record {
		return probe.Record{
			Status: http.StatusOK, Content: "once upon a time", FinishReason: finish,
			LastToken: deleted.Add(lastToken * time.Second), End: deleted.Add(end * time.Second),
		}
	}
	for name, c := range map[string]struct {
		record probe.Record
		want   reports.Status
	}{
		"complete in time":              {stream(8, 8, "length"), reports.StatusPassed},
		"cut at once":                   {stream(1, 1, ""), reports.StatusFailed},
		"cut just before the timeout":   {stream(29, 29, ""), reports.StatusFailed},
		"stalled until it was cut":      {stream(1, 31, ""), reports.StatusFailed},
		"held open after its last word": {stream(8, 31, "length"), reports.StatusFailed},
		"still flowing when it was cut": {stream(30, 31, ""), reports.StatusError},
		"still flowing, and complete":   {stream(33, 33, "length"), reports.StatusError},
	} {
		if got, message := Verdict("seen", judgeDrained(c.record, deleted, 30*time.Second)); got != c.want {
			t.Errorf("%s: got %s (%s), want %s", name, got, message, c.want)
		}
	}
}
