// Package redact makes text safe to publish. It removes the values that were registered, in their usual encodings,
// and the user's home folder. [Redactor.Review] decides which of a user's own values are registered. A secret that
// only a program's output holds can be found by nothing but its shape, so a few shapes are looked for too.
//
// A secret becomes "REDACTED-" and eight hexadecimal digits, which needs no quoting in JSON, YAML, a URL or a path.
// One Redactor always gives one secret the same placeholder. The digits are keyed with a random value that is never
// stored, so they cannot be used to guess the secret. Image digests and placeholders are never changed.
package redact

import (
	"cmp"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"sync"
)

// minLength is the length of the shortest value that is redacted. Shorter ones ("true", "8000") are everywhere.
const minLength = 6

// Redactor is safe for concurrent use.
type Redactor struct {
	key []byte

	mu sync.RWMutex // guards the fields below
	// literals is indexed by the first bytes of each text.
	literals       map[[minLength]byte][]literal
	count, longest int
	// near finds the values that are too short or too plain to be redacted anywhere but after their names.
	near  []shape
	homes [][]byte
}

type literal struct{ text, placeholder string }

// New returns a Redactor that knows only the token shapes.
func New() *Redactor {
	return &Redactor{key: []byte(rand.Text()), literals: map[[minLength]byte][]literal{}}
}

// Add registers secret values. It affects all text redacted afterwards, in open Writers too.
func (r *Redactor) Add(values ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, value := range values {
		for _, secret := range parts(value) {
			placeholder := r.placeholder([]byte(secret))
			for _, form := range forms(secret) {
				head := [minLength]byte([]byte(form))
				if !slices.ContainsFunc(r.literals[head], func(l literal) bool { return l.text == form }) {
					r.literals[head] = append(r.literals[head], literal{form, placeholder})
					r.count++
					r.longest = max(r.longest, len(form))
				}
			}
		}
	}
}

// Count grows with each new thing to redact. While it stays the same, redacting a text again changes nothing.
func (r *Redactor) Count() int {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.count
}

// Bytes returns a copy of data that a report may hold.
func (r *Redactor) Bytes(data []byte) []byte { return replace(data, r.find(data)) }

// String is Bytes for a string.
func (r *Redactor) String(s string) string { return string(r.Bytes([]byte(s))) }

// ForConsole returns s without secrets. Unlike String, it leaves the home folder and the nodes' taints.
func (r *Redactor) ForConsole(s string) string {
	data := []byte(s)
	return string(replace(data, join(data, r.findSecrets(data))))
}

func (r *Redactor) placeholder(secret []byte) string {
	mac := hmac.New(sha256.New, r.key)
	mac.Write(secret)
	return fmt.Sprintf("REDACTED-%x", mac.Sum(nil)[:4])
}

// match is a secret at [start, end), recognised by the text from context on.
type match struct {
	context, start, end int
	placeholder         string
}

var (
	digestOrPlaceholder = regexp.MustCompile(`sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128}|REDACTED-[0-9a-f]{8}`)
	bareDigest          = regexp.MustCompile(`\b[0-9a-f]{64}\b`)
)

// find returns all in data that a report may not hold.
func (r *Redactor) find(data []byte) []match {
	return join(data, append(r.findSecrets(data), r.findPrivate(data)...))
}

func (r *Redactor) findSecrets(data []byte) []match {
	r.mu.RLock()
	all := slices.Concat(shapes, r.near)
	r.mu.RUnlock()
	return append(r.findLiterals(data), r.findShapes(data, all)...)
}

// join puts matches in order, and makes one of those that overlap.
func join(data []byte, found []match) []match {
	if len(found) == 0 {
		return nil
	}
	slices.SortStableFunc(found, func(a, b match) int { return cmp.Or(a.start-b.start, b.end-a.end) })
	kept, bare := spans(digestOrPlaceholder.FindAllIndex(data, -1)), spans(bareDigest.FindAllIndex(data, -1))
	var joined []match
	for _, m := range found {
		// A secret may itself be 64 hexadecimal digits, so only a part of such a run is left alone.
		if kept.hold(m) || bare.hold(m) && m.end-m.start < 64 {
			continue
		}
		if n := len(joined); n > 0 && m.start < joined[n-1].end {
			joined[n-1].end = max(joined[n-1].end, m.end)
			continue
		}
		joined = append(joined, m)
	}
	return joined
}

func (r *Redactor) findLiterals(data []byte) []match {
	r.mu.RLock()
	defer r.mu.RUnlock()
	var found []match
	for i := 0; i+minLength <= len(data); i++ {
		for _, l := range r.literals[[minLength]byte(data[i:])] {
			if end := i + len(l.text); end <= len(data) && string(data[i:end]) == l.text {
				found = append(found, match{i, i, end, l.placeholder})
			}
		}
	}
	return found
}

// spans are ordered, disjoint ranges.
type spans [][]int

func (s spans) hold(m match) bool {
	i, _ := slices.BinarySearchFunc(s, m.end, func(span []int, end int) int { return span[1] - end })
	return i < len(s) && s[i][0] <= m.start
}

func replace(data []byte, matches []match) []byte {
	out := make([]byte, 0, len(data))
	done := 0
	for _, m := range matches {
		out = append(append(out, data[done:m.start]...), m.placeholder...)
		done = m.end
	}
	return append(out, data[done:]...)
}
