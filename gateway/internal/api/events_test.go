package api_test

import (
	"bufio"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/assay-project/assay/gateway/internal/api"
)

func TestTheEndOfAStreamIsJudgedAlikeHoweverItIsSplit(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for last, want := range map[string]api.Ending{
		"data: [DONE]\n\n":            api.Completes,
		"data:[DONE]\r\n\r\n":         api.Completes,
		"data: [DONE]":                api.Completes,
		"data: [DON":                  api.Continues,
		"data: {}\n":                  api.Continues,
		"data: x data: [DONE]\n\n":    api.Continues,
		"event: error\ndata: {}\n\n":  api.Fails,
		"event: error\ndata: {\"half": api.Continues,
	} {
		for range 200 {
			sent := append(slices.Repeat([]string{"data: {}\n\n", ": comment\r\n\r\n"}, random.IntN(5)), last)
			var pieces []io.Reader
			for rest := strings.Join(sent, ""); rest != ""; {
				n := 1 + random.IntN(len(rest))
				pieces, rest = append(pieces, strings.NewReader(rest[:n])), rest[n:]
			}
			events := bufio.NewScanner(io.MultiReader(pieces...))
			events.Split(api.SplitEvents())
			var got []string
			for events.Scan() {
				got = append(got, events.Text())
			}
			if !slices.Equal(got, sent) || api.Completions.EndingOf(api.Event(last)) != want {
				t.Fatalf("got the events %q, want %q, with the ending %d", got, sent, want)
			}
		}
	}
}

func TestErrorsHaveTheTypesOfTheirProtocol(t *testing.T) {
	for failure, want := range map[api.Failure][2]string{
		api.InvalidBody:   {"invalid_request_error", "invalid_request_error"},
		api.Unauthorized:  {"authentication_error", "authentication_error"},
		api.UnknownModel:  {"invalid_request_error", "not_found_error"},
		api.BodyTooLarge:  {"invalid_request_error", "request_too_large"},
		api.QueueFull:     {"rate_limit_error", "rate_limit_error"},
		api.BackendFailed: {"server_error", "api_error"},
		api.CannotStart:   {"server_error", "overloaded_error"},
	} {
		for i, protocol := range []api.Protocol{api.Completions, api.Messages} {
			body := api.Parse(protocol.ErrorBody(api.Error{Failure: failure}))
			if body.Get("error.type").Str != want[i] || body.Get("type").Exists() != (protocol == api.Messages) {
				t.Errorf("%s: got %s, want the type %s", failure.Code, body.Raw, want[i])
			}
		}
	}
}
