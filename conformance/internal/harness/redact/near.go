package redact

import (
	"regexp"
	"slices"
	"strings"
)

// gap is what comes between a name and its value, in a command line, a URL, JSON or YAML.
const gap = `(?:\\+[nt]|\\+u[0-9a-f]{4}|%[0-9A-F]{2}|value|[^\pL\pN])+`

var (
	// plain is a word or a number that a report may well hold for other reasons.
	plain   = regexp.MustCompile(`^(?:[A-Za-z][a-z]{0,13}|[A-Z]{1,14}|[\d.]{1,7})$`)
	anyWord = regexp.MustCompile(`[\pL\pN]+`)
)

func wordsOf(text string) []string { return anyWord.FindAllString(text, -1) }

// addAfter registers a value that follows some text, such as its name. A distinctive value is redacted everywhere,
// and a short or plain one only there.
func (r *Redactor) addAfter(after, value string) {
	value = strings.TrimSpace(value)
	if noSecret.MatchString(value) || value == "value" { // that word is a key in every manifest
		return
	}
	if len(value) >= minLength && !plain.MatchString(value) {
		r.Add(value)
		return
	}
	// What a template becomes is not known, so only the words since the last one can be looked for.
	pieces := expanded.Split(after, -1)
	words := wordsOf(pieces[len(pieces)-1])
	words = words[max(0, len(words)-4):]

	var near shape
	var quoted []string
	for _, form := range escapes(value) {
		near.hints = append(near.hints, strings.ToLower(form))
		quoted = append(quoted, regexp.QuoteMeta(strings.ToValidUTF8(form, "\uFFFD")))
	}
	// In a manifest, the first word of a list follows the list's name.
	before := `(?i:` + strings.Join(words, gap) + `|args|argsOverride)`
	near.pattern = regexp.MustCompile(before + gap + `(` + strings.Join(quoted, "|") + `)(?:$|[^\pL\pN])`)

	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.ContainsFunc(r.near, func(s shape) bool { return s.pattern.String() == near.pattern.String() }) {
		r.near = append(r.near, near)
		r.count++
	}
}
