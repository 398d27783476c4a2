package probe_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/assay-project/assay/conformance/internal/probe"
)

func said(content string) probe.Record {
	return probe.Record{Status: http.StatusOK, Content: content, FinishReason: "stop"}
}

func TestKnownAnswer(t *testing.T) {
	accepted := []string{"Paris", "city of light", "巴黎", "10000", ""}
	for content, want := range map[string]string{
		"Paris":                         "",
		"It is **PARIS**...":            "",
		"The City of\nLight!":           "",
		"法国的首都是巴黎。":                     "",
		"10000":                         "",
		"100000":                        "wrong answer",
		"A comparison of Parisians":     "wrong answer",
		"light of city":                 "wrong answer",
		"!!!!":                          "degenerate",
		"Paris!!!!":                     "degenerate",
		"Paris ! ! ! ! !":               "degenerate",
		"Paris aaaaaaa":                 "degenerate",
		"Paris Paris Paris Paris":       "degenerate",
		"Paris 00000000000000000000000": "degenerate",
		" \n":                           "expected content",
	} {
		t.Run(content, func(t *testing.T) { wantError(t, said(content).KnownAnswer(accepted), want) })
	}
}

func TestALongAnswerMayEndInALoopButNotInGarbage(t *testing.T) {
	story := strings.Repeat("The keeper climbed the stairs. ", 100)
	for name, test := range map[string]struct{ content, want string }{
		"a repeated phrase":               {story, ""},
		"a ruled line":                    {story + strings.Repeat("-", 80) + story, ""},
		"punctuation only":                {"!?!?!?", "no letter or digit"},
		"one word":                        {strings.Repeat("the ", 20), "20 times in a row"},
		"breaks down halfway":             {story + strings.Repeat("!", 200), "'!' 200 times in a row"},
		"a tail of one word":              {story + strings.Repeat("the ", 5000), ""},
		"a tail of one character":         {story + strings.Repeat("0", 20000), ""},
		"an opening of one word":          {"Once " + strings.Repeat("the ", 200) + story, "201 times in a row"},
		"a short stream that breaks down": {story[:60] + strings.Repeat("!", 20), "'!' 20 times in a row"},
		"a tail of control characters":    {story + strings.Repeat("\x00", 20), "20 times in a row"},
		"an undecodable tail":             {story + strings.Repeat("a\ufffd\ufffd\ufffd", 2000), "more than half"},
		"mostly undecodable":              {strings.Repeat("a\ufffd\ufffd\ufffdb\ufffd\ufffd", 30), "more than half"},
	} {
		t.Run(name, func(t *testing.T) { wantError(t, said(test.content).NotDegenerate(), test.want) })
	}
	wantError(t, probe.Record{}.NotDegenerate(), "expected a response")
}
