package accuracy

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/assay-project/assay/conformance/internal/probe"
)

// concurrency makes the engine work in batches, as it does in service.
const concurrency = 4

// Answer is how an engine went on from one prompt, always with its likeliest token.
type Answer struct {
	Prompt string `json:"prompt"`
	// PromptTokens is the length of the prompt by the engine's count, or 0 if it gave none.
	PromptTokens int    `json:"promptTokens"`
	Steps        []Step `json:"steps"`
}

// Step is one token of an Answer.
type Step struct {
	Chosen string `json:"chosen"`
	// Top gives the log-probabilities of the likeliest tokens, by their text.
	Top map[string]float64 `json:"top"`
}

// Record sends every prompt to the model that the server knows by name. limit bounds each request.
func Record(ctx context.Context, client probe.Client, name string, limit time.Duration) ([]Answer, error) {
	answers := make([]Answer, len(prompts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(concurrency)
	for i, prompt := range prompts {
		group.Go(func() (err error) {
			ctx, cancel := context.WithTimeout(ctx, limit)
			defer cancel()
			answers[i], err = ask(ctx, client, name, prompt)
			if err != nil {
				return fmt.Errorf("prompt %d: %w", i+1, err)
			}
			return nil
		})
	}
	return answers, group.Wait()
}

func ask(ctx context.Context, client probe.Client, name, prompt string) (Answer, error) {
	request := probe.LogprobsRequest{Model: name, Prompt: prompt, MaxTokens: stepsPerPrompt, Top: topTokens}
	completion, err := client.Logprobs(ctx, request)
	if err != nil {
		return Answer{}, err
	}
	answer := Answer{Prompt: prompt, PromptTokens: completion.PromptTokens}
	for _, step := range completion.Steps {
		answer.Steps = append(answer.Steps, stepOf(step))
	}
	return answer, answer.validate()
}

// unspelled stands for every token that engines do not spell alike. vLLM names a control token, such as <|im_end|>,
// where llama.cpp has no text, and each has its own way with a token that is a part of a character.
const unspelled = ""

var hasNoCommonSpelling = regexp.MustCompile(`^<[^<>\s]+>$|[^[:ascii:]]`)

func spelling(token string) string {
	if hasNoCommonSpelling.MatchString(token) {
		return unspelled
	}
	return token
}

// stepOf adds up the probabilities of tokens that have one spelling.
func stepOf(raw probe.Step) Step {
	const decimals, impossible = 1e4, -9999
	step := Step{Chosen: spelling(raw.Token), Top: map[string]float64{}}
	for _, listed := range raw.Top {
		token, logprob := spelling(listed.Token), max(float64(listed.Value), impossible)
		if earlier, found := step.Top[token]; found {
			logprob = max(earlier, logprob) + math.Log1p(math.Exp(-math.Abs(earlier-logprob)))
		}
		step.Top[token] = math.Round(logprob*decimals) / decimals
	}
	return step
}

func (a Answer) validate() error {
	if len(a.Steps) == 0 || len(a.Steps) > stepsPerPrompt {
		return fmt.Errorf("expected 1 to %d tokens, got %d", stepsPerPrompt, len(a.Steps))
	}
	for i, step := range a.Steps {
		if err := step.validate(); err != nil {
			return fmt.Errorf("token %d: %w", i+1, err)
		}
	}
	return nil
}

func (s Step) validate() error {
	const mostWithRounding = 1.02
	total := s.listed()
	_, chosenIsListed := s.Top[s.Chosen]
	switch {
	case math.IsNaN(total):
		return errors.New("a log-probability is not a number")
	case total > mostWithRounding:
		return fmt.Errorf("expected probabilities that add up to at most 1, got %.3g", total)
	case !chosenIsListed:
		return fmt.Errorf("the chosen token %.40q is not among the likeliest", s.Chosen)
	}
	return nil
}

// listed is the probability of all the listed tokens together.
func (s Step) listed() (total float64) {
	for _, logprob := range s.Top {
		total += math.Exp(logprob)
	}
	return total
}
