package accuracy

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// The tolerances. docs/validate/accuracy.md has the measurements from which they were set.
const (
	// MeanTolerance bounds the mean distance. It catches an error that is small and everywhere.
	MeanTolerance = 0.04
	// StepTolerance bounds each single distance. It catches an error that is large and rare.
	StepTolerance = 0.3
	// fewestSteps keeps a mean from resting on too little.
	fewestSteps = 60
)

// Comparison says how far an engine's answers are from a reference's.
//
// Two answers are compared up to and including the first token on which they differ. After that they continue
// different texts, and their probabilities say nothing of each other.
type Comparison struct {
	// Steps counts the tokens that were compared.
	Steps int `json:"steps"`
	// Mean is the mean of their distances.
	Mean    float64            `json:"mean"`
	Prompts []PromptComparison `json:"prompts"`
}

// PromptComparison is the part of a Comparison for one prompt.
type PromptComparison struct {
	// Number counts from 1.
	Number int `json:"number"`
	// Distances has an entry for each token that was compared: the share of probability that went to other tokens.
	Distances []float64 `json:"distances"`
	// Expected and Got are the two choices where the answers parted, if they did.
	Expected string `json:"expected,omitempty"`
	Got      string `json:"got,omitempty"`
	// Miscounted is true if the engines disagree on how many tokens the prompt has.
	Miscounted bool `json:"miscounted,omitempty"`
}

// Compare takes answers from Record, or from a valid Reference.
func Compare(expected, got []Answer) Comparison {
	var c Comparison
	var total float64
	for i := range expected {
		prompt := comparePrompt(expected[i], got[i])
		prompt.Number = i + 1
		c.Prompts = append(c.Prompts, prompt)
		for _, distance := range prompt.Distances {
			c.Steps++
			total += distance
		}
	}
	c.Mean = total / float64(c.Steps)
	return c
}

func comparePrompt(expected, got Answer) (c PromptComparison) {
	bothCounted := expected.PromptTokens > 0 && got.PromptTokens > 0
	c.Miscounted = bothCounted && expected.PromptTokens != got.PromptTokens
	for i := range min(len(expected.Steps), len(got.Steps)) {
		a, b := expected.Steps[i], got.Steps[i]
		c.Distances = append(c.Distances, distance(a, b))
		if a.Chosen != b.Chosen {
			c.Expected, c.Got = a.Chosen, b.Chosen
			break
		}
		if a.Chosen == unspelled { // these may be different tokens
			break
		}
	}
	return c
}

// distance is the least total variation distance that two distributions with these likeliest tokens can have.
// It is 0 for equal ones, and 1 for those that have no token in common.
func distance(a, b Step) float64 { return max(surplus(a, b), surplus(b, a)) }

// surplus is how much more probability a gives to its listed tokens than b does, at the least.
func surplus(a, b Step) (total float64) {
	// A token that b does not list is no likelier than the last that it does, nor than all that is left over.
	lowest := slices.Min(slices.Collect(maps.Values(b.Top)))
	unlisted := min(math.Exp(lowest), max(0, 1-b.listed()))
	for token, logprob := range a.Top {
		other := unlisted
		if otherLogprob, listed := b.Top[token]; listed {
			other = math.Exp(otherLogprob)
		}
		total += max(0, math.Exp(logprob)-other)
	}
	return total
}

// largest returns the largest distance, and its prompt.
func (c Comparison) largest() (distance float64, prompt int) {
	for _, p := range c.Prompts {
		if own := slices.Max(p.Distances); own >= distance {
			distance, prompt = own, p.Number
		}
	}
	return distance, prompt
}

// String gives the figures, each beside its tolerance.
func (c Comparison) String() string {
	largest, _ := c.largest()
	return fmt.Sprintf("over %d tokens, the mean distance is %.3f (limit %g) and the largest is %.3f (limit %g)",
		c.Steps, c.Mean, MeanTolerance, largest, StepTolerance)
}

// Err is nil if the answers are within every tolerance.
func (c Comparison) Err() error {
	var problems []error
	if c.Mean > MeanTolerance {
		problems = append(problems, fmt.Errorf("the mean distance over %d tokens is %.3f, expected at most %g",
			c.Steps, c.Mean, MeanTolerance))
	}
	if largest, prompt := c.largest(); largest > StepTolerance {
		problems = append(problems, fmt.Errorf("a token of prompt %d has the distance %.3f, expected at most %g",
			prompt, largest, StepTolerance))
	}
	if c.Steps < fewestSteps {
		problems = append(problems, fmt.Errorf("the answers parted or ended after %d tokens in all, expected at least %d",
			c.Steps, fewestSteps))
	}
	miscounted := slices.ContainsFunc(c.Prompts, func(p PromptComparison) bool { return p.Miscounted })
	if miscounted && len(problems) > 0 {
		problems = append(problems, errors.New(
			"the engines count a prompt's tokens differently, so the cause may be a tokenizer and not the device"))
	}
	return errors.Join(problems...)
}
