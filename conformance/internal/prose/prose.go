// Package prose turns lists and errors into text that reads as a sentence.
package prose

import (
	"fmt"
	"strings"
	"unicode"
)

// List names items as a sentence does: "a", "a and b", "a, b and c". An empty list is "none".
func List[T any](items []T) string {
	var words []string
	for _, item := range items {
		words = append(words, fmt.Sprint(item))
	}
	switch last := len(words) - 1; last {
	case -1:
		return "none"
	case 0:
		return words[0]
	default:
		return strings.Join(words[:last], ", ") + " and " + words[last]
	}
}

// Clauses puts the lines of a text on one line, with semicolons between them. Joined errors have a line each.
func Clauses(text string) string {
	var clauses []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if line != "" {
			clauses = append(clauses, line)
		}
	}
	return strings.NewReplacer(":; ", ": ", ".; ", ". ").Replace(strings.Join(clauses, "; "))
}

// Printable is Clauses for a terminal: control characters, such as the start of an escape sequence, become spaces.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, Clauses(text))
}

// Shortened returns text in at most width characters, of which the last shows if some were left out.
func Shortened(text string, width int) string {
	if characters := []rune(text); len(characters) > width {
		return string(characters[:max(0, width-1)]) + "…"
	}
	return text
}
