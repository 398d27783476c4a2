package redact

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"
)

const secret = `p@ss "w/ord"&<ü>?`

func masked(r *Redactor, text string) string {
	return anyPlaceholder.ReplaceAllString(r.String(text), "X")
}

func TestEveryFormOfAValueGetsOnePlaceholder(t *testing.T) {
	r := New()
	r.Add(secret, "another-secret")
	want := r.String(secret)
	if !anyPlaceholder.MatchString(want) || want == r.String("another-secret") ||
		want == New().placeholder([]byte(secret)) {
		t.Fatalf("the placeholder is %q", want)
	}
	inJSON, _ := json.Marshal(secret)
	for _, form := range []string{
		strings.Trim(string(inJSON), `"`), `p@ss \"w/ord\"&<ü>?`, url.QueryEscape(secret), url.PathEscape(secret),
		base64.StdEncoding.EncodeToString([]byte(secret)), base64.RawURLEncoding.EncodeToString([]byte(secret)),
	} {
		if got := r.String("<" + form + ">"); got != "<"+want+">" {
			t.Errorf("%s became %s", form, got)
		}
	}
	for _, user := range []string{"a:", "ab:", "abc:"} {
		if got := r.String(base64.StdEncoding.EncodeToString([]byte(user + secret))); !strings.Contains(got, want) {
			t.Errorf("after %q in base64: %s", user, got)
		}
	}
}

func TestValuesAsSecretsHoldThem(t *testing.T) {
	r := New()
	r.Add("from-echo\n", "-----BEGIN KEY-----\nfirst-line\nsecond-line\n-----END KEY-----\n", "abcdefgh", "efghijkl",
		"true", "")
	for text, want := range map[string]string{
		"a from-echo\nb":                "a X\nb",
		"ZnJvbS1lY2hvCg==":              "X",
		"t1 first-line\nt2 second-line": "t1 X\nt2 X",
		"abcdefghijkl":                  "X",
		"ready: true":                   "ready: true",
	} {
		if got := masked(r, text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestUnregisteredTokens(t *testing.T) {
	long := strings.Repeat("a1B2", 9)
	for _, c := range [][2]string{
		{"Authorization: Bearer X", "abc.DEF-123"},
		{`"Authorization":["Basic X"]`, "dXNlcjpwYXNz"},
		{`{"auths":{"r":{"auth":"X"}}}`, "dXNlcjpwYXNz"},
		{"https://user:X@host/path", "pw"}, {"https://user:X@host/a@b", "p@ssword"},
		{"got X.", "hf_" + long}, {"got X", "sk-" + long}, {"got X", "ghp_" + long},
		{"X", "eyJ" + long + ".eyJ" + long + "." + long},
		{"HF_TOKEN=X next", "hunter22"}, {`{\"password\":\"X\"}`, "hunter22"}, {"{'api_key': ['X']}", "hunter22"},
		{"serve --api-key X --port 1", "hunter22"}, {`["--api-key","X"]`, "hunter22"}, {"- --api-key\n  - X\n", "hunter22"},
		{"- name: VLLM_API_KEY\n  value: X\n", "hunter22"}, {`{"name":"HF_TOKEN","value":"X"}`, "hunter22"},
	} {
		if got := masked(New(), strings.Replace(c[0], "X", c[1], 1)); got != c[0] {
			t.Errorf("got %q, want %q", got, c[0])
		}
	}
}

func TestEvidenceThatIsNoSecretStays(t *testing.T) {
	digest := strings.Repeat("0123456789abcdef", 4)
	r := New()
	r.Add("456789ab", "sha256", "REDACTED")
	for _, text := range []string{
		"image@sha256:" + digest, "containerd://" + digest, "Bearer REDACTED-0123abcd",
		`{"max_tokens": 1000000, "time_to_first_token": 0.123456}`, "--api-key=$(VLLM_API_KEY)", "http://localhost:5000/a@b",
		"- name: HF_TOKEN\n  valueFrom:\n    secretKeyRef:\n      key: hf-token\n", "disk-pressure-on-the-node-was-seen",
	} {
		if got := r.String(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
	if r.Add(digest); masked(r, "key "+digest) != "key X" {
		t.Error("a secret that looks like a digest stayed")
	}
}

func inChunks(r *Redactor, text string, size func() int) string {
	var out bytes.Buffer
	w := r.Writer(&out)
	for len(text) > 0 {
		n := min(size(), len(text))
		_, _ = w.Write([]byte(text[:n]))
		text = text[n:]
	}
	_ = w.Close()
	return out.String()
}

func TestChunkBoundariesChangeNothing(t *testing.T) {
	random, r := rand.New(rand.NewPCG(5, 6)), New()
	r.Add(secret)
	words := []string{secret, url.QueryEscape(secret), "Bearer abcdefgh1234 ", "\n", "plain ", "\xff"}
	for range 300 {
		text := ""
		for range 12 {
			text += words[random.IntN(len(words))]
		}
		if got := inChunks(r, text, func() int { return 1 + random.IntN(9) }); got != r.String(text) {
			t.Fatalf("%q became %q", text, got)
		}
	}
}

func TestALineWithNoEndIsPassedOnButNeverCutInsideASecret(t *testing.T) {
	r := New()
	r.Add(secret)
	count := 3 * maxLine / len(secret) / 2
	text := strings.Repeat(secret, count)
	if got := inChunks(r, text, func() int { return 65521 }); got != strings.Repeat(r.String(secret), count) {
		t.Error("part of a secret is left")
	}
	var out bytes.Buffer
	if _, err := r.Writer(&out).Write([]byte(text)); err != nil || out.Len() == 0 {
		t.Errorf("the writer held the whole line: %v", err)
	}
}

func FuzzRedact(f *testing.F) {
	f.Add("before ", secret, " after")
	f.Fuzz(func(t *testing.T, before, value, after string) {
		r := New()
		// The marks keep the value from being part of a digest or a placeholder, which stay by design.
		value = "<<<" + value + ">>>"
		r.Add(value)
		if got := r.String(before + value + after); strings.Contains(got, value) {
			t.Errorf("%q is left in %q", value, got)
		}
	})
}
