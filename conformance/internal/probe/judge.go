package probe

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"slices"
	"strings"
	"unicode"
)

// How often one character, or one word, may follow itself.
const (
	maxRepeatsInAnswer  = 3
	maxRepeatsInFiller  = 127 // leaves room for a ruled line
	minLengthForShare   = 16
	maxRepeatsOfGarbage = 15
)

// openingLength is how many characters of a long answer must be free of loops. It is about 250 tokens of English.
const openingLength = 1000

// Complete returns nil if the response had status 200, content, no error event, a finish reason of "stop" or
// "length" and, for a stream, [DONE] after that.
func (r Record) Complete() error {
	switch {
	case r.Status == 0:
		return fmt.Errorf("expected a response, got none: %w", r.TransportErr())
	case r.Status != http.StatusOK:
		return fmt.Errorf("expected status 200, got %d: %q", r.Status, excerpt(r.Body, 200))
	case r.ErrorEvent != "":
		return fmt.Errorf("the response carried an error after %d content chunks: %q", r.Chunks, excerpt(r.ErrorEvent, 200))
	case r.ProtocolError != "":
		return fmt.Errorf("the response is malformed: %s", r.ProtocolError)
	case r.FinishReason == "abort":
		return fmt.Errorf(`the engine aborted the request after %d content chunks: `+
			`finish reason "abort", expected "stop" or "length"`, r.Chunks)
	case r.TransportError != "":
		return fmt.Errorf("the %s was cut after %d content chunks: %w", r.kind(), r.Chunks, r.TransportErr())
	case r.FinishReason == "":
		return fmt.Errorf("the %s was cut after %d content chunks: it ended with no finish reason", r.kind(), r.Chunks)
	case r.FinishReason != "stop" && r.FinishReason != "length":
		return fmt.Errorf(`expected the finish reason "stop" or "length", got %q`, r.FinishReason)
	case r.Stream && !r.Done:
		return fmt.Errorf("the stream was cut after %d content chunks: it ended without [DONE]", r.Chunks)
	case strings.TrimSpace(r.Content) == "":
		return errors.New("expected content, but the response finished without any")
	}
	return nil
}

func (r Record) kind() string {
	if r.Stream {
		return "stream"
	}
	return "response"
}

// KnownAnswer returns nil if the response is Complete, is not degenerate, and holds one of the accepted
// answers as whole words, in any letter case.
func (r Record) KnownAnswer(accepted []string) error {
	if err := r.Complete(); err != nil {
		return err
	}
	if why := degenerate(r.Content, maxRepeatsInAnswer); why != "" {
		return notText(why, r.Content)
	}
	said := words(r.Content)
	for _, answer := range accepted {
		wanted := words(answer)
		for i := 0; len(wanted) > 0 && i+len(wanted) <= len(said); i++ {
			if slices.Equal(said[i:i+len(wanted)], wanted) {
				return nil
			}
		}
	}
	return fmt.Errorf("wrong answer to %q: expected one of %q, got %q", r.Prompt, accepted, excerpt(r.Content, 120))
}

// NotDegenerate returns nil if the response is Complete and reads as text. It is for long answers.
//
// A sound model may repeat a phrase at any time. One that is kept from ending may in the end repeat anything, so a loop
// of one character or word counts only in the opening. Garbage counts wherever it is.
func (r Record) NotDegenerate() error {
	if err := r.Complete(); err != nil {
		return err
	}
	characters := []rune(r.Content)
	opening := string(characters[:min(len(characters), openingLength)])
	if why := cmp.Or(degenerate(opening, maxRepeatsInFiller), garbage(r.Content)); why != "" {
		return notText(why, r.Content)
	}
	return nil
}

func notText(why, content string) error {
	return fmt.Errorf("degenerate output (%s): expected real text, got %q", why, excerpt(content, 120))
}

// garbage says what in content comes from broken arithmetic, or returns "". If every score is NaN, an engine picks
// token 0, which is "!" in many vocabularies. Other stray tokens are control characters, or parts of a character.
func garbage(content string) string {
	characters := []rune(strings.Join(strings.Fields(content), ""))
	undecodable := 0
	for character, n := range runs(characters) {
		isStray := character == unicode.ReplacementChar || unicode.IsControl(character)
		if n > maxRepeatsOfGarbage && (isStray || character == '!') {
			return fmt.Sprintf("%q %d times in a row", character, n)
		}
		if isStray {
			undecodable += n
		}
	}
	if undecodable > len(characters)/2 {
		return "more than half of it is no text"
	}
	return ""
}

// degenerate says why content is the output of a broken engine, or returns "".
func degenerate(content string, maxRepeats int) string {
	all := words(content)
	if len(all) == 0 {
		return "no letter or digit"
	}
	characters := []rune(strings.Join(strings.Fields(content), ""))
	// A number may hold a row of zeros, so digits get the wider bound.
	for character, n := range runs(characters) {
		if n > maxRepeatsInFiller || n > maxRepeats && !unicode.IsDigit(character) {
			return fmt.Sprintf("%q %d times in a row", character, n)
		}
	}
	for word, n := range runs(all) {
		if n > maxRepeats || n == len(all) && n > maxRepeatsInAnswer {
			return fmt.Sprintf("%q %d times in a row", excerpt(word, 40), n)
		}
	}
	counts := map[rune]int{}
	for _, character := range characters {
		if counts[character]++; len(characters) >= minLengthForShare && counts[character] > len(characters)/2 {
			return fmt.Sprintf("more than half of it is %q", character)
		}
	}
	return ""
}

// runs yields each run of equal items with its length, in order.
func runs[T comparable](items []T) iter.Seq2[T, int] {
	return func(yield func(T, int) bool) {
		for start, end := 0, 0; start < len(items); start = end {
			for end < len(items) && items[end] == items[start] {
				end++
			}
			if !yield(items[start], end-start) {
				return
			}
		}
	}
}

// words splits text into lower-case words. Chinese has no spaces, so each of its characters is a word.
func words(text string) []string {
	var spaced strings.Builder
	for _, c := range strings.ToLower(text) {
		switch {
		case unicode.Is(unicode.Han, c):
			spaced.WriteString(" " + string(c) + " ")
		case unicode.IsLetter(c) || unicode.IsDigit(c):
			spaced.WriteRune(c)
		default:
			spaced.WriteByte(' ')
		}
	}
	return strings.Fields(spaced.String())
}
